#nullable enable
using System;
using System.Linq;

namespace Keel.Bench
{
    /// <summary>What the wrapper itself costs: typed reads, single calls, steps, and garbage.</summary>
    internal static class FrameBench
    {
        private const int Reads = 500_000, Frames = 20_000;

        public static void Run(Report report)
        {
            using Knowledge knowledge = new Pipeline(new Schema(typeof(Health)))
                .AddJson("Bench", "{ \"Hero\": { \"$Creature\": { \"Health\": { \"Max\": 50 } } } }").Build();
            (Being hero, Field max) = (knowledge.FindBeing("Hero"), knowledge.FindField("Health.Max"));
            var totals = new long[3];
            double[] reads = Report.Best(
                5,
                Reads,
                () => totals[0] = ReadByTypes(knowledge),
                () => totals[1] = ReadByBeing(hero),
                () => totals[2] = ReadByField(hero, max));
            Report.Agree(totals.All(total => total == 50L * Reads), "a value");
            Report.Time("Of<Creature>().At<Hero>().Take<Health>().Max", reads[0]);
            Report.Time("being.Take<Health>().Max", reads[1]);
            Report.Time("being.GetInt(field), which is one call into the library", reads[2]);

            using GameRuntime runtime = new GameRuntime().Add<Idler>().Start();
            runtime.Worlds.Create("Bench", new WorldOptions { Clock = { TicksPerSecond = 50 } });
            void RunFrames()
            {
                for (int frame = 0; frame < Frames; frame++)
                {
                    runtime.FixedUpdate(TimeSpan.FromMilliseconds(20));
                    runtime.Update(TimeSpan.FromMilliseconds(20));
                }
            }

            Report.Time(
                "A frame of six phases and a tick, with an empty subsystem", Report.Best(5, Frames, RunFrames)[0]);
            long before = GC.GetAllocatedBytesForCurrentThread();
            RunFrames();
            long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            report.AtMost("Managed bytes allocated in 20,000 such frames", allocated, 0);
        }

        private static long ReadByTypes(Knowledge knowledge)
        {
            long total = 0;
            for (int read = 0; read < Reads; read++)
            {
                total += knowledge.Of<Creature>().At<Hero>().Take<Health>().Max;
            }
            return total;
        }

        private static long ReadByBeing(Being hero)
        {
            long total = 0;
            for (int read = 0; read < Reads; read++)
            {
                total += hero.Take<Health>().Max;
            }
            return total;
        }

        private static long ReadByField(Being hero, Field max)
        {
            long total = 0;
            for (int read = 0; read < Reads; read++)
            {
                total += hero.GetInt(max);
            }
            return total;
        }

        private struct Creature : IConcept
        {
        }

        private struct Hero : IBelongTo<Creature>
        {
        }

        private struct Health
        {
            public int Max { get; set; }
        }

        private sealed class Idler : WorldSubsystem, IOnUpdate, IOnTick
        {
            public void OnUpdate(TimeSpan elapsed)
            {
            }

            public void OnTick(in Tick tick)
            {
            }
        }
    }
}
