#nullable enable
using System;
using System.Diagnostics;
using System.Globalization;

namespace Keel.Bench
{
    /// <summary>Prints figures, and each goal beside its result.</summary>
    internal sealed class Report
    {
        private readonly bool isMono;

        public Report(string title, bool isMono)
        {
            this.isMono = isMono;
            Console.WriteLine("\n" + title);
        }

        public bool HasMissed { get; private set; }

        /// <summary>
        /// The best of several runs of each piece of work, in nanoseconds an item. They take turns, so that noise hits
        /// all alike.
        /// </summary>
        public static double[] Best(int runs, int items, params Action[] works)
        {
            double[] best = Array.ConvertAll(works, _ => double.MaxValue);
            for (int run = 0; run < runs; run++)
            {
                for (int index = 0; index < works.Length; index++)
                {
                    long start = Stopwatch.GetTimestamp();
                    works[index]();
                    best[index] =
                        Math.Min(best[index], (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency / items);
                }
            }
            return best;
        }

        public static void Line(string what, string value) => Console.WriteLine($"  {what,-72} {value}");

        public static void Figure(string what, double value) => Line(what, Number(value));

        public static void Time(string what, double nanoseconds) => Line(what, nanoseconds switch
        {
            < 1e3 => Number(nanoseconds) + " ns",
            < 1e6 => Number(nanoseconds / 1e3) + " us",
            _ => Number(nanoseconds / 1e6) + " ms",
        });

        public static void Agree(bool isSame, string what)
        {
            if (!isSame)
            {
                throw new InvalidOperationException($"Keel and its peer disagree on {what}.");
            }
        }

        public void AtLeast(string what, double value, double goal) =>
            Goal(what, value, "at least " + Number(goal), value >= goal);

        /// <summary>A peer's time, and how many times as fast Keel is. The goal is Mono's, and 0 is none.</summary>
        public void Beside(string peer, double peerTime, double keelTime, double goal)
        {
            const string Ratio = "    Keel, in times as fast";
            Time("  " + peer, peerTime);
            if (isMono && goal > 0)
            {
                AtLeast(Ratio, peerTime / keelTime, goal);
            }
            else
            {
                Figure(Ratio, peerTime / keelTime);
            }
        }

        public void AtMost(string what, double value, double goal) =>
            Goal(what, value, "at most " + Number(goal), value <= goal);

        private static string Number(double value) => value.ToString(value < 0.1 ? "0.####" : "0.##", CultureInfo.InvariantCulture);

        private void Goal(string what, double value, string goal, bool isMet)
        {
            HasMissed |= !isMet;
            Line(what, $"{Number(value)}  (goal: {goal})  {(isMet ? "met" : "MISSED")}");
        }
    }
}
