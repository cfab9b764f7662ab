#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Provinces, countries, terrains, the edges between provinces, and the paths along them. Every id counts from 1,
    /// and 0 is none.
    /// </summary>
    public sealed unsafe partial class ProvinceMap : NativeObject
    {
        internal ProvinceMap(ulong handle, NativeObject? owner = null)
            : base(handle, owner)
        {
            ulong provinces, countries;
            Check(keel_map_get_tables(handle, &provinces, &countries));
            (Provinces, Countries) = (new Table(provinces, this), new Table(countries, this));
            (Paths, ProvinceCount) = (new Pathfinder(this), Info.ProvinceCount);
        }

        private delegate int BuildCall(Arena arena, KeelMapOptions* options, ulong diagnostics, ulong* map);

        /// <summary>The table of the provinces, for the game's own columns. A row's id is its province's.</summary>
        public Table Provinces { get; }

        /// <summary>The table of the countries, likewise.</summary>
        public Table Countries { get; }

        /// <summary>Routes, ranges and movement profiles.</summary>
        public Pathfinder Paths { get; }

        /// <summary>How many provinces there are, which never changes.</summary>
        public int ProvinceCount { get; }

        /// <summary>Its counts, size and revision.</summary>
        public MapInfo Info
        {
            get
            {
                var info = new KeelMapInfo { struct_size = (uint)sizeof(KeelMapInfo) };
                Check(keel_map_get_info(Handle, &info));
                return new MapInfo(info);
            }
        }

        /// <summary>
        /// Reads a folder with <c>provinces.png</c> and its companions, or with <c>edges.csv</c>, or one such file.
        /// Warnings go to <see cref="KeelLog"/>.
        /// </summary>
        /// <exception cref="BadDataException">The files have errors.</exception>
        public static ProvinceMap Load(string path, MapOptions? options = null) =>
            DiagnosticList.Logged(Load(path, options, out IReadOnlyList<Diagnostic> warnings), warnings);

        /// <summary>As <see cref="Load(string, MapOptions)"/>, and hands back any warnings.</summary>
        public static ProvinceMap Load(
            string path, MapOptions? options, out IReadOnlyList<Diagnostic> diagnostics) =>
            Build(options, out diagnostics, (arena, raw, faults, map) =>
            keel_map_load_path(
                arena.Text(Calls.NotNull(path, nameof(path)), out nuint length), length, raw, faults, map));

        /// <summary>
        /// Reads the same files from memory. A later file replaces an earlier one of its name, as a mod's does the
        /// game's.
        /// </summary>
        /// <exception cref="BadDataException">The files have errors.</exception>
        public static ProvinceMap Load(IReadOnlyList<DataFile> files, MapOptions? options = null) =>
            DiagnosticList.Logged(Load(files, options, out IReadOnlyList<Diagnostic> warnings), warnings);

        /// <summary>As <see cref="Load(IReadOnlyList{DataFile}, MapOptions)"/>, and hands back any warnings.</summary>
        public static ProvinceMap Load(
            IReadOnlyList<DataFile> files, MapOptions? options, out IReadOnlyList<Diagnostic> diagnostics) =>
            Build(options, out diagnostics, (arena, raw, faults, map) =>
        {
            KeelMapFile* all = arena.Zeroed<KeelMapFile>(Calls.NotNull(files, nameof(files)).Count);
            for (int index = 0; index < files.Count; index++)
            {
                all[index].name = arena.Text(files[index].Name, out all[index].name_length);
                all[index].data = arena.Copy(files[index].Bytes.Span, out all[index].size);
            }
            return keel_map_load_bytes(all, (nuint)files.Count, (nuint)sizeof(KeelMapFile), raw, faults, map);
        });

        /// <summary>Makes a map from a list of edges.</summary>
        public static ProvinceMap Create(EdgeList edges, MapOptions? options = null) =>
            DiagnosticList.Logged(Create(edges, options, out IReadOnlyList<Diagnostic> warnings), warnings);

        /// <summary>As <see cref="Create(EdgeList, MapOptions)"/>, and hands back any warnings.</summary>
        public static ProvinceMap Create(
            EdgeList edges, MapOptions? options, out IReadOnlyList<Diagnostic> diagnostics) =>
            Build(options, out diagnostics, (arena, raw, faults, map) =>
        {
            KeelEdgeList list = Calls.NotNull(edges, nameof(edges)).ToNative(arena);
            return keel_map_create(&list, raw, faults, map);
        });

        /// <summary>The name of a province, country, terrain or kind of edge.</summary>
        public string GetName(MapName which, uint id) =>
            Calls.Text(
                (buffer, room, needed) => keel_map_get_name(Handle, (uint)which, id, buffer, room, needed), this);

        /// <summary>
        /// The id that has a name, in any letter case. Find country and terrain ids again after a load.
        /// </summary>
        public uint Find(MapName which, string name) =>
            TryFind(which, name, out uint id) ? id : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="Find"/>, but false if there is none.</summary>
        public bool TryFind(MapName which, string name, out uint id)
        {
            using var text = new Utf8(name, nameof(name));
            uint found = 0;
            int status = keel_map_find_name(Handle, (uint)which, text.Bytes, text.Length, &found);
            id = found;
            return Found(status);
        }

        /// <summary>
        /// Adds a terrain and gives its id. A save names terrains but does not hold them, so add them before play.
        /// </summary>
        public uint AddTerrain(TerrainOptions terrain)
        {
            using var arena = Arena.Create();
            KeelTerrain raw = Calls.NotNull(terrain, nameof(terrain)).ToNative(arena);
            uint id;
            Check(keel_map_add_terrain(Handle, &raw, &id));
            return id;
        }

        /// <summary>One terrain.</summary>
        public TerrainInfo GetTerrain(uint terrain)
        {
            var info = new KeelTerrainInfo { struct_size = (uint)sizeof(KeelTerrainInfo) };
            Check(keel_map_get_terrain_info(Handle, terrain, &info));
            return new TerrainInfo(info);
        }

        /// <summary>The province at a pixel, counted from the top left, or 0.</summary>
        public uint GetProvinceAt(int x, int y)
        {
            uint province;
            Check(keel_map_get_province_at(Handle, x, y, &province));
            return province;
        }

        /// <summary>Copies each pixel's province, or 0, row by row, for a map shader.</summary>
        /// <param name="pixels">Room for them, as bytes, ushorts, uints or ints.</param>
        /// <param name="byIndex">Whether a pixel holds its province's index plus one in place of its id.</param>
        /// <param name="bottomUp">Whether the bottom row comes first, as in a Unity texture.</param>
        public void CopyIdImage(Numbers pixels, bool byIndex = false, bool bottomUp = false)
        {
            var options = new KeelIdImageOptions
            {
                struct_size = (uint)sizeof(KeelIdImageOptions),
                by_index = Calls.Flag(byIndex),
                bottom_up = Calls.Flag(bottomUp),
            };
            fixed (byte* first = pixels)
            {
                KeelArray array = pixels.Describe(first);
                Check(keel_map_copy_id_image(Handle, &options, &array, null));
            }
        }

        /// <summary>
        /// Takes as many waiting events as fit, and gives their number. Once a world has adopted the map, they come out
        /// of the world.
        /// </summary>
        /// <param name="events">Where they go, oldest first.</param>
        /// <param name="dropped">How many the queue had no room for.</param>
        public int DrainEvents(Span<GameEvent> events, out long dropped)
        {
            (nuint count, ulong lost) = (0, 0);
            fixed (GameEvent* first = events)
            {
                Check(keel_map_drain_events(
                    Handle, (KeelEvent*)first, (nuint)events.Length, (nuint)sizeof(GameEvent), &count, &lost));
            }
            dropped = (long)lost;
            return (int)count;
        }

        private protected override int Destroy(ulong doomed) => keel_map_destroy(doomed);

        private static ProvinceMap Build(MapOptions? options, out IReadOnlyList<Diagnostic> warnings, BuildCall build)
        {
            using var list = DiagnosticList.Create();
            using var arena = Arena.Create();
            KeelMapOptions raw = (options ?? new MapOptions()).ToNative(arena);
            ulong handle;
            warnings = list.Conclude(build(arena, &raw, list.Handle, &handle).Keeping(options?.Knowledge));
            return new ProvinceMap(handle);
        }
    }
}
