#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Movement profiles.
    public sealed unsafe partial class Pathfinder
    {
        /// <summary>The map's profiles, in order of id.</summary>
        public IReadOnlyList<PathProfile> Profiles => Array.ConvertAll(
            Calls.List<uint>((buffer, room, needed) => keel_map_list_profiles(map.Handle, buffer, room, needed), map),
            id => new PathProfile(map, id));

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
    }
}
