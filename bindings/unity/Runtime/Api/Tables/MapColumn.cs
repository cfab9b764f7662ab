#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A column with a map in each row. A missing key reads zero, and an entry that becomes zero is gone. Only
    /// <see cref="ToDictionary"/> makes garbage.
    /// </summary>
    public sealed unsafe class MapColumn<TKey, TValue>
        where TKey : unmanaged
        where TValue : unmanaged
    {
        internal MapColumn(TableColumn column)
        {
            Element<TKey>.TagFor(column.KeyType);
            Element<TValue>.TagFor(column.ItemType);
            Column = column;
        }

        /// <summary>Its name, its table and its changes.</summary>
        public TableColumn Column { get; }

        private Table Table => Column.Table;

        /// <summary>The value of a key in one row's map.</summary>
        public TValue this[uint row, TKey key]
        {
            get
            {
                TValue value = default;
                KeelArray keys = Keys(&key, 1), values = Values(&value, 1);
                Table.Check(keel_table_look_up(Table.Handle, Column.Id, row, &keys, &values));
                return value;
            }
            set => Edit(row, KEEL_ENTRIES_SET, key, value);
        }

        /// <summary>Adds an amount to the value of a key. The sum saturates.</summary>
        public void AddTo(uint row, TKey key, TValue amount) => Edit(row, KEEL_ENTRIES_ADD, key, amount);

        /// <summary>Removes a key, if it is there.</summary>
        public void Remove(uint row, TKey key) => this[row, key] = default;

        /// <summary>How many entries a row's map has.</summary>
        public int Count(uint row) => Column.CountItems<TValue>(row);

        /// <summary>Copies a row's keys, ascending, and their values to your own memory, and gives their number.</summary>
        public int Read(uint row, Span<TKey> keys, Span<TValue> values)
        {
            Table.Check(Read(row, keys, values, out int count));
            return count;
        }

        /// <summary>A row's entries in a new dictionary, which lists them in order of key.</summary>
        public SortedDictionary<TKey, TValue> ToDictionary(uint row)
        {
            (TKey[] keys, TValue[] values) = (Array.Empty<TKey>(), Array.Empty<TValue>());
            int count;
            while (!Table.Fitted(Read(row, keys, values, out count)))
            {
                (keys, values) = (new TKey[count], new TValue[count]);
            }
            return new SortedDictionary<TKey, TValue>(
                Enumerable.Range(0, count).ToDictionary(at => keys[at], at => values[at]));
        }

        /// <summary>Replaces a row's entries. There is one value for each key.</summary>
        public void Set(uint row, ReadOnlySpan<TKey> keys, ReadOnlySpan<TValue> values) =>
            Edit(&row, 1, false, KEEL_ENTRIES_REPLACE, keys, values);

        /// <summary>Empties a row's map.</summary>
        public void Clear(uint row) => Set(row, default, default);

        /// <summary>Gives every row the same entries.</summary>
        public void Fill(ReadOnlySpan<TKey> keys, ReadOnlySpan<TValue> values) =>
            Edit(null, Calls.AllRows, false, KEEL_ENTRIES_REPLACE, keys, values);

        /// <summary>Gives some rows the same entries. <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public void Fill(
            ReadOnlySpan<uint> rows, ReadOnlySpan<TKey> keys, ReadOnlySpan<TValue> values, bool skipGone = false)
        {
            fixed (uint* ids = rows)
            {
                Edit(ids, (nuint)rows.Length, skipGone, KEEL_ENTRIES_REPLACE, keys, values);
            }
        }

        private KeelArray Keys(TKey* first, int count) => Element<TKey>.Describe(first, count, Column.KeyType);

        private KeelArray Values(TValue* first, int count) => Element<TValue>.Describe(first, count, Column.ItemType);

        private int Read(uint row, Span<TKey> keys, Span<TValue> values, out int count)
        {
            nuint needed = 0;
            fixed (TKey* key = keys)
            fixed (TValue* value = values)
            {
                KeelArray keyArray = Keys(key, keys.Length), valueArray = Values(value, values.Length);
                int status = keel_table_read_entries(Table.Handle, Column.Id, row, &keyArray, &valueArray, &needed);
                count = (int)needed;
                return status;
            }
        }

        private void Edit(uint row, uint edit, TKey key, TValue value) => Edit(&row, 1, false, edit,
            MemoryMarshal.CreateReadOnlySpan(ref key, 1), MemoryMarshal.CreateReadOnlySpan(ref value, 1));

        private void Edit(
            uint* rows, nuint rowCount, bool skipGone, uint edit, ReadOnlySpan<TKey> keys, ReadOnlySpan<TValue> values)
        {
            fixed (TKey* key = keys)
            fixed (TValue* value = values)
            {
                KeelArray keyArray = Keys(key, keys.Length), valueArray = Values(value, values.Length);
                Table.Check(keel_table_edit_entries(
                    Table.Handle, Column.Id, rows, rowCount, Table.Flags(skipGone), edit, &keyArray, &valueArray));
            }
        }
    }
}
