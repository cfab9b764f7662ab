#nullable enable
using System.Collections.Generic;
using Keel.Native;

namespace Keel
{
    public sealed unsafe partial class CalendarOptions
    {
        /// <summary>The months of the year.</summary>
        public IList<CalendarMonth> Months { get; } = new List<CalendarMonth>();

        /// <summary>The names of the days of the week.</summary>
        public IList<string> Weekdays { get; } = new List<string>();

        /// <summary>The eras, earliest first.</summary>
        public IList<CalendarEra> Eras { get; } = new List<CalendarEra>();

        partial void Complete(ref KeelCalendarOptions raw, Arena arena)
        {
            raw.months = arena.Zeroed<KeelMonth>(Months.Count);
            (raw.month_count, raw.month_stride) = ((nuint)Months.Count, (nuint)sizeof(KeelMonth));
            raw.weekdays = arena.Zeroed<KeelWeekday>(Weekdays.Count);
            (raw.weekday_count, raw.weekday_stride) = ((nuint)Weekdays.Count, (nuint)sizeof(KeelWeekday));
            raw.eras = arena.Zeroed<KeelEra>(Eras.Count);
            (raw.era_count, raw.era_stride) = ((nuint)Eras.Count, (nuint)sizeof(KeelEra));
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
        }
    }
}
