#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>How a world stands.</summary>
    public readonly struct WorldInfo
    {
        internal WorldInfo(in KeelWorldInfo raw)
        {
            IsActive = raw.active != 0;
            Hash = raw.hash;
            HashedTick = (long)raw.hashed_tick;
            FirstDesync = (long)raw.first_desync;
            WaitingCommands = (int)raw.waiting_commands;
            IsSelfTesting = raw.self_test != 0;
            IsRecording = raw.recording != 0;
            IsReplaying = raw.replaying != 0;
        }

        /// <summary>Whether it gets phases and time.</summary>
        public bool IsActive { get; }

        /// <summary>Its hash at the end of <see cref="HashedTick"/>.</summary>
        public ulong Hash { get; }

        /// <summary>The last tick that was hashed; zero before the first.</summary>
        public long HashedTick { get; }

        /// <summary>
        /// The first tick at which the self-test or a replay found a desync since the last load, or zero.
        /// </summary>
        public long FirstDesync { get; }

        /// <summary>How many commands wait.</summary>
        public int WaitingCommands { get; }

        /// <summary>Whether the self-test is on.</summary>
        public bool IsSelfTesting { get; }

        /// <summary>Whether a replay is being recorded.</summary>
        public bool IsRecording { get; }

        /// <summary>Whether a replay is being played.</summary>
        public bool IsReplaying { get; }
    }

    /// <summary>
    /// One simulation, with a clock, a generator and its own subsystems. The parts that it adopts save, hash and roll
    /// back together. Disposing it stops its mode and subsystems and ends its parts.
    /// </summary>
    public sealed unsafe partial class World : NativeObject
    {
        private readonly Dictionary<ulong, NativeObject> parts = new();
        private readonly Knowledge? knowledge;

        internal World(ulong handle, GameRuntime runtime, WorldOptions options)
            : base(handle, runtime)
        {
            (Runtime, knowledge) = (runtime, options.Knowledge);
            eventCapacity = options.EventCapacity > 0 ? options.EventCapacity : new WorldOptions().EventCapacity;
            Name = Calls.Text((buffer, room, needed) => keel_world_get_name(handle, buffer, room, needed));
            Clock = new GameClock(RawInfo.clock, this);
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

        /// <summary>The knowledge that it was made with.</summary>
        public Knowledge Knowledge =>
            knowledge
                ?? throw new InvalidOperationException($"The world `{Name}` was made without WorldOptions.Knowledge.");

        /// <summary>Its running subsystems, in the order that they started.</summary>
        public IReadOnlyList<Subsystem> Subsystems => Roster.Running;

        /// <summary>Its last hash, and what is going on in it.</summary>
        public WorldInfo Info => new WorldInfo(RawInfo);

        /// <summary>Its hash at the end of the last tick that was hashed.</summary>
        public ulong Hash => RawInfo.hash;

        /// <summary>
        /// Whether it gets phases and time. An inactive one still saves, loads and runs <see cref="RunTicks"/>.
        /// </summary>
        public bool IsActive
        {
            get => Info.IsActive;
            set => Check(keel_world_set_active(Handle, Calls.Flag(value)));
        }

        /// <summary>
        /// Whether every tick is run, rewound and run again. If the hashes differ, a failure names the first differing
        /// field.
        /// </summary>
        public bool IsSelfTesting
        {
            get => Info.IsSelfTesting;
            set => Check(keel_world_set_self_test(Handle, Calls.Flag(value)));
        }

        internal Roster Roster { get; } = new();

        private KeelWorldInfo RawInfo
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
        public void StartSubsystem<T>() where T : Subsystem => Runtime.StartSubsystem<T>(Handle);

        /// <summary>How a subsystem stands in it.</summary>
        public SubsystemState StateOf<T>() where T : Subsystem => Runtime.StateOf<T>(Handle);

        /// <summary>
        /// Runs so many more ticks now, and those that were due, paused or not. Inside a step, use
        /// <see cref="GameClock.Advance"/>.
        /// </summary>
        public void RunTicks(long ticks) =>
            Runtime.Request(keel_world_begin_ticks(Handle, GameClock.Whole(ticks, nameof(ticks))));

        /// <summary>
        /// Takes a <see cref="Table"/>, a <see cref="ProvinceMap"/> or a <see cref="Population"/> under a name that
        /// saves know it by. The part survives loads, and ends with the world.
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
            part = !Found(keel_world_find_part(Handle, text.Bytes, text.Length, &handle)) ? null
                : parts[handle] as T ?? throw new KeelException(
                    KeelStatus.WrongType, $"the part `{name}` is a {parts[handle].GetType().Name}");
            return part is not null;
        }

        /// <summary>
        /// Draws an integer, both ends included, from its generator, which is saved and hashed. A deterministic game
        /// draws only in ticks.
        /// </summary>
        public long Random(long low, long high)
        {
            long value;
            Check(keel_world_draw_random(Handle, low, high, &value, (nuint)1));
            return value;
        }

        /// <summary>Draws an int, both ends included.</summary>
        public int Random(int low, int high) => (int)Random((long)low, high);

        /// <summary>Draws a number from 0 up to, and without, 1.</summary>
        public Fixed RandomFraction() => Fixed.FromBits(Random(0L, uint.MaxValue));

        /// <summary>Draws many integers in one call.</summary>
        public void Random(long low, long high, Span<long> values)
        {
            fixed (long* first = values)
            {
                Check(keel_world_draw_random(Handle, low, high, first, (nuint)values.Length));
            }
        }

        /// <summary>Its name.</summary>
        public override string ToString() => Name;

        /// <summary>Takes a step that is for no subsystem: a game mode's, or a notice.</summary>
        internal void Hear(in KeelStep step)
        {
            Runtime.HearNotice(this, step.kind);
            switch (step.kind)
            {
                case KEEL_STEP_TICK_ENDED:
                    TickEnded?.Invoke((long)step.tick, step.hash);
                    break;
                case KEEL_STEP_WORLD_DESTROYED:
                    Runtime.Worlds.Drop(step.world);
                    Clock.ReleaseCalendar();
                    Forget();
                    Destroyed?.Invoke();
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
        protected override void Dispose(bool disposing)
        {
            if (disposing && !IsDisposed && Destroy(Handle) == KEEL_OK)
            {
                Runtime.Serve();
            }
            base.Dispose(false);
        }
    }
}
