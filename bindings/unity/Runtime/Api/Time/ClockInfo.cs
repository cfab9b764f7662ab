#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Where a clock stands. Only the tick, the date and the ticks of the hour are the same for every player; the rest
    /// is pacing, which game rules must not read.
    /// </summary>
    public readonly struct ClockInfo
    {
        internal ClockInfo(in KeelClockInfo raw)
        {
            Tick = (long)raw.tick;
            Date = new GameDate(raw.date);
            TickOfHour = (int)raw.tick_of_hour;
            TicksPerHour = (int)raw.ticks_per_hour;
            IsPaused = raw.paused != 0;
            TicksPerSecond = new Fraction(raw.rate_numerator, raw.rate_denominator);
            Speed = new Fraction(raw.speed_numerator, raw.speed_denominator);
            Limit = raw.limit >= KEEL_CLOCK_NO_LIMIT ? null : (long)raw.limit;
            Due = (long)raw.due;
            Backlog = (long)raw.backlog;
            DroppedTicks = (long)raw.dropped_ticks;
            Progress = Fixed.FromBits(raw.progress);
        }

        /// <summary>The number of the last tick taken.</summary>
        public long Tick { get; }

        /// <summary>The date.</summary>
        public GameDate Date { get; }

        /// <summary>The ticks taken since the hour began.</summary>
        public int TickOfHour { get; }

        /// <summary>The ticks in a game hour.</summary>
        public int TicksPerHour { get; }

        /// <summary>Whether fed time is ignored.</summary>
        public bool IsPaused { get; }

        /// <summary>The ticks in a real second at speed 1.</summary>
        public Fraction TicksPerSecond { get; }

        /// <summary>The speed, in lowest terms.</summary>
        public Fraction Speed { get; }

        /// <summary>The tick that it may not pass, if any.</summary>
        public long? Limit { get; }

        /// <summary>The ticks that can be taken now.</summary>
        public long Due { get; }

        /// <summary>The ticks that wait for a later frame or a higher limit.</summary>
        public long Backlog { get; }

        /// <summary>The ticks that stalls and a full backlog have dropped, in all.</summary>
        public long DroppedTicks { get; }

        /// <summary>How far real time has come towards the next tick, from 0 to below 1, for drawing.</summary>
        public Fixed Progress { get; }
    }
}
