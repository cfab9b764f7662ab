#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel.Bench
{
    /// <summary>
    /// Random routes over 13,348 provinces: a jittered hex grid, where a step costs its length times a terrain of 1 to
    /// 3, in patches.
    /// </summary>
    internal static class PathBench
    {
        private const int Columns = 188, Rows = 71, Spacing = 30, Patch = 8, Queries = 300;

        public static void Run(Report report)
        {
            var random = new SeededRandom(2);
            (int X, int Y)[] centres = Enumerable.Range(0, Columns * Rows)
                .Select(index => ((index % Columns * Spacing) + (index / Columns % 2 * Spacing / 2) + random.Between(
                    -8, 8), (index / Columns * Spacing) + random.Between(-8, 8)))
                .ToArray();
            int[,] terrain = new int[(Columns / Patch) + 1, (Rows / Patch) + 1];
            for (int index = 0; index < terrain.Length; index++)
            {
                terrain[index % terrain.GetLength(0), index / terrain.GetLength(0)] = random.Between(1, 3);
            }
            var edges = new EdgeList();
            for (int from = 0; from < centres.Length; from++)
            {
                foreach (int to in Neighbors(from % Columns, from / Columns))
                {
                    // Rounded up, so that the straight line never overestimates.
                    double length = Math.Sqrt(
                        Math.Pow(centres[from].X - centres[to].X, 2) + Math.Pow(centres[from].Y - centres[to].Y, 2));
                    edges.ConnectOneWay((uint)from + 1, (uint)to + 1, Fixed.FromRatio(
                        (long)Math.Ceiling(length * 64) * terrain[to % Columns / Patch, to / Columns / Patch], 64));
                }
            }
            using ProvinceMap map = ProvinceMap.Create(edges), unindexed = ProvinceMap.Create(edges);
            unindexed.Paths.Configure(new PathfinderOptions { Acceleration = PathAcceleration.Off });
            var peer = new PlainAStar(map, centres);
            PathRequest[] requests = Enumerable.Range(0, Queries)
                .Select(_ => new PathRequest((uint)random.Between(1, centres.Length),
                    (uint)random.Between(1, centres.Length))
                { SkipCache = true })
                .ToArray();
            Report.Time("Preparing Keel's index, once", Report.Best(1, 1, () => map.Paths.Prepare())[0]);

            (var route, var provinces, var calculator, var totals) =
                (new Route(), new List<int>(), new AsItIs(), new long[4]);
            void FindPlainly() => totals[0] =
                requests.Sum(request => peer.Find((int)request.Start - 1, (int)request.Goal - 1, provinces));
            void FindWithKeel() =>
                totals[1] = requests.Sum(request => map.Paths.Find(request, route) ? route.Cost.Bits : 0);
            double[] times = Report.Best(
                3,
                Queries,
                FindPlainly,
                FindWithKeel,
                () => totals[2] = requests.Sum(request => unindexed.Paths.Find(request, route) ? route.Cost.Bits : 0),
                () => totals[3] =
                    requests.Sum(request => map.Paths.Find(request, calculator, route) ? route.Cost.Bits : 0));
            Report.Agree(totals.All(total => total == totals[0]), "the routes' costs");
            Report.Time("A route to anywhere, with the cache off", times[1]);
            report.Beside("A* over flat arrays", times[0], times[1], 5);
            Report.Time("  Keel, with its index off too", times[2]);
            Report.Time("  Keel, with a C# cost calculator", times[3]);

            int Step(int from) => Neighbors(from % Columns, from / Columns).OrderBy(_ => random.Between(0, 999)).First();
            requests = Array.ConvertAll(requests, request =>
                new PathRequest(request.Start, (uint)Step(Step((int)request.Start - 1)) + 1) { SkipCache = true });
            times = Report.Best(20, Queries, FindPlainly, FindWithKeel);
            Report.Agree(totals[0] == totals[1], "the near routes' costs");
            Report.Time("A route within two provinces", times[1]);
            report.Beside("A* over flat arrays", times[0], times[1], 0);
        }

        private static IEnumerable<int> Neighbors(int column, int row)
        {
            int shift = row % 2;
            (int Column, int Row)[] around = { (column - 1, row), (column + 1, row), (column - 1 + shift, row - 1),
                (column + shift, row - 1), (column - 1 + shift, row + 1), (column + shift, row + 1) };
            return around.Where(one => one is { Column: >= 0 and < Columns, Row: >= 0 and < Rows })
                .Select(one => (one.Row * Columns) + one.Column);
        }

        private sealed class AsItIs : IMovementCostCalculator
        {
            public StepVerdict Price(in PathStep move, ref Fixed cost) => StepVerdict.Allow;
        }
    }
}
