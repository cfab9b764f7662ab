#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Keel.Native;

namespace Keel
{
    /// <summary>The rest of a column's declaration.</summary>
    public sealed unsafe class ColumnOptions
    {
        /// <summary>
        /// What a new cell holds: a number, a bool, a <see cref="GameDate"/>, a <see cref="Being"/>, a string, or an
        /// array or a dictionary for a list or a map. Null for zero, which links always start as.
        /// </summary>
        public object? First { get; set; }

        /// <summary>The names that older saves know the column by.</summary>
        public IList<string> FormerNames { get; } = new List<string>();

        /// <summary>For links: whether a row is removed with the row that it names. Otherwise the link becomes 0.</summary>
        public bool Cascade { get; set; }

        internal KeelColumnOptions ToNative(ColumnType type, CellType key, CellType item, Arena arena)
        {
            var raw = new KeelColumnOptions
            {
                struct_size = (uint)sizeof(KeelColumnOptions),
                column_type = (uint)type,
                item_type = (uint)item.Type,
                key_type = (uint)key.Type,
                target = item.Target?.Handle ?? 0,
                key_target = key.Target?.Handle ?? 0,
                cascade = Calls.Flag(Cascade),
            };
            raw.item_concept = arena.Text(item.Concept, out raw.item_concept_length);
            raw.key_concept = arena.Text(key.Concept, out raw.key_concept_length);
            raw.former_names = arena.Text(string.Join("\n", FormerNames), out raw.former_names_length);
            switch (First)
            {
                case string text:
                    raw.first_text = arena.Text(text, out raw.first_text_length);
                    break;
                case IDictionary entries:
                    raw.first_keys = Describe(entries.Keys, arena);
                    raw.first = Describe(entries.Values, arena);
                    break;
                case not null:
                    raw.first = Describe(First as IEnumerable ?? new[] { First }, arena);
                    break;
                default:
                    break;
            }
            return raw;
        }

        // The values keep their kind of number, so that the library refuses what it would refuse in a write.
        private static KeelArray* Describe(IEnumerable values, Arena arena)
        {
            object[] all = values.Cast<object>().ToArray();
            if (all.Any(value => value is float or double))
            {
                return Copy(Array.ConvertAll(all, Real), arena);
            }
            return all.Any(value => value is Fixed)
                ? Copy(Array.ConvertAll(all, value => value as Fixed? ?? checked((int)Whole(value))), arena)
                : Copy(Array.ConvertAll(all, Whole), arena);
        }

        private static KeelArray* Copy<T>(T[] values, Arena arena) where T : unmanaged
        {
            KeelArray* array = arena.Zeroed<KeelArray>(1);
            *array = Element<T>.Describe(arena.Copy<T>(values, out _), values.Length);
            return array;
        }

        private static double Real(object value) => value as double? ?? value as float? ?? Whole(value);

        private static long Whole(object value) => value switch
        {
            GameDate date => date.Hours,
            Being being => being.Id,
            IBeingOfConcept being => being.Id,
            bool or byte or sbyte or short or ushort or int or uint or long or ulong or Enum =>
                Convert.ToInt64(value, CultureInfo.InvariantCulture),
            _ => throw new ArgumentException($"No cell holds {value?.GetType().Name ?? "null"} as a first value."),
        };
    }
}
