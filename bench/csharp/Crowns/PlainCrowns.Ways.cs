#nullable enable
using System;

namespace Keel.Bench.Crowns
{
    // One search finds both a target and the way there: Dijkstra on a ring of buckets, which clears nothing.
    internal sealed partial class PlainCrowns
    {
        // More than the dearest step.
        private const int Ring = 32;

        private readonly Node[] nodes;
        private readonly int[][] buckets;
        private int search;

        private enum Aim
        {
            Province,
            Refuge,
            FreeLand,
            Prize,
        }

        // Sends an army to the nearest province that suits the aim, and gives whether there is one.
        private bool March(ref Army army, Aim aim, int wanted)
        {
            (int id, Country country) = (army.Country, countries[army.Country]);
            (Ties[] ties, Node[] all) = (country.Ties, nodes);
            Span<int> sizes = stackalloc int[Ring];
            all[army.Place].Seen = ++search;
            buckets[0][sizes[0]++] = army.Place;
            for (int cost = 0, waiting = 1; waiting > 0; cost++)
            {
                (int[] bucket, int size) = (buckets[cost % Ring], sizes[cost % Ring]);
                for (int index = 0; index < size; index++)
                {
                    int from = bucket[index];
                    ref Province it = ref provinces[from];
                    if (aim switch
                    {
                        Aim.Province => from == wanted,
                        Aim.Refuge => IsRefuge(id, from),
                        Aim.FreeLand => it.Owner == 0 && it.Siege == 0,
                        _ => it.Siege > 0 ? it.Controller == id : it.Owner != 0 && MayTake(country, id, it),
                    })
                    {
                        Follow(ref army, from);
                        return true;
                    }
                    for (int edge = firstEdges[from], last = firstEdges[from + 1]; edge < last; edge++)
                    {
                        // A step costs what the province entered does, so the first way to it is the cheapest.
                        int to = targets[edge];
                        if (all[to].Seen != search && (ties[provinces[to].Owner] & Ties.MayEnter) != 0)
                        {
                            (all[to].Seen, all[to].Previous) = (search, from);
                            int later = (cost + provinces[to].MoveCost) & (Ring - 1);
                            buckets[later][sizes[later]++] = to;
                            waiting++;
                        }
                    }
                }
                waiting -= size;
                sizes[cost % Ring] = 0;
            }
            return false;
        }

        private void Follow(ref Army army, int goal)
        {
            army.Way.Clear();
            for (int province = goal; province != army.Place; province = nodes[province].Previous)
            {
                army.Way.Add(province);
            }
            (army.Goal, army.Progress) = (goal == army.Place ? 0 : goal, 0);
        }

        private struct Node
        {
            public int Seen, Previous;
        }
    }
}
