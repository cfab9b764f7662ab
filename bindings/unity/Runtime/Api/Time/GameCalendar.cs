#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The lengths and names of a year. It never changes, so any thread may read it.</summary>
    public sealed unsafe class GameCalendar : NativeObject
    {
        /// <summary>Makes the standard calendar, or another preset.</summary>
        public GameCalendar(CalendarPreset preset = CalendarPreset.Standard)
            : this(new CalendarOptions { Preset = preset })
        {
        }

        /// <summary>Makes a custom calendar.</summary>
        public GameCalendar(CalendarOptions options)
            : this(Create(Calls.NotNull(options, nameof(options))))
        {
        }

        internal GameCalendar(ulong handle)
            : base(handle)
        {
            var info = new KeelCalendarInfo { struct_size = (uint)sizeof(KeelCalendarInfo) };
            Check(keel_calendar_get_info(handle, &info));
            (MonthsPerYear, DaysPerYear) = (info.months_per_year, info.days_per_year);
            (HoursPerDay, WeekLength) = (info.hours_per_day, info.week_length);
        }

        /// <summary>The months in a year.</summary>
        public int MonthsPerYear { get; }

        /// <summary>The days in a year.</summary>
        public int DaysPerYear { get; }

        /// <summary>The hours in a day.</summary>
        public int HoursPerDay { get; }

        /// <summary>The days in a week.</summary>
        public int WeekLength { get; }

        /// <summary>Makes the calendar in a being's <c>Calendar</c> aspect, which mods can patch.</summary>
        /// <exception cref="BadDataException">The aspect has errors.</exception>
        public static GameCalendar From(Being being)
        {
            using var list = DiagnosticList.Create();
            ulong handle;
            int status = keel_calendar_create_from_knowledge(being.Knowledge.Handle, being.Id, list.Handle, &handle);
            DiagnosticList.Log(list.Conclude(status.Keeping(being.Knowledge)));
            return new GameCalendar(handle);
        }

        /// <summary>The date of a year, a month and a day (from 1) and an hour (from 0), which must exist.</summary>
        public GameDate MakeDate(int year, int month = 1, int day = 1, int hour = 0) =>
            TryMakeDate(year, month, day, hour, out GameDate date)
                ? date
                : throw Calls.Refusal(KEEL_ERROR_INVALID_ARGUMENT);

        /// <summary>As <see cref="MakeDate"/>, but false if the calendar has no such date.</summary>
        public bool TryMakeDate(int year, int month, int day, int hour, out GameDate date)
        {
            long hours = 0;
            int status = keel_calendar_make_date(Handle, year, month, day, hour, &hours).Keeping(this);
            date = new GameDate(hours);
            return Calls.Unless(KEEL_ERROR_INVALID_ARGUMENT, status);
        }

        /// <summary>
        /// As <see cref="MakeDate"/>, but brings each part into its range: 31 February gives the 28th.
        /// </summary>
        public GameDate ClampDate(int year, int month, int day, int hour = 0)
        {
            long hours;
            Check(keel_calendar_clamp_date(Handle, year, month, day, hour, &hours));
            return new GameDate(hours);
        }

        /// <summary>The year, month, day, hour, weekday and era of a date.</summary>
        public DateParts Split(GameDate date)
        {
            var parts = new KeelDateParts { struct_size = (uint)sizeof(KeelDateParts) };
            Check(keel_calendar_split_date(Handle, date.Hours, &parts));
            return new DateParts(parts);
        }

        /// <summary>
        /// The date so many units later, or earlier if negative. Months keep the day of the month, or end on their
        /// last.
        /// </summary>
        public GameDate Add(GameDate date, long amount, DateUnit unit)
        {
            long hours;
            Check(keel_calendar_add(Handle, date.Hours, amount, (uint)unit, &hours));
            return new GameDate(hours);
        }

        /// <summary>
        /// How many whole units lie between two dates, such as an age in years. Negative if the end is the earlier.
        /// </summary>
        public long CountBetween(GameDate start, GameDate end, DateUnit unit)
        {
            long count;
            Check(keel_calendar_count_between(Handle, start.Hours, end.Hours, (uint)unit, &count));
            return count;
        }

        /// <summary>
        /// Reads a date such as <c>1444-11-11</c>, <c>15 March 44 BC</c> or <c>Nov 11, 1444 06:00</c>.
        /// </summary>
        public GameDate Parse(string text)
        {
            Check(ParseStatus(text, out GameDate date));
            return date;
        }

        /// <summary>As <see cref="Parse"/>, but false for a text that is no date.</summary>
        public bool TryParse(string? text, out GameDate date)
        {
            int status = ParseStatus(text ?? "", out date);
            return status != KEEL_ERROR_LIMIT_EXCEEDED && Calls.Unless(KEEL_ERROR_INVALID_ARGUMENT, status);
        }

        /// <summary>
        /// Writes a date by a pattern such as <c>{day:2} {monthName} {eraYear} {era}</c>. No pattern gives <c>11
        /// November 1444 AD</c>.
        /// </summary>
        public string Format(GameDate date, string pattern = "")
        {
            using var text = new Utf8(pattern, nameof(pattern));
            byte* bytes = text.Bytes;
            nuint length = text.Length;
            return Calls.Text(
                (buffer, room, needed) =>
                    keel_calendar_format(Handle, date.Hours, bytes, length, buffer, room, needed), this);
        }

        private protected override int Destroy(ulong doomed) => keel_calendar_destroy(doomed);

        private static ulong Create(CalendarOptions options)
        {
            KeelLibrary.Require();
            using var arena = Arena.Create();
            KeelCalendarOptions raw = options.ToNative(arena);
            ulong handle;
            Calls.Check(keel_calendar_create(&raw, &handle));
            return handle;
        }

        private int ParseStatus(string text, out GameDate date)
        {
            using var written = new Utf8(text, nameof(text));
            long hours = 0;
            int status = keel_calendar_parse(Handle, written.Bytes, written.Length, &hours).Keeping(this);
            date = new GameDate(hours);
            return status;
        }
    }
}
