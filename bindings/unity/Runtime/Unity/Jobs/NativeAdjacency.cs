#nullable enable
using System;
using Unity.Collections;
using static Keel.Native.NativeMethods;

namespace Keel.Unity
{
    /// <summary>
    /// A copy of a map's edges that jobs only read, for graph algorithms of your own. Provinces are given by index, and
    /// the edge at index i has the id i + 1.
    /// </summary>
    public struct NativeAdjacency : IDisposable
    {
        [ReadOnly]
        private NativeArray<uint> firstEdges, targets;

        [ReadOnly]
        private NativeArray<Fixed> lengths;

        [ReadOnly]
        private NativeArray<byte> kinds, open;

        /// <summary>Copies a map's edges.</summary>
        public NativeAdjacency(ProvinceMap map, Allocator allocator)
        {
            int edges = Calls.NotNull(map, nameof(map)).Info.EdgeCount;
            firstEdges = new NativeArray<uint>(map.ProvinceCount + 1, allocator);
            targets = new NativeArray<uint>(edges, allocator);
            lengths = new NativeArray<Fixed>(edges, allocator);
            kinds = new NativeArray<byte>(edges, allocator);
            open = new NativeArray<byte>(edges, allocator);
            Refresh(map);
        }

        /// <summary>How many provinces there are.</summary>
        public int ProvinceCount => firstEdges.Length - 1;

        /// <summary>The first of the edges that leave a province.</summary>
        public int GetFirstEdge(int province) => (int)firstEdges[province];

        /// <summary>The one after the last of them.</summary>
        public int GetEndEdge(int province) => (int)firstEdges[province + 1];

        /// <summary>The province that an edge enters.</summary>
        public int GetTarget(int edge) => (int)targets[edge];

        /// <summary>An edge's length.</summary>
        public Fixed GetLength(int edge) => lengths[edge];

        /// <summary>An edge's kind.</summary>
        public uint GetKind(int edge) => kinds[edge];

        /// <summary>Whether an edge is open and not impassable.</summary>
        public bool IsPassable(int edge) => open[edge] != 0 && kinds[edge] != KEEL_EDGE_IMPASSABLE;

        /// <summary>Whether a passable edge leads from one province to another.</summary>
        public bool AreAdjacent(int from, int to)
        {
            for (int edge = GetFirstEdge(from); edge < GetEndEdge(from); edge++)
            {
                if (GetTarget(edge) == to && IsPassable(edge))
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>Copies the same map's edges again, while no job is reading them.</summary>
        public void Refresh(ProvinceMap map) =>
            Calls.NotNull(map, nameof(map))
                .CopyAdjacency(firstEdges.AsSpan(), targets.AsSpan(), lengths.AsSpan(), kinds.AsSpan(), open.AsSpan());

        /// <summary>Frees the arrays.</summary>
        public void Dispose()
        {
            if (firstEdges.IsCreated)
            {
                firstEdges.Dispose();
                targets.Dispose();
                lengths.Dispose();
                kinds.Dispose();
                open.Dispose();
            }
        }
    }
}
