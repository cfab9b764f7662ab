#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class StateMachine
    {
        private const int SignalsOnStack = 64;

        private static readonly AgentsCall StepCall = (machine, agents, call) =>
            keel_machine_step(
                machine, agents, call->Elapsed, call->Changes, call->Room, (nuint)sizeof(StateChange), &call->Count);

        private delegate int AgentsCall(ulong machine, KeelAgents* agents, Arguments* call);

        /// <summary>
        /// Takes at most one transition for each agent, on the calling thread and with no lock, so threads may step
        /// different agents at once. It gives the number of changes. If the machine <see cref="RunsToCompletion"/>, an
        /// agent may take several, and a step whose changes do not fit is refused.
        /// </summary>
        /// <param name="agents">The agents.</param>
        /// <param name="changes">Nothing, or room for a change for every agent.</param>
        /// <param name="elapsed">The units to add to the timers first; 1 counts steps.</param>
        public int Step(in AgentBatch agents, Span<StateChange> changes = default, uint elapsed = 1)
        {
            fixed (StateChange* first = changes)
            {
                var call = new Arguments
                {
                    Elapsed = elapsed,
                    Changes = (KeelStateChange*)first,
                    Room = (nuint)changes.Length,
                };
                WithPinned(agents, true, StepCall, &call);
                return (int)call.Count;
            }
        }

        /// <summary>
        /// After a reload, writes to <paramref name="agents"/> the states, timers and history of agents who ran the old
        /// machine, matching by name. Those whose state is gone go to the default, and are the changes whose number it
        /// gives.
        /// </summary>
        public int Migrate(
            in AgentBatch agents, StateMachine oldMachine, in AgentBatch oldAgents, Span<StateChange> changes = default)
        {
            Calls.NotNull(oldMachine, nameof(oldMachine)).CheckLengths(oldAgents, false);
            fixed (uint* states = oldAgents.States, timers = oldAgents.Timers, history = oldAgents.History)
            fixed (StateChange* first = changes)
            {
                KeelAgents old = oldMachine.Describe(oldAgents.States.Length, states, timers, history);
                var call = new Arguments
                {
                    Old = &old,
                    Changes = (KeelStateChange*)first,
                    Room = (nuint)changes.Length,
                };
                int Call(ulong machine, KeelAgents* raw, Arguments* given) => keel_machine_migrate(
                    machine, raw, oldMachine.Handle, given->Old, given->Changes, given->Room,
                        (nuint)sizeof(StateChange), &given->Count).Keeping(oldMachine);
                WithPinned(agents, false, Call, &call);
                return (int)call.Count;
            }
        }

        /// <summary>Judges the agent at an index as <see cref="Step"/> would, and changes nothing.</summary>
        public Explanation Explain(in AgentBatch agents, int index, uint elapsed = 1)
        {
            Explanation? explanation = null;
            nuint at = Calls.Count(index, nameof(index));
            int Call(ulong machine, KeelAgents* raw, Arguments* unused)
            {
                explanation = new Explanation(
                    (buffer, room, needed) =>
                        keel_machine_explain(
                            machine, raw, at, elapsed, buffer, room, (nuint)sizeof(KeelReason), needed),
                    (buffer, room, needed) =>
                        keel_machine_explain_text(machine, raw, at, elapsed, buffer, room, needed),
                    this);
                return KEEL_OK;
            }
            WithPinned(agents, true, Call, null);
            return explanation!;
        }

        private static void CheckLength(int given, long needed, bool isOptional, string name)
        {
            if (given != needed && !(isOptional && given == 0))
            {
                throw new ArgumentException($"The batch's {name} has {given} elements, and must have {needed}.");
            }
        }

        // The library cannot know how long a span is.
        private void CheckLengths(in AgentBatch agents, bool readsSignals)
        {
            long count = agents.States.Length;
            CheckLength(agents.Signals.Length, count * SignalCount, !readsSignals, nameof(agents.Signals));
            CheckLength(agents.Timers.Length, count * TimerWords, false, nameof(agents.Timers));
            CheckLength(agents.History.Length, count * HistoryWords, false, nameof(agents.History));
            CheckLength(agents.Events.Length, count * EventWords, true, nameof(agents.Events));
            CheckLength(agents.Viable.Length, count * ViableWords, true, nameof(agents.Viable));
            CheckLength(agents.ViableForAll.Length, ViableWords, true, nameof(agents.ViableForAll));
        }

        private KeelAgents Describe(int count, uint* states, uint* timers, uint* history) => new KeelAgents
        {
            struct_size = (uint)sizeof(KeelAgents),
            count = (uint)count,
            states = states,
            timers = timers,
            history = history,
            timer_words = info.timer_words,
            history_words = info.history_words,
            event_words = info.event_words,
            viable_words = info.viable_words,
        };

        private void WithPinned(in AgentBatch agents, bool readsSignals, AgentsCall body, Arguments* call)
        {
            CheckLengths(agents, readsSignals);
            int count = agents.States.Length, signalCount = readsSignals ? SignalCount : 0;
            KeelArray[]? rented = signalCount > SignalsOnStack
                ? System.Buffers.ArrayPool<KeelArray>.Shared.Rent(signalCount)
                : null;
            Span<KeelArray> room = rented ?? stackalloc KeelArray[Math.Min(signalCount, SignalsOnStack)];
            fixed (uint* states = agents.States, timers = agents.Timers, history = agents.History)
            fixed (uint* events = agents.Events, viable = agents.Viable, viableForAll = agents.ViableForAll)
            fixed (float* values = agents.Signals)
            fixed (KeelArray* signals = room)
            {
                KeelAgents raw = Describe(count, states, timers, history);
                raw.events = events;
                raw.viable = viable;
                raw.viable_for_all = viableForAll;
                SignalArrays.Attach(&raw, signals, signalCount, values, agents.SignalsByAgent);
                Check(body(Handle, &raw, call));
            }
            if (rented is not null)
            {
                System.Buffers.ArrayPool<KeelArray>.Shared.Return(rented);
            }
        }

        // What a call needs beside the agents, so that a step needs no closure.
        private struct Arguments
        {
            public KeelAgents* Old;
            public KeelStateChange* Changes;
            public nuint Room;
            public nuint Count;
            public uint Elapsed;
        }
    }
}
