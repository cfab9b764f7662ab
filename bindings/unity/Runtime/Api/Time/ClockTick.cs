#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>One tick that a clock which works alone has taken.</summary>
    public readonly struct ClockTick
    {
        internal ClockTick(in KeelTick raw)
        {
            Number = (long)raw.tick;
            Date = new GameDate(raw.date);
            Begins = (DateUnit)raw.boundaries;
        }

        /// <summary>Its number. A clock starts at 0, so its first tick is 1.</summary>
        public long Number { get; }

        /// <summary>The new date.</summary>
        public GameDate Date { get; }

        /// <summary>The periods that begin with it. Handle them from the hour up.</summary>
        public DateUnit Begins { get; }
    }
}
