#nullable enable
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A calendar to start from.</summary>
    public enum CalendarPreset : uint
    {
        /// <summary>Real months, 365 days with no leap years, English names, BC and AD.</summary>
        Standard = KEEL_CALENDAR_STANDARD,

        /// <summary>As the standard one, with twelve months of 30 days.</summary>
        Simplified = KEEL_CALENDAR_SIMPLIFIED,

        /// <summary>Days of 24 hours in weeks of 7, with no names and no eras. It needs months.</summary>
        Blank = KEEL_CALENDAR_BLANK,
    }

    /// <summary>
    /// A custom calendar: a preset, and the parts of it to replace. It is data, so that every host counts the same
    /// days.
    /// </summary>
    public sealed class CalendarOptions
    {
        /// <summary>What supplies whatever is left zero or empty here.</summary>
        public CalendarPreset Preset { get; set; }

        /// <summary>The hours in a day, up to 1,000.</summary>
        public int HoursPerDay { get; set; }

        /// <summary>The days in a week; by default as many as are named.</summary>
        public int WeekLength { get; set; }

        /// <summary>The months of the year.</summary>
        public IList<CalendarMonth> Months { get; } = new List<CalendarMonth>();

        /// <summary>The names of the days of the week.</summary>
        public IList<string> Weekdays { get; } = new List<string>();

        /// <summary>The eras, earliest first.</summary>
        public IList<CalendarEra> Eras { get; } = new List<CalendarEra>();

        internal unsafe KeelCalendarOptions ToNative(Arena arena)
        {
            var raw = new KeelCalendarOptions
            {
                struct_size = (uint)sizeof(KeelCalendarOptions),
                preset = (uint)Preset,
                hours_per_day = Calls.Count(HoursPerDay, nameof(HoursPerDay)),
                week_length = Calls.Count(WeekLength, nameof(WeekLength)),
                months = arena.Zeroed<KeelMonth>(Months.Count),
                month_count = (nuint)Months.Count,
                month_stride = (nuint)sizeof(KeelMonth),
                weekdays = arena.Zeroed<KeelWeekday>(Weekdays.Count),
                weekday_count = (nuint)Weekdays.Count,
                weekday_stride = (nuint)sizeof(KeelWeekday),
                eras = arena.Zeroed<KeelEra>(Eras.Count),
                era_count = (nuint)Eras.Count,
                era_stride = (nuint)sizeof(KeelEra),
            };
            for (int index = 0; index < Months.Count; index++)
            {
                ref KeelMonth month = ref raw.months[index];
                month.days = Calls.Count(Months[index].Days, nameof(Months));
                month.name = arena.Text(Months[index].Name, out month.name_length);
                month.short_name = arena.Text(Months[index].ShortName, out month.short_name_length);
            }
            for (int index = 0; index < Weekdays.Count; index++)
            {
                raw.weekdays[index].name = arena.Text(Weekdays[index], out raw.weekdays[index].name_length);
            }
            for (int index = 0; index < Eras.Count; index++)
            {
                CalendarEra given = Eras[index];
                ref KeelEra era = ref raw.eras[index];
                era.name = arena.Text(given.Name, out era.name_length);
                era.backward = Calls.Flag(given.IsBackward);
                (era.has_first_year, era.first_year) = (Calls.Flag(given.FirstYear.HasValue), given.FirstYear ?? 0);
                (era.has_offset, era.offset) = (Calls.Flag(given.Offset.HasValue), given.Offset ?? 0);
            }
            return raw;
        }
    }
}
