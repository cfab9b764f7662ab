#nullable enable
using System;
using System.Globalization;
using System.Text;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Q32.32 fixed point, the same bit for bit as in the library. Arithmetic saturates, and products and quotients
    /// round down. No text form depends on the culture. In Unity it can be a field in the inspector, and its arithmetic
    /// can run in a Burst job.
    /// </summary>
    [Serializable]
    public struct Fixed : IEquatable<Fixed>, IComparable<Fixed>, IFormattable
    {
        private const long OneBits = 1L << 32;
        private const int LongestText = 48;

        // Unity serializes no readonly field. Scenes and assets store it under this name.
#if UNITY_2022_3_OR_NEWER
        [UnityEngine.SerializeField]
#endif
#pragma warning disable IDE0044
        private long bits;
#pragma warning restore IDE0044

        private Fixed(long bits) => this.bits = bits;

        /// <summary>0.</summary>
        public static Fixed Zero => default;

        /// <summary>1.</summary>
        public static Fixed One => new Fixed(OneBits);

        /// <summary>The lowest value, -2^31.</summary>
        public static Fixed MinValue => new Fixed(long.MinValue);

        /// <summary>The highest value, just under 2^31.</summary>
        public static Fixed MaxValue => new Fixed(long.MaxValue);

        /// <summary>The value times 2^32.</summary>
        public readonly long Bits => bits;

        /// <summary>The value <paramref name="bits"/> / 2^32.</summary>
        public static Fixed FromBits(long bits) => new Fixed(bits);

        /// <summary>A fraction, rounded down.</summary>
        /// <exception cref="DivideByZeroException">The denominator is zero.</exception>
        public static Fixed FromRatio(long numerator, long denominator) =>
            new Fixed(Wide.MultiplyDivide(numerator, OneBits, denominator));

        /// <summary>
        /// Reads a decimal such as <c>-12.5</c> or <c>1e-3</c> to the nearest value, with no float on the way.
        /// </summary>
        /// <exception cref="KeelException">It is no decimal, or is outside ±2^31.</exception>
        public static Fixed Parse(string text)
        {
            Calls.Check(ParseStatus(text, out Fixed value));
            return value;
        }

        /// <summary>As <see cref="Parse"/>, but false where that throws.</summary>
        public static bool TryParse(string? text, out Fixed value) => ParseStatus(text ?? "", out value) == KEEL_OK;

        /// <summary>Every int is exact.</summary>
        public static implicit operator Fixed(int whole) => new Fixed((long)whole << 32);

        // Without the next four, C# would still take such a cast, and lose digits by way of an int or a float.

        /// <summary>A whole number, saturated.</summary>
        public static explicit operator Fixed(long whole) =>
            whole > int.MaxValue ? MaxValue : whole < int.MinValue ? MinValue : new Fixed(whole << 32);

        /// <summary>
        /// The nearest value. A constant gives the same on every machine, but a computed double may not.
        /// </summary>
        /// <exception cref="OverflowException">It is NaN, or outside ±2^31.</exception>
        public static explicit operator Fixed(double value)
        {
            double bits = Math.Round(value * OneBits);
            if (bits >= long.MinValue && bits < -(double)long.MinValue)
            {
                return new Fixed((long)bits);
            }
            Faults.Report(Faults.Kind.OutOfRange);
            return new Fixed(Wide.Saturated(bits < 0));
        }

        /// <summary>The nearest value.</summary>
        /// <exception cref="OverflowException">It is outside ±2^31.</exception>
        public static explicit operator Fixed(decimal value) => new Fixed((long)Math.Round(value * OneBits));

        /// <summary>The whole part, rounded towards zero as C#'s other casts are.</summary>
        public static explicit operator int(Fixed value) => (int)(value.Bits / OneBits);

        /// <summary>The nearest decimal, for display.</summary>
        public static explicit operator decimal(Fixed value) => (decimal)value.Bits / OneBits;

        /// <summary>The nearest double, for display.</summary>
        public static explicit operator double(Fixed value) => (double)value.Bits / OneBits;

        /// <summary>The nearest float, for display.</summary>
        public static explicit operator float(Fixed value) => (float)value.Bits / OneBits;

        /// <summary>The sum, saturated.</summary>
        public static Fixed operator +(Fixed left, Fixed right)
        {
            long sum = unchecked(left.Bits + right.Bits);
            return new Fixed(((left.Bits ^ sum) & (right.Bits ^ sum)) < 0 ? Wide.Saturated(left.Bits < 0) : sum);
        }

        /// <summary>The difference, saturated.</summary>
        public static Fixed operator -(Fixed left, Fixed right)
        {
            long difference = unchecked(left.Bits - right.Bits);
            bool overflows = ((left.Bits ^ right.Bits) & (left.Bits ^ difference)) < 0;
            return new Fixed(overflows ? Wide.Saturated(left.Bits < 0) : difference);
        }

        /// <summary>The negation, saturated.</summary>
        public static Fixed operator -(Fixed value) => Zero - value;

        /// <summary>The product, rounded down and saturated.</summary>
        public static Fixed operator *(Fixed left, Fixed right) => new Fixed(Wide.MultiplyShift(left.Bits, right.Bits));

        /// <summary>The quotient, rounded down and saturated.</summary>
        /// <exception cref="DivideByZeroException">The divisor is zero.</exception>
        public static Fixed operator /(Fixed left, Fixed right) => FromRatio(left.Bits, right.Bits);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Fixed left, Fixed right) => left.Bits == right.Bits;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Fixed left, Fixed right) => left.Bits != right.Bits;

        /// <summary>Whether the left is less.</summary>
        public static bool operator <(Fixed left, Fixed right) => left.Bits < right.Bits;

        /// <summary>Whether the left is greater.</summary>
        public static bool operator >(Fixed left, Fixed right) => left.Bits > right.Bits;

        /// <summary>Whether the left is not greater.</summary>
        public static bool operator <=(Fixed left, Fixed right) => left.Bits <= right.Bits;

        /// <summary>Whether the left is not less.</summary>
        public static bool operator >=(Fixed left, Fixed right) => left.Bits >= right.Bits;

        /// <summary>The lesser.</summary>
        public static Fixed Min(Fixed left, Fixed right) => left < right ? left : right;

        /// <summary>The greater.</summary>
        public static Fixed Max(Fixed left, Fixed right) => left > right ? left : right;

        /// <summary>The value brought between two others. Where they cross, the high one stands.</summary>
        public static Fixed Clamp(Fixed value, Fixed low, Fixed high) => Min(Max(value, low), high);

        /// <summary>The size, saturated.</summary>
        public static Fixed Abs(Fixed value) => value.Bits < 0 ? -value : value;

        /// <summary>
        /// <c>value * factor / divisor</c> by a 128-bit product, so that it rounds down and saturates only once.
        /// </summary>
        /// <exception cref="DivideByZeroException">The divisor is zero.</exception>
        public static Fixed MultiplyDivide(Fixed value, Fixed factor, Fixed divisor) =>
            new Fixed(Wide.MultiplyDivide(value.Bits, factor.Bits, divisor.Bits));

        /// <summary>The square root, rounded down.</summary>
        /// <exception cref="KeelException">The value is negative.</exception>
        public static unsafe Fixed Sqrt(Fixed value)
        {
            long root = 0;
            Faults.Check(keel_fixed_sqrt(value.Bits, &root));
            return new Fixed(root);
        }

        /// <summary>The greatest whole number that is not above the value.</summary>
        public readonly int FloorToInt() => (int)(Bits >> 32);

        /// <summary>The nearest whole number, halves away from zero. It can be 2^31, which no int holds.</summary>
        public readonly long RoundToLong()
        {
            long size = (long)((Wide.Size(Bits) + (1UL << 31)) >> 32);
            return Bits < 0 ? -size : size;
        }

        /// <inheritdoc/>
        public readonly bool Equals(Fixed other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Fixed other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public readonly int CompareTo(Fixed other) => Bits.CompareTo(other.Bits);

        /// <summary>The shortest decimal that parses back to the same bits.</summary>
        public override readonly string ToString() => Format(KEEL_FIXED_SHORTEST);

        /// <summary>The value with 0 to 32 decimals; halves go to the even digit.</summary>
        public readonly string ToString(int decimals) => Format(Calls.Count(decimals, nameof(decimals)));

        /// <summary>
        /// The value in a format of <see cref="decimal"/>, such as <c>N1</c>, in the invariant culture.
        /// </summary>
        public readonly string ToString(string? format) => ToString(format, null);

        /// <summary>
        /// The value in a format of <see cref="decimal"/>, as in <c>$"{gold:N1}"</c>. With no provider, the culture is
        /// the invariant one.
        /// </summary>
        public readonly string ToString(string? format, IFormatProvider? formatProvider) => string.IsNullOrEmpty(format)
            ? Format(KEEL_FIXED_SHORTEST)
            : ((decimal)this).ToString(format, formatProvider ?? CultureInfo.InvariantCulture);

        private static unsafe int ParseStatus(string text, out Fixed value)
        {
            using var written = new Utf8(text, nameof(text));
            long bits = 0;
            int status = keel_fixed_parse(written.Bytes, written.Length, &bits);
            value = new Fixed(bits);
            return status;
        }

        private readonly unsafe string Format(uint decimals)
        {
            byte* text = stackalloc byte[LongestText];
            nuint length;
            Calls.Check(keel_fixed_format(Bits, decimals, text, (nuint)LongestText, &length));
            return Encoding.UTF8.GetString(text, (int)length);
        }
    }
}
