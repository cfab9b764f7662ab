#nullable enable
using System;
using Keel.Native;

namespace Keel
{
    /// <summary>An exact fraction, as rates and speeds are. A whole number converts to it.</summary>
    public readonly struct Ratio
    {
        /// <summary>Makes a fraction.</summary>
        /// <exception cref="ArgumentOutOfRangeException">The denominator is zero.</exception>
        public Ratio(uint numerator, uint denominator)
        {
            Numerator = numerator;
            Denominator = denominator != 0 ? denominator : throw new ArgumentOutOfRangeException(nameof(denominator));
        }

        /// <summary>The number above the line.</summary>
        public uint Numerator { get; }

        /// <summary>The number below it.</summary>
        public uint Denominator { get; }

        /// <summary>A whole number.</summary>
        public static implicit operator Ratio(uint whole) => new Ratio(whole, 1);

        /// <summary>Such as <c>3/2</c>.</summary>
        public override string ToString() => $"{Numerator}/{Denominator}";
    }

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
        public Ratio TicksPerSecond { get; set; } = 24;

        /// <summary>The speed.</summary>
        public Ratio Speed { get; set; } = 1;

        /// <summary>Whether it starts paused.</summary>
        public bool Paused { get; set; }

        /// <summary>The most ticks that time makes due in one frame.</summary>
        public int MaxTicksPerFrame { get; set; } = 240;

        /// <summary>
        /// The most ticks that wait for later frames; 2,400 by default. More are dropped, and counted.
        /// </summary>
        public int? MaxBacklog { get; set; }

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
            paused = Calls.Flag(Paused),
            max_ticks_per_frame = AboveZero(MaxTicksPerFrame, nameof(MaxTicksPerFrame)),
            has_max_backlog = Calls.Flag(MaxBacklog.HasValue),
            max_backlog = Calls.Count(MaxBacklog ?? 0, nameof(MaxBacklog)),
        };

        // The library would take a zero for its default.
        private static uint AboveZero(long value, string name) =>
            value > 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, "It must be above zero.");
    }
}
