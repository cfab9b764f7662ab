#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>One province. What the map's source did not tell is 0.</summary>
    public readonly struct ProvinceInfo
    {
        internal ProvinceInfo(uint id, in KeelProvinceInfo raw)
        {
            Id = id;
            Index = (int)raw.index;
            Owner = raw.owner;
            Controller = raw.controller;
            Development = (int)raw.development;
            Terrain = raw.terrain;
            Flags = (ProvinceFlags)raw.flags;
            Color = raw.colour;
            CenterX = Fixed.FromBits(raw.centre_x);
            CenterY = Fixed.FromBits(raw.centre_y);
            AnchorX = (int)raw.anchor_x;
            AnchorY = (int)raw.anchor_y;
            Left = (int)raw.left;
            Top = (int)raw.top;
            Width = (int)raw.width;
            Height = (int)raw.height;
            Area = (int)raw.area;
        }

        /// <summary>Its id.</summary>
        public uint Id { get; }

        /// <summary>Its place among the provinces, in ascending order of id, from 0.</summary>
        public int Index { get; }

        /// <summary>A country, or 0.</summary>
        public uint Owner { get; }

        /// <summary>A country, or 0.</summary>
        public uint Controller { get; }

        /// <summary>From 0 to 65,535.</summary>
        public int Development { get; }

        /// <summary>A terrain, or 0.</summary>
        public uint Terrain { get; }

        /// <summary>Its flags.</summary>
        public ProvinceFlags Flags { get; }

        /// <summary>Its colour in the image, as 0xRRGGBB.</summary>
        public uint Color { get; }

        /// <summary>The mean of its pixels' centres, from the image's left edge.</summary>
        public Fixed CenterX { get; }

        /// <summary>The same from the image's top edge.</summary>
        public Fixed CenterY { get; }

        /// <summary>The column of its own pixel nearest to the centre, for a marker or a label.</summary>
        public int AnchorX { get; }

        /// <summary>The row of that pixel.</summary>
        public int AnchorY { get; }

        /// <summary>The first column of its bounds.</summary>
        public int Left { get; }

        /// <summary>The first row of its bounds.</summary>
        public int Top { get; }

        /// <summary>The columns in its bounds, which may run past the right edge of a map that wraps.</summary>
        public int Width { get; }

        /// <summary>The rows in its bounds.</summary>
        public int Height { get; }

        /// <summary>How many pixels it has.</summary>
        public int Area { get; }
    }
}
