#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>One line of an explanation.</summary>
    public readonly struct Reason
    {
        internal Reason(in KeelReason raw)
        {
            Kind = (ReasonKind)raw.kind;
            Transition = raw.transition;
            SourceState = raw.source_state;
            Subject = raw.subject;
            Verdict = raw.kind == KEEL_REASON_CANDIDATE ? (Verdict)raw.outcome : Verdict.None;
            IsTrue = raw.kind != KEEL_REASON_CANDIDATE && raw.outcome != 0;
            Rival = raw.rival;
            Comparator = (Comparator)raw.comparison;
            Value = raw.value;
            Operand = raw.operand;
        }

        /// <summary>What it is about.</summary>
        public ReasonKind Kind { get; }

        /// <summary>The candidate's transition.</summary>
        public uint Transition { get; }

        /// <summary>The state that declares it, or 0 for one that starts from any state.</summary>
        public uint SourceState { get; }

        /// <summary>A state, signal or event.</summary>
        public uint Subject { get; }

        /// <summary>What became of a candidate.</summary>
        public Verdict Verdict { get; }

        /// <summary>Whether an event, timer or condition is met.</summary>
        public bool IsTrue { get; }

        /// <summary>The transition that outranks or vetoes a candidate, or 0.</summary>
        public uint Rival { get; }

        /// <summary>A condition's operator.</summary>
        public Comparator Comparator { get; }

        /// <summary>What the agent has.</summary>
        public double Value { get; }

        /// <summary>What the data says; the <c>exitValue</c> where that applies.</summary>
        public double Operand { get; }
    }
}
