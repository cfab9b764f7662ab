#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>When the index that speeds up routes is worked on.</summary>
    public enum PathAcceleration : uint
    {
        /// <summary>Queries that were slow do a little of the work each.</summary>
        Automatic = KEEL_ACCELERATION_AUTOMATIC,

        /// <summary>Only in <see cref="Pathfinder.Prepare"/>.</summary>
        OnRequest = KEEL_ACCELERATION_ON_REQUEST,

        /// <summary>Never: every query is a plain search.</summary>
        Off = KEEL_ACCELERATION_OFF,
    }

    /// <summary>
    /// How a map trades memory for speed of paths. Settings never change an answer, and are not saved.
    /// </summary>
    public sealed class PathSettings
    {
        /// <summary>When the index is worked on.</summary>
        public PathAcceleration Acceleration { get; set; }

        /// <summary>The bytes that the profiles' indexes may take together. One is allowed whatever its size.</summary>
        public ulong IndexMemory { get; set; } = 128 << 20;

        /// <summary>How many routes the cache holds; zero turns it off.</summary>
        public int CacheCapacity { get; set; } = 1024;

        /// <summary>For how many frames a cached route is used; zero means for as long as it is true.</summary>
        public int CacheFrames { get; set; }
    }

    /// <summary>Counts since the map was made. They vary from run to run: keep them out of game state.</summary>
    public readonly struct PathStatistics
    {
        internal PathStatistics(in KeelPathStatistics raw)
        {
            CacheEntries = (int)raw.cache_entries;
            CacheHits = (long)raw.cache_hits;
            CacheMisses = (long)raw.cache_misses;
            CacheEvictions = (long)raw.cache_evictions;
            Searches = (long)raw.searches;
            GuidedSearches = (long)raw.guided_searches;
            Explored = (long)raw.explored;
            IndexBytes = (long)raw.index_bytes;
        }

        /// <summary>How many routes the cache holds now.</summary>
        public int CacheEntries { get; }

        /// <summary>Requests that the cache answered.</summary>
        public long CacheHits { get; }

        /// <summary>Requests that it could have held, and did not.</summary>
        public long CacheMisses { get; }

        /// <summary>Routes that it dropped for room.</summary>
        public long CacheEvictions { get; }

        /// <summary>Searches for a route, without a calculator.</summary>
        public long Searches { get; }

        /// <summary>Those of them that had an index.</summary>
        public long GuidedSearches { get; }

        /// <summary>Provinces that they settled.</summary>
        public long Explored { get; }

        /// <summary>The memory that the index takes now.</summary>
        public long IndexBytes { get; }
    }

    public sealed unsafe partial class Pathfinder
    {
        /// <summary>The map's profiles, in order of id.</summary>
        public IReadOnlyList<PathProfile> Profiles => Array.ConvertAll(
            Calls.List<uint>((buffer, room, needed) => keel_map_list_profiles(map.Handle, buffer, room, needed), map),
            id => new PathProfile(map, id));

        /// <summary>Counts of searches and of the cache.</summary>
        public PathStatistics Statistics
        {
            get
            {
                var raw = new KeelPathStatistics { struct_size = (uint)sizeof(KeelPathStatistics) };
                map.Check(keel_path_get_statistics(map.Handle, &raw));
                return new PathStatistics(raw);
            }
        }

        /// <summary>Adds a profile that charges 1 for everything and crosses nothing impassable.</summary>
        /// <param name="name">The name that saves know it by.</param>
        /// <param name="terrainCosts">Whether it multiplies by the entered terrain's own cost, which mods can
        /// patch.</param>
        /// <param name="ignoreLengths">Whether it takes every edge's length as 1.</param>
        public PathProfile AddProfile(string name, bool terrainCosts = false, bool ignoreLengths = false)
        {
            using var text = new Utf8(name, nameof(name));
            var options = new KeelProfileOptions
            {
                struct_size = (uint)sizeof(KeelProfileOptions),
                terrain_costs = Calls.Flag(terrainCosts),
                ignore_lengths = Calls.Flag(ignoreLengths),
            };
            uint id;
            map.Check(keel_profile_add(map.Handle, text.Bytes, text.Length, &options, &id));
            return new PathProfile(map, id);
        }

        /// <summary>The profile of that name, in any letter case.</summary>
        public PathProfile FindProfile(string name) =>
            TryFindProfile(name, out PathProfile profile) ? profile : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindProfile"/>, but false if there is none.</summary>
        public bool TryFindProfile(string name, out PathProfile profile)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            profile = map.Found(keel_profile_find(map.Handle, text.Bytes, text.Length, &id))
                ? new PathProfile(map, id)
                : default;
            return profile.Id != 0;
        }

        /// <summary>Replaces all of the map's path settings.</summary>
        public void Configure(PathSettings settings)
        {
            var raw = new KeelPathOptions
            {
                struct_size = (uint)sizeof(KeelPathOptions),
                acceleration = (uint)Calls.NotNull(settings, nameof(settings)).Acceleration,
                index_memory = Math.Max(settings.IndexMemory, 1),
                no_cache = Calls.Flag(settings.CacheCapacity == 0),
                cache_capacity = Calls.Count(settings.CacheCapacity, nameof(settings)),
                cache_frames = Calls.Count(settings.CacheFrames, nameof(settings)),
            };
            map.Check(keel_path_set_options(map.Handle, &raw));
        }

        /// <summary>
        /// Brings a profile's index up to date now, as on a loading screen, and says whether nothing is left to do. It
        /// never changes an answer.
        /// </summary>
        /// <param name="profile">The profile.</param>
        /// <param name="slices">Above zero, it stops after so many, each about as long as one plain search of the whole
        /// map.</param>
        public bool Prepare(PathProfile profile = default, int slices = 0)
        {
            uint done;
            map.Check(keel_path_prepare(map.Handle, profile.IdIn(map), Calls.Count(slices, nameof(slices)), &done));
            return done != 0;
        }

        /// <summary>Empties the cache of routes. Correct answers never need it.</summary>
        public void ClearCache() => map.Check(keel_path_clear_cache(map.Handle));

        /// <summary>Ages the cached routes by one frame. A world does this for a map that it adopted.</summary>
        public void NextFrame() => map.Check(keel_path_next_frame(map.Handle));
    }
}
