#nullable enable
using System.Collections.Generic;
using Keel.Native;

namespace Keel
{
    public sealed unsafe partial class MapOptions
    {
        /// <summary>Terrains that take the first ids, and are known when the terrain image is read.</summary>
        public IList<TerrainOptions> Terrains { get; } = new List<TerrainOptions>();

        partial void Complete(ref KeelMapOptions raw, Arena arena)
        {
            raw.terrains = arena.Zeroed<KeelTerrain>(Terrains.Count);
            (raw.terrain_count, raw.terrain_stride) = ((nuint)Terrains.Count, (uint)sizeof(KeelTerrain));
            for (int index = 0; index < Terrains.Count; index++)
            {
                raw.terrains[index] = Terrains[index].ToNative(arena);
            }
        }

        /// <summary>A copy that has <paramref name="encoding"/> unless these options name their own.</summary>
        internal MapOptions OrEncoding(string encoding)
        {
            var copy = (MapOptions)MemberwiseClone();
            copy.Encoding = string.IsNullOrEmpty(Encoding) ? encoding : Encoding;
            return copy;
        }
    }
}
