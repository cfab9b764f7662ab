#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>Turns real time into ticks, and ticks into dates. It works alone, and each world has one.</summary>
    public sealed unsafe class GameClock : NativeObject
    {
        private GameCalendar? calendar;

        /// <summary>Makes a clock at tick 0 that works alone.</summary>
        public GameClock(ClockOptions? options = null)
            : base(Create(options ?? new ClockOptions()))
        {
        }

        internal GameClock(ulong handle, GameWorld world)
            : base(handle, world)
        {
        }

        /// <summary>All of its state, read at once.</summary>
        public ClockInfo Info
        {
            get
            {
                var info = new KeelClockInfo { struct_size = (uint)sizeof(KeelClockInfo) };
                Check(keel_clock_get_info(Handle, &info));
                return new ClockInfo(info);
            }
        }

        /// <summary>The number of the last tick taken.</summary>
        public long Tick => Info.Tick;

        /// <summary>
        /// The date. Setting it crosses no boundary and keeps the tick; in a deterministic game, set it only inside a
        /// tick.
        /// </summary>
        public GameDate Date
        {
            get => Info.Date;
            set => Check(keel_clock_set_date(Handle, value.Hours));
        }

        /// <summary>
        /// Whether fed time is ignored. Pausing drops every tick that waits, so a pause from inside a tick makes that
        /// tick the last.
        /// </summary>
        public bool IsPaused
        {
            get => Info.IsPaused;
            set => Check(keel_clock_set_paused(Handle, Calls.Flag(value)));
        }

        /// <summary>The speed, which may be 0. Slowing drops the backlog.</summary>
        public Fraction Speed
        {
            get => Info.Speed;
            set => Check(keel_clock_set_speed(Handle, value.Numerator, value.Denominator));
        }

        /// <summary>The tick that it may reach and not pass, for lockstep; null lets it run on.</summary>
        public long? Limit
        {
            get => Info.Limit;
            set => Check(
                keel_clock_set_limit(Handle, value is long tick ? Calls.Whole(tick, nameof(value)) : KEEL_CLOCK_NO_LIMIT));
        }

        /// <summary>Its calendar.</summary>
        public GameCalendar Calendar
        {
            get
            {
                if (calendar is null || calendar.IsDisposed)
                {
                    ulong handle;
                    Check(keel_calendar_create_from_clock(Handle, &handle));
                    calendar = new GameCalendar(handle);
                }
                return calendar;
            }
        }

        /// <summary>Makes so many more ticks due, paused or not. The limit still holds them back.</summary>
        public void Advance(long ticks) => Check(keel_clock_advance(Handle, Calls.Whole(ticks, nameof(ticks))));

        /// <summary>Makes every tick up to this one due.</summary>
        public void CatchUp(long tick) => Check(keel_clock_catch_up(Handle, Calls.Whole(tick, nameof(tick))));

        /// <summary>Begins a frame of a clock that works alone, and gives how many ticks can now be taken.</summary>
        public long Feed(TimeSpan elapsed)
        {
            ulong due;
            Check(keel_clock_feed(Handle, Nanoseconds(elapsed), &due));
            return (long)due;
        }

        /// <summary>Takes the next due tick of a clock that works alone; false when none is due.</summary>
        public bool TryTakeTick(out ClockTick tick)
        {
            KeelTick raw = default;
            nuint count;
            Check(keel_clock_take_ticks(Handle, &raw, (nuint)1, (nuint)sizeof(KeelTick), &count));
            tick = new ClockTick(raw);
            return count != 0;
        }

        /// <summary>
        /// Puts a clock that works alone back where <see cref="Info"/> once found it. The pacing stays.
        /// </summary>
        public void Restore(long tick, GameDate date, int tickOfHour = 0) =>
            Check(keel_clock_restore(
                Handle, Calls.Whole(tick, nameof(tick)), date.Hours, Calls.Count(tickOfHour, nameof(tickOfHour))));

        /// <summary>
        /// Takes as many queued changes of date, speed and pause as fit, and gives their number. A world's come out of
        /// the world.
        /// </summary>
        /// <param name="events">Where they go, oldest first.</param>
        /// <param name="dropped">How many the queue had no room for.</param>
        public int DrainEvents(Span<GameEvent> events, out long dropped)
        {
            nuint count;
            ulong lost;
            fixed (GameEvent* first = events)
            {
                Check(keel_clock_drain_events(
                    Handle, (KeelEvent*)first, (nuint)events.Length, (nuint)sizeof(GameEvent), &count, &lost));
            }
            dropped = (long)lost;
            return (int)count;
        }

        internal static ulong Nanoseconds(TimeSpan elapsed) =>
            checked(Calls.Whole(elapsed.Ticks, nameof(elapsed)) * 100);

        /// <summary>Frees the calendar that it handed out.</summary>
        internal void ReleaseCalendar() => calendar?.Dispose();

        private protected override int Destroy(ulong doomed) => keel_clock_destroy(doomed);

        private static ulong Create(ClockOptions options)
        {
            KeelLibrary.Require();
            KeelClockOptions raw = options.ToNative();
            ulong handle;
            Calls.Check(keel_clock_create(&raw, &handle).Keeping(options.Calendar));
            return handle;
        }
    }
}
