#nullable enable
using System.Collections.Generic;
using Keel.Native;

namespace Keel
{
    /// <summary>How a map is built.</summary>
    public sealed class MapOptions
    {
        /// <summary>Whose Terrain, Country and Province beings fill the map. It may be disposed afterwards.</summary>
        public Knowledge? Knowledge { get; set; }

        /// <summary>Whether the image's right edge meets its left.</summary>
        public bool Wraps { get; set; }

        /// <summary>
        /// Whether an edge with no given length is as long as its ends' centres are apart, in place of 1.
        /// </summary>
        public bool LengthsFromCenters { get; set; }

        /// <summary>Whether warnings are errors.</summary>
        public bool IsStrict { get; set; }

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
                wrap = Calls.Flag(Wraps),
                lengths_from_centres = Calls.Flag(LengthsFromCenters),
                strict = Calls.Flag(IsStrict),
                knowledge = Knowledge?.Handle ?? 0,
                terrains = terrains,
                terrain_count = (nuint)Terrains.Count,
                terrain_stride = (uint)sizeof(KeelTerrain),
            };
        }
    }
}
