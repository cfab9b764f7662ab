#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>A kind of ground that a map has.</summary>
    public readonly struct TerrainInfo
    {
        internal TerrainInfo(in KeelTerrainInfo raw)
        {
            Flags = (ProvinceFlags)raw.flags;
            ColorCount = (int)raw.colour_count;
            Color = raw.colour;
            MoveCost = Fixed.FromBits(raw.move_cost);
        }

        /// <summary>The flags that its provinces take on.</summary>
        public ProvinceFlags Flags { get; }

        /// <summary>How many colours stand for it in the terrain image.</summary>
        public int ColorCount { get; }

        /// <summary>The first of them, as 0xRRGGBB.</summary>
        public uint Color { get; }

        /// <summary>What a profile that goes by terrain charges for it.</summary>
        public Fixed MoveCost { get; }
    }
}
