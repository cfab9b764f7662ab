#nullable enable
using System;
using System.Runtime.InteropServices;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A column with a list in each row. Only <see cref="ToArray"/> makes garbage.</summary>
    public sealed unsafe class ListColumn<T> where T : unmanaged
    {
        internal ListColumn(TableColumn column)
        {
            Element<T>.TagFor(column.ItemType);
            Column = column;
        }

        /// <summary>Its name, its table and its changes.</summary>
        public TableColumn Column { get; }

        private Table Table => Column.Table;

        /// <summary>How many items a row's list has.</summary>
        public int Count(uint row) => Column.CountItems<T>(row);

        /// <summary>Copies a row's items to your own memory, and gives their number.</summary>
        public int Read(uint row, Span<T> items)
        {
            Table.Check(Column.ReadItems(row, items, out int count));
            return count;
        }

        /// <summary>A row's items in a new array.</summary>
        public T[] ToArray(uint row)
        {
            T[] items = Array.Empty<T>();
            int count;
            while (!Table.Fitted(Column.ReadItems<T>(row, items, out count)))
            {
                items = new T[count];
            }
            Array.Resize(ref items, count);
            return items;
        }

        /// <summary>Replaces a row's items.</summary>
        public void Set(uint row, ReadOnlySpan<T> items) => Edit(&row, 1, false, KEEL_LIST_REPLACE, items);

        /// <summary>Adds an item at the end of a row's list.</summary>
        public void Add(uint row, T item) => AddRange(row, MemoryMarshal.CreateReadOnlySpan(ref item, 1));

        /// <summary>Adds items at the end of a row's list.</summary>
        public void AddRange(uint row, ReadOnlySpan<T> items) => Edit(&row, 1, false, KEEL_LIST_APPEND, items);

        /// <summary>Removes the first equal item from a row's list, if there is one.</summary>
        public void Remove(uint row, T item) =>
            Edit(&row, 1, false, KEEL_LIST_REMOVE, MemoryMarshal.CreateReadOnlySpan(ref item, 1));

        /// <summary>Empties a row's list.</summary>
        public void Clear(uint row) => Set(row, default);

        /// <summary>Gives every row the same items.</summary>
        public void Fill(ReadOnlySpan<T> items) => Edit(null, Calls.AllRows, false, KEEL_LIST_REPLACE, items);

        /// <summary>Gives some rows the same items. <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public void Fill(ReadOnlySpan<uint> rows, ReadOnlySpan<T> items, bool skipGone = false)
        {
            fixed (uint* ids = rows)
            {
                Edit(ids, (nuint)rows.Length, skipGone, KEEL_LIST_REPLACE, items);
            }
        }

        private void Edit(uint* rows, nuint rowCount, bool skipGone, uint edit, ReadOnlySpan<T> items)
        {
            fixed (T* first = items)
            {
                KeelArray array = Element<T>.Describe(first, items.Length, Column.ItemType);
                Table.Check(
                    keel_table_edit_list(Table.Handle, Column.Id, rows, rowCount, Table.Flags(skipGone), edit, &array));
            }
        }
    }
}
