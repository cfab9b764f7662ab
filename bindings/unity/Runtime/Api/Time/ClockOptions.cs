#nullable enable
using System;
using Keel.Native;

namespace Keel
{
    /// <summary>How a clock starts.</summary>
    public sealed class ClockOptions
    {
        /// <summary>The calendar; the standard one by default. It may be disposed afterwards.</summary>
        public GameCalendar? Calendar { get; set; }

        /// <summary>The date at tick 0; by default the start of year 1.</summary>
        public GameDate Start { get; set; }

        /// <summary>The ticks in a game hour.</summary>
        public int TicksPerHour { get; set; } = 1;

        /// <summary>The ticks in a real second at speed 1.</summary>
        public Fraction TicksPerSecond { get; set; } = 24;

        /// <summary>The speed.</summary>
        public Fraction Speed { get; set; } = 1;

        /// <summary>Whether it starts paused.</summary>
        public bool IsPaused { get; set; }

        /// <summary>The most ticks that time makes due in one frame.</summary>
        public int MaxTicksPerFrame { get; set; } = 240;

        /// <summary>
        /// The most ticks that wait for later frames. More are dropped, and counted. With 0, a stall is not
        /// caught up.
        /// </summary>
        public int MaxBacklog { get; set; }

        internal unsafe KeelClockOptions ToNative() => new KeelClockOptions
        {
            struct_size = (uint)sizeof(KeelClockOptions),
            calendar = Calendar?.Handle ?? 0,
            start = Start.Hours,
            ticks_per_hour = AboveZero(TicksPerHour, nameof(TicksPerHour)),
            rate_numerator = AboveZero(TicksPerSecond.Numerator, nameof(TicksPerSecond)),
            rate_denominator = TicksPerSecond.Denominator,
            speed_numerator = AboveZero(Speed.Numerator, nameof(Speed)),
            speed_denominator = Speed.Denominator,
            paused = Calls.Flag(IsPaused),
            max_ticks_per_frame = AboveZero(MaxTicksPerFrame, nameof(MaxTicksPerFrame)),
            has_max_backlog = 1,
            max_backlog = Calls.Count(MaxBacklog, nameof(MaxBacklog)),
        };

        // The library would take a zero for its default.
        private static uint AboveZero(long value, string name) =>
            value > 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, "It must be above zero.");
    }
}
