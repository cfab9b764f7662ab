#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel
{
    /// <summary>
    /// Reads a format of the game's own, such as YAML. Its beings are merged, inherited and checked like any others.
    /// </summary>
    public interface IDataLoader
    {
        /// <summary>The extensions of its files, such as <c>yaml</c>.</summary>
        IEnumerable<string> Extensions { get; }

        /// <summary>
        /// Adds a file's beings to the result. Whatever it throws becomes an error in that file; a
        /// <see cref="DataLoaderException"/> also gives the line.
        /// </summary>
        void Load(DataFile file, LoadResult result);
    }

    /// <summary>A fault that a loader found in its file.</summary>
    public sealed class DataLoaderException : Exception
    {
        /// <summary>Describes the fault. A line or column of zero is unknown.</summary>
        public DataLoaderException(string message, int line = 0, int column = 0)
            : base(message)
        {
            (Line, Column) = (Math.Max(line, 0), Math.Max(column, 0));
        }

        /// <summary>The line, from 1.</summary>
        public int Line { get; }

        /// <summary>The column, from 1.</summary>
        public int Column { get; }
    }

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

    /// <summary>A being as a loader found it, before merging.</summary>
    public sealed class RawBeing
    {
        private readonly JsonObject root;

        internal RawBeing(JsonObject root) => this.root = root;

        /// <summary>Makes it a member of a concept.</summary>
        public RawBeing Join(string concept)
        {
            root.Child("$" + Calls.NotNull(concept, nameof(concept)));
            return this;
        }

        /// <summary>Gives it parents, in order.</summary>
        public RawBeing Inherit(params string[] parents) => Set("$inherits", Calls.NotNull(parents, nameof(parents)));

        /// <summary>
        /// Sets what stands at a dotted path such as <c>Health.Max</c>; a path such as <c>Health.Max.$add</c> is an
        /// operator.
        /// </summary>
        /// <param name="path">The path from the being.</param>
        /// <param name="value">Null, a bool, number, <see cref="Fixed"/>, enum or string, or a list or dictionary of
        /// those.</param>
        public RawBeing Set(string path, object? value)
        {
            string[] keys = Calls.NotNull(path, nameof(path)).Split('.');
            JsonObject parent = keys.Take(keys.Length - 1).Aggregate(root, (outer, key) => outer.Child(key));
            parent[keys.Last()] = value;
            return this;
        }

        /// <summary>Sets a reference to another being.</summary>
        public RawBeing SetReference(string path, string target) =>
            Set(path + ".$ref", Calls.NotNull(target, nameof(target)));
    }
}
