#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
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
}
