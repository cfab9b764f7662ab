#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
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

    /// <summary>A condition's operator.</summary>
    public enum Comparator : uint
    {
        /// <summary>The line is no condition.</summary>
        None = 0,

        /// <summary>Less than.</summary>
        Less = KEEL_COMPARE_LESS,

        /// <summary>At most.</summary>
        LessOrEqual = KEEL_COMPARE_LESS_OR_EQUAL,

        /// <summary>Greater than.</summary>
        Greater = KEEL_COMPARE_GREATER,

        /// <summary>At least.</summary>
        GreaterOrEqual = KEEL_COMPARE_GREATER_OR_EQUAL,

        /// <summary>Equal to.</summary>
        Equal = KEEL_COMPARE_EQUAL,

        /// <summary>Other than.</summary>
        NotEqual = KEEL_COMPARE_NOT_EQUAL,
    }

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

    /// <summary>Why an agent would take a transition, or none.</summary>
    public sealed class Explanation
    {
        private readonly string text;

        internal Explanation(FillCall<KeelReason> reasons, FillCall<byte> words, NativeObject source)
        {
            Reasons = Array.ConvertAll(Calls.List(reasons, source), raw => new Reason(raw));
            text = Calls.Text(words, source);
        }

        /// <summary>The candidates in the order that breaks ties, each followed by its parts.</summary>
        public IReadOnlyList<Reason> Reasons { get; }

        /// <summary>The same for a person. Its wording may change.</summary>
        public override string ToString() => text;
    }
}
