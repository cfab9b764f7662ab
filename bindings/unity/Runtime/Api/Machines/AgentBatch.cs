#nullable enable
using System;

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

        /// <summary>
        /// Nothing, or each agent's mask of the events that it gets in this step. If the machine
        /// <see cref="StateMachine.RunsToCompletion"/>, they are the events' ids in order, up to the first 0.
        /// </summary>
        public ReadOnlySpan<uint> Events { get; set; }

        /// <summary>Nothing, or each agent's mask of the states that it may target.</summary>
        public ReadOnlySpan<uint> Viable { get; set; }

        /// <summary>Nothing, or one mask of the states that any agent may target.</summary>
        public ReadOnlySpan<uint> ViableForAll { get; set; }
    }
}
