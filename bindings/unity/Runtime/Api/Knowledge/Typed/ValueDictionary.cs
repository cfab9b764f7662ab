#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Keel
{
    /// <summary>
    /// The entries of a declared map, in file order. A key matches exactly if it can, and else without case.
    /// </summary>
    public readonly struct ValueDictionary<T> : IReadOnlyDictionary<string, T>, IValueDictionary
    {
        private readonly string[]? keys;
        private readonly T[]? values;
        private readonly Dictionary<string, int>? exact, caseless;

        private ValueDictionary(string[] keys, T[] values)
        {
            (this.keys, this.values) = (keys, values);
            (exact, caseless) = (new(StringComparer.Ordinal), new(StringComparer.OrdinalIgnoreCase));
            for (int index = keys.Length - 1; index >= 0; index--)
            {
                exact[keys[index]] = caseless[keys[index]] = index;
            }
        }

        /// <inheritdoc/>
        public int Count => keys?.Length ?? 0;

        /// <inheritdoc/>
        public IEnumerable<string> Keys => keys ?? Array.Empty<string>();

        /// <inheritdoc/>
        public IEnumerable<T> Values => values ?? Array.Empty<T>();

        /// <inheritdoc/>
        public T this[string key] =>
            TryGetValue(key, out T value) ? value : throw new KeyNotFoundException($"the map has no key `{key}`");

        /// <inheritdoc/>
        public bool ContainsKey(string key) => TryGetValue(key, out _);

        /// <inheritdoc/>
        public bool TryGetValue(string key, out T value)
        {
            int index = 0;
            bool isThere =
                exact is not null && (exact.TryGetValue(key, out index) || caseless!.TryGetValue(key, out index));
            value = isThere ? values![index] : default!;
            return isThere;
        }

        /// <inheritdoc/>
        public IEnumerator<KeyValuePair<string, T>> GetEnumerator() =>
            Keys.Zip(Values, (key, value) => new KeyValuePair<string, T>(key, value)).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        object IValueDictionary.With(string[] keys, Array values) => new ValueDictionary<T>(keys, (T[])values);
    }

    /// <summary>Makes a <see cref="ValueDictionary{T}"/> where its type is known only at run time.</summary>
    internal interface IValueDictionary
    {
        object With(string[] keys, Array values);
    }
}
