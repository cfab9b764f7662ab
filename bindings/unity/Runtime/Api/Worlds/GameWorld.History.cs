#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // The recent past, and forks that play the future.
    public sealed unsafe partial class GameWorld
    {
        private bool isFork;

        /// <summary>The earliest tick that <see cref="Rewind"/> can reach, or null if there is none.</summary>
        public long? HistoryStart
        {
            get
            {
                long tick;
                Check(keel_world_get_history_start(Handle, &tick));
                return tick < 0 ? null : tick;
            }
        }

        /// <summary>
        /// Keeps at least so many of the last ticks, for <see cref="ExplainCell"/> and <see cref="Rewind"/>. With 0, as
        /// at first, it keeps none.
        /// </summary>
        public void KeepHistory(int ticks) => Check(keel_world_keep_history(Handle, Calls.Count(ticks, nameof(ticks))));

        /// <summary>Each write in the history that changed a stored cell, such as <c>countries[3].gold</c>.</summary>
        public CellHistory ExplainCell(string formula, params (string Name, RuleValue Value)[] arguments)
        {
            using var arena = Arena.Create();
            return new CellHistory(new RuleCall(arena, knowledge, formula, arguments).Answer(this,
                (ulong world, in RuleCall call, KeelRuleValue* buffer, nuint room, nuint* needed) =>
                    keel_world_explain_cell(world, call.Text, call.Length, call.Arguments, call.Count,
                        RuleCall.Stride, buffer, room, needed)));
        }

        /// <summary>
        /// Goes back to the end of a tick of the history, and forgets the ticks after it. <see cref="Restored"/>
        /// follows, with the slot 0. It is refused in a match.
        /// </summary>
        public void Rewind(long tick) =>
            Runtime.Await(keel_world_rewind(Handle, Calls.Whole(tick, nameof(tick))), KEEL_STEP_RESTORED);

        /// <summary>
        /// A copy in a runtime of its own, to play ahead in a step or on any thread. It never changes this world.
        /// Dispose it, and the next fork costs only what has changed.
        /// </summary>
        /// <param name="rulesOnly">A fork runs no subsystems, so without this it is refused while any takes part in
        /// ticks.</param>
        public GameWorld Fork(bool rulesOnly = false)
        {
            ulong runtime, world;
            Check(keel_world_fork(Handle, Calls.Flag(rulesOnly), &runtime, &world));
            GameWorld fork = new GameRuntime(runtime).Worlds.Wrap(
                world, new WorldOptions { Knowledge = knowledge, EventCapacity = eventCapacity });
            fork.isFork = true;
            return fork;
        }
    }
}
