#nullable enable
using System;
using System.Collections.Generic;

namespace Keel.Bench
{
    /// <summary>
    /// The colony's tiles, and A* over them. Steps cost 1 or 2, so a ring of four stacks is its queue. A blocked border
    /// saves the tests for the edge, and nothing is allocated or cleared for a query.
    /// </summary>
    internal sealed class PlainTiles
    {
        public const int Side = 128;
        private const int Shift = 8, Count = (Side + 2) << Shift;
        private static readonly int[] Steps = { 1, -1, 1 << Shift, -1 << Shift };

        private readonly Node[] nodes = new Node[Count];
        private readonly int[] stacks = new int[4 * Count], heights = new int[4];
        private int search;

        /// <summary>What entering each tile costs; 0 is blocked.</summary>
        public byte[] Costs { get; } = new byte[Count];

        public static int At(int x, int y) => ((y + 1) << Shift) + x + 1;

        public static int X(int tile) => (tile & ((1 << Shift) - 1)) - 1;

        public static int Y(int tile) => (tile >> Shift) - 1;

        /// <summary>Lists the best way, last first and without its start. False if there is none.</summary>
        public bool Find(int start, int goal, List<int> way)
        {
            (byte[] costs, Node[] all, int[] steps, int goalX, int goalY) = (Costs, nodes, Steps, X(goal), Y(goal));
            if (costs[goal] == 0)
            {
                return false;
            }
            Array.Clear(heights, 0, heights.Length);
            all[start] = new Node { Search = ++search };
            int bound = Math.Abs(X(start) - goalX) + Math.Abs(Y(start) - goalY), waiting = 0;
            for (int from = start; from != goal; from = stacks[((bound & 3) * Count) + --heights[bound & 3]])
            {
                int soFar = all[from].Cost;
                foreach (int step in steps)
                {
                    int to = from + step, cost = soFar + costs[to];
                    ref Node node = ref all[to];
                    if (cost != soFar && (node.Search != search || cost < node.Cost))
                    {
                        node.Search = search;
                        node.Cost = cost;
                        node.Previous = from;
                        int stack = (cost + Math.Abs(X(to) - goalX) + Math.Abs(Y(to) - goalY)) & 3;
                        stacks[(stack * Count) + heights[stack]++] = to;
                        waiting++;
                    }
                }
                if (waiting-- == 0)
                {
                    return false;
                }
                while (heights[bound & 3] == 0)
                {
                    bound++;
                }
            }
            way.Clear();
            for (int tile = goal; tile != start; tile = all[tile].Previous)
            {
                way.Add(tile);
            }
            return true;
        }

        private struct Node
        {
            public int Search, Cost, Previous;
        }
    }
}
