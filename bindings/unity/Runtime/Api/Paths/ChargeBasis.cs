#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// What a profile's charge depends on. All but the kind of edge look at the province that a step enters.
    /// </summary>
    public enum ChargeBasis : uint
    {
        /// <summary>The key is a terrain, or 0 for none.</summary>
        Terrain = KEEL_BASIS_TERRAIN,

        /// <summary>The key is a country, or 0 for none.</summary>
        Owner = KEEL_BASIS_OWNER,

        /// <summary>The key is a country, or 0 for none.</summary>
        Controller = KEEL_BASIS_CONTROLLER,

        /// <summary>The key is one flag, which the province has.</summary>
        FlagSet = KEEL_BASIS_FLAG_SET,

        /// <summary>The key is one flag, which the province lacks.</summary>
        FlagClear = KEEL_BASIS_FLAG_CLEAR,

        /// <summary>The key is the step's kind of edge.</summary>
        EdgeKind = KEEL_BASIS_EDGE_KIND,

        /// <summary>The key is a province.</summary>
        Province = KEEL_BASIS_PROVINCE,
    }
}
