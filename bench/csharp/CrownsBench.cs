#nullable enable
using System;
using Keel.Bench.Crowns;

namespace Keel.Bench
{
    /// <summary>
    /// Plays Eight Crowns on the large map beside the same game by hand. A frame is a game day, the armies' positions,
    /// the controllers of the provinces that changed hands, and the news.
    /// </summary>
    internal static class CrownsBench
    {
        // Wars begin in the second year, and the first of them end in the third.
        private const int Years = 5, Days = Years * 365, Turn = 25, TicksADay = 24;

        /// <summary>Plays what <c>large-campaign</c> has written into a folder.</summary>
        public static void Run(Report report, string folder)
        {
            using Knowledge knowledge = new Pipeline().AddSource($"{folder}/data").Build();
            var map = ProvinceMap.Load($"{folder}/map", new MapOptions { Knowledge = knowledge });
            using GameRuntime runtime = new GameRuntime().Start();
            GameWorld world = runtime.Worlds.Create(
                "Campaign", new WorldOptions { Knowledge = knowledge, Seed = 1 }, it => it.Adopt("Map", map));
            (var plain, var keel) = (new PlainCrowns(world, map), new Work());
            using IDisposable wars = world.On("WarDeclared", _ => keel.Wars++),
                treaties = world.On("PeaceMade", _ => keel.Treaties++),
                sieges = world.On("Captured", _ => keel.Sieges++), buildings = world.On("Built", _ => keel.Buildings++);

            (float[] positions, ulong revision, double keelTime, double plainTime) = (new float[2 * 10_000], 0, 0, 0);
            (uint[] changed, uint[] controllers) = (new uint[map.ProvinceCount], new uint[map.ProvinceCount]);
            void PlayKeel()
            {
                for (int day = 0; day < Turn; day++)
                {
                    world.RunTicks(TicksADay);
                    world.ReadPositions<float>("armies", positions);
                    int count = map.GetChangedProvinces(ref revision, changed);
                    map.ReadProvinces(ProvinceField.Controller, changed.AsSpan(0, count), controllers.AsSpan(0, count));
                }
            }

            void PlayPlain()
            {
                for (int day = 0; day < Turn; day++)
                {
                    plain.PassDay();
                    plain.Draw(positions, changed, controllers);
                }
            }

            for (int turn = 0; turn < Days / Turn; turn++)
            {
                double[] shares = Report.Best(1, Years, PlayKeel, PlayPlain);
                (keelTime, plainTime) = (keelTime + shares[0], plainTime + shares[1]);
                keel.Armies += (int)world.Query("size(armies)");
                keel.Marching += (int)world.Query("count(a in armies where a.goal != none)");
                keel.Fighting += (int)world.Query("count(a in armies where a.foe != none)");
                plain.CountArmies();
            }
            Report.Time($"A year of Eight Crowns, with {keel.Armies / (Days / Turn)} armies on average", keelTime);
            Report.Figure("  Game years a second", 1e9 / keelTime);
            report.Beside("By hand", plainTime, keelTime, 3);
            Compare("Wars declared", keel.Wars, plain.Work.Wars);
            Compare("Wars ended", keel.Treaties, plain.Work.Treaties);
            Compare("Sieges won", keel.Sieges, plain.Work.Sieges);
            Compare("Buildings finished", keel.Buildings, plain.Work.Buildings);
            Compare($"Armies, counted every {Turn} days", keel.Armies, plain.Work.Armies);
            Compare("Of those, on the march", keel.Marching, plain.Work.Marching);
            Compare("Of those, in battle", keel.Fighting, plain.Work.Fighting);
        }

        // The two roll different dice, so their games are alike but not the same. The bound that would flatter Keel is
        // the tighter one.
        private static void Compare(string what, int keel, int plain)
        {
            Report.Line($"  {what}: Keel, and by hand", $"{keel}, {plain}");
            Report.Agree(keel > 0 && keel >= plain * 0.85 && keel <= plain * 1.5, "the amount of work");
        }
    }
}
