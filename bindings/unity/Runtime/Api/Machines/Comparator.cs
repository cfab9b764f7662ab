#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A condition's operator.</summary>
    public enum Comparator : uint
    {
        /// <summary>The line is no condition.</summary>
        None = 0,

        /// <summary>Less than.</summary>
        Less = KEEL_COMPARE_LESS,

        /// <summary>At most.</summary>
        LessOrEqual = KEEL_COMPARE_LESS_OR_EQUAL,

        /// <summary>Greater than.</summary>
        Greater = KEEL_COMPARE_GREATER,

        /// <summary>At least.</summary>
        GreaterOrEqual = KEEL_COMPARE_GREATER_OR_EQUAL,

        /// <summary>Equal to.</summary>
        Equal = KEEL_COMPARE_EQUAL,

        /// <summary>Other than.</summary>
        NotEqual = KEEL_COMPARE_NOT_EQUAL,
    }
}
