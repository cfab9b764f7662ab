#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What one line of an explanation is about.</summary>
    public enum ReasonKind : uint
    {
        /// <summary>A transition: the subject is its target, and the value its score.</summary>
        Candidate = KEEL_REASON_CANDIDATE,

        /// <summary>Its event, which is the subject.</summary>
        Event = KEEL_REASON_EVENT,

        /// <summary>Its timer: the value is the units waited in the subject state.</summary>
        After = KEEL_REASON_AFTER,

        /// <summary>A condition in <c>all</c>, on the subject signal.</summary>
        All = KEEL_REASON_ALL,

        /// <summary>A condition in <c>any</c>.</summary>
        Any = KEEL_REASON_ANY,

        /// <summary>A condition in <c>none</c>, where true makes the candidate fail.</summary>
        None = KEEL_REASON_NONE,

        /// <summary>The subject signal's value, times the operand, is added to the score.</summary>
        Influence = KEEL_REASON_INFLUENCE,
    }
}
