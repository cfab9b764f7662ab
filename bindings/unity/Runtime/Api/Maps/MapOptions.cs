#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>How a map is built.</summary>
    public sealed class MapOptions
    {
        /// <summary>Whose Terrain, Country and Province beings fill the map. It may be disposed afterwards.</summary>
        public Knowledge? Knowledge { get; set; }

        /// <summary>Whether the image's right edge meets its left.</summary>
        public bool Wrap { get; set; }

        /// <summary>
        /// Whether an edge with no given length is as long as its ends' centres are apart, in place of 1.
        /// </summary>
        public bool LengthsFromCentres { get; set; }

        /// <summary>Whether warnings are errors.</summary>
        public bool Strict { get; set; }

        /// <summary>Terrains that take the first ids, and are known when the terrain image is read.</summary>
        public IList<TerrainOptions> Terrains { get; } = new List<TerrainOptions>();

        internal unsafe KeelMapOptions ToNative(Arena arena)
        {
            KeelTerrain* terrains = arena.Zeroed<KeelTerrain>(Terrains.Count);
            for (int index = 0; index < Terrains.Count; index++)
            {
                terrains[index] = Terrains[index].ToNative(arena);
            }
            return new KeelMapOptions
            {
                struct_size = (uint)sizeof(KeelMapOptions),
                wrap = Calls.Flag(Wrap),
                lengths_from_centres = Calls.Flag(LengthsFromCentres),
                strict = Calls.Flag(Strict),
                knowledge = Knowledge?.Handle ?? 0,
                terrains = terrains,
                terrain_count = (nuint)Terrains.Count,
                terrain_stride = (uint)sizeof(KeelTerrain),
            };
        }
    }

    /// <summary>A kind of ground, to be added to a map.</summary>
    public sealed class TerrainOptions
    {
        /// <summary>Names it.</summary>
        public TerrainOptions(string name) => Name = Calls.NotNull(name, nameof(name));

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>What a profile that goes by terrain charges for it.</summary>
        public Fixed MoveCost { get; set; } = 1;

        /// <summary>The flags that its provinces take on.</summary>
        public ProvinceFlags Flags { get; set; }

        /// <summary>The colours that stand for it in the terrain image, as 0xRRGGBB.</summary>
        public IList<uint> Colours { get; } = new List<uint>();

        internal unsafe KeelTerrain ToNative(Arena arena)
        {
            var raw = new KeelTerrain
            {
                struct_size = (uint)sizeof(KeelTerrain),
                flags = (uint)Flags,
                has_move_cost = 1,
                move_cost = MoveCost.Bits,
            };
            raw.name = arena.Text(Name, out raw.name_length);
            raw.colours = arena.Copy<uint>(System.Linq.Enumerable.ToArray(Colours), out raw.colour_count);
            return raw;
        }
    }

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
                kinds.Add(kinds.Count + FirstOwnKind <= byte.MaxValue && !kind.Contains('|')
                    ? kind
                    : throw new ArgumentException(
                        "A map has at most 255 kinds of edge, and their names have no `|`.", nameof(kind)));
            }
            return (byte)(FirstOwnKind + kinds.FindIndex(Is));
        }
    }
}
