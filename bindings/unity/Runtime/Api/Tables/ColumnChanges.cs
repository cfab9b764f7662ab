#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Follows which rows of a column, or cells of a grid, change, through loads and rollbacks too, so that a renderer
    /// needs no scan. Keep it, and call <see cref="Update"/> each frame.
    /// </summary>
    public sealed unsafe class ColumnChanges
    {
        private readonly NativeObject source;
        private readonly uint column;
        private uint[] rows = Array.Empty<uint>();
        private KeelChangesInfo info;

        internal ColumnChanges(TableColumn column) => (source, this.column) = (column.Table, column.Id);

        internal ColumnChanges(CellGrid grid) => source = grid;

        /// <summary>The revision that the next update compares with. At 0 it lists every row.</summary>
        public ulong Revision { get; set; }

        /// <summary>
        /// Whether the revision was 0 or too old, so that <see cref="Changed"/> has every row and any other is gone.
        /// </summary>
        public bool IsEverything => info.everything != 0;

        /// <summary>The rows that were added or whose cell differs, ascending. Good until the next update.</summary>
        public ReadOnlySpan<uint> Changed => rows.AsSpan(0, (int)info.changed_count);

        /// <summary>The rows that were removed, likewise.</summary>
        public ReadOnlySpan<uint> Removed => rows.AsSpan((int)info.changed_count, (int)info.removed_count);

        /// <summary>Finds what differs since <see cref="Revision"/>, and moves that on. False if nothing does.</summary>
        public bool Update()
        {
            while (true)
            {
                var answer = new KeelChangesInfo { struct_size = (uint)sizeof(KeelChangesInfo) };
                nuint count, room = (nuint)rows.Length;
                fixed (uint* ids = rows)
                {
                    if (source.Fitted(source is CellGrid
                        ? keel_grid_list_changes(source.Handle, Revision, &answer, ids, room, &count)
                        : keel_table_list_changes(source.Handle, column, Revision, &answer, ids, room, &count)))
                    {
                        (info, Revision) = (answer, answer.revision);
                        return count != 0 || IsEverything;
                    }
                }
                Calls.Reserve(ref rows, count);
            }
        }
    }
}
