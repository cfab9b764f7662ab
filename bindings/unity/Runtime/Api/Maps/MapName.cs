#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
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
}
