#nullable enable
using System.Linq;

namespace Keel
{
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
