#nullable enable
using System;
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
}
