#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>How a world starts.</summary>
    public sealed class WorldOptions
    {
        /// <summary>The knowledge whose beings its parts refer to, so that a save can name them.</summary>
        public Knowledge? Knowledge { get; set; }

        /// <summary>The seed of its generator.</summary>
        public ulong Seed { get; set; }

        /// <summary>How its clock starts.</summary>
        public ClockOptions Clock { get; set; } = new();

        /// <summary>
        /// The phase in which it is fed time and ticks: <see cref="Phase.OnUpdate"/> or <see cref="Phase.OnFixed"/>.
        /// </summary>
        public Phase TickPhase { get; set; } = Phase.OnUpdate;

        /// <summary>Whether it gets phases and time from the start.</summary>
        public bool IsActive { get; set; } = true;

        /// <summary>Whether it is a client's, which has no game mode.</summary>
        public bool IsClient { get; set; }

        /// <summary>Ticks whose number is a multiple of this are hashed.</summary>
        public int HashInterval { get; set; } = 1;

        /// <summary>How many events can wait for the interface.</summary>
        public int EventCapacity { get; set; } = 16_384;
    }

    /// <summary>The built-in global subsystem that owns the worlds. Others may depend on it.</summary>
    public sealed unsafe class WorldManager : GlobalSubsystem
    {
        private readonly Dictionary<ulong, World> byHandle = new();
        private World[] oldestFirst = Array.Empty<World>();
        private bool isRaising;

        internal WorldManager()
        {
        }

        /// <summary>The worlds, oldest first, which is the order that they tick in.</summary>
        public IReadOnlyList<World> All => oldestFirst;

        /// <summary>The world that was made main, or else the oldest, or null.</summary>
        public World? Main => Runtime.Info.main_world is ulong handle and not 0 ? ByHandle(handle) : null;

        /// <summary>Makes a world and starts its subsystems. The runtime owns it.</summary>
        /// <param name="name">Its name, which no other world has.</param>
        /// <param name="options">How it starts.</param>
        /// <param name="setUp">Runs before the subsystems start, to adopt the parts that they share and to add
        /// listeners.</param>
        public World Create(string name, WorldOptions? options = null, Action<World>? setUp = null)
        {
            options ??= new WorldOptions();
            using var text = new Utf8(name, nameof(name));
            KeelClockOptions clock = Calls.NotNull(options.Clock, nameof(options)).ToNative();
            var raw = new KeelWorldOptions
            {
                struct_size = (uint)sizeof(KeelWorldOptions),
                tick_phase = (uint)options.TickPhase,
                knowledge = options.Knowledge?.Handle ?? 0,
                seed = options.Seed,
                inactive = Calls.Flag(!options.IsActive),
                client = Calls.Flag(options.IsClient),
                hash_interval = Calls.Count(options.HashInterval, nameof(options)),
                event_capacity = Calls.Count(options.EventCapacity, nameof(options)),
            };
            ulong handle;
            Runtime.Check(keel_world_create(Runtime.Handle, text.Bytes, text.Length, &raw, &clock, &handle)
                .Keeping(options.Clock.Calendar));
            var world = byHandle[handle] = new World(handle, Runtime, options);
            List();
            // Requests that setting up makes must wait, or serving them would start the subsystems too early.
            bool wasHeld = Runtime.Hold(true);
            try
            {
                setUp?.Invoke(world);
            }
            catch
            {
                world.Dispose();
                throw;
            }
            finally
            {
                Runtime.Hold(wasHeld);
                Runtime.Serve();
            }
            return world;
        }

        /// <summary>The world of that name, whatever its case.</summary>
        public World Find(string name) =>
            TryFind(name, out World? world) ? world : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="Find"/>, but false if there is none.</summary>
        public bool TryFind(string name, [NotNullWhen(true)] out World? world)
        {
            using var text = new Utf8(name, nameof(name));
            ulong handle;
            world = Runtime.Found(keel_world_find(Runtime.Handle, text.Bytes, text.Length, &handle))
                ? ByHandle(handle)
                : null;
            return world is not null;
        }

        internal World? ByHandle(ulong handle) => byHandle.TryGetValue(handle, out World? world) ? world : null;

        internal void Drop(ulong handle)
        {
            byHandle.Remove(handle);
            List();
        }

        /// <summary>
        /// Gives listeners the events that wait. One that causes more passes is not entered again meanwhile.
        /// </summary>
        internal void RaiseEvents()
        {
            if (isRaising)
            {
                return;
            }
            isRaising = true;
            try
            {
                foreach (World world in oldestFirst)
                {
                    world.RaiseEvents();
                }
            }
            finally
            {
                isRaising = false;
            }
        }

        private void List() => oldestFirst = Array.ConvertAll(
            Calls.List<ulong>(
                (buffer, room, needed) => keel_runtime_list_worlds(Runtime.Handle, buffer, room, needed), Runtime),
            handle => byHandle[handle]);
    }
}
