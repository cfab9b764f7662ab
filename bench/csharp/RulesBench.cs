#nullable enable
using System;
using System.IO;
using System.Linq;

namespace Keel.Bench
{
    /// <summary>
    /// A whole hashed tick of the rules in bench/src/bin/rules, beside the same rule as one loop by hand: in fixed
    /// point, which gives Keel's bits, and in doubles.
    /// </summary>
    internal static class RulesBench
    {
        public static void Run(Report report)
        {
            Race(report, "An economy of 13,350 provinces", "economy", 13_350, 2, it => it.Collect, it => it.Collect);
            Race(report, "An economy of 1,000,000", "economy", 1_000_000, 2, it => it.Collect, it => it.Collect);
            Race(report, "A rule that 1% of the rows pass", "rare", 13_350, 2, it => it.Riot, it => it.Riot);
            Race(report, "A rule that goes row by row", "in_turn", 13_350, 0, it => it.Feed, it => it.Feed);
        }

        private static void Race(Report report, string what, string rule, int provinces, double goal,
            Func<FixedProvinces, Action> inFixed, Func<DoubleProvinces, Action> inDoubles)
        {
            string rules = Read("world").Replace("PROVINCES", $"{provinces}", StringComparison.Ordinal) + Read(rule);
            using Knowledge knowledge = new Pipeline().AddSource("game", new DataFile("game.rules", rules)).Build();
            using GameRuntime runtime = new GameRuntime().Start();
            GameWorld world = runtime.Worlds.Create("Bench", new WorldOptions { Knowledge = knowledge, Seed = 1 });
            (var exact, var floating) = (new FixedProvinces(world), new DoubleProvinces(world));
            double[] times = Report.Best(
                Math.Max(20, 5_000_000 / provinces), 1, () => world.RunTicks(1), inFixed(exact), inDoubles(floating));
            Report.Agree(exact.Results.SequenceEqual(new FixedProvinces(world).Results), what);
            Report.Agree(
                floating.Results.Zip(new DoubleProvinces(world).Results, (peer, keel) => Math.Abs(peer - keel)
                    <= 1e-6 * (1 + Math.Abs(keel))).All(isClose => isClose),
                what + ", in doubles");
            Report.Time(what, times[0]);
            report.Beside("By hand, in fixed point", times[1], times[0], goal);
            report.Beside("By hand, in doubles", times[2], times[0], 0);
        }

        private static string Read(string name) => File.ReadAllText($"bench/src/bin/rules/{name}.rules");
    }
}
