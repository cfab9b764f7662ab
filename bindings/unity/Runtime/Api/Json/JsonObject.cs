#nullable enable
using System;
using System.Collections.Generic;

namespace Keel
{
    /// <summary>An object whose keys keep their order.</summary>
    internal sealed class JsonObject
    {
        private readonly Dictionary<string, int> places = new(StringComparer.Ordinal);

        public List<KeyValuePair<string, object?>> Entries { get; } = new();

        public object? this[string key]
        {
            get => places.TryGetValue(key, out int place) ? Entries[place].Value : null;
            set
            {
                if (places.TryAdd(key, Entries.Count))
                {
                    Entries.Add(default);
                }
                Entries[places[key]] = new KeyValuePair<string, object?>(key, value);
            }
        }

        /// <summary>The object under a key, which is made if there is none.</summary>
        public JsonObject Child(string key) => this[key] as JsonObject ?? (JsonObject)(this[key] = new JsonObject());
    }
}
