#nullable enable
using Keel.Native;

namespace Keel
{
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
}
