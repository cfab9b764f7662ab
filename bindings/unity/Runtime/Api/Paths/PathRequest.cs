#nullable enable
using System;
using Keel.Native;

namespace Keel
{
    /// <summary>What is asked of a path query. Each query says which of the start and the goal it reads.</summary>
    public struct PathRequest
    {
        /// <summary>Asks for the way from one province to another.</summary>
        public PathRequest(uint start, uint goal = 0, PathProfile profile = default)
        {
            this = default;
            (Start, Goal, Profile) = (start, goal, profile);
        }

        /// <summary>Where the route starts. Nothing is charged for it, so it may be blocked or forbidden.</summary>
        public uint Start { get; set; }

        /// <summary>Where the route ends.</summary>
        public uint Goal { get; set; }

        /// <summary>What steps cost. By default that is their length, and nothing crosses an impassable edge.</summary>
        public PathProfile Profile { get; set; }

        /// <summary>The most that a route may cost.</summary>
        public Fixed? MaxCost { get; set; }

        /// <summary>Provinces that cannot be entered.</summary>
        public ReadOnlyMemory<uint> Forbidden { get; set; }

        /// <summary>Provinces that cost more to enter.</summary>
        public ReadOnlyMemory<uint> Avoided { get; set; }

        /// <summary>How many times dearer an avoided province is: at least 1. Zero means 10.</summary>
        public Fixed AvoidFactor { get; set; }

        /// <summary>Whether it neither reads nor fills the cache.</summary>
        public bool SkipCache { get; set; }

        internal readonly unsafe KeelPathRequest ToNative(ProvinceMap map, uint* forbidden, uint* avoided) =>
            new KeelPathRequest
            {
                struct_size = (uint)sizeof(KeelPathRequest),
                start = Start,
                goal = Goal,
                profile = Profile.IdIn(map),
                skip_cache = Calls.Flag(SkipCache),
                has_max_cost = Calls.Flag(MaxCost.HasValue),
                max_cost = MaxCost.GetValueOrDefault().Bits,
                avoid_factor = AvoidFactor.Bits,
                forbidden = forbidden,
                forbidden_count = (nuint)Forbidden.Length,
                avoided = avoided,
                avoided_count = (nuint)Avoided.Length,
            };

        internal readonly unsafe KeelPathRequest ToNative(ProvinceMap map, Arena arena) =>
            ToNative(map, arena.Copy(Forbidden.Span, out _), arena.Copy(Avoided.Span, out _));
    }
}
