#nullable enable
using System;
using System.Globalization;
using Keel.Native;
using static Keel.Native.NativeMethods;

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

    /// <summary>A period, as a unit or as a bit among those that begin with a tick.</summary>
    [Flags]
    public enum TimeUnit : uint
    {
        /// <summary>No period.</summary>
        None = 0,

        /// <summary>An hour.</summary>
        Hour = KEEL_TIME_HOUR,

        /// <summary>A day.</summary>
        Day = KEEL_TIME_DAY,

        /// <summary>A week.</summary>
        Week = KEEL_TIME_WEEK,

        /// <summary>A month.</summary>
        Month = KEEL_TIME_MONTH,

        /// <summary>A year.</summary>
        Year = KEEL_TIME_YEAR,
    }

    /// <summary>All that a calendar says of a date.</summary>
    public readonly struct DateParts
    {
        internal DateParts(in KeelDateParts raw)
        {
            Year = raw.year;
            Month = raw.month;
            Day = raw.day;
            Hour = raw.hour;
            Weekday = raw.weekday;
            DayOfYear = raw.day_of_year;
            DaysInMonth = raw.days_in_month;
            Era = (int)raw.era;
            EraYear = raw.era_year;
        }

        /// <summary>The year, counted through zero whatever the eras: 0 is 1 BC.</summary>
        public int Year { get; }

        /// <summary>The month, from 1.</summary>
        public int Month { get; }

        /// <summary>The day of the month, from 1.</summary>
        public int Day { get; }

        /// <summary>The hour of the day, from 0.</summary>
        public int Hour { get; }

        /// <summary>The day of the week, from 1.</summary>
        public int Weekday { get; }

        /// <summary>The day of the year, from 1.</summary>
        public int DayOfYear { get; }

        /// <summary>The length of the month.</summary>
        public int DaysInMonth { get; }

        /// <summary>The era, from 1; zero if the calendar has none.</summary>
        public int Era { get; }

        /// <summary>The year as that era shows it.</summary>
        public int EraYear { get; }
    }
}
