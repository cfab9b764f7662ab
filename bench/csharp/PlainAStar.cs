#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Keel.Bench
{
    /// <summary>
    /// A* as a careful game would write it: flat arrays, costs worked out beforehand, a binary heap, the straight-line
    /// estimate, and nothing allocated or cleared for a query.
    /// </summary>
    internal sealed class PlainAStar
    {
        private readonly uint[] firstEdges, targets;
        private readonly long[] costs;
        private readonly (int X, int Y)[] centres;
        private readonly Node[] nodes;
        private readonly long[] heapKeys;
        private readonly int[] heapNodes;
        private int search, heapCount;

        public PlainAStar(ProvinceMap map, (int X, int Y)[] centres)
        {
            int edges = map.Info.EdgeCount;
            (firstEdges, targets, costs) = (new uint[centres.Length + 1], new uint[edges], new long[edges]);
            map.CopyAdjacency(firstEdges, targets, MemoryMarshal.Cast<long, Fixed>(costs));
            (this.centres, nodes, heapKeys, heapNodes) =
                (centres, new Node[centres.Length], new long[edges + 1], new int[edges + 1]);
        }

        /// <summary>The cost of the best route, as the bits of a <see cref="Fixed"/>, and its provinces.</summary>
        public long Find(int start, int goal, List<int> route)
        {
            (heapCount, search) = (0, search + 1);
            nodes[start] = new Node { Seen = search, Previous = -1 };
            (int X, int Y) end = centres[goal];
            for (int from = start; from != goal; from = Pop())
            {
                if (nodes[from].Settled == search)
                {
                    continue;
                }
                nodes[from].Settled = search;
                long soFar = nodes[from].Cost;
                for (uint edge = firstEdges[from], last = firstEdges[from + 1]; edge < last; edge++)
                {
                    int to = (int)targets[edge];
                    long cost = soFar + costs[edge];
                    ref Node node = ref nodes[to];
                    if (node.Seen != search || cost < node.Cost)
                    {
                        node.Seen = search;
                        node.Cost = cost;
                        node.Previous = from;
                        double across = centres[to].X - end.X, down = centres[to].Y - end.Y;
                        Push(cost + (long)(Math.Sqrt((across * across) + (down * down)) * (1L << 32)), to);
                    }
                }
            }
            route.Clear();
            for (int province = goal; province >= 0; province = nodes[province].Previous)
            {
                route.Add(province);
            }
            route.Reverse();
            return nodes[goal].Cost;
        }

        private void Push(long key, int node)
        {
            int place = heapCount++;
            for (int parent = (place - 1) >> 1; place > 0
                && heapKeys[parent] > key; place = parent, parent = (place - 1) >> 1)
            {
                heapKeys[place] = heapKeys[parent];
                heapNodes[place] = heapNodes[parent];
            }
            heapKeys[place] = key;
            heapNodes[place] = node;
        }

        private int Pop()
        {
            int top = heapNodes[0], count = --heapCount, place = 0;
            long key = heapKeys[count];
            for (int child = 1; child < count; place = child, child = (2 * place) + 1)
            {
                child += child + 1 < count && heapKeys[child + 1] < heapKeys[child] ? 1 : 0;
                if (heapKeys[child] >= key)
                {
                    break;
                }
                heapKeys[place] = heapKeys[child];
                heapNodes[place] = heapNodes[child];
            }
            heapKeys[place] = key;
            heapNodes[place] = heapNodes[count];
            return top;
        }

        private struct Node
        {
            public long Cost;
            public int Previous, Seen, Settled;
        }
    }
}
