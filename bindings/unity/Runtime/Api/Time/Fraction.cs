#nullable enable
using System;

namespace Keel
{
    /// <summary>An exact fraction, as rates and speeds are. A whole number converts to it.</summary>
    public readonly struct Fraction : IEquatable<Fraction>
    {
        // So that the default is 0/1.
        private readonly uint denominatorLessOne;

        /// <summary>Makes a fraction.</summary>
        /// <exception cref="ArgumentOutOfRangeException">A part is negative or takes more than 32 bits, or the
        /// denominator is zero.</exception>
        public Fraction(long numerator, long denominator)
        {
            Numerator = numerator is >= 0 and <= uint.MaxValue
                ? (uint)numerator
                : throw new ArgumentOutOfRangeException(nameof(numerator), "It must be from 0 to 2^32 - 1.");
            denominatorLessOne = denominator is > 0 and <= uint.MaxValue
                ? (uint)denominator - 1
                : throw new ArgumentOutOfRangeException(nameof(denominator), "It must be from 1 to 2^32 - 1.");
        }

        /// <summary>The number above the line.</summary>
        public uint Numerator { get; }

        /// <summary>The number below it.</summary>
        public uint Denominator => denominatorLessOne + 1;

        /// <summary>A whole number.</summary>
        public static implicit operator Fraction(long whole) => new Fraction(whole, 1);

        /// <summary>Does not compile, since C# would otherwise take the cast and drop the decimals.</summary>
        [Obsolete("A float is no exact fraction; write new Fraction(3, 2).", error: true)]
        public static explicit operator Fraction(double value) => throw new NotSupportedException();

        /// <summary>Whether they have the same value, as 2/4 and 1/2 do.</summary>
        public static bool operator ==(Fraction left, Fraction right) => left.Equals(right);

        /// <summary>Whether their values differ.</summary>
        public static bool operator !=(Fraction left, Fraction right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Fraction other) =>
            (ulong)Numerator * other.Denominator == (ulong)other.Numerator * Denominator;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Fraction other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => (((ulong)Numerator << 32) / Denominator).GetHashCode();

        /// <summary>Such as <c>3/2</c>.</summary>
        public override string ToString() => $"{Numerator}/{Denominator}";
    }
}
