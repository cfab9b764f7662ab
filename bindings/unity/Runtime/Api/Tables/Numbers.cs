#nullable enable
using System;
using Keel.Native;

namespace Keel
{
    /// <summary>
    /// Room for numbers of any type that Keel knows. Arrays and spans convert to it, and <see cref="Field"/> views one
    /// field in your own structs.
    /// </summary>
    public readonly unsafe ref struct Numbers
    {
        private readonly ReadOnlyNumbers view;

        private Numbers(ReadOnlyNumbers view) => this.view = view;

        /// <summary>How many numbers there is room for.</summary>
        public int Length => view.Length;

        /// <summary>Views numbers, or enums, that lie side by side.</summary>
        public static Numbers Of<T>(Span<T> values) where T : unmanaged => new Numbers(ReadOnlyNumbers.Of<T>(values));

        /// <summary>
        /// Views one field of each struct: <c>Numbers.Field(units.AsSpan(), ref units[0].Health)</c>.
        /// </summary>
        public static Numbers Field<TItem, T>(Span<TItem> items, ref T fieldOfFirst) where TItem : unmanaged
            where T : unmanaged =>
            new Numbers(ReadOnlyNumbers.Field<TItem, T>(items, in fieldOfFirst));

        /// <summary>The same numbers, to be read.</summary>
        public static implicit operator ReadOnlyNumbers(Numbers values) => values.view;

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(byte[] values) => Of<byte>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<byte> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(ushort[] values) => Of<ushort>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<ushort> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(uint[] values) => Of<uint>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<uint> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(ulong[] values) => Of<ulong>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<ulong> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(int[] values) => Of<int>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<int> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(long[] values) => Of<long>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<long> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(float[] values) => Of<float>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<float> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(double[] values) => Of<double>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<double> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Fixed[] values) => Of<Fixed>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator Numbers(Span<Fixed> values) => Of(values);

        /// <summary>Views the values, for a column of bools.</summary>
        public static implicit operator Numbers(bool[] values) => Of<bool>(values);

        /// <summary>Views the values, for a column of bools.</summary>
        public static implicit operator Numbers(Span<bool> values) => Of<bool>(values);

        /// <summary>Views the values, for a column of dates.</summary>
        public static implicit operator Numbers(GameDate[] values) => Of<GameDate>(values);

        /// <summary>Views the values, for a column of dates.</summary>
        public static implicit operator Numbers(Span<GameDate> values) => Of<GameDate>(values);

        /// <summary>The first number, for the <c>fixed</c> statement.</summary>
        internal ref readonly byte GetPinnableReference() => ref view.GetPinnableReference();

        internal KeelArray Describe(byte* first, ColumnType cells = 0) => view.Describe(first, cells);
    }
}
