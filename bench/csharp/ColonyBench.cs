#nullable enable
using System;

namespace Keel.Bench
{
    /// <summary>
    /// Plays examples/colony beside the same game by hand. A frame is a tick and a span of positions, and every frame
    /// counts, from the first on.
    /// </summary>
    internal static class ColonyBench
    {
        // Five nights, so that the first illnesses begin and end. The two take turns, so that noise hits both alike.
        private const int Ticks = 1300, Turn = 50;

        public static void Run(Report report)
        {
            Race(report, 3000);
            Race(report, 30_000);
        }

        private static void Race(Report report, int creatures)
        {
            using Knowledge knowledge = new Pipeline().AddSource("examples/colony/data")
                .AddJson("Size", $"{{ \"Colony\": {{ \"Founders\": {creatures} }} }}").Build();
            using GameRuntime runtime = new GameRuntime().Start();
            GameWorld world = runtime.Worlds.Create("Colony", new WorldOptions { Knowledge = knowledge });
            (var plain, float[] positions, double keelTime, double plainTime) =
                (new PlainColony(creatures), new float[2 * creatures], 0, 0);
            void PlayKeel()
            {
                for (int frame = 0; frame < Turn; frame++)
                {
                    world.RunTicks(1);
                    world.ReadPositions<float>("folk", positions);
                }
            }

            void PlayPlain()
            {
                for (int frame = 0; frame < Turn; frame++)
                {
                    plain.Tick();
                    plain.Draw(positions);
                }
            }

            for (int turn = 0; turn < Ticks / Turn; turn++)
            {
                double[] shares = Report.Best(1, Ticks, PlayKeel, PlayPlain);
                (keelTime, plainTime) = (keelTime + shares[0], plainTime + shares[1]);
            }
            int meals = (int)world.Query("meals");
            Report.Time($"A frame of the colony of {creatures}, with {meals} meals", keelTime);
            report.Beside($"By hand, with {plain.Meals} meals", plainTime, keelTime, 2);
            Report.Agree(meals > 0 && Math.Abs(meals - plain.Meals) * 10 <= plain.Meals, "the amount of work");
        }
    }
}
