#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Keel
{
    /// <summary>
    /// Agents in your own memory, for <see cref="StateMachine.Step"/>. What the machine does not use may stay empty. In
    /// a mask, the state or event with id n is bit (n - 1) % 32 of word (n - 1) / 32.
    /// </summary>
    public ref struct AgentBatch
    {
        /// <summary>Each agent's state, read and written. An agent in state 0 is started, and then stepped.</summary>
        public Span<uint> States { get; set; }

        /// <summary>All agents' values of signal 1, then all their values of signal 2, and so on.</summary>
        public ReadOnlySpan<float> Signals { get; set; }

        /// <summary>
        /// Whether <see cref="Signals"/> holds each agent's values together instead, as an array of structs does.
        /// </summary>
        public bool SignalsByAgent { get; set; }

        /// <summary><see cref="StateMachine.TimerWords"/> for each agent, read and written.</summary>
        public Span<uint> Timers { get; set; }

        /// <summary><see cref="StateMachine.HistoryWords"/> for each agent, read and written.</summary>
        public Span<uint> History { get; set; }

        /// <summary>Nothing, or each agent's mask of the events that it gets in this step.</summary>
        public ReadOnlySpan<uint> Events { get; set; }

        /// <summary>Nothing, or each agent's mask of the states that it may target.</summary>
        public ReadOnlySpan<uint> Viable { get; set; }

        /// <summary>Nothing, or one mask of the states that any agent may target.</summary>
        public ReadOnlySpan<uint> ViableForAll { get; set; }
    }

    /// <summary>A transition that an agent took.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct StateChange
    {
        // The fields lie as in the library's struct, so that a step fills the caller's span directly.
        private readonly uint structSize;
        private readonly uint agent;
        private readonly uint from;
        private readonly uint to;
        private readonly uint transition;
        private readonly uint reserved;
        private readonly double score;

        /// <summary>
        /// Describes a change for <see cref="StateMachine.GetRoute"/>: from 0 for an agent that starts, and to 0 for
        /// one that ends.
        /// </summary>
        public StateChange(uint from, uint to)
        {
            this = default;
            this.from = from;
            this.to = to;
        }

        /// <summary>The agent's index in a batch, or its id in a population.</summary>
        public uint Agent => agent;

        /// <summary>The state before, or 0 if a reload took that state away.</summary>
        public uint From => from;

        /// <summary>The state after.</summary>
        public uint To => to;

        /// <summary>The transition's id, or 0 after a reload.</summary>
        public uint Transition => transition;

        /// <summary>The winning score with the machine's tier, for ranking one machine against another.</summary>
        public double Score => score;
    }
}
