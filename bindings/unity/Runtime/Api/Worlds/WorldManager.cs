#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The built-in global subsystem that owns the worlds. Others may depend on it.</summary>
    public sealed unsafe class WorldManager : GlobalSubsystem
    {
        private readonly Dictionary<ulong, GameWorld> byHandle = new();
        private GameWorld[] oldestFirst = Array.Empty<GameWorld>();
        private bool isRaising;

        internal WorldManager()
        {
        }

        /// <summary>The worlds, oldest first, which is the order that they tick in.</summary>
        public IReadOnlyList<GameWorld> All => oldestFirst;

        /// <summary>The world that was made main, or else the oldest, or null.</summary>
        public GameWorld? Main => Runtime.Info.main_world is ulong handle and not 0 ? ByHandle(handle) : null;

        /// <summary>Makes a world and starts its subsystems. The runtime owns it.</summary>
        /// <param name="name">Its name, which no other world has.</param>
        /// <param name="options">How it starts.</param>
        /// <param name="setUp">Runs before the subsystems start, to adopt the parts that they share and to add
        /// listeners.</param>
        public GameWorld Create(string name, WorldOptions? options = null, Action<GameWorld>? setUp = null)
        {
            options ??= new WorldOptions();
            using var text = new Utf8(name, nameof(name));
            KeelClockOptions clock = Calls.NotNull(options.Clock, nameof(options)).ToNative();
            KeelWorldOptions raw = options.ToNative();
            ulong handle;
            Runtime.Check(keel_world_create(Runtime.Handle, text.Bytes, text.Length, &raw, &clock, &handle)
                .Keeping(options.Clock.Calendar));
            GameWorld world = Wrap(handle, options);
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
        public GameWorld Find(string name) =>
            TryFind(name, out GameWorld? world) ? world : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="Find"/>, but false if there is none.</summary>
        public bool TryFind(string name, [NotNullWhen(true)] out GameWorld? world)
        {
            using var text = new Utf8(name, nameof(name));
            ulong handle;
            world = Runtime.Found(keel_world_find(Runtime.Handle, text.Bytes, text.Length, &handle))
                ? ByHandle(handle)
                : null;
            return world is not null;
        }

        internal GameWorld? ByHandle(ulong handle) => byHandle.TryGetValue(handle, out GameWorld? world) ? world : null;

        internal GameWorld Wrap(ulong handle, WorldOptions options)
        {
            var world = byHandle[handle] = new GameWorld(handle, Runtime, options);
            List();
            return world;
        }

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
                foreach (GameWorld world in oldestFirst)
                {
                    world.RaiseEvents();
                }
            }
            finally
            {
                isRaising = false;
            }
        }

        internal void ForEachMatch(Action<GameMatch> work)
        {
            foreach (GameWorld world in oldestFirst)
            {
                if (world.Match is GameMatch match)
                {
                    work(match);
                }
            }
        }

        private void List() => oldestFirst = Array.ConvertAll(
            Calls.List<ulong>(
                (buffer, room, needed) => keel_runtime_list_worlds(Runtime.Handle, buffer, room, needed), Runtime),
            handle => byHandle[handle]);
    }
}
