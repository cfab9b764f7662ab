#nullable enable
using System;
using System.Globalization;

namespace Keel
{
    /// <summary>
    /// The hours since the start of year 1 in some calendar. A <see cref="GameCalendar"/> makes, splits and writes one.
    /// </summary>
    public readonly struct GameDate : IEquatable<GameDate>, IComparable<GameDate>
    {
        /// <summary>The date so many hours after the start of year 1.</summary>
        public GameDate(long hours) => Hours = hours;

        /// <summary>The hours since the start of year 1.</summary>
        public long Hours { get; }

        /// <summary>The hours between two dates.</summary>
        public static long operator -(GameDate left, GameDate right) => left.Hours - right.Hours;

        /// <summary>Whether they are the same hour.</summary>
        public static bool operator ==(GameDate left, GameDate right) => left.Hours == right.Hours;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(GameDate left, GameDate right) => left.Hours != right.Hours;

        /// <summary>Whether the left is earlier.</summary>
        public static bool operator <(GameDate left, GameDate right) => left.Hours < right.Hours;

        /// <summary>Whether the left is later.</summary>
        public static bool operator >(GameDate left, GameDate right) => left.Hours > right.Hours;

        /// <summary>Whether the left is not later.</summary>
        public static bool operator <=(GameDate left, GameDate right) => left.Hours <= right.Hours;

        /// <summary>Whether the left is not earlier.</summary>
        public static bool operator >=(GameDate left, GameDate right) => left.Hours >= right.Hours;

        /// <inheritdoc/>
        public bool Equals(GameDate other) => Hours == other.Hours;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is GameDate other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Hours.GetHashCode();

        /// <inheritdoc/>
        public int CompareTo(GameDate other) => Hours.CompareTo(other.Hours);

        /// <summary>The bare hours; <see cref="GameCalendar.Format"/> writes a date for players.</summary>
        public override string ToString() => "hour " + Hours.ToString(CultureInfo.InvariantCulture);
    }
}
