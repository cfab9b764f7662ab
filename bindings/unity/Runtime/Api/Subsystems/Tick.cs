#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The tick that a step belongs to.</summary>
    public readonly struct Tick
    {
        internal Tick(in KeelStep raw)
        {
            Number = (long)raw.tick;
            Date = new GameDate(raw.date);
            IsRepeat = (raw.flags & KEEL_STEP_FLAG_REPEAT) != 0;
            IsPredicted = (raw.flags & KEEL_STEP_FLAG_PREDICTED) != 0;
        }

        /// <summary>Its number, from 1.</summary>
        public long Number { get; }

        /// <summary>The world's date.</summary>
        public GameDate Date { get; }

        /// <summary>
        /// Whether the self-test or a rollback is running it again, so that sounds and the like should be left out.
        /// </summary>
        public bool IsRepeat { get; }

        /// <summary>Whether a match's host has not confirmed it, so that it may yet be rolled back.</summary>
        public bool IsPredicted { get; }
    }
}
