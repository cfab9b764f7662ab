#nullable enable
using System;
using System.Collections.Generic;

namespace Keel.Bench.Crowns
{
    // Armies march, fight and lay siege.
    internal sealed partial class PlainCrowns
    {
        private readonly Stack<int> freeSlots = new();
        private readonly List<int> besieged = new();
        private readonly List<(int Army, float Loss)> blows = new();
        private Army[] armies = new Army[64];
        private int armySlots = 1, lastArmyId;

        /// <summary>Adds today's armies to <see cref="Work"/>.</summary>
        public void CountArmies()
        {
            for (int slot = 1; slot < armySlots; slot++)
            {
                ref Army it = ref armies[slot];
                if (it.Country != 0)
                {
                    Work.Armies++;
                    Work.Marching += it.Goal != 0 ? 1 : 0;
                    Work.Fighting += Foe(it) != 0 ? 1 : 0;
                }
            }
        }

        private static void Stop(ref Army it) => (it.Goal, it.Progress) = (0, 0);

        private static bool MayTake(Country country, int id, in Province it) =>
            it.Owner == 0 || (IsEnemy(country, it.Controller) && (it.Owner == id || it.Owner == it.Controller));

        private void Raise(int id, int province)
        {
            int slot = freeSlots.Count > 0 ? freeSlots.Pop() : armySlots++;
            if (slot == armies.Length)
            {
                Array.Resize(ref armies, 2 * slot);
            }
            Country country = countries[id];
            armies[slot] = new Army
            {
                Country = id,
                Id = ++lastArmyId,
                Men = country.UnitMen,
                FullMen = country.UnitMen,
                // Costs are in quarters.
                Speed = 4 * country.UnitSpeed,
                Way = armies[slot].Way ?? new List<int>(16),
            };
            country.Armies.Add(slot);
            Place(slot, province);
        }

        private void Disband(int slot)
        {
            Place(slot, 0);
            countries[armies[slot].Country].Armies.Remove(slot);
            armies[slot].Country = 0;
            freeSlots.Push(slot);
        }

        // Each province's list is in order of id, since the oldest foe is the one that is struck.
        private void Place(int slot, int province)
        {
            ref Army it = ref armies[slot];
            if (it.Place != 0)
            {
                ref int link = ref provinces[it.Place].FirstArmy;
                while (link != slot)
                {
                    link = ref armies[link].NextHere;
                }
                link = it.NextHere;
            }
            it.Place = province;
            if (province != 0)
            {
                ref int link = ref provinces[province].FirstArmy;
                while (link != 0 && armies[link].Id < it.Id)
                {
                    link = ref armies[link].NextHere;
                }
                it.NextHere = link;
                link = slot;
            }
        }

        private int EnemyAt(Country country, int province, bool countsFleeing)
        {
            int slot = country.Enemies.Count > 0 ? provinces[province].FirstArmy : 0;
            while (slot != 0
                && !(IsEnemy(country, armies[slot].Country) && (countsFleeing || armies[slot].Stance != Stance.Retreat)))
            {
                slot = armies[slot].NextHere;
            }
            return slot;
        }

        private int Foe(in Army it) => it.Stance == Stance.Retreat ? 0 : EnemyAt(countries[it.Country], it.Place, false);

        private bool IsRefuge(int id, int province) =>
            provinces[province].Controller == id && EnemyAt(countries[id], province, true) == 0;

        private bool IsBesieging(in Army it) =>
            it.Goal == 0 && MayTake(countries[it.Country], it.Country, provinces[it.Place]) && Foe(it) == 0;

        private float Attack(in Army it)
        {
            Country country = countries[it.Country];
            return country.UnitAttack * (100 + (country.Law == Law.StandingArmy ? 25 : 0)
                + (provinces[it.Place].Owner == it.Country ? 30 : 0) - (12 * Math.Max(country.Crowns - 1, 0))) / 100;
        }

        private void Fight()
        {
            for (int id = 1; id < countries.Length; id++)
            {
                List<int> own = countries[id].Armies;
                for (int index = countries[id].Enemies.Count > 0 ? own.Count - 1 : -1; index >= 0; index--)
                {
                    ref Army it = ref armies[own[index]];
                    if (Foe(it) is int foe && foe != 0)
                    {
                        blows.Add((foe, it.Men * Attack(it) / 30));
                    }
                }
            }
            foreach ((int foe, float loss) in blows)
            {
                armies[foe].Men -= (int)(loss + 0.5f);
            }
            blows.Clear();
        }

        // The rules Fall, Flee, Reinforce, Withdraw, Besiege, Storm and Relieve, in one pass.
        private void Campaign()
        {
            bool isNewWeek = day % 7 == 0;
            for (int slot = 1; slot < armySlots; slot++)
            {
                ref Army it = ref armies[slot];
                if (it.Country == 0)
                {
                    continue;
                }
                if (it.Men < 50 || (it.Stance == Stance.Retreat && it.Goal == 0 && !IsRefuge(it.Country, it.Place)
                    && !March(ref it, Aim.Refuge, 0)))
                {
                    Disband(slot);
                    continue;
                }
                if (isNewWeek && it.Men < it.FullMen && IsRefuge(it.Country, it.Place))
                {
                    it.Men = Math.Min(it.Men + (it.FullMen * 6 / 100), it.FullMen);
                }
                if ((countries[it.Country].Ties[provinces[it.Place].Owner] & Ties.MayEnter) == 0)
                {
                    Withdraw(slot);
                }
                else if (IsBesieging(it))
                {
                    Besiege(ref it);
                }
            }
            for (int index = isNewWeek ? besieged.Count - 1 : -1; index >= 0; index--)
            {
                ref Province province = ref provinces[besieged[index]];
                int slot = province.FirstArmy;
                while (slot != 0 && !IsBesieging(armies[slot]))
                {
                    slot = armies[slot].NextHere;
                }
                if (slot == 0 || province.Siege == 0)
                {
                    province.Siege = 0;
                    besieged[index] = besieged[besieged.Count - 1];
                    besieged.RemoveAt(besieged.Count - 1);
                }
            }
        }

        private void Withdraw(int slot)
        {
            ref Army it = ref armies[slot];
            (int home, float least) = (0, float.MaxValue);
            foreach (int province in countries[it.Country].Provinces)
            {
                float across = provinces[province].X - provinces[it.Place].X;
                float down = provinces[province].Y - provinces[it.Place].Y;
                if ((across * across) + (down * down) < least)
                {
                    (home, least) = (province, (across * across) + (down * down));
                }
            }
            Stop(ref it);
            Place(slot, home);
            if (home == 0)
            {
                Disband(slot);
            }
        }

        private void Besiege(ref Army it)
        {
            ref Province province = ref provinces[it.Place];
            if (province.Siege == 0)
            {
                besieged.Add(it.Place);
            }
            it.Men -= 2;
            province.Siege += (float)it.Men / it.FullMen;
            (float walls, int loser) = (Defence(province), province.Controller);
            if (province.Siege < walls)
            {
                return;
            }
            Take(it.Country, it.Place);
            for (int edge = firstEdges[it.Place]; loser != 0 && edge < firstEdges[it.Place + 1]; edge++)
            {
                ref Province next = ref provinces[targets[edge]];
                if (next.Controller == loser && Defence(next) <= walls && MayTake(countries[it.Country], it.Country, next))
                {
                    Take(it.Country, targets[edge]);
                }
            }
            Work.Sieges++;
        }

        private void Take(int victor, int province)
        {
            if (provinces[province].Owner == 0)
            {
                Give(province, victor);
            }
            (provinces[province].Controller, provinces[province].Siege) = (victor, 0);
            changed.Add(province);
        }

        private void Command()
        {
            for (int slot = 1; slot < armySlots; slot++)
            {
                ref Army it = ref armies[slot];
                if (it.Country == 0 || it.Stance != Stance.Rest || it.Men * 10 <= it.FullMen * 7)
                {
                    continue;
                }
                Country country = countries[it.Country];
                if (country.Enemies.Count == 0)
                {
                    _ = Chance(0.04) && March(ref it, Aim.FreeLand, 0);
                    continue;
                }
                int enemy = country.Enemies[0];
                int crown = it.Id % 2 == 0 && month - country.WarsSince[enemy] >= 12 ? FindCrown(it.Country, enemy) : 0;
                _ = (crown != 0 && March(ref it, Aim.Province, crown)) || March(ref it, Aim.Prize, 0);
            }
        }

        private int FindCrown(int id, int enemy)
        {
            foreach (int province in countries[enemy].Provinces)
            {
                if (provinces[province].HasCrown && MayTake(countries[id], id, provinces[province]))
                {
                    return province;
                }
            }
            return 0;
        }

        private void ThinkAndMove()
        {
            for (int slot = 1; slot < armySlots; slot++)
            {
                ref Army it = ref armies[slot];
                if (it.Country == 0)
                {
                    continue;
                }
                if (it.Stance != Stance.Retreat && it.Men * 100 < it.FullMen * 35 && !IsRefuge(it.Country, it.Place))
                {
                    it.Stance = Stance.Retreat;
                    Stop(ref it);
                    continue;
                }
                it.Stance = it.Stance switch
                {
                    Stance.Rest => it.Goal != 0 ? Stance.March : IsBesieging(it) ? Stance.Siege : Stance.Rest,
                    Stance.March => it.Goal != 0 ? Stance.March : Stance.Rest,
                    Stance.Siege => IsBesieging(it) ? Stance.Siege : Stance.Rest,
                    _ => IsRefuge(it.Country, it.Place) ? Stance.Rest : Stance.Retreat,
                };
                if (it.Goal != 0 && Foe(it) == 0)
                {
                    Move(slot, ref it);
                }
            }
        }

        // No army is fast enough for two steps in a day.
        private void Move(int slot, ref Army it)
        {
            int next = it.Way[it.Way.Count - 1];
            if ((countries[it.Country].Ties[provinces[next].Owner] & Ties.MayEnter) == 0)
            {
                if (!March(ref it, Aim.Province, it.Goal))
                {
                    Stop(ref it);
                }
            }
            else if ((it.Progress += it.Speed) >= provinces[next].MoveCost)
            {
                it.Progress -= provinces[next].MoveCost;
                it.Way.RemoveAt(it.Way.Count - 1);
                Place(slot, next);
                if (next == it.Goal)
                {
                    Stop(ref it);
                }
            }
        }
    }
}
