#nullable enable
using System.Collections.Generic;
using System.Linq;
using Keel.Native;

namespace Keel
{
    public sealed unsafe partial class TerrainOptions
    {
        /// <summary>Names it.</summary>
        public TerrainOptions(string name) => Name = Calls.NotNull(name, nameof(name));

        /// <summary>The colours that stand for it in the terrain image, as 0xRRGGBB.</summary>
        public IList<uint> Colors { get; } = new List<uint>();

        partial void Complete(ref KeelTerrain raw, Arena arena) =>
            raw.colours = arena.Copy<uint>(Colors.ToArray(), out raw.colour_count);
    }
}
