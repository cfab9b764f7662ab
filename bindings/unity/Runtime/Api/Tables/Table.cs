#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Rows with stable ids, and typed columns. A world that adopts it saves, hashes and rolls it back. Provinces,
    /// countries and agents are tables too.
    /// </summary>
    public sealed unsafe class Table : NativeObject
    {
        // One object for each id, so that they compare equal however they were found.
        private readonly ConcurrentDictionary<uint, TableColumn> columns = new();

        /// <summary>Makes an empty table.</summary>
        public Table()
            : base(Create())
        {
        }

        internal Table(ulong handle, NativeObject owner)
            : base(handle, owner)
        {
        }

        /// <summary>How many rows there are.</summary>
        public int RowCount => (int)Info.row_count;

        /// <summary>Every column, in order of id.</summary>
        public IReadOnlyList<TableColumn> Columns =>
            Enumerable.Range(1, (int)Info.column_count).Select(id => GetColumn((uint)id)).ToArray();

        private KeelTableInfo Info
        {
            get
            {
                var info = new KeelTableInfo { struct_size = (uint)sizeof(KeelTableInfo) };
                Check(keel_table_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>Adds a column of zeros, or gives the one that has this name and type already.</summary>
        public TableColumn AddColumn(string name, ColumnType type)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            Check(keel_table_add_column(Handle, text.Bytes, text.Length, (uint)type, &id));
            return GetColumn(id);
        }

        /// <summary>The column of that name, whatever its case. Find it once, and keep it.</summary>
        public TableColumn FindColumn(string name) =>
            TryFindColumn(name, out TableColumn? column) ? column : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindColumn"/>, but false if there is none.</summary>
        public bool TryFindColumn(string name, [NotNullWhen(true)] out TableColumn? column)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            column = Found(keel_table_find_column(Handle, text.Bytes, text.Length, &id)) ? GetColumn(id) : null;
            return column is not null;
        }

        /// <summary>
        /// Appends rows of zeros, and gives the id of the first; the others follow it. Ids are never reused.
        /// </summary>
        public uint AddRows(int count = 1)
        {
            uint first;
            Check(keel_table_add_rows(Handle, (nuint)Calls.Count(count, nameof(count)), &first));
            return first;
        }

        /// <summary>Removes one row. The last in storage order takes its place.</summary>
        public void RemoveRow(uint row) => Check(keel_table_remove_rows(Handle, &row, (nuint)1));

        /// <summary>Removes all of the rows, or none.</summary>
        public void RemoveRows(ReadOnlySpan<uint> rows)
        {
            fixed (uint* ids = rows)
            {
                Check(keel_table_remove_rows(Handle, ids, (nuint)rows.Length));
            }
        }

        /// <summary>
        /// The ids of all rows in storage order, which is that of a read or a write of a whole column.
        /// </summary>
        public uint[] GetRows() =>
            Calls.List<uint>((buffer, room, needed) => keel_table_list_rows(Handle, buffer, room, needed), this);

        /// <summary>As <see cref="GetRows()"/> into your own memory, and gives their number.</summary>
        public int GetRows(Span<uint> rows)
        {
            nuint count;
            fixed (uint* ids = rows)
            {
                Check(keel_table_list_rows(Handle, ids, (nuint)rows.Length, &count));
            }
            return (int)count;
        }

        private protected override int Destroy(ulong doomed) => keel_table_destroy(doomed);

        private static ulong Create()
        {
            KeelLibrary.Require();
            ulong handle;
            Calls.Check(keel_table_create(&handle));
            return handle;
        }

        private TableColumn GetColumn(uint id) =>
            columns.GetOrAdd(id, (key, table) => new TableColumn(table, key), this);
    }
}
