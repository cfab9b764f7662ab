#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A province's eight flags. All but <see cref="Water"/> are the game's: cast 2, 4 and so on up to 128.
    /// </summary>
    [Flags]
    public enum ProvinceFlags : uint
    {
        /// <summary>No flag.</summary>
        None = 0,

        /// <summary>A sea or a lake.</summary>
        Water = KEEL_PROVINCE_FLAG_WATER,
    }

    /// <summary>One field of a province's hot state.</summary>
    public enum ProvinceField : uint
    {
        /// <summary>A country, or 0. Writing it moves the controller along, unless the province is occupied.</summary>
        Owner = KEEL_PROVINCE_OWNER,

        /// <summary>A country, or 0. It differs from the owner while the province is occupied.</summary>
        Controller = KEEL_PROVINCE_CONTROLLER,

        /// <summary>From 0 to 65,535.</summary>
        Development = KEEL_PROVINCE_DEVELOPMENT,

        /// <summary>A terrain, or 0. Writing it swaps the old terrain's flags for the new one's.</summary>
        Terrain = KEEL_PROVINCE_TERRAIN,

        /// <summary>Its <see cref="ProvinceFlags"/>.</summary>
        Flags = KEEL_PROVINCE_FLAGS,
    }

    /// <summary>Which edges a question is about.</summary>
    public enum Crossing : uint
    {
        /// <summary>Those that are open and not impassable.</summary>
        Passable = KEEL_CROSSING_PASSABLE,

        /// <summary>All of them.</summary>
        Any = KEEL_CROSSING_ANY,
    }

    /// <summary>Which of a map's names.</summary>
    public enum MapName : uint
    {
        /// <summary>A province's name in the definitions, which may be empty or shared.</summary>
        Province = KEEL_MAP_NAME_PROVINCE,

        /// <summary>A country's tag.</summary>
        CountryTag = KEEL_MAP_NAME_COUNTRY_TAG,

        /// <summary>A country's name for players.</summary>
        Country = KEEL_MAP_NAME_COUNTRY,

        /// <summary>A terrain's name.</summary>
        Terrain = KEEL_MAP_NAME_TERRAIN,

        /// <summary>The name of a kind of edge.</summary>
        EdgeKind = KEEL_MAP_NAME_EDGE_KIND,
    }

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

    /// <summary>One province. What the map's source did not tell is 0.</summary>
    public readonly struct ProvinceInfo
    {
        internal ProvinceInfo(in KeelProvinceInfo raw)
        {
            Index = (int)raw.index;
            Owner = raw.owner;
            Controller = raw.controller;
            Development = (int)raw.development;
            Terrain = raw.terrain;
            Flags = (ProvinceFlags)raw.flags;
            Colour = raw.colour;
            CentreX = Fixed.FromBits(raw.centre_x);
            CentreY = Fixed.FromBits(raw.centre_y);
            AnchorX = (int)raw.anchor_x;
            AnchorY = (int)raw.anchor_y;
            Left = (int)raw.left;
            Top = (int)raw.top;
            Width = (int)raw.width;
            Height = (int)raw.height;
            Area = (int)raw.area;
        }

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
        public uint Colour { get; }

        /// <summary>The mean of its pixels' centres, from the image's left edge.</summary>
        public Fixed CentreX { get; }

        /// <summary>The same from the image's top edge.</summary>
        public Fixed CentreY { get; }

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

    /// <summary>One country.</summary>
    public readonly struct CountryInfo
    {
        internal CountryInfo(in KeelCountryInfo raw)
        {
            Colour = raw.colour;
            Flags = raw.flags;
            Capital = raw.capital;
            Being = raw.being;
            OwnedCount = (int)raw.owned_count;
            ControlledCount = (int)raw.controlled_count;
        }

        /// <summary>Its colour, as 0xRRGGBB.</summary>
        public uint Colour { get; }

        /// <summary>Bits that are the game's to interpret.</summary>
        public uint Flags { get; }

        /// <summary>Its capital province, or 0.</summary>
        public uint Capital { get; }

        /// <summary>The id of the being that declares it, or 0 if a call added it.</summary>
        public uint Being { get; }

        /// <summary>How many provinces it owns.</summary>
        public int OwnedCount { get; }

        /// <summary>How many provinces it controls.</summary>
        public int ControlledCount { get; }
    }

    /// <summary>A kind of ground that a map has.</summary>
    public readonly struct TerrainDetails
    {
        internal TerrainDetails(in KeelTerrainInfo raw)
        {
            Flags = (ProvinceFlags)raw.flags;
            ColourCount = (int)raw.colour_count;
            Colour = raw.colour;
            MoveCost = Fixed.FromBits(raw.move_cost);
        }

        /// <summary>The flags that its provinces take on.</summary>
        public ProvinceFlags Flags { get; }

        /// <summary>How many colours stand for it in the terrain image.</summary>
        public int ColourCount { get; }

        /// <summary>The first of them, as 0xRRGGBB.</summary>
        public uint Colour { get; }

        /// <summary>What a profile that goes by terrain charges for it.</summary>
        public Fixed MoveCost { get; }
    }

    /// <summary>One one-way edge.</summary>
    public readonly struct EdgeInfo
    {
        internal EdgeInfo(in KeelEdgeInfo raw)
        {
            From = raw.from;
            To = raw.to;
            Kind = raw.kind;
            IsOpen = raw.open != 0;
            Through = raw.through;
            Length = Fixed.FromBits(raw.length);
        }

        /// <summary>The province that it leaves.</summary>
        public uint From { get; }

        /// <summary>The province that it enters.</summary>
        public uint To { get; }

        /// <summary>Its kind: 1 for a border, 2 for impassable, or one of this map's own.</summary>
        public uint Kind { get; }

        /// <summary>Whether it is open.</summary>
        public bool IsOpen { get; }

        /// <summary>The province that it passes through, or 0.</summary>
        public uint Through { get; }

        /// <summary>Its length now.</summary>
        public Fixed Length { get; }
    }

    /// <summary>Figures about a map's edges.</summary>
    public readonly struct AdjacencyStatistics
    {
        internal AdjacencyStatistics(in KeelMapStatistics raw)
        {
            Provinces = (int)raw.provinces;
            Edges = (int)raw.edges;
            ClosedEdges = (int)raw.closed_edges;
            ImpassableEdges = (int)raw.impassable_edges;
            Pairs = (int)raw.pairs;
            Isolated = (int)raw.isolated;
            FewestNeighbours = (int)raw.fewest_neighbours;
            MostNeighbours = (int)raw.most_neighbours;
            Regions = (int)raw.regions;
        }

        /// <summary>Provinces.</summary>
        public int Provinces { get; }

        /// <summary>One-way edges.</summary>
        public int Edges { get; }

        /// <summary>Edges that are closed.</summary>
        public int ClosedEdges { get; }

        /// <summary>Edges that are impassable.</summary>
        public int ImpassableEdges { get; }

        /// <summary>Pairs of provinces with an edge between them.</summary>
        public int Pairs { get; }

        /// <summary>Provinces that no edge leaves or enters.</summary>
        public int Isolated { get; }

        /// <summary>The fewest neighbours that a province has.</summary>
        public int FewestNeighbours { get; }

        /// <summary>The most neighbours that a province has.</summary>
        public int MostNeighbours { get; }

        /// <summary>Regions that passable edges connect.</summary>
        public int Regions { get; }
    }
}
