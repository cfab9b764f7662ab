#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A column, an integer or a <see cref="Fixed"/>, each of which converts to it.</summary>
    public readonly struct Operand
    {
        private readonly TableColumn? column;
        private readonly uint kind;
        private readonly long constant;

        private Operand(uint kind, long constant, TableColumn? column = null)
        {
            this.kind = kind;
            this.constant = constant;
            this.column = column;
        }

        /// <summary>The same whole number for every row.</summary>
        public static implicit operator Operand(long constant) => new Operand(KEEL_OPERAND_INT, constant);

        /// <summary>The same number for every row.</summary>
        public static implicit operator Operand(Fixed constant) => new Operand(KEEL_OPERAND_FIXED, constant.Bits);

        /// <summary>Each row's cell.</summary>
        public static implicit operator Operand(TableColumn column) =>
            new Operand(KEEL_OPERAND_COLUMN, 0, Calls.NotNull(column, nameof(column)));

        internal unsafe KeelOperand For(Table table, string parameter) => new KeelOperand
        {
            struct_size = (uint)sizeof(KeelOperand),
            kind = kind,
            value = column?.IdIn(table, parameter) ?? constant,
        };
    }
}
