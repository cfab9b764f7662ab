#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A period, as a unit or as a bit among those that begin with a tick.</summary>
    [Flags]
    public enum DateUnit : uint
    {
        /// <summary>No period.</summary>
        None = 0,

        /// <summary>An hour.</summary>
        Hour = KEEL_TIME_HOUR,

        /// <summary>A day.</summary>
        Day = KEEL_TIME_DAY,

        /// <summary>A week.</summary>
        Week = KEEL_TIME_WEEK,

        /// <summary>A month.</summary>
        Month = KEEL_TIME_MONTH,

        /// <summary>A year.</summary>
        Year = KEEL_TIME_YEAR,
    }
}
