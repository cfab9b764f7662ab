#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class CellGrid
    {
        /// <summary>
        /// A shortest path. With <paramref name="approach"/>, a path to a blocked cell ends on the nearest cell beside it.
        /// </summary>
        public GridPath FindPath(uint from, uint to, bool approach = false)
        {
            var path = new GridPath();
            FindPath(from, to, path, approach);
            return path;
        }

        /// <summary>The same into a path whose memory is reused. False if there is no way.</summary>
        public bool FindPath(uint from, uint to, GridPath path, bool approach = false)
        {
            Calls.NotNull(path, nameof(path));
            while (true)
            {
                long cost;
                nuint count;
                fixed (uint* first = path.Buffer)
                {
                    if (Fitted(keel_grid_find_path(
                        Handle, from, to, Calls.Flag(approach), &cost, first, (nuint)path.Buffer.Length, &count)))
                    {
                        (path.Cost, path.Length) = (Fixed.FromBits(cost), (int)count);
                        return path.IsFound;
                    }
                }
                Calls.Reserve(ref path.Buffer, count);
            }
        }

        /// <summary>The cost of a shortest path, or <see cref="Blocked"/>.</summary>
        public Fixed GetPathCost(uint from, uint to)
        {
            long cost;
            Check(keel_grid_get_path_cost(Handle, from, to, &cost));
            return Fixed.FromBits(cost);
        }

        /// <summary>The goal that is cheapest to reach, or 0 if none can be reached. Ties go to the lowest id.</summary>
        public uint FindNearest(uint from, ReadOnlySpan<uint> goals) => FindNearest(from, goals, out _);

        /// <summary>The same, with its cost or <see cref="Blocked"/>.</summary>
        public uint FindNearest(uint from, ReadOnlySpan<uint> goals, out Fixed cost)
        {
            uint cell;
            long bits;
            fixed (uint* first = goals)
            {
                Check(keel_grid_find_nearest(Handle, from, first, (nuint)goals.Length, &cell, &bits));
            }
            cost = Fixed.FromBits(bits);
            return cell;
        }

        /// <summary>
        /// Writes the cells that cost at most <paramref name="budget"/> to reach, nearest first and then by id, and returns
        /// their count. <paramref name="costs"/> is empty, or as long as <paramref name="cells"/>.
        /// </summary>
        public int GetReach(uint from, Fixed budget, Span<uint> cells, Span<Fixed> costs = default)
        {
            Calls.SameLength(cells.Length, costs.IsEmpty ? cells.Length : costs.Length, nameof(costs));
            nuint count;
            fixed (uint* ids = cells)
            fixed (Fixed* first = costs)
            {
                Check(keel_grid_list_reach(Handle, from, budget.Bits, ids, (long*)first, (nuint)cells.Length, &count));
            }
            return (int)count;
        }

        /// <summary>
        /// Gives every cell its way to the nearest goal, at its id less 1. <paramref name="next"/> gets the cell to step to,
        /// which is 0 at a goal and where there is no way. <paramref name="costs"/> is empty, or as long.
        /// </summary>
        public void GetFlowField(ReadOnlySpan<uint> goals, Span<uint> next, Span<Fixed> costs = default)
        {
            Calls.SameLength(next.Length, costs.IsEmpty ? next.Length : costs.Length, nameof(costs));
            fixed (uint* ids = goals, steps = next)
            fixed (Fixed* first = costs)
            {
                Check(keel_grid_get_flow_field(
                    Handle, ids, (nuint)goals.Length, steps, (long*)first, (nuint)next.Length, null));
            }
        }

        /// <summary>Whether no cell between two is blocked. The answer is the same from both ends.</summary>
        public bool Sees(uint from, uint to)
        {
            uint sees;
            Check(keel_grid_sees(Handle, from, to, &sees));
            return sees != 0;
        }

        /// <summary>Writes the cells within <paramref name="radius"/> that one sees, and returns their count.</summary>
        public int GetVisibleCells(uint from, Fixed radius, Span<uint> cells)
        {
            nuint count;
            fixed (uint* first = cells)
            {
                Check(keel_grid_list_visible(Handle, from, radius.Bits, first, (nuint)cells.Length, &count));
            }
            return (int)count;
        }

        /// <summary>The lowest id among the open cells that are joined to this one, or 0 if it is blocked.</summary>
        public uint GetRegion(uint cell)
        {
            uint region;
            Check(keel_grid_get_region(Handle, cell, &region));
            return region;
        }

        /// <summary>Whether there is any path, which takes no search.</summary>
        public bool AreConnected(uint from, uint to)
        {
            uint connected;
            Check(keel_grid_are_connected(Handle, from, to, &connected));
            return connected != 0;
        }
    }
}
