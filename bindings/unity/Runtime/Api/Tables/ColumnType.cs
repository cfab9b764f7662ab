#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What a column holds.</summary>
    public enum ColumnType : uint
    {
        /// <summary>32-bit integers.</summary>
        Int32 = KEEL_COLUMN_INT32,

        /// <summary>64-bit integers.</summary>
        Int64 = KEEL_COLUMN_INT64,

        /// <summary>Fixed point.</summary>
        Fixed = KEEL_COLUMN_FIXED,

        /// <summary>Ids of beings, which a save keeps by name.</summary>
        Being = KEEL_COLUMN_BEING,

        /// <summary>Ids of rows, usually of another table.</summary>
        Row = KEEL_COLUMN_ROW,

        /// <summary>Floats for state machines. Operations write them but never read them.</summary>
        Signal = KEEL_COLUMN_SIGNAL,
    }
}
