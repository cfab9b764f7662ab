#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Hears of a transition. <paramref name="machine"/> is the machine's position in the population, from 0.
    /// </summary>
    public delegate void StateChangeListener(int machine, in StateChange change);

    /// <summary>
    /// Agents that each run the same machines side by side. Their signals are columns of <see cref="Agents"/>, and a
    /// world that adopts them saves and hashes it all. A <c>machine</c> argument is a position, from 0, in the list
    /// that it was made with.
    /// </summary>
    public sealed unsafe class Population : NativeObject
    {
        private StateChange[] changes = Array.Empty<StateChange>();
        private StateChange[] announced = Array.Empty<StateChange>();

        /// <summary>Makes one with no agents. The machines may be disposed afterwards.</summary>
        public Population(params StateMachine[] machines)
            : this(Create(Calls.NotNull(machines, nameof(machines))))
        {
        }

        internal Population(ulong handle, NativeObject? owner = null)
            : base(handle, owner)
        {
            ulong table;
            Check(keel_population_get_table(handle, &table));
            Agents = new Table(table, this);
            MachineCount = (int)Info.machine_count;
        }

        /// <summary>
        /// Raised by <see cref="Step"/> for each transition, once all agents have stepped. What a listener throws comes
        /// out of that call, and the transitions that were not raised are still in <see cref="GetChanges"/>.
        /// </summary>
        public event StateChangeListener? StateChanged;

        /// <summary>
        /// The table whose rows are the agents. Each signal is a column of its name, and the game may add its own.
        /// </summary>
        public Table Agents { get; }

        /// <summary>How many agents there are.</summary>
        public int Count => (int)Info.agent_count;

        /// <summary>How many machines each runs.</summary>
        public int MachineCount { get; }

        private KeelPopulationInfo Info
        {
            get
            {
                var info = new KeelPopulationInfo { struct_size = (uint)sizeof(KeelPopulationInfo) };
                Check(keel_population_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>A machine as the population runs it now, which the caller disposes.</summary>
        public StateMachine GetMachine(int machine = 0)
        {
            ulong handle;
            Check(keel_machine_create_from_population(Handle, Index(machine), &handle));
            return new StateMachine(handle);
        }

        /// <summary>
        /// Adds agents in the default states, and gives the id of the first; the others follow it. Ids are never
        /// reused.
        /// </summary>
        public uint Spawn(int count = 1)
        {
            uint first;
            Check(keel_population_spawn(Handle, (nuint)Calls.Count(count, nameof(count)), &first));
            return first;
        }

        /// <summary>Removes an agent. The last row takes its place.</summary>
        public void Despawn(uint agent) => Check(keel_population_despawn(Handle, &agent, (nuint)1));

        /// <summary>Removes all of the agents, or none.</summary>
        public void Despawn(ReadOnlySpan<uint> agents)
        {
            fixed (uint* ids = agents)
            {
                Check(keel_population_despawn(Handle, ids, (nuint)agents.Length));
            }
        }

        /// <summary>The population's id for an event of any of its machines. It holds until a reload.</summary>
        public uint FindEvent(string name) =>
            TryFindEvent(name, out uint id) ? id : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindEvent"/>, but false if there is none.</summary>
        public bool TryFindEvent(string name, out uint id)
        {
            using var text = new Utf8(name, nameof(name));
            uint found = 0;
            int status = keel_population_find_event(Handle, text.Bytes, text.Length, &found);
            id = found;
            return Found(status);
        }

        /// <summary>Sends an event to an agent, for the next step.</summary>
        public void SendEvent(uint agent, uint eventId) =>
            Check(keel_population_send_event(Handle, eventId, &agent, (nuint)1));

        /// <summary>Sends an event to every agent.</summary>
        public void SendEventToAll(uint eventId) =>
            Check(keel_population_send_event(Handle, eventId, null, Calls.AllRows));

        /// <summary>Sends an event to some agents.</summary>
        public void SendEvent(ReadOnlySpan<uint> agents, uint eventId)
        {
            fixed (uint* ids = agents)
            {
                Check(keel_population_send_event(Handle, eventId, ids, (nuint)agents.Length));
            }
        }

        /// <summary>
        /// Moves an agent as a transition with <c>reenter</c> would. It is not listed among the changes.
        /// </summary>
        public void SetState(uint agent, uint state, int machine = 0) =>
            Check(keel_population_set_state(Handle, Index(machine), state, &agent, (nuint)1));

        /// <summary>Moves some agents.</summary>
        public void SetState(ReadOnlySpan<uint> agents, uint state, int machine = 0)
        {
            fixed (uint* ids = agents)
            {
                Check(keel_population_set_state(Handle, Index(machine), state, ids, (nuint)agents.Length));
            }
        }

        /// <summary>Moves every agent.</summary>
        public void SetStateOfAll(uint state, int machine = 0) =>
            Check(keel_population_set_state(Handle, Index(machine), state, null, Calls.AllRows));

        /// <summary>Allows or forbids a state as a target for some agents.</summary>
        public void SetViable(ReadOnlySpan<uint> agents, uint state, bool viable, int machine = 0)
        {
            fixed (uint* ids = agents)
            {
                Check(keel_population_set_viable(
                    Handle, Index(machine), state, ids, (nuint)agents.Length, Calls.Flag(viable)));
            }
        }

        /// <summary>
        /// Allows or forbids a state in the mask that all agents share. A target is viable if both masks allow it.
        /// </summary>
        public void SetViableForAll(uint state, bool viable, int machine = 0) =>
            Check(keel_population_set_viable(Handle, Index(machine), state, null, Calls.AllRows, Calls.Flag(viable)));

        /// <summary>
        /// Adds so many units to the timers, and steps every machine of every agent once. Pending events then lapse.
        /// </summary>
        public void Step(uint elapsed = 1)
        {
            Check(keel_population_step(Handle, elapsed));
            if (StateChanged is not null)
            {
                Announce();
            }
        }

        /// <summary>One machine's transitions in the last step. The span is valid until this is called again.</summary>
        public ReadOnlySpan<StateChange> GetChanges(int machine = 0)
        {
            for (nuint count = 0; ; Calls.Reserve(ref changes, count))
            {
                fixed (StateChange* first = changes)
                {
                    if (Fitted(keel_population_list_changes(
                        Handle, Index(machine), (KeelStateChange*)first, (nuint)changes.Length,
                            (nuint)sizeof(StateChange), &count)))
                    {
                        return changes.AsSpan(0, (int)count);
                    }
                }
            }
        }

        /// <summary>An agent's current state.</summary>
        public uint GetState(uint agent, int machine = 0)
        {
            uint state;
            Check(keel_population_get_states(Handle, Index(machine), &agent, (nuint)1, &state, (nuint)1, null));
            return state;
        }

        /// <summary>Every agent's current state, in the order of the table's rows, and their number.</summary>
        public int GetStates(Span<uint> states, int machine = 0)
        {
            nuint count;
            fixed (uint* first = states)
            {
                Check(keel_population_get_states(
                    Handle, Index(machine), null, Calls.AllRows, first, (nuint)states.Length, &count));
            }
            return (int)count;
        }

        /// <summary>
        /// The agents for which a state is active, as their current state or an ancestor of it, and their number.
        /// </summary>
        public int GetAgentsIn(uint state, Span<uint> agents, int machine = 0)
        {
            nuint count;
            fixed (uint* first = agents)
            {
                Check(keel_population_list_agents_in(
                    Handle, Index(machine), state, first, (nuint)agents.Length, &count));
            }
            return (int)count;
        }

        /// <summary>Judges an agent as the next <see cref="Step"/> would, and changes nothing.</summary>
        public Explanation Explain(uint agent, int machine = 0, uint elapsed = 1) => new Explanation(
            (buffer, room, needed) =>
                keel_population_explain(
                    Handle, Index(machine), agent, elapsed, buffer, room, (nuint)sizeof(KeelReason), needed),
            (buffer, room, needed) =>
                keel_population_explain_text(Handle, Index(machine), agent, elapsed, buffer, room, needed),
            this);

        /// <summary>
        /// Bakes each machine again from another knowledge, and gives how many agents lost their state. Agents keep all
        /// else by name; ids of states and events may change.
        /// </summary>
        /// <exception cref="BadDataException">A machine has errors, and nothing changed.</exception>
        public int Reload(Knowledge knowledge) =>
            DiagnosticList.Logged(Reload(knowledge, out IReadOnlyList<Diagnostic> warnings), warnings);

        /// <summary>As <see cref="Reload(Knowledge)"/>, and hands back any warnings.</summary>
        public int Reload(Knowledge knowledge, out IReadOnlyList<Diagnostic> diagnostics)
        {
            using var list = DiagnosticList.Create();
            nuint moved;
            int status =
                keel_population_reload(Handle, Calls.NotNull(knowledge, nameof(knowledge)).Handle, list.Handle, &moved);
            diagnostics = list.Conclude(status.Keeping(this).Keeping(knowledge));
            return (int)moved;
        }

        private protected override int Destroy(ulong doomed) => keel_population_destroy(doomed);

        private static uint Index(int machine) => Calls.Count(machine, nameof(machine));

        private static ulong Create(StateMachine[] machines)
        {
            ulong handle;
            fixed (ulong* handles =
                Array.ConvertAll(machines, machine => Calls.NotNull(machine, nameof(machines)).Handle))
            {
                Calls.Check(keel_population_create(handles, (nuint)machines.Length, &handle));
            }
            GC.KeepAlive(machines);
            return handle;
        }

        // A listener may step again or ask for changes, so all of them are first copied to a buffer of this call's own.
        private void Announce()
        {
            StateChange[] all = announced;
            announced = Array.Empty<StateChange>();
            Span<int> ends = stackalloc int[MachineCount];
            for (int machine = 0, count = 0; machine < MachineCount; machine++)
            {
                ReadOnlySpan<StateChange> made = GetChanges(machine);
                if (count + made.Length > all.Length)
                {
                    Array.Resize(ref all, Math.Max(count + made.Length, all.Length * 2));
                }
                made.CopyTo(all.AsSpan(count));
                ends[machine] = count += made.Length;
            }
            for (int machine = 0, index = 0; machine < MachineCount; machine++)
            {
                for (; index < ends[machine]; index++)
                {
                    StateChanged?.Invoke(machine, all[index]);
                }
            }
            announced = all;
        }
    }
}
