#nullable enable
using System;
using System.Linq;

namespace Keel.Tests
{
    internal static class TimeTests
    {
        [Test]
        public static void DatesConvertInAnyCulture()
        {
            var calendar = new GameCalendar();
            GameDate date = calendar.Parse("15 APRIL 44 BC");
            Expect.Equal(("15 April 44 BC", "04"), (calendar.Format(date), calendar.Format(date, "{month:2}")));
            Expect.Equal((-43, 4, 15, 44), (calendar.Split(date).Year, calendar.Split(date).Month,
                calendar.Split(date).Day, calendar.Split(date).EraYear));
            GameDate later = calendar.Add(date, 2, DateUnit.Year);
            Expect.Equal((24L, 2 * 365 * 24L, true),
                (calendar.CountBetween(date, later, DateUnit.Month), later - date, date < later));
            Expect.Equal(calendar.MakeDate(1, 2, 28), calendar.ClampDate(1, 2, 31));
            Expect.That(!calendar.TryParse("soon", out _) && !calendar.TryMakeDate(1, 2, 29, 0, out _));
            Expect.Refused(KeelStatus.InvalidArgument, "29", () => calendar.MakeDate(1, 2, 29));
        }

        [Test]
        public static void ACustomCalendarComesFromCodeOrData()
        {
            var calendar = new GameCalendar(new CalendarOptions
            {
                Preset = CalendarPreset.Blank,
                HoursPerDay = 10,
                Months = { new CalendarMonth(20, "Frost"), new CalendarMonth(30, "Thaw") },
                Weekdays = { "Work", "Rest" },
                Eras = { new CalendarEra("AUC", offset: 753) },
            });
            Expect.Equal((2, 50, 10, 2),
                (calendar.MonthsPerYear, calendar.DaysPerYear, calendar.HoursPerDay, calendar.WeekLength));
            Expect.Equal("3 Thaw 754 AUC", calendar.Format(calendar.MakeDate(1, 2, 3)));
            Knowledge knowledge = Fixtures.Build(
                "{ 'Short': { '$Time': { 'Calendar': { 'months': [{ 'name': 'Only', 'days': 9 }] } } } }");
            Expect.Equal(9, GameCalendar.From(knowledge.FindBeing("Short")).DaysPerYear);
        }

        [Test]
        public static void AClockWorksAlone()
        {
            var clock = new GameClock(new ClockOptions
            {
                Calendar =
                new GameCalendar(CalendarPreset.Simplified)
            })
            { Speed = new Fraction(1, 2) };
            Expect.Equal((24L, 360), (clock.Feed(TimeSpan.FromSeconds(2)), clock.Calendar.DaysPerYear));
            DateUnit last = DateUnit.None;
            while (clock.TryTakeTick(out ClockTick tick))
            {
                last = tick.Begins;
            }
            Expect.Equal((24L, DateUnit.Hour | DateUnit.Day, "1/2"), (clock.Tick, last, clock.Speed.ToString()));

            (clock.IsPaused, clock.Limit, clock.Date) = (true, 26, new GameDate(100));
            clock.Advance(1);
            clock.CatchUp(30);
            Expect.Equal((2L, 26), (clock.Info.Due, clock.Limit));
            clock.Restore(5, new GameDate(5));
            clock.Limit = null;
            Expect.Equal((5L, null), (clock.Date.Hours, clock.Limit));
            var events = new GameEvent[8];
            Expect.Items("TimeStateChanged TimeStateChanged TimeChanged",
                events.Take(clock.DrainEvents(events, out _)).Select(one => one.Kind));
            Expect.Throws<ArgumentOutOfRangeException>(() => clock.Feed(TimeSpan.FromSeconds(-1)));
            Expect.Throws<ArgumentOutOfRangeException>(() => _ = new GameClock(new ClockOptions { Speed = 0 }));
        }
    }
}
