#nullable enable
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A copy of a world's parts for another thread to read. It never shows half a tick or a load, and changes only
    /// when it is updated. While a world has a view, each of its ticks begins with a snapshot.
    /// </summary>
    public sealed unsafe class WorldView : NativeObject
    {
        private readonly Dictionary<ulong, NativeObject> parts = new();

        /// <summary>
        /// Makes a view of the last finished tick, from any thread. A world's first view is refused within a tick.
        /// </summary>
        public WorldView(GameWorld world)
            : base(Create(Calls.NotNull(world, nameof(world)))) => Update();

        /// <summary>The tick that it shows.</summary>
        public long Tick { get; private set; }

        /// <summary>Moves on to the last finished tick, at the cost of what has changed, without waiting.</summary>
        public void Update()
        {
            ulong tick;
            Check(keel_view_update(Handle, &tick));
            Tick = (long)tick;
        }

        /// <summary>
        /// Its copy of an adopted <see cref="Table"/>, <see cref="ProvinceMap"/>, <see cref="CellGrid"/> or
        /// <see cref="Population"/>, which refuses every write and lasts through updates. Find its columns anew, since
        /// the world's read the world.
        /// </summary>
        public T FindPart<T>(string name) where T : NativeObject =>
            TryFindPart(name, out T? part) ? part : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindPart"/>, but false if there is none.</summary>
        public bool TryFindPart<T>(string name, [NotNullWhen(true)] out T? part) where T : NativeObject
        {
            using var text = new Utf8(name, nameof(name));
            ulong handle;
            NativeObject? found = Found(keel_view_find_part(Handle, text.Bytes, text.Length, &handle)) ? Wrap(handle) : null;
            part = found is null ? null : found as T
                ?? throw new KeelException(KeelStatus.WrongType, $"the part `{name}` is a {found.GetType().Name}");
            return part is not null;
        }

        internal static NativeObject WrapPart(ulong handle, NativeObject owner)
        {
            // Each kind of part refuses the handles of the others.
            var info = new KeelTableInfo { struct_size = (uint)sizeof(KeelTableInfo) };
            ulong agents;
            uint cell;
            return keel_table_get_info(handle, &info) == KEEL_OK ? new Table(handle, owner)
                : keel_population_get_table(handle, &agents) == KEEL_OK ? new Population(handle, owner)
                : keel_grid_get_cell(handle, 0, 0, &cell) == KEEL_OK ? new CellGrid(handle, owner)
                : new ProvinceMap(handle, owner);
        }

        private protected override int Destroy(ulong doomed) => keel_view_destroy(doomed);

        private static ulong Create(GameWorld world)
        {
            ulong handle;
            world.Check(keel_view_create(world.Handle, &handle));
            return handle;
        }

        private NativeObject Wrap(ulong handle)
        {
            lock (parts)
            {
                if (!parts.TryGetValue(handle, out NativeObject? part))
                {
                    part = WrapPart(handle, this);
                    parts.Add(handle, part);
                }
                return part;
            }
        }
    }
}
