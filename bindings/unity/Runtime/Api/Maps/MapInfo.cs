#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>What a map holds.</summary>
    public readonly struct MapInfo
    {
        internal MapInfo(in KeelMapInfo raw)
        {
            ProvinceCount = (int)raw.province_count;
            EdgeCount = (int)raw.edge_count;
            CountryCount = (int)raw.country_count;
            TerrainCount = (int)raw.terrain_count;
            EdgeKindCount = (int)raw.edge_kind_count;
            Width = (int)raw.width;
            Height = (int)raw.height;
            Wraps = raw.wraps != 0;
            Revision = raw.revision;
        }

        /// <summary>How many provinces there are.</summary>
        public int ProvinceCount { get; }

        /// <summary>How many one-way edges there are; their ids run from 1 to this.</summary>
        public int EdgeCount { get; }

        /// <summary>How many countries there are; their ids run from 1 to this.</summary>
        public int CountryCount { get; }

        /// <summary>The highest terrain id.</summary>
        public int TerrainCount { get; }

        /// <summary>How many kinds of edge there are.</summary>
        public int EdgeKindCount { get; }

        /// <summary>The image's width in pixels, or 0 for a map built from edges.</summary>
        public int Width { get; }

        /// <summary>The image's height in pixels, or 0.</summary>
        public int Height { get; }

        /// <summary>Whether the image's right edge meets its left.</summary>
        public bool Wraps { get; }

        /// <summary>Grows with every change to a province or an edge. It is not saved, and never goes back.</summary>
        public ulong Revision { get; }
    }
}
