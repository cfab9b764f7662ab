#nullable enable
using Keel.Native;
using Unity.Collections;
using static Keel.Native.NativeMethods;

namespace Keel.Unity
{
    /// <summary>
    /// Steps a state machine from a Burst job. It takes no lock, so parallel jobs may step different ranges of the same
    /// arrays. It does not keep the machine alive: once that is disposed, a step gives
    /// <see cref="KeelStatus.StaleHandle"/>.
    /// </summary>
    public readonly unsafe struct MachineHandle
    {
        // Their descriptions go on the job's stack.
        private const int MostSignals = 1024;

        private readonly ulong handle;
        private readonly int signalCount, timerWords, historyWords, eventWords, viableWords;

        /// <summary>Makes one, outside the job, for a machine of up to 1,024 signals.</summary>
        public MachineHandle(StateMachine machine)
        {
            handle = Calls.NotNull(machine, nameof(machine)).Handle;
            signalCount = machine.SignalCount <= MostSignals
                ? machine.SignalCount
                : throw new KeelException(
                    KeelStatus.LimitExceeded, $"a job can step a machine of at most {MostSignals} signals");
            (timerWords, historyWords) = (machine.TimerWords, machine.HistoryWords);
            (eventWords, viableWords) = (machine.EventWords, machine.ViableWords);
        }

        /// <summary>
        /// Takes at most one transition for each agent of a range. The arrays are those of an <see cref="AgentBatch"/>;
        /// one that is too short gives <see cref="KeelStatus.InvalidArgument"/>.
        /// </summary>
        /// <param name="first">The index of the first agent.</param>
        /// <param name="count">How many agents to step.</param>
        /// <param name="states">Each agent's state; 0 starts it.</param>
        /// <param name="signals">Each agent's signals together, in order of id.</param>
        /// <param name="timers">Each agent's timers, if the machine has any.</param>
        /// <param name="history">Each agent's history, if the machine has any.</param>
        /// <param name="events">Each agent's mask of events, if any are sent.</param>
        /// <param name="viable">Each agent's mask of viable states, if any are ruled out.</param>
        /// <param name="elapsed">The units to add to the timers first.</param>
        public KeelStatus Step(
            int first,
            int count,
            NativeArray<uint> states,
            NativeArray<float> signals,
            NativeArray<uint> timers = default,
            NativeArray<uint> history = default,
            NativeArray<uint> events = default,
            NativeArray<uint> viable = default,
            uint elapsed = 1)
        {
            long end = (long)first + count;
            if (first < 0 || count < 0 || states.Length < end || signals.Length < end * signalCount
                || timers.Length < end * timerWords || history.Length < end * historyWords
                || (events.Length > 0 && events.Length < end * eventWords)
                    || (viable.Length > 0 && viable.Length < end * viableWords))
            {
                return KeelStatus.InvalidArgument;
            }
            var agents = new KeelAgents
            {
                struct_size = (uint)sizeof(KeelAgents),
                count = (uint)count,
                timer_words = (uint)timerWords,
                history_words = (uint)historyWords,
                event_words = (uint)eventWords,
                viable_words = (uint)viableWords,
                states = JobPointers.Writable(states, first),
                timers = JobPointers.Writable(timers, first * timerWords),
                history = JobPointers.Writable(history, first * historyWords),
                events = JobPointers.Readable(events, first * eventWords),
                viable = JobPointers.Readable(viable, first * viableWords),
            };
            KeelArray* arrays = stackalloc KeelArray[signalCount];
            SignalArrays.Attach(
                &agents, arrays, signalCount, JobPointers.Readable(signals, first * signalCount), byAgent: true);
            return (KeelStatus)keel_machine_step(handle, &agents, elapsed, null, default, default, null);
        }
    }
}
