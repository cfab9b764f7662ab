#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>Which edges a question is about.</summary>
    public enum Crossing : uint
    {
        /// <summary>Those that are open and not impassable.</summary>
        Passable = KEEL_CROSSING_PASSABLE,

        /// <summary>All of them.</summary>
        Any = KEEL_CROSSING_ANY,
    }
}
