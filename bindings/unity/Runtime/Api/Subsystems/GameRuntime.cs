#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Owns subsystems and worlds, and runs their steps when your loop opens a phase. Use it from one thread at a time.
    /// A change that is asked for inside a step, such as a new world or a load, waits for the end of the tick or phase;
    /// outside one it is done when the call returns.
    /// </summary>
    public sealed unsafe partial class GameRuntime : NativeObject
    {
        private const uint WorldManagerId = 1;

        private readonly Dictionary<uint, Registration> registrations = new();
        private readonly Roster globals = new();

        /// <summary>Makes a runtime with no subsystem but the world manager.</summary>
        public GameRuntime()
            : this(Create())
        {
        }

        internal GameRuntime(ulong handle)
            : base(handle)
        {
            Worlds = new WorldManager();
            Worlds.Attach(this, null, nameof(WorldManager));
            globals.Enter(WorldManagerId, Worlds);
        }

        /// <summary>Raised for each failure in a pass, after it has gone to <see cref="KeelLog"/>.</summary>
        public event Action<Failure>? Failed;

        /// <summary>The built-in subsystem that makes and lists worlds.</summary>
        public WorldManager Worlds { get; }

        /// <summary>Whether it has started, and not stopped since.</summary>
        public bool IsStarted => Info.started != 0;

        /// <summary>
        /// Whether each step's time is added to its subsystem's <see cref="GameSubsystem.TimeSpent"/>.
        /// </summary>
        public bool MeasuresTime { get; set; }

        /// <summary>The running global subsystems, in the order that they started.</summary>
        public IReadOnlyList<GameSubsystem> Subsystems => globals.Running;

        /// <summary>
        /// The names of all subsystems in start order: globals first, dependencies first, ties by name. It is empty
        /// before the start.
        /// </summary>
        public IReadOnlyList<string> StartOrder => Array.ConvertAll(
            Calls.List<uint>(
                (buffer, room, needed) => keel_runtime_list_subsystems(Handle, buffer, room, needed), this),
            id => Calls.Text(
                (buffer, room, needed) => keel_subsystem_get_name(Handle, id, buffer, room, needed), this));

        internal KeelRuntimeInfo Info
        {
            get
            {
                var info = new KeelRuntimeInfo { struct_size = (uint)sizeof(KeelRuntimeInfo) };
                Check(keel_runtime_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>
        /// Registers every subsystem class that has a constructor without arguments and is not registered yet. Call it
        /// before <see cref="Start()"/>.
        /// </summary>
        /// <param name="assemblies">Where to look; by default every loaded assembly that uses Keel.</param>
        public GameRuntime Discover(params Assembly[] assemblies)
        {
            const BindingFlags AnyConstructor = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            foreach (Type type in GameTypes.All(Calls.NotNull(assemblies, nameof(assemblies)))
                .Where(typeof(GameSubsystem).IsAssignableFrom))
            {
                if (type.GetCustomAttribute<SubsystemOptionsAttribute>() is not { IsDiscovered: false }
                    && type.GetConstructor(AnyConstructor, null, Type.EmptyTypes, null) is not null
                    && !registrations.Values.Any(known => known.Type == type && !known.IsRemoved))
                {
                    Add(new Registration(type, () => Registration.Construct(type)));
                }
            }
            return this;
        }

        /// <summary>
        /// Registers a subsystem, at any time. After the start, those that it depends on must be there already.
        /// </summary>
        public GameRuntime Add<T>() where T : GameSubsystem, new() =>
            Add(new Registration(typeof(T), () => Registration.Construct(typeof(T))));

        /// <summary>Registers a subsystem with a function that makes each instance.</summary>
        public GameRuntime Add<T>(Func<T> create) where T : GameSubsystem =>
            Add(new Registration(typeof(T), Calls.NotNull(create, nameof(create))));

        /// <summary>Stops a subsystem everywhere and forgets it. It is refused while another depends on it.</summary>
        public void Remove<T>() where T : GameSubsystem
        {
            uint id = IdOf<T>();
            Check(keel_subsystem_remove(Handle, id));
            // A request ahead of this one, such as for a new world, may still start an instance.
            registrations[id].IsRemoved = true;
            Serve();
        }

        /// <summary>Starts the automatic global subsystems; worlds can be made from here on.</summary>
        /// <exception cref="KeelException">A dependency is missing or disabled, or there is a cycle. The message names
        /// them.</exception>
        public GameRuntime Start()
        {
            Request(keel_runtime_start(Handle));
            return this;
        }

        /// <summary>
        /// Destroys the worlds, newest first, and stops the global subsystems in reverse. It can start again.
        /// </summary>
        public void Stop() => Request(keel_runtime_stop(Handle));

        /// <summary>Starts a global subsystem that is on demand, or that failed, with those that it needs.</summary>
        public void StartSubsystem<T>() where T : GlobalSubsystem => StartSubsystem<T>(0);

        /// <summary>How a global subsystem stands.</summary>
        public SubsystemState GetSubsystemState<T>() where T : GlobalSubsystem => GetSubsystemState<T>(0);

        /// <summary>The running global subsystem of a class, or that implements an interface.</summary>
        public T Get<T>() where T : class =>
            TryGet(out T? subsystem) ? subsystem : throw NotRunning(typeof(T), "as a global subsystem");

        /// <summary>As <see cref="Get"/>, but false if none is running.</summary>
        public bool TryGet<T>([NotNullWhen(true)] out T? subsystem) where T : class
        {
            _ = Handle;
            subsystem = globals.Find(typeof(T)) as T;
            return subsystem is not null;
        }

        /// <summary>
        /// Runs one phase, so long after the engine last ran it. Worlds that tick in this phase are fed that time and
        /// run their ticks first.
        /// </summary>
        public void RunPhase(Phase phase, TimeSpan elapsed)
        {
            // Ticks run in these two, and matches with them.
            bool mayTick = phase is Phase.OnUpdate or Phase.OnFixed && !isPulling;
            if (mayTick)
            {
                Worlds.ForEachMatch(static match => match.Poll());
            }
            Request(keel_runtime_begin_phase(Handle, (uint)phase, GameClock.Nanoseconds(elapsed)));
            Worlds.ForEachMatch(static match => match.Flush());
        }

        /// <summary>Runs the three phases of a fixed update.</summary>
        public void FixedUpdate(TimeSpan elapsed) => RunPhases(Phase.BeforeFixed, Phase.AfterFixed, elapsed);

        /// <summary>Runs the three phases of an update, which is all that a simple loop needs.</summary>
        public void Update(TimeSpan elapsed) => RunPhases(Phase.BeforeUpdate, Phase.AfterUpdate, elapsed);

        internal static KeelException NotRunning(Type type, string where) =>
            new KeelException(KeelStatus.NotFound,
                $"`{type.Name}` is not running {where}; is it registered, and named in [DependsOn]?");

        internal void StartSubsystem<T>(ulong world) => Request(keel_subsystem_start(Handle, IdOf<T>(), world));

        internal SubsystemState GetSubsystemState<T>(ulong world)
        {
            uint state;
            Check(keel_subsystem_get_state(Handle, IdOf<T>(), world, &state));
            return (SubsystemState)state;
        }

        private protected override int Destroy(ulong doomed) => keel_runtime_destroy(doomed);

        /// <summary>Stops it first, unless this is the finalizer. Inside a step, it ends with the pass.</summary>
        private protected override void Dispose(bool disposing)
        {
            if (disposing && !IsDisposed && keel_runtime_stop(Handle) == KEEL_OK)
            {
                isDisposing = true;
                if (isPulling)
                {
                    return;
                }
                Pull();
            }
            base.Dispose(disposing);
        }

        private static ulong Create()
        {
            KeelLibrary.Require();
            ulong handle;
            Calls.Check(keel_runtime_create(&handle));
            return handle;
        }

        private GameRuntime Add(Registration registration)
        {
            registrations[registration.AddTo(this)] = registration;
            Serve();
            return this;
        }

        private uint IdOf<T>()
        {
            using var name = new Utf8(Registration.NameOf(typeof(T)), nameof(T));
            uint id;
            Check(keel_subsystem_find(Handle, name.Bytes, name.Length, &id));
            return id;
        }

        private void RunPhases(Phase first, Phase last, TimeSpan elapsed)
        {
            RunPhase(first, elapsed);
            for (Phase phase = first + 1; phase <= last && !IsDisposed && IsStarted; phase++)
            {
                RunPhase(phase, elapsed);
            }
        }
    }
}
