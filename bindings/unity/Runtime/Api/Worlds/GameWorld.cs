#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// One simulation, with a clock, a generator and its own subsystems. The parts that it adopts save, hash and roll
    /// back together. Disposing it stops its mode and subsystems and ends its parts.
    /// </summary>
    public sealed unsafe partial class GameWorld : NativeObject
    {
        private readonly Dictionary<ulong, NativeObject> parts = new();
        private Knowledge? knowledge;

        internal GameWorld(ulong handle, GameRuntime runtime, WorldOptions options)
            : base(handle, runtime)
        {
            (Runtime, knowledge) = (runtime, options.Knowledge);
            eventCapacity = options.EventCapacity > 0 ? options.EventCapacity : new WorldOptions().EventCapacity;
            Name = Calls.Text((buffer, room, needed) => keel_world_get_name(handle, buffer, room, needed));
            Clock = new GameClock(Info.clock, this);
        }

        /// <summary>
        /// Raised with each tick's number and hash; the hash is zero for a tick that the interval passes over.
        /// </summary>
        public event Action<long, ulong>? TickEnded;

        /// <summary>Raised when it is gone.</summary>
        public event Action? Destroyed;

        /// <summary>The runtime that owns it.</summary>
        public GameRuntime Runtime { get; }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its clock, which ends with it.</summary>
        public GameClock Clock { get; }

        /// <summary>The knowledge that it was made with, or last reloaded with.</summary>
        public Knowledge Knowledge =>
            knowledge
                ?? throw new InvalidOperationException($"The world `{Name}` was made without WorldOptions.Knowledge.");

        /// <summary>Its running subsystems, in the order that they started.</summary>
        public IReadOnlyList<GameSubsystem> Subsystems => Roster.Running;

        /// <summary>Its generator, which is saved and hashed. A deterministic game draws only in ticks.</summary>
        public WorldRandom Random => new WorldRandom(this);

        /// <summary>Its hash at the end of <see cref="HashedTick"/>.</summary>
        public ulong Hash => Info.hash;

        /// <summary>The last tick that was hashed; zero before the first.</summary>
        public long HashedTick => (long)Info.hashed_tick;

        /// <summary>
        /// The first tick at which the self-test or a replay found a desync since the last load, or zero.
        /// </summary>
        public long FirstDesync => (long)Info.first_desync;

        /// <summary>
        /// Whether it gets phases and time. An inactive one still saves, loads and runs <see cref="RunTicks"/>.
        /// </summary>
        public bool IsActive
        {
            get => Info.active != 0;
            set => Check(keel_world_set_active(Handle, Calls.Flag(value)));
        }

        /// <summary>
        /// Whether every tick is run, rewound and run again. A failure names the place if the hashes differ, the
        /// world was written between ticks, or a subsystem saves state that it does not hash.
        /// </summary>
        public bool IsSelfTesting
        {
            get => Info.self_test != 0;
            set => Check(keel_world_set_self_test(Handle, Calls.Flag(value)));
        }

        internal Roster Roster { get; } = new();

        internal Lineage? Lineage => knowledge?.Lineage;

        private KeelWorldInfo Info
        {
            get
            {
                var info = new KeelWorldInfo { struct_size = (uint)sizeof(KeelWorldInfo) };
                Check(keel_world_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>Makes it the main world.</summary>
        public void MakeMain() => Check(keel_world_set_main(Handle));

        /// <summary>Its running subsystem of a class, or that implements an interface; or else a global one.</summary>
        public T Get<T>() where T : class =>
            TryGet(out T? subsystem) ? subsystem : throw GameRuntime.NotRunning(typeof(T), $"in `{Name}`");

        /// <summary>As <see cref="Get"/>, but false if none is running.</summary>
        public bool TryGet<T>([NotNullWhen(true)] out T? subsystem) where T : class
        {
            _ = Handle + Runtime.Handle;
            subsystem = Roster.Find(typeof(T)) as T;
            return subsystem is not null || Runtime.TryGet(out subsystem);
        }

        /// <summary>Starts a subsystem that is on demand, or that failed, with those that it needs.</summary>
        public void StartSubsystem<T>() where T : WorldSubsystem => Runtime.StartSubsystem<T>(Handle);

        /// <summary>How a subsystem stands in it.</summary>
        public SubsystemState GetSubsystemState<T>() where T : WorldSubsystem => Runtime.GetSubsystemState<T>(Handle);

        /// <summary>
        /// Runs so many more ticks now, and those that were due, paused or not. Inside a step, use
        /// <see cref="GameClock.Advance"/>.
        /// </summary>
        public void RunTicks(long ticks) =>
            Runtime.Request(keel_world_begin_ticks(Handle, Calls.Whole(ticks, nameof(ticks))));

        /// <summary>
        /// Takes a <see cref="Table"/>, a <see cref="ProvinceMap"/>, a <see cref="CellGrid"/> or a
        /// <see cref="Population"/> under a name that saves know it by. The part survives loads, and ends with the
        /// world; but one that a tick or a command adopts goes away when a load or a rollback returns to before it.
        /// </summary>
        public T Adopt<T>(string name, T part) where T : NativeObject
        {
            using var text = new Utf8(name, nameof(name));
            Check(keel_world_adopt(Handle, text.Bytes, text.Length, Calls.NotNull(part, nameof(part)).Handle));
            part.GiveTo(this);
            parts[part.Handle] = part;
            return part;
        }

        /// <summary>The part that it adopted under a name.</summary>
        public T FindPart<T>(string name) where T : NativeObject =>
            TryFindPart(name, out T? part) ? part : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindPart"/>, but false if there is none.</summary>
        public bool TryFindPart<T>(string name, [NotNullWhen(true)] out T? part) where T : NativeObject
        {
            using var text = new Utf8(name, nameof(name));
            ulong handle;
            if (!Found(keel_world_find_part(Handle, text.Bytes, text.Length, &handle)))
            {
                part = null;
                return false;
            }
            if (!parts.TryGetValue(handle, out NativeObject? found))
            {
                // Keel has made this part: for the rules, in a load or for a fork.
                parts[handle] = found = WorldView.WrapPart(handle, this);
            }
            part = found as T
                ?? throw new KeelException(KeelStatus.WrongType, $"the part `{name}` is a {found.GetType().Name}");
            return true;
        }

        /// <summary>Its name.</summary>
        public override string ToString() => Name;

        /// <summary>Takes a step that is for no subsystem: a game mode's, or a notice.</summary>
        internal void Hear(in KeelStep step)
        {
            switch (step.kind)
            {
                case KEEL_STEP_TICK_ENDED:
                    TickEnded?.Invoke((long)step.tick, step.hash);
                    break;
                case KEEL_STEP_WORLD_DESTROYED:
                    Match?.Close(default);
                    Runtime.Worlds.Drop(step.world);
                    Clock.ReleaseCalendar();
                    Forget();
                    Destroyed?.Invoke();
                    break;
                case KEEL_STEP_LOG:
                    HearLog(step);
                    break;
                case < KEEL_STEP_FAILED:
                    HearMode(step);
                    break;
                default:
                    HearSaves(step);
                    break;
            }
        }

        private protected override int Destroy(ulong doomed) => keel_world_destroy(doomed);

        /// <summary>Asks for its end. One that is ending already is left alone.</summary>
        private protected override void Dispose(bool disposing)
        {
            if (disposing && !IsDisposed)
            {
                Match?.Dispose();
            }
            if (disposing && isFork)
            {
                Runtime.Dispose();
            }
            else if (disposing && !IsDisposed && Destroy(Handle) == KEEL_OK)
            {
                Runtime.Serve();
            }
            base.Dispose(false);
        }
    }
}
