#nullable enable
using System.Collections.Generic;
using Keel.Native;

namespace Keel
{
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
        public IList<uint> Colors { get; } = new List<uint>();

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
            raw.colours = arena.Copy<uint>(System.Linq.Enumerable.ToArray(Colors), out raw.colour_count);
            return raw;
        }
    }
}
