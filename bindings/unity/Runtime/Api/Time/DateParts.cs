#nullable enable
using Keel.Native;

namespace Keel
{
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
