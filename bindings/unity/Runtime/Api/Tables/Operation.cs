#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What <see cref="TableColumn.Compute"/> does with its operands.</summary>
    public enum Operation : uint
    {
        /// <summary>The left operand.</summary>
        Copy = KEEL_OPERATION_COPY,

        /// <summary>The sum.</summary>
        Add = KEEL_OPERATION_ADD,

        /// <summary>Left minus right.</summary>
        Subtract = KEEL_OPERATION_SUBTRACT,

        /// <summary>The product.</summary>
        Multiply = KEEL_OPERATION_MULTIPLY,

        /// <summary>Left over right.</summary>
        Divide = KEEL_OPERATION_DIVIDE,

        /// <summary>The lesser.</summary>
        Min = KEEL_OPERATION_MIN,

        /// <summary>The greater.</summary>
        Max = KEEL_OPERATION_MAX,

        /// <summary>1 where left is below right, and 0 elsewhere.</summary>
        IsLess = KEEL_OPERATION_IS_LESS,

        /// <summary>1 where they are equal, and 0 elsewhere.</summary>
        IsEqual = KEEL_OPERATION_IS_EQUAL,
    }
}
