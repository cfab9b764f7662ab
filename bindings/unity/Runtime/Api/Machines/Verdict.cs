#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What became of a candidate.</summary>
    public enum Verdict : uint
    {
        /// <summary>The line is no candidate.</summary>
        None = 0,

        /// <summary>It wins.</summary>
        Taken = KEEL_VERDICT_TAKEN,

        /// <summary>It passes, and its target is active.</summary>
        Holds = KEEL_VERDICT_HOLDS,

        /// <summary>It passes, but loses to its rival.</summary>
        Outranked = KEEL_VERDICT_OUTRANKED,

        /// <summary>It passes, but would leave the target of a rival that holds and ranks higher.</summary>
        Vetoed = KEEL_VERDICT_VETOED,

        /// <summary>Its event, timer or conditions do not pass.</summary>
        Failed = KEEL_VERDICT_FAILED,

        /// <summary>Its target is not viable.</summary>
        NotViable = KEEL_VERDICT_NOT_VIABLE,

        /// <summary>Its score is NaN.</summary>
        NotANumber = KEEL_VERDICT_NOT_A_NUMBER,
    }
}
