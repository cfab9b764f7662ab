#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A map as a list of edges. Their order does not matter: edges get their ids in order of their ends.
    /// </summary>
    public sealed class EdgeList
    {
        private const int FirstOwnKind = 3;
        private readonly List<(uint From, uint To, Fixed? Length, byte Kind)> edges = new();
        private readonly List<(uint Id, Fixed X, Fixed Y)> provinces = new();
        private readonly List<string> kinds = new();

        /// <summary>Adds an edge in both directions. Either every edge has a length or none has.</summary>
        public EdgeList Connect(uint one, uint other, Fixed? length = null, string? kind = null) =>
            ConnectOneWay(one, other, length, kind).ConnectOneWay(other, one, length, kind);

        /// <summary>
        /// Adds an edge in one direction. Its kind is <c>border</c>, <c>impassable</c> or a name of your own.
        /// </summary>
        public EdgeList ConnectOneWay(uint from, uint to, Fixed? length = null, string? kind = null)
        {
            if (edges.Count > 0 && edges[0].Length.HasValue != length.HasValue)
            {
                throw new ArgumentException("Either every edge has a length or none has.", nameof(length));
            }
            edges.Add((from, to, length, KindId(kind ?? "border")));
            return this;
        }

        /// <summary>
        /// Adds a province with its centre. Once there is one, the ends of all edges must be added so.
        /// </summary>
        public EdgeList AddProvince(uint id, Fixed x = default, Fixed y = default)
        {
            provinces.Add((id, x, y));
            return this;
        }

        internal unsafe KeelEdgeList ToNative(Arena arena)
        {
            var raw = new KeelEdgeList { struct_size = (uint)sizeof(KeelEdgeList) };
            raw.from = arena.Copy<uint>(edges.Select(edge => edge.From).ToArray(), out raw.edge_count);
            raw.to = arena.Copy<uint>(edges.Select(edge => edge.To).ToArray(), out _);
            raw.kinds = arena.Copy<byte>(edges.Select(edge => edge.Kind).ToArray(), out _);
            raw.lengths = arena.Copy<long>(edges.Select(edge => edge.Length?.Bits).OfType<long>().ToArray(), out _);
            raw.provinces =
                arena.Copy<uint>(provinces.Select(province => province.Id).ToArray(), out raw.province_count);
            raw.centres = arena.Copy<long>(
                provinces.SelectMany(province => new[] { province.X.Bits, province.Y.Bits }).ToArray(), out _);
            raw.kind_names = arena.Text(kinds.Count > 0 ? string.Join("\n", kinds) : null, out raw.kind_names_length);
            return raw;
        }

        private byte KindId(string kind)
        {
            bool Is(string name) => string.Equals(name, kind, StringComparison.OrdinalIgnoreCase);

            if (Is("border") || Is("impassable"))
            {
                return (byte)(Is("border") ? KEEL_EDGE_BORDER : KEEL_EDGE_IMPASSABLE);
            }
            if (!kinds.Exists(Is))
            {
                kinds.Add(kinds.Count + FirstOwnKind <= byte.MaxValue && !kind.Contains('\n')
                    ? kind
                    : throw new ArgumentException(
                        "A map has at most 255 kinds of edge, and their names have no line break.", nameof(kind)));
            }
            return (byte)(FirstOwnKind + kinds.FindIndex(Is));
        }
    }
}
