#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Rows with stable ids, and typed columns. A world that adopts it saves, hashes and rolls it back. Provinces,
    /// countries and agents are tables too.
    /// </summary>
    public sealed unsafe partial class Table : NativeObject
    {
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

        private KeelTableInfo Info
        {
            get
            {
                var info = new KeelTableInfo { struct_size = (uint)sizeof(KeelTableInfo) };
                Check(keel_table_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>
        /// Appends rows of first values, and gives the id of the first; the others follow it. Ids are never reused.
        /// </summary>
        public uint AddRows(int count = 1)
        {
            uint first;
            Check(keel_table_add_rows(Handle, (nuint)Calls.Count(count, nameof(count)), &first));
            return first;
        }

        /// <summary>
        /// Removes one row. The last in storage order takes its place. Links to it become 0, or take their rows along.
        /// </summary>
        public void RemoveRow(uint row) => Check(keel_table_remove_rows(Handle, &row, (nuint)1));

        /// <summary>Removes all of the rows, or none.</summary>
        public void RemoveRows(ReadOnlySpan<uint> rows) => RemoveRows(rows, false);

        /// <summary>The same, where <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public void RemoveRows(ReadOnlySpan<uint> rows, bool skipGone)
        {
            fixed (uint* ids = rows)
            {
                Check(keel_table_remove_rows_with(Handle, ids, (nuint)rows.Length, Flags(skipGone)));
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

        internal static uint Flags(bool skipGone) => skipGone ? KEEL_ROWS_SKIP_GONE : 0;

        private protected override int Destroy(ulong doomed) => keel_table_destroy(doomed);

        private static ulong Create()
        {
            KeelLibrary.Require();
            ulong handle;
            Calls.Check(keel_table_create(&handle));
            return handle;
        }
    }
}
