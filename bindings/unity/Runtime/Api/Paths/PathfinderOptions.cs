#nullable enable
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
    public sealed class PathfinderOptions
    {
        /// <summary>When the index is worked on.</summary>
        public PathAcceleration Acceleration { get; set; }

        /// <summary>The bytes that the profiles' indexes may take together. One is allowed whatever its size.</summary>
        public long MaxIndexBytes { get; set; } = 128 << 20;

        /// <summary>How many routes the cache holds; zero turns it off.</summary>
        public int CacheCapacity { get; set; } = 1024;

        /// <summary>For how many frames a cached route is used; zero means for as long as it is true.</summary>
        public int CacheFrames { get; set; }
    }
}
