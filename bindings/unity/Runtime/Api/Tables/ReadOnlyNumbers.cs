#nullable enable
using System;
using System.Runtime.InteropServices;
using Keel.Native;

namespace Keel
{
    /// <summary>
    /// Numbers of any type that Keel knows. Arrays and spans convert to it, and <see cref="Field"/> views one field in
    /// your own structs.
    /// </summary>
    public readonly unsafe ref struct ReadOnlyNumbers
    {
        private readonly ReadOnlySpan<byte> start;
        private readonly uint type;
        private readonly ColumnType only;
        private readonly int stride;

        private ReadOnlyNumbers(ReadOnlySpan<byte> start, uint type, ColumnType only, int length, int stride)
        {
            this.start = start;
            this.type = type;
            this.only = only;
            this.stride = stride;
            Length = length;
        }

        /// <summary>How many numbers there are.</summary>
        public int Length { get; }

        /// <summary>Views numbers, or enums, that lie side by side.</summary>
        public static ReadOnlyNumbers Of<T>(ReadOnlySpan<T> values) where T : unmanaged =>
            new ReadOnlyNumbers(FirstOf(values), Element<T>.Tag, Element<T>.Only, values.Length, 0);

        /// <summary>
        /// Views one field of each struct: <c>ReadOnlyNumbers.Field&lt;Unit, int&gt;(units, in units[0].Health)</c>.
        /// </summary>
        public static ReadOnlyNumbers Field<TItem, T>(ReadOnlySpan<TItem> items, in T fieldOfFirst)
            where TItem : unmanaged
            where T : unmanaged
        {
            fixed (TItem* item = items)
            fixed (T* field = &fieldOfFirst)
            {
                long offset = (byte*)field - (byte*)item;
                if (items.IsEmpty || offset < 0 || offset > sizeof(TItem) - sizeof(T))
                {
                    throw new ArgumentException("It is not a field of the first item.", nameof(fieldOfFirst));
                }
                return new ReadOnlyNumbers(
                    FirstOf(items).Slice((int)offset), Element<T>.Tag, Element<T>.Only, items.Length, sizeof(TItem));
            }
        }

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(byte[] values) => Of<byte>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<byte> values) => Of<byte>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<byte> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ushort[] values) => Of<ushort>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<ushort> values) => Of<ushort>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<ushort> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(uint[] values) => Of<uint>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<uint> values) => Of<uint>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<uint> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ulong[] values) => Of<ulong>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<ulong> values) => Of<ulong>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<ulong> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(int[] values) => Of<int>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<int> values) => Of<int>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<int> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(long[] values) => Of<long>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<long> values) => Of<long>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<long> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(float[] values) => Of<float>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<float> values) => Of<float>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<float> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(double[] values) => Of<double>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<double> values) => Of<double>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<double> values) => Of(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Fixed[] values) => Of<Fixed>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(Span<Fixed> values) => Of<Fixed>(values);

        /// <summary>Views the values.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<Fixed> values) => Of(values);

        /// <summary>Views the values, for a column of bools.</summary>
        public static implicit operator ReadOnlyNumbers(bool[] values) => Of<bool>(values);

        /// <summary>Views the values, for a column of bools.</summary>
        public static implicit operator ReadOnlyNumbers(Span<bool> values) => Of<bool>(values);

        /// <summary>Views the values, for a column of bools.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<bool> values) => Of<bool>(values);

        /// <summary>Views the values, for a column of dates.</summary>
        public static implicit operator ReadOnlyNumbers(GameDate[] values) => Of<GameDate>(values);

        /// <summary>Views the values, for a column of dates.</summary>
        public static implicit operator ReadOnlyNumbers(Span<GameDate> values) => Of<GameDate>(values);

        /// <summary>Views the values, for a column of dates.</summary>
        public static implicit operator ReadOnlyNumbers(ReadOnlySpan<GameDate> values) => Of<GameDate>(values);

        /// <summary>The first number, for the <c>fixed</c> statement.</summary>
        internal ref readonly byte GetPinnableReference() => ref start.GetPinnableReference();

        internal KeelArray Describe(byte* first, ColumnType cells = 0)
        {
            Elements.CheckCells(only, cells);
            return new KeelArray
            {
                struct_size = (uint)sizeof(KeelArray),
                element_type = type,
                data = first,
                count = (nuint)Length,
                stride = (nuint)stride,
            };
        }

        // Pinning one item pins them all, and the bytes of them all might be more than a span can count.
        private static ReadOnlySpan<byte> FirstOf<T>(ReadOnlySpan<T> items) where T : unmanaged =>
            MemoryMarshal.AsBytes(items.Slice(0, Math.Min(items.Length, 1)));
    }
}
