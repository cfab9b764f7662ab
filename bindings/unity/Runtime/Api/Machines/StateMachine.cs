#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A baked state machine. It never changes, holds no agent, and outlives the knowledge that it came from. Its
    /// states, signals and events have ids from 1, the same in every process.
    /// </summary>
    public sealed unsafe partial class StateMachine : NativeObject
    {
        private readonly KeelMachineInfo info;

        internal StateMachine(ulong handle)
            : base(handle)
        {
            var read = new KeelMachineInfo { struct_size = (uint)sizeof(KeelMachineInfo) };
            Check(keel_machine_get_info(handle, &read));
            info = read;
        }

        private delegate int FindCall(ulong machine, byte* name, nuint length, uint* id);

        private delegate int NameCall(ulong machine, uint id, byte* buffer, nuint room, nuint* needed);

        /// <summary>The name of its being.</summary>
        public string Name => Text(KEEL_MACHINE_TEXT_NAME);

        /// <summary>Its <c>groupId</c>, or else its name.</summary>
        public string GroupId => Text(KEEL_MACHINE_TEXT_GROUP_ID);

        /// <summary>How many states there are.</summary>
        public int StateCount => (int)info.state_count;

        /// <summary>How many signals there are.</summary>
        public int SignalCount => (int)info.signal_count;

        /// <summary>How many events there are.</summary>
        public int EventCount => (int)info.event_count;

        /// <summary>How many transitions there are.</summary>
        public int TransitionCount => (int)info.transition_count;

        /// <summary>Its <c>defaultState</c>.</summary>
        public uint DefaultState => info.default_state;

        /// <summary>Where a new agent begins: the default state, and on through <c>initial</c> children.</summary>
        public uint StartState => info.start_state;

        /// <summary>How many levels the deepest state has.</summary>
        public int Depth => (int)info.depth;

        /// <summary><c>priorityTier * tierScale</c>, which reported scores include.</summary>
        public double TierScore => info.tier_score;

        /// <summary>How many distinct <c>when</c> formulas it has. Only rules can step a machine with any.</summary>
        public int FormulaCount => (int)info.formula_count;

        /// <summary>Whether events queue, transitions chain, and timers carry their overshoot.</summary>
        public bool RunsToCompletion => info.runs_to_completion != 0;

        /// <summary>The elements of <see cref="AgentBatch.Timers"/> that each agent needs.</summary>
        public int TimerWords => (int)info.timer_words;

        /// <summary>The elements of <see cref="AgentBatch.History"/> that each agent needs.</summary>
        public int HistoryWords => (int)info.history_words;

        /// <summary>The elements of <see cref="AgentBatch.Events"/> that each agent needs.</summary>
        public int EventWords => (int)info.event_words;

        /// <summary>The elements in a mask of viable states.</summary>
        public int ViableWords => (int)info.viable_words;

        /// <summary>
        /// Bakes the <c>StateGroup</c> aspect of a being, and writes any warnings to <see cref="KeelLog"/>.
        /// </summary>
        /// <exception cref="BadDataException">The machine has errors.</exception>
        public static StateMachine Bake(Being being) =>
            DiagnosticList.Logged(Bake(being, out IReadOnlyList<Diagnostic> warnings), warnings);

        /// <summary>Bakes the <c>StateGroup</c> aspect of a being, and hands back any warnings.</summary>
        /// <exception cref="BadDataException">The machine has errors.</exception>
        public static StateMachine Bake(Being being, out IReadOnlyList<Diagnostic> diagnostics)
        {
            using var list = DiagnosticList.Create();
            ulong handle;
            diagnostics = list.Conclude(
                keel_machine_create_from_knowledge(being.Knowledge.Handle, being.Id, list.Handle, &handle)
                    .Keeping(being.Knowledge));
            return new StateMachine(handle);
        }

        /// <summary>The errors and warnings of every machine in a knowledge.</summary>
        public static IReadOnlyList<Diagnostic> CheckAll(Knowledge knowledge)
        {
            using var list = DiagnosticList.Create();
            int status = keel_knowledge_check_machines(Calls.NotNull(knowledge, nameof(knowledge)).Handle, list.Handle)
                .Keeping(knowledge);
            return list.Conclude(status == KEEL_ERROR_BAD_DATA ? KEEL_OK : status);
        }

        /// <summary>The id of a state.</summary>
        public uint FindState(string name) => Required(TryFindState(name, out uint id), id);

        /// <summary>The id of a signal.</summary>
        public uint FindSignal(string name) => Required(TryFindSignal(name, out uint id), id);

        /// <summary>The id of an event.</summary>
        public uint FindEvent(string name) => Required(TryFindEvent(name, out uint id), id);

        /// <summary>The id of a state; false if there is none.</summary>
        public bool TryFindState(string name, out uint id) => TryFind(keel_machine_find_state, name, out id);

        /// <summary>The id of a signal; false if there is none.</summary>
        public bool TryFindSignal(string name, out uint id) => TryFind(keel_machine_find_signal, name, out id);

        /// <summary>The id of an event; false if there is none.</summary>
        public bool TryFindEvent(string name, out uint id) => TryFind(keel_machine_find_event, name, out id);

        /// <summary>The name of a state.</summary>
        public string GetStateName(uint id) => NameOf(keel_machine_get_state_name, id);

        /// <summary>The name of a signal.</summary>
        public string GetSignalName(uint id) => NameOf(keel_machine_get_signal_name, id);

        /// <summary>The name of an event.</summary>
        public string GetEventName(uint id) => NameOf(keel_machine_get_event_name, id);

        /// <summary>The machine as a Mermaid state diagram.</summary>
        public string ToMermaid() => Text(KEEL_MACHINE_TEXT_GRAPH);

        /// <summary>A state's place in the hierarchy.</summary>
        public StateInfo GetState(uint state)
        {
            var raw = new KeelStateInfo { struct_size = (uint)sizeof(KeelStateInfo) };
            Check(keel_machine_get_state_info(Handle, state, &raw));
            return new StateInfo(raw);
        }

        /// <summary>
        /// The value of one of the game's own keys in a state, or else in the nearest state around it that has the key.
        /// If none has, it does not <see cref="Value.Exists">exist</see>.
        /// </summary>
        /// <param name="knowledge">The knowledge, in which the machine is found by name.</param>
        /// <param name="state">The state.</param>
        /// <param name="key">The key.</param>
        public Value GetStateValue(Knowledge knowledge, uint state, string key)
        {
            using var text = new Utf8(key, nameof(key));
            uint id;
            Check(keel_machine_get_state_value(
                Handle, Calls.NotNull(knowledge, nameof(knowledge)).Handle, state, text.Bytes, text.Length, &id)
                .Keeping(knowledge));
            return id != 0 ? new Value(knowledge, id) : Value.Missing(key);
        }

        /// <summary>The states that a change leaves and enters, for running their effects.</summary>
        /// <param name="change">The change.</param>
        /// <param name="room">Gets the exits, innermost first, then the entries, outermost first. Twice
        /// <see cref="Depth"/> is always enough.</param>
        /// <param name="exits">How many states it leaves.</param>
        /// <param name="entries">How many states it enters.</param>
        public void GetExitsAndEntries(in StateChange change, Span<uint> room, out int exits, out int entries)
        {
            nuint count, exitCount;
            fixed (uint* states = room)
            {
                Check(keel_machine_list_exits_and_entries(
                    Handle, change.From, change.To, change.Transition, states, (nuint)room.Length, &count, &exitCount));
            }
            (exits, entries) = ((int)exitCount, (int)(count - exitCount));
        }

        private protected override int Destroy(ulong doomed) => keel_machine_destroy(doomed);

        private static uint Required(bool found, uint id) => found ? id : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        private bool TryFind(FindCall find, string name, out uint id)
        {
            using var text = new Utf8(name, nameof(name));
            uint found = 0;
            int status = find(Handle, text.Bytes, text.Length, &found);
            id = found;
            return Found(status);
        }

        private string NameOf(NameCall call, uint id) =>
            Calls.Text((buffer, room, needed) => call(Handle, id, buffer, room, needed), this);

        private string Text(uint which) => NameOf(keel_machine_get_text, which);
    }
}
