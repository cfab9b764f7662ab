#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Keel
{
    /// <summary>
    /// An argument or a result of the rules. Numbers, text, dates and beings convert to it, and a cast converts back.
    /// The default is no value, which rules read as <c>none</c>.
    /// </summary>
    public readonly partial struct RuleValue : IEquatable<RuleValue>
    {
        private readonly long number;

        // A text's string, a being's knowledge, a list's items, or a map's keys and values in turn.
        private readonly object? content;

        private RuleValue(RuleValueKind kind, long number, object? content = null) =>
            (Kind, this.number, this.content) = (kind, number, content);

        /// <summary>What it is.</summary>
        public RuleValueKind Kind { get; }

        /// <summary>Whether it is no value, no row or no being.</summary>
        public bool IsNone => Kind is RuleValueKind.None or RuleValueKind.Row or RuleValueKind.Being && number == 0;

        /// <summary>How many items a list has, or keys a map; zero for anything else.</summary>
        public int Count => Kind == RuleValueKind.Map ? Parts.Length / 2 : Parts.Length;

        /// <summary>A list's items.</summary>
        public IReadOnlyList<RuleValue> Items => Kind == RuleValueKind.List ? Parts : throw Mismatch("a list");

        /// <summary>A map's keys with their values, in order.</summary>
        public IEnumerable<KeyValuePair<RuleValue, RuleValue>> Entries
        {
            get
            {
                RuleValue[] parts = Kind == RuleValueKind.Map ? Parts : throw Mismatch("a map");
                return Enumerable.Range(0, Count).Select(at => KeyValuePair.Create(parts[2 * at], parts[(2 * at) + 1]));
            }
        }

        private RuleValue[] Parts => content as RuleValue[] ?? Array.Empty<RuleValue>();

        /// <summary>A list's item.</summary>
        public RuleValue this[int index] => Items[index];

        /// <summary>What a map has under a key that is text, or no value.</summary>
        public RuleValue this[string key] => Find(key);

        /// <summary>A whole number.</summary>
        public static implicit operator RuleValue(int value) => new RuleValue(RuleValueKind.Int, value);

        /// <summary>A whole number, or the id of a row or a being.</summary>
        public static implicit operator RuleValue(uint value) => new RuleValue(RuleValueKind.Int, value);

        /// <summary>A whole number.</summary>
        public static implicit operator RuleValue(long value) => new RuleValue(RuleValueKind.Int, value);

        /// <summary>Fixed point. A float must be made one first, since rules have none.</summary>
        public static implicit operator RuleValue(Fixed value) => new RuleValue(RuleValueKind.Fixed, value.Bits);

        /// <summary>True or false.</summary>
        public static implicit operator RuleValue(bool value) => new RuleValue(RuleValueKind.Bool, value ? 1 : 0);

        /// <summary>Text, or a being's name. Null is no value.</summary>
        public static implicit operator RuleValue(string? value) =>
            value is null ? default : new RuleValue(RuleValueKind.Text, 0, value);

        /// <summary>A date.</summary>
        public static implicit operator RuleValue(GameDate value) => new RuleValue(RuleValueKind.Date, value.Hours);

        /// <summary>A being of the world's knowledge.</summary>
        public static implicit operator RuleValue(Being value) =>
            new RuleValue(RuleValueKind.Being, value.Id, value.Exists ? value.Knowledge : null);

        /// <summary>A whole number, or the id of a row or a being.</summary>
        public static explicit operator long(RuleValue value) =>
            value.Kind is RuleValueKind.Int or RuleValueKind.Row or RuleValueKind.Being
                ? value.number
                : throw value.Mismatch("a whole number");

        /// <summary>The same, if it fits.</summary>
        public static explicit operator int(RuleValue value) => checked((int)(long)value);

        /// <summary>The same, if it fits. Ids have this type.</summary>
        public static explicit operator uint(RuleValue value) => checked((uint)(long)value);

        /// <summary>Fixed point, or a whole number in its range.</summary>
        public static explicit operator Fixed(RuleValue value) => value.Kind == RuleValueKind.Int
            ? (int)value
            : Fixed.FromBits(value.NumberOf(RuleValueKind.Fixed, "a number"));

        /// <summary>Any number, for display.</summary>
        public static explicit operator double(RuleValue value) =>
            value.Kind == RuleValueKind.Int ? value.number : (double)(Fixed)value;

        /// <summary>Any number, for display.</summary>
        public static explicit operator float(RuleValue value) => (float)(double)value;

        /// <summary>True or false.</summary>
        public static explicit operator bool(RuleValue value) => value.NumberOf(RuleValueKind.Bool, "a bool") != 0;

        /// <summary>Text. <see cref="ToString"/> writes any value.</summary>
        public static explicit operator string(RuleValue value) =>
            value.content as string ?? throw value.Mismatch("text");

        /// <summary>A date.</summary>
        public static explicit operator GameDate(RuleValue value) =>
            new GameDate(value.NumberOf(RuleValueKind.Date, "a date"));

        /// <summary>A being, or no being.</summary>
        public static explicit operator Being(RuleValue value) => value.IsNone
            ? default
            : (value.content as Knowledge ?? throw value.Mismatch("a being")).GetBeing((uint)value.number);

        /// <summary>Whether they are of one kind, and hold the same.</summary>
        public static bool operator ==(RuleValue left, RuleValue right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(RuleValue left, RuleValue right) => !left.Equals(right);

        /// <summary>A list of these items.</summary>
        public static RuleValue List(params RuleValue[] items) => List<RuleValue>(items, item => item);

        /// <summary>A list of what each of some items converts to.</summary>
        public static RuleValue List<T>(IEnumerable<T> items, Func<T, RuleValue> convert) =>
            new RuleValue(RuleValueKind.List, 0, items.Select(convert).ToArray());

        /// <summary>A map of these keys and values.</summary>
        public static RuleValue Map(params (RuleValue Key, RuleValue Value)[] entries) => Map(entries, entry => entry);

        /// <summary>A map of the key and the value that each of some items converts to.</summary>
        public static RuleValue Map<T>(IEnumerable<T> items, Func<T, (RuleValue Key, RuleValue Value)> convert) =>
            new RuleValue(RuleValueKind.Map, 0,
                items.Select(convert).SelectMany(entry => new[] { entry.Key, entry.Value }).ToArray());

        /// <summary>A being of a concept, or no being.</summary>
        public Being<TConcept> AsBeing<TConcept>() where TConcept : struct, IConcept =>
            (Being)this is { Exists: true } being ? being.Knowledge.Of<TConcept>().At(being) : default;

        /// <summary>A list's items, each converted: <c>towns.ToArray(town => (uint)town)</c>.</summary>
        public T[] ToArray<T>(Func<RuleValue, T> convert) => Items.Select(convert).ToArray();

        /// <summary>What a map has under a key, or no value. An int finds the row or the being with that id.</summary>
        public RuleValue Find(RuleValue key)
        {
            RuleValue[] parts = Kind == RuleValueKind.Map ? Parts : throw Mismatch("a map");
            for (int at = 0; at < parts.Length; at += 2)
            {
                if (parts[at] == key)
                {
                    return parts[at + 1];
                }
            }
            return default;
        }

        /// <summary>As <c>==</c>. An int also equals the row or the being that has it as its id.</summary>
        public bool Equals(RuleValue other) => number == other.number && (Kind, other.Kind) switch
        {
            (RuleValueKind.Int, RuleValueKind.Row or RuleValueKind.Being) => true,
            (RuleValueKind.Row or RuleValueKind.Being, RuleValueKind.Int) => true,
            _ => Kind == other.Kind && (content is RuleValue[] parts
                ? parts.AsSpan().SequenceEqual(other.Parts)
                : Equals(content, other.content)),
        };

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is RuleValue other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(number, content as string, Count);

        /// <summary>For logs: a number, a text, a being's name, or a list or a map in brackets.</summary>
        public override string ToString() => Kind switch
        {
            _ when IsNone => "none",
            RuleValueKind.Fixed => ((Fixed)this).ToString(),
            RuleValueKind.Bool => number != 0 ? "true" : "false",
            RuleValueKind.Text => (string)this,
            RuleValueKind.Date => ((GameDate)this).ToString(),
            RuleValueKind.Being => new Being((Knowledge)content!, (uint)number).ToString(),
            RuleValueKind.List => $"[{string.Join(", ", Parts)}]",
            RuleValueKind.Map => $"[{string.Join(", ", Entries.Select(entry => $"{entry.Key}: {entry.Value}"))}]",
            _ => number.ToString(CultureInfo.InvariantCulture),
        };

        private long NumberOf(RuleValueKind kind, string wanted) => Kind == kind ? number : throw Mismatch(wanted);

        private KeelException Mismatch(string wanted) =>
            new KeelException(KeelStatus.WrongType, $"a value of the kind {Kind} is not {wanted}");
    }
}
