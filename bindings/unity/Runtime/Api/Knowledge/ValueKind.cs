#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind : uint
    {
        /// <summary>There is no such value, or no kind fits all of a field's values.</summary>
        None = 0,

        /// <summary>Null, which only a list can hold.</summary>
        Null = KEEL_VALUE_NULL,

        /// <summary>True or false.</summary>
        Bool = KEEL_VALUE_BOOL,

        /// <summary>A whole number of 64 bits.</summary>
        Int = KEEL_VALUE_INT,

        /// <summary>A double.</summary>
        Float = KEEL_VALUE_FLOAT,

        /// <summary>Fixed point.</summary>
        Fixed = KEEL_VALUE_FIXED,

        /// <summary>Text, or one of an enum's values.</summary>
        String = KEEL_VALUE_STRING,

        /// <summary>A reference to a being.</summary>
        Reference = KEEL_VALUE_REF,

        /// <summary>Items in order.</summary>
        List = KEEL_VALUE_LIST,

        /// <summary>Items under keys.</summary>
        Object = KEEL_VALUE_OBJECT,
    }
}
