#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Any piece of a knowledge, for data whose shape the code does not know. Looking below a value that does not exist
    /// gives another such.
    /// </summary>
    public readonly unsafe struct Value
    {
        private static readonly char[] PathMarks = { '.', '[', ']' };

        private readonly Knowledge? knowledge;
        private readonly uint id;
        private readonly string? missingPath;

        internal Value(Knowledge? knowledge, uint id, string? missingPath = null)
        {
            this.knowledge = knowledge;
            this.id = id;
            this.missingPath = missingPath;
        }

        /// <summary>Whether there is such a value.</summary>
        public bool Exists => id != 0;

        /// <summary>What it holds.</summary>
        public ValueKind Kind => Exists ? (ValueKind)Info.kind : ValueKind.None;

        /// <summary>How many items a list or an object has.</summary>
        public int Count => Exists ? (int)Info.item_count : 0;

        /// <summary>The key that it stands under; nothing for a list's item.</summary>
        public string Key => Part(KEEL_VALUE_TEXT_KEY);

        /// <summary>The items of a list or an object, in order.</summary>
        public IEnumerable<Value> Items
        {
            get
            {
                (Knowledge? home, KeelValueInfo info) = (knowledge, Exists ? Info : default);
                return Enumerable.Range(0, (int)info.item_count)
                    .Select(index => new Value(home, info.first_item + (uint)index));
            }
        }

        internal Knowledge Knowledge => knowledge ?? throw new KeelException(
            KeelStatus.NotFound, missingPath is null ? "there is no such value" : $"there is no value `{missingPath}`");

        internal KeelValueInfo Info
        {
            get
            {
                var info = new KeelValueInfo { struct_size = (uint)sizeof(KeelValueInfo) };
                Knowledge.Check(keel_knowledge_get_value_info(Knowledge.Handle, id, &info));
                return info;
            }
        }

        /// <summary>The value at a path below this one, such as <c>Loot[2].Item</c>.</summary>
        public Value this[string path] => Exists ? Knowledge.FindValue(id, path) : this;

        /// <summary>An item of a list or an object.</summary>
        public Value this[int index] =>
            (uint)index < Count ? new Value(knowledge, Info.first_item + (uint)index) : default;

        /// <summary>The item of an object under exactly this key, even one that holds dots or brackets.</summary>
        public Value Member(string key) => Calls.NotNull(key, nameof(key)).Length > 0 && key.IndexOfAny(PathMarks) < 0
            ? this[key]
            : Items.Where(item => string.Equals(item.Key, key, StringComparison.OrdinalIgnoreCase))
                .OrderBy(item => item.Key != key)
                .FirstOrDefault();

        /// <summary>
        /// It as a number, bool, string, enum, <see cref="Fixed"/>, <see cref="Being"/>, array, list, dictionary by
        /// string, or struct of those.
        /// </summary>
        /// <exception cref="KeelException">It does not exist, or does not fit the type.</exception>
        public T As<T>() => (T)Shape.Of(typeof(T)).Read(this)!;

        /// <summary>As <see cref="As"/>, with a fallback for a value that does not exist.</summary>
        public T Or<T>(T fallback) => Exists ? As<T>() : fallback;

        /// <summary>As <see cref="As"/>, but a value that does not exist gives zero, an empty text or an empty
        /// list.</summary>
        public T OrEmpty<T>() => Shape.Of(typeof(T)).ReadOrEmpty(this) is T read ? read : default!;

        /// <summary>Reads all the items of a list or an object in one call, and gives their number.</summary>
        public int ReadItems(Numbers items)
        {
            nuint count;
            fixed (byte* first = items)
            {
                KeelArray cells = items.Describe(first);
                Knowledge.Check(keel_knowledge_read_items(Knowledge.Handle, id, &cells, &count));
            }
            return (int)count;
        }

        /// <summary>All of it as JSON, with references as names.</summary>
        public override string ToString() => Exists ? Part(KEEL_VALUE_TEXT_JSON) : "(no value)";

        internal static Value Missing(string path) => new Value(null, 0, path);

        internal string Part(uint which)
        {
            (Knowledge home, uint self) = (Knowledge, id);
            return Calls.Text((buffer, room, needed) => keel_knowledge_get_value_text(
                home.Handle, self, which, buffer, room, needed), home);
        }
    }
}
