#nullable enable
using System;
using System.Collections.Generic;

namespace Keel.Bench.Crowns
{
    // Opinion, access, war and peace.
    internal sealed partial class PlainCrowns
    {
        private static bool IsEnemy(Country country, int other) => (country.Ties[other] & Ties.Enemy) != 0;

        private void Sway(int ruler, int subject, int change) =>
            countries[ruler].Opinions[subject] = Math.Clamp(countries[ruler].Opinions[subject] + change, -100, 100);

        private void Survey(int id)
        {
            Country country = countries[id];
            foreach (int other in country.Neighbours)
            {
                country.Ties[other] &= ~Ties.Neighbour;
            }
            country.Neighbours.Clear();
            foreach (int province in country.Provinces)
            {
                for (int edge = firstEdges[province], last = firstEdges[province + 1]; edge < last; edge++)
                {
                    int other = provinces[targets[edge]].Owner;
                    if ((country.Ties[other] & (Ties.Open | Ties.Neighbour)) == 0)
                    {
                        country.Ties[other] |= Ties.Neighbour;
                        country.Neighbours.Add(other);
                    }
                }
            }
        }

        private void DriftOpinions()
        {
            Span<int> liking = stackalloc int[countries.Length];
            for (int id = 1; id < countries.Length; id++)
            {
                liking[id] = 20 - (25 * Math.Max(countries[id].Crowns - 1, 0));
            }
            for (int id = 1; id < countries.Length; id++)
            {
                if (month % 6 == 0)
                {
                    Survey(id);
                }
                (int[] opinions, Ties[] ties) = (countries[id].Opinions, countries[id].Ties);
                for (int other = 1; other < opinions.Length; other++)
                {
                    int gap = liking[other] - (10 * (int)(ties[other] & Ties.Neighbour)) - opinions[other];
                    opinions[other] += (gap >> 31) | (int)((uint)-gap >> 31);
                }
            }
        }

        private float Might(int id)
        {
            float might = 0;
            foreach (int slot in countries[id].Armies)
            {
                might += armies[slot].Men * Attack(armies[slot]);
            }
            return might;
        }

        private void Scheme(int id)
        {
            Country country = countries[id];
            if (country.Enemies.Count > 0 || month < 12 || !Chance(1 / 18.0) || country.Neighbours.Count == 0)
            {
                return;
            }
            (float might, int victim, int weights) = (Might(id), 0, 0);
            foreach (int rival in country.Neighbours)
            {
                (int opinion, int weight) = (country.Opinions[rival], 1 + (3 * countries[rival].Crowns));
                if (month >= country.TrucesUntil[rival] && opinion < -10
                    && might * (0.8f - (opinion / 100f) + (countries[rival].Enemies.Count / 3f)) > Might(rival))
                {
                    victim = random.Next(weights += weight) < weight ? rival : victim;
                }
            }
            if (countries[victim].Provinces.Count > 0)
            {
                DeclareWar(id, victim);
                return;
            }
            int other = country.Neighbours[random.Next(country.Neighbours.Count)];
            if ((country.Ties[other] & Ties.Access) == 0 && countries[other].Opinions[id] >= 10)
            {
                country.Ties[other] |= Ties.Access;
                Sway(id, other, 25);
            }
            else if (country.Gold >= 50 && Might(other) > might)
            {
                country.Gold -= 50;
                countries[other].Gold += 50;
                Sway(other, id, 25);
            }
        }

        private void DeclareWar(int attacker, int defender)
        {
            Oppose(countries[attacker], defender);
            Oppose(countries[defender], attacker);
            for (int id = 1; id < countries.Length; id++)
            {
                Sway(id, attacker, id == defender ? -60 : -10);
            }
            Work.Wars++;
        }

        private void Oppose(Country country, int enemy)
        {
            country.Ties[enemy] = (country.Ties[enemy] | Ties.Enemy) & ~Ties.Access;
            country.WarsSince[enemy] = month - 1;
            country.Enemies.Add(enemy);
            country.Enemies.Sort();
        }

        private int Gains(int taker, int giver)
        {
            int gains = 0;
            foreach (int province in countries[giver].Provinces)
            {
                gains += provinces[province].Controller == taker ? 1 : 0;
            }
            return gains;
        }

        // Both sides must be weary: after a year if neither is ahead, and else after two.
        private void EndWars(int id)
        {
            List<int> enemies = countries[id].Enemies;
            for (int index = enemies.Count - 1; index >= 0; index--)
            {
                int enemy = enemies[index], months = month - countries[id].WarsSince[enemy];
                if (month % 3 == 0 && months > 12 && (months > 24 || Gains(id, enemy) == Gains(enemy, id)))
                {
                    Settle(id, enemy);
                    Settle(enemy, id);
                    Work.Treaties++;
                }
            }
        }

        private void Settle(int taker, int giver)
        {
            List<int> land = countries[giver].Provinces;
            for (int index = land.Count - 1; index >= 0; index--)
            {
                if (provinces[land[index]].Controller == taker)
                {
                    provinces[land[index]].ConqueredUntil = day + (4 * 365);
                    Give(land[index], taker);
                }
            }
            countries[taker].Ties[giver] &= ~Ties.Enemy;
            countries[taker].Enemies.Remove(giver);
            countries[taker].TrucesUntil[giver] = month + 48;
        }
    }
}
