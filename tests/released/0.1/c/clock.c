/* Calendars, and a clock that works alone. */
#include "client.h"

static const uint64_t SECOND = 1000000000;

static void print_date(KeelCalendar calendar, KeelDate date) {
    KEEL_STRUCT(KeelDateParts, it);
    OK(keel_calendar_split_date(calendar, date, &it));
    SAY("date", date, it.year, it.month, it.day, it.hour, it.weekday, it.day_of_year, it.days_in_month, it.era,
        it.era_year);
    TEXT("  written", keel_calendar_format(calendar, date, NULL, 0, TO_TEXT));
}

static void use_dates(KeelCalendar calendar) {
    KeelDate ides = 0, end = 0, later = 0;
    int64_t years = 0;
    OK(keel_calendar_parse(calendar, KEEL_TEXT("15 March 44 BC"), &ides));
    OK(keel_calendar_clamp_date(calendar, 1444, 1, 40, 6, &end));
    OK(keel_calendar_add(calendar, end, 1, KEEL_TIME_MONTH, &later));
    OK(keel_calendar_count_between(calendar, ides, later, KEEL_TIME_YEAR, &years));
    print_date(calendar, ides);
    print_date(calendar, later);
    TEXT("by a pattern", keel_calendar_format(calendar, end, KEEL_TEXT("{day:2} {monthName} {eraYear}"), TO_TEXT));
    SAY("years, and 29 February", years, keel_calendar_make_date(calendar, 1444, 2, 29, 0, &end));
}

static void use_own_calendar(void) {
    const KeelMonth months[] = {{0, 3, KEEL_TEXT("Dry"), NULL, 0}, {0, 4, KEEL_TEXT("Wet"), KEEL_TEXT("W")}};
    const KeelWeekday weekdays[] = {{0, 0, KEEL_TEXT("Work")}, {0, 0, KEEL_TEXT("Rest")}};
    const KeelEra era = {0, 0, 0, 0, 1, 100, KEEL_TEXT("AF")};
    const KeelCalendarOptions options = {sizeof options,
                                         KEEL_CALENDAR_BLANK,
                                         10,
                                         0,
                                         months,
                                         2,
                                         sizeof months[0],
                                         weekdays,
                                         2,
                                         sizeof weekdays[0],
                                         &era,
                                         1,
                                         sizeof era};
    KeelCalendar calendar = 0;
    KeelDate date = 0;
    KEEL_STRUCT(KeelCalendarInfo, info);
    OK(keel_calendar_create(&options, &calendar));
    OK(keel_calendar_get_info(calendar, &info));
    SAY("calendar", info.months_per_year, info.days_per_year, info.hours_per_day, info.week_length);
    OK(keel_calendar_make_date(calendar, 3, 2, 4, 9, &date));
    print_date(calendar, date);
    OK(keel_calendar_destroy(calendar));
}

static void take_ticks(const char *label, KeelClock clock) {
    KeelTick ticks[ROOM];
    int64_t boundaries[ROOM] = {0};
    KeelClockInfo info;
    OK(keel_clock_take_ticks(clock, ticks, ROOM, sizeof ticks[0], &out.count));
    for (size_t i = 0; i < out.count; i++)
        boundaries[i] = ticks[i].boundaries;
    info = clock_info(clock);
    SAY(label, (int64_t)info.tick, info.date, info.tick_of_hour, (int64_t)info.backlog, info.progress, info.paused);
    say_numbers("  boundaries", boundaries, out.count);
}

static void use_clock(KeelClock clock, KeelDate start) {
    KeelEvent events[8];
    uint64_t due = 0;
    OK(keel_clock_set_speed(clock, 6, 4));
    OK(keel_clock_feed(clock, SECOND / 10, &due));
    SAY("due", (int64_t)due);
    take_ticks("fed", clock);
    OK(keel_clock_set_limit(clock, 5));
    OK(keel_clock_advance(clock, 4));
    take_ticks("held", clock);
    OK(keel_clock_set_limit(clock, KEEL_CLOCK_NO_LIMIT));
    OK(keel_clock_catch_up(clock, 9));
    take_ticks("caught up", clock);
    OK(keel_clock_set_date(clock, start + 100));
    OK(keel_clock_set_paused(clock, 1));
    OK(keel_clock_restore(clock, 3, start + 1, 1));
    OK(keel_clock_feed(clock, SECOND, NULL));
    take_ticks("restored", clock);
    OK(keel_clock_drain_events(clock, events, 8, sizeof events[0], &out.count, NULL));
    for (size_t i = 0; i < out.count; i++)
        SAY("event", events[i].kind, events[i].subject, events[i].before, events[i].after);
}

static void stall(const char *label, const KeelClockOptions *options) {
    KeelClock clock = 0;
    KeelClockInfo info;
    OK(keel_clock_create(options, &clock));
    OK(keel_clock_feed(clock, 100 * SECOND, NULL));
    info = clock_info(clock);
    SAY(label, (int64_t)info.due, (int64_t)info.backlog, (int64_t)info.dropped_ticks);
    OK(keel_clock_destroy(clock));
}

int main(void) {
    KeelClock clock = 0;
    KeelCalendar calendar = 0;
    KEEL_STRUCT(KeelClockOptions, options);
    options.ticks_per_hour = 2;
    options.start = 365 * 24 - 2;
    OK(keel_clock_create(&options, &clock));
    OK(keel_calendar_create_from_clock(clock, &calendar));
    use_dates(calendar);
    use_own_calendar();
    use_clock(clock, options.start);
    stall("a stall by default", NULL);
    options.max_ticks_per_frame = 50;
    options.has_max_backlog = 1;
    options.max_backlog = 1000;
    stall("a stall with a backlog", &options);
    return keel_clock_destroy(clock) || keel_calendar_destroy(calendar);
}
