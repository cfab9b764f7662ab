#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class ProvinceMap
    {
        /// <summary>Whether an edge leads from one province to another.</summary>
        public bool AreAdjacent(uint from, uint to, Crossing crossing = Crossing.Passable) =>
            FindEdge(from, to, crossing) != 0;

        /// <summary>The edge from one province to another, or 0 if they are not adjacent, in constant time.</summary>
        public uint FindEdge(uint from, uint to, Crossing crossing = Crossing.Passable)
        {
            uint edge;
            Check(keel_map_find_edge(Handle, from, to, (uint)crossing, &edge));
            return edge;
        }

        /// <summary><see cref="FindEdge"/> for many pairs.</summary>
        public void FindEdges(
            ReadOnlySpan<uint> from, ReadOnlySpan<uint> to, Span<uint> edges, Crossing crossing = Crossing.Passable)
        {
            Calls.SameLength(from.Length, to.Length, nameof(to));
            Calls.SameLength(from.Length, edges.Length, nameof(edges));
            fixed (uint* sources = from, targets = to, found = edges)
            {
                Check(keel_map_find_edges(Handle, sources, targets, (nuint)from.Length, (uint)crossing, found));
            }
        }

        /// <summary>The provinces one step away from a province, ascending.</summary>
        public uint[] GetNeighbors(uint province, Crossing crossing = Crossing.Passable) =>
            Calls.List<uint>((buffer, room, needed) => keel_map_list_neighbours(
                Handle, province, (uint)crossing, buffer, room, needed), this);

        /// <summary>The same into your own memory, and their number.</summary>
        public int GetNeighbors(uint province, Span<uint> neighbors, Crossing crossing = Crossing.Passable)
        {
            nuint count;
            fixed (uint* ids = neighbors)
            {
                Check(keel_map_list_neighbours(
                    Handle, province, (uint)crossing, ids, (nuint)neighbors.Length, &count));
            }
            return (int)count;
        }

        /// <summary>One edge.</summary>
        public EdgeInfo GetEdge(uint edge)
        {
            var info = new KeelEdgeInfo { struct_size = (uint)sizeof(KeelEdgeInfo) };
            Check(keel_map_get_edge_info(Handle, edge, &info));
            return new EdgeInfo(info);
        }

        /// <summary>Opens or closes every edge between two provinces, in both directions.</summary>
        public void SetBorderOpen(uint one, uint other, bool open) =>
            Check(keel_map_set_border_open(Handle, one, other, Calls.Flag(open)));

        /// <summary>Opens or closes one-way edges: all of them, or none.</summary>
        public void SetEdgesOpen(ReadOnlySpan<uint> edges, bool open)
        {
            fixed (uint* ids = edges)
            {
                Check(keel_map_set_edges_open(Handle, ids, (nuint)edges.Length, Calls.Flag(open)));
            }
        }

        /// <summary>Gives one-way edges a length each: all of them, or none.</summary>
        public void SetEdgeLengths(ReadOnlySpan<uint> edges, ReadOnlySpan<Fixed> lengths)
        {
            Calls.SameLength(edges.Length, lengths.Length, nameof(lengths));
            fixed (uint* ids = edges)
            fixed (Fixed* values = lengths)
            {
                Check(keel_map_set_edge_lengths(Handle, ids, (long*)values, (nuint)edges.Length));
            }
        }

        /// <summary>
        /// As <see cref="GetChangedProvinces"/>, for the edges that were opened, closed or given another length.
        /// </summary>
        public int GetChangedEdges(ref ulong revision, Span<uint> edges)
        {
            (nuint count, ulong now) = (0, 0);
            fixed (uint* ids = edges)
            {
                Check(keel_map_list_changed_edges(Handle, revision, ids, (nuint)edges.Length, &count, &now));
            }
            revision = now;
            return (int)count;
        }

        /// <summary>
        /// Copies the edges out as compact arrays, for searches of your own. Provinces are given by index, and the edge
        /// at index i has the id i + 1. An empty span is left out.
        /// </summary>
        /// <param name="firstEdges">One more than the provinces: the edges that leave p run from <c>firstEdges[p]</c>
        /// up to <c>firstEdges[p + 1]</c>.</param>
        /// <param name="targets">The province that each edge enters.</param>
        /// <param name="lengths">Each edge's length.</param>
        /// <param name="kinds">Each edge's kind.</param>
        /// <param name="open">1 for each edge that is open.</param>
        /// <param name="sources">The province that each edge leaves.</param>
        public void CopyAdjacency(
            Span<uint> firstEdges, Span<uint> targets, Span<Fixed> lengths = default, Span<byte> kinds = default,
                Span<byte> open = default, Span<uint> sources = default)
        {
            static int Shorter(int room, int length) => length == 0 ? room : Math.Min(room, length);

            int edgeRoom = Shorter(Shorter(Shorter(Shorter(Shorter(int.MaxValue, targets.Length), lengths.Length),
                kinds.Length), open.Length), sources.Length);
            fixed (uint* firsts = firstEdges, to = targets, from = sources)
            fixed (byte* kindIds = kinds, openFlags = open)
            fixed (Fixed* lengthValues = lengths)
            {
                var arrays = new KeelAdjacencyArrays
                {
                    struct_size = (uint)sizeof(KeelAdjacencyArrays),
                    first_edges = firsts,
                    first_edges_capacity = (nuint)firstEdges.Length,
                    sources = from,
                    targets = to,
                    lengths = (long*)lengthValues,
                    kinds = kindIds,
                    open = openFlags,
                    edge_capacity = (nuint)Math.Min(edgeRoom, Info.EdgeCount),
                };
                Check(keel_map_copy_adjacency(Handle, &arrays));
            }
        }

        /// <summary>
        /// Writes each province's connected region, by index, and gives the number of regions. They count from 1.
        /// </summary>
        /// <param name="regions">Room for <see cref="ProvinceCount"/>.</param>
        /// <param name="sameField">A field that neighbours must share, such as the owner.</param>
        /// <param name="sameFlags">Flags on which they must agree; water parts land masses from seas.</param>
        /// <param name="crossing">The edges that count.</param>
        public int LabelRegions(Span<uint> regions, ProvinceField? sameField = null, ProvinceFlags sameFlags = default,
            Crossing crossing = Crossing.Passable)
        {
            var rule = new KeelRegionRule
            {
                struct_size = (uint)sizeof(KeelRegionRule),
                crossing = (uint)crossing,
                same_field = (uint)(sameField ?? 0),
                same_flags = (uint)sameFlags,
            };
            uint count;
            fixed (uint* labels = regions)
            {
                Check(keel_map_label_regions(Handle, &rule, labels, (nuint)regions.Length, null, &count));
            }
            return (int)count;
        }

        /// <summary>Counts over the whole map, in time that grows with its edges.</summary>
        public MapStatistics GetStatistics()
        {
            var raw = new KeelMapStatistics { struct_size = (uint)sizeof(KeelMapStatistics) };
            Check(keel_map_get_statistics(Handle, &raw));
            return new MapStatistics(raw);
        }
    }
}
