#nullable enable
using System;
using System.Collections.Generic;

namespace Keel.Bench.Crowns
{
    // Taxes, buildings, laws and events.
    internal sealed partial class PlainCrowns
    {
        // What the large campaign gives every country.
        private const float TaxPercent = 200, MoreArmies = 6.5f;

        private static readonly int[] BuildingPrices = { 100, 140, 80, 200 };

        private readonly Queue<(int Day, int Province)> projects = new();

        private float Defence(in Province it) =>
            (25 + (2 * it.Development) + ((it.Buildings & Buildings.Castle) != 0 ? 60 : 0) + (it.HasCrown ? 400 : 0))
            * (countries[it.Owner].Law == Law.TownCharters ? 1.25f : 1) * (it.Controller != it.Owner ? 0.5f : 1);

        // Works out the month's balance, and gives how many armies the land supports.
        private float Assess(Country country)
        {
            float percent = 100 + TaxPercent - (day < country.ConcessionsUntil ? 10 : 0)
                - (day < country.QuarantineUntil ? 15 : 0)
                + (country.Law == Law.HeavyTaxes ? 25 : country.Law == Law.Conscription ? -10 : 0);
            float taxes = 0, levies = MoreArmies + (country.Law == Law.Conscription ? 2 : 0);
            List<int> land = country.Provinces;
            for (int index = 0; index < land.Count; index++)
            {
                ref Province it = ref provinces[land[index]];
                int built = (int)it.Buildings, markets = built & 1, mines = (built >> 1) & 1;
                levies += 0.02f + (built >> 3) + (it.HasCrown ? 2.5f : 0);
                if (it.Controller == it.Owner)
                {
                    taxes += ((it.Development * it.Yield * 0.1f) + markets + (3 * mines) + (it.HasCrown ? 10 : 0))
                        * (percent + (50 * markets) - (day < it.ConqueredUntil ? 50 : 0));
                }
            }
            country.Balance = (taxes / 100) - (country.Armies.Count * (country.Law == Law.StandingArmy ? 8.4f : 6));
            return levies;
        }

        private void Spend(int id)
        {
            Country country = countries[id];
            float limit = Assess(country);
            if (country.Provinces.Count == 0)
            {
                return;
            }
            if (country.Armies.Count + 1 <= limit && country.Balance > 8)
            {
                Recruit(id);
            }
            else if (country.Gold > 200)
            {
                Improve(country, PickByDevelopment(country));
            }
            if (Chance(1 / 48.0) && random.Next(5) is int law && (Law)law != country.Law && day >= country.NextReform)
            {
                (country.Law, country.NextReform) = ((Law)law, day + (2 * 365));
            }
        }

        private void Recruit(int id)
        {
            (Country country, int strongest, float most) = (countries[id], 0, 0);
            if (country.Gold < country.UnitCost)
            {
                return;
            }
            foreach (int province in country.Provinces)
            {
                if (provinces[province].Controller == id && Defence(provinces[province]) is float walls && walls > most)
                {
                    (strongest, most) = (province, walls);
                }
            }
            if (strongest != 0)
            {
                country.Gold -= country.UnitCost;
                Raise(id, strongest);
            }
        }

        private void Improve(Country country, int province)
        {
            ref Province it = ref provinces[province];
            if (it.Controller != it.Owner)
            {
                return;
            }
            Buildings allowed = Buildings.Castle | (it.Development >= 7 ? Buildings.Market : 0)
                | (it.IsMountains ? Buildings.Mine : 0) | ((it.Buildings & Buildings.Castle) != 0 ? Buildings.Barracks : 0);
            int open = it.Project == 0 ? (int)(allowed & ~it.Buildings) : 0, chosen = -1;
            for (int kind = 0, seen = 0; kind < BuildingPrices.Length; kind++)
            {
                chosen = ((open >> kind) & 1) != 0 && random.Next(++seen) == 0 ? kind : chosen;
            }
            if (chosen >= 0)
            {
                country.Gold -= BuildingPrices[chosen];
                it.Project = (Buildings)(1 << chosen);
                projects.Enqueue((day + MonthDays[month % 12] + MonthDays[(month + 1) % 12] + MonthDays[(month + 2) % 12],
                    province));
            }
            else if (it.Development < 20)
            {
                country.Gold -= 4 * it.Development++;
            }
        }

        private void FinishBuildings()
        {
            while (projects.Count > 0 && projects.Peek().Day <= day)
            {
                ref Province it = ref provinces[projects.Dequeue().Province];
                (it.Buildings, it.Project) = (it.Buildings | it.Project, 0);
                Work.Buildings++;
            }
        }

        private int PickByDevelopment(Country country)
        {
            (List<int> land, int total, int index) = (country.Provinces, 0, 0);
            for (int each = 0; each < land.Count; each++)
            {
                total += provinces[land[each]].Development;
            }
            for (int left = random.Next(total); (left -= provinces[land[index]].Development) >= 0;)
            {
                index++;
            }
            return land[index];
        }

        private void SettleAccounts(Country country)
        {
            country.Gold = Math.Min(country.Gold + country.Balance, 2000);
            if (country.Gold < 0)
            {
                country.Gold = 0;
                Disband(country.Armies[0]);
            }
        }

        private void Befall(int id)
        {
            Country country = countries[id];
            if (month % 3 == 0)
            {
                Revolt(country);
            }
            if (country.Provinces.Count > 0 && Chance(1 / 96.0))
            {
                Plague(id, PickByDevelopment(country));
            }
            if (country.Neighbours.Count > 0 && Chance(1 / 60.0)
                && country.Neighbours[random.Next(country.Neighbours.Count)] is int raider && !IsEnemy(country, raider))
            {
                bool retaliates = Chance(0.5);
                country.Gold += retaliates ? 50 : 0;
                Sway(raider, id, retaliates ? -40 : 20);
            }
        }

        private void Revolt(Country country)
        {
            float shared = (Math.Max(country.Crowns - 1, 0) / 2f) + (country.Enemies.Count > 0 ? 0.5f : 0)
                - (day < country.ConcessionsUntil ? 5 : 0)
                + (country.Law == Law.HeavyTaxes ? 2 : country.Law == Law.TownCharters ? -3 : 0);
            // One draw decides both whether there is a revolt, and where.
            float left = (float)random.NextDouble() * 1000;
            List<int> land = country.Provinces;
            for (int index = 0; index < land.Count; index++)
            {
                ref Province it = ref provinces[land[index]];
                int built = (int)it.Buildings;
                float unrest = shared + (built & 2) - ((built >> 1) & 2) + (day < it.ConqueredUntil ? 5 : 0);
                if (unrest > 0 && (left -= unrest) < 0)
                {
                    switch (random.Next(country.Gold >= 60 ? 6 : 3))
                    {
                        case 0:
                            country.ConcessionsUntil = day + (2 * 365);
                            break;
                        case 1 or 2:
                            Give(land[index], 0);
                            break;
                        default:
                            country.Gold -= 60;
                            break;
                    }
                    return;
                }
            }
        }

        private void Plague(int id, int province)
        {
            if (Chance(0.5))
            {
                countries[id].QuarantineUntil = day + 365;
                return;
            }
            for (int edge = firstEdges[province]; edge < firstEdges[province + 1]; edge++)
            {
                ref Province it = ref provinces[targets[edge]];
                it.Development = it.Owner == id ? Math.Max(it.Development - 2, 1) : it.Development;
            }
        }
    }
}
