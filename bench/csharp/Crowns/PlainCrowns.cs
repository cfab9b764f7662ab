#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel.Bench.Crowns
{
    /// <summary>
    /// Eight Crowns by hand, over arrays of structs and floats, with the modifiers written into its formulas. It steps
    /// a day at a time, and neither hashes nor can save.
    /// </summary>
    internal sealed partial class PlainCrowns
    {
        private static readonly int[] MonthDays = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };

        private readonly Random random = new(1);
        private readonly Province[] provinces;
        private readonly Country[] countries;
        private readonly int[] firstEdges, targets;
        private readonly List<int> changed = new();
        private int day, month, nextMonth = MonthDays[0], winner;

        /// <summary>Copies the start of a game.</summary>
        public PlainCrowns(GameWorld world, ProvinceMap map)
        {
            int[] Ints(string formula) => world.Query($"each({formula})").ToArray(value => (int)value);
            float[] Floats(string formula) => world.Query($"each({formula})").ToArray(value => (float)value);
            (int[] men, float[] attacks, float[] speeds, float[] prices) = (
                Ints("c in countries: c.being.Levy.Unit.Troops.Men"), Troops("Attack"), Troops("Speed"), Troops("Cost"));
            float[] Troops(string field) => Floats($"c in countries: c.being.Levy.Unit.Troops.{field}");
            countries = Enumerable.Range(0, men.Length + 1).Select(id => new Country(id, men.Length + 1)).ToArray();
            for (int index = 0; index < men.Length; index++)
            {
                Country it = countries[index + 1];
                (it.UnitMen, it.UnitAttack, it.UnitSpeed, it.UnitCost) =
                    (men[index], attacks[index], speeds[index], prices[index]);
            }

            float[] yields = Floats("p in provinces: p.terrain.Harvest.Yield");
            int[] costs = Ints("p in provinces: round(p.terrain.MoveCost * 4)");
            int[] mountains = Ints("p in provinces: 1 if p.terrain == @Mountains else 0");
            int[] capitals = Ints("c in countries: c.capital.id");
            provinces = new Province[map.ProvinceCount + 1];
            for (int id = 1; id < provinces.Length; id++)
            {
                ProvinceInfo info = map.GetProvince((uint)id);
                provinces[id] = new Province
                {
                    Development = info.Development,
                    Yield = yields[id - 1],
                    MoveCost = costs[id - 1],
                    IsMountains = mountains[id - 1] != 0,
                    HasCrown = Array.IndexOf(capitals, id) >= 0,
                    X = info.AnchorX,
                    Y = info.AnchorY,
                };
                Give(id, (int)info.Owner);
            }

            (uint[] firsts, uint[] ends) = (new uint[provinces.Length], new uint[map.Info.EdgeCount]);
            map.CopyAdjacency(firsts, ends);
            firstEdges = firsts.Select(edge => (int)edge).Prepend(0).ToArray();
            targets = Array.ConvertAll(ends, index => (int)index + 1);
            nodes = new Node[provinces.Length];
            buckets = Enumerable.Range(0, Ring).Select(_ => new int[provinces.Length]).ToArray();
            foreach (int country in Ints("a in armies: a.country.id"))
            {
                Raise(country, capitals[country - 1]);
            }
        }

        public Work Work { get; } = new();

        public void PassDay()
        {
            day++;
            FinishBuildings();
            Fight();
            Campaign();
            if (day == nextMonth)
            {
                month++;
                nextMonth += MonthDays[month % 12];
                PassMonth();
            }
            if (day % 10 == 0)
            {
                Command();
            }
            ThinkAndMove();
        }

        /// <summary>Writes the armies' positions, and the provinces that changed with their controllers.</summary>
        public void Draw(float[] positions, uint[] ids, uint[] controllers)
        {
            for (int slot = 1, at = 0; slot < armySlots; slot++)
            {
                ref Army it = ref armies[slot];
                if (it.Country != 0)
                {
                    ref Province from = ref provinces[it.Place];
                    ref Province to = ref provinces[it.Goal == 0 ? it.Place : it.Way[it.Way.Count - 1]];
                    float share = it.Progress / to.MoveCost;
                    positions[at++] = from.X + ((to.X - from.X) * share);
                    positions[at++] = from.Y + ((to.Y - from.Y) * share);
                }
            }
            for (int index = 0; index < Math.Min(changed.Count, ids.Length); index++)
            {
                (ids[index], controllers[index]) = ((uint)changed[index], (uint)provinces[changed[index]].Controller);
            }
            changed.Clear();
        }

        private void PassMonth()
        {
            for (int id = 1; id < countries.Length; id++)
            {
                Spend(id);
                Scheme(id);
            }
            if (winner == 0)
            {
                int leader = 1;
                for (int id = 2; id < countries.Length; id++)
                {
                    leader = Score(id) > Score(leader) ? id : leader;
                }
                winner = countries[leader].Crowns >= 4 || month >= 30 * 12 ? leader : 0;
            }
            DriftOpinions();
            for (int id = 1; id < countries.Length; id++)
            {
                EndWars(id);
                SettleAccounts(countries[id]);
                Befall(id);
            }
        }

        private int Score(int id) => (1000 * countries[id].Crowns) + countries[id].Provinces.Count;

        private bool Chance(double share) => random.NextDouble() < share;

        // Changes a province's owner and its controller.
        private void Give(int id, int owner)
        {
            ref Province it = ref provinces[id];
            if (it.Owner != 0)
            {
                countries[it.Owner].Provinces.Remove(id);
                countries[it.Owner].Crowns -= it.HasCrown ? 1 : 0;
            }
            it.Owner = it.Controller = owner;
            if (owner != 0)
            {
                countries[owner].Provinces.Add(id);
                countries[owner].Crowns += it.HasCrown ? 1 : 0;
            }
            changed.Add(id);
        }
    }
}
