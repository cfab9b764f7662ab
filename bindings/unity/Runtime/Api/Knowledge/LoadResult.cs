#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>The beings that a loader found in one file.</summary>
    public sealed class LoadResult
    {
        private readonly List<JsonObject> beings = new();

        internal LoadResult(string fallbackKey) => FallbackKey = fallbackKey;

        /// <summary>The file's name without folder and extension, which names a being that has no key.</summary>
        public string FallbackKey { get; }

        /// <summary>Starts a being.</summary>
        /// <param name="key">Its name; by default <see cref="FallbackKey"/>.</param>
        /// <param name="line">Its line in the file, for diagnostics; zero if it is unknown.</param>
        public RawBeing Add(string? key = null, int line = 0)
        {
            var being = new JsonObject { ["$key"] = key ?? FallbackKey };
            if (line > 0)
            {
                being["$$line"] = line;
            }
            beings.Add(being);
            return new RawBeing(being);
        }

        internal string ToJson() => Json.Write(beings);
    }
}
