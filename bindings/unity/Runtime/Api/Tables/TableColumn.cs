#nullable enable
using System;
using System.Threading;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>One column of a <see cref="Keel.Table"/>. It outlasts loads and rollbacks.</summary>
    public sealed unsafe class TableColumn
    {
        // Counts the reloads of all worlds. One may rename a column, or change its type.
        private static int reloads;

        private Declaration declared;

        internal TableColumn(Table table, uint id)
        {
            (Table, Id) = (table, id);
            declared = new Declaration(table, id);
        }

        /// <summary>The table that it is in.</summary>
        public Table Table { get; }

        /// <summary>Its id in that table, from 1.</summary>
        public uint Id { get; }

        /// <summary>Its name.</summary>
        public string Name => Declared.Name;

        /// <summary>What it holds.</summary>
        public ColumnType Type => (ColumnType)Declared.Info.column_type;

        /// <summary>The type of a list's items or a map's values, and otherwise <see cref="Type"/>.</summary>
        public ColumnType ItemType => (ColumnType)Declared.Info.item_type;

        /// <summary>The type of a map's keys, and otherwise zero.</summary>
        public ColumnType KeyType => (ColumnType)Declared.Info.key_type;

        /// <summary>Whether it is a map's or a population's own data, which only they change.</summary>
        public bool IsBuiltIn => Declared.Info.built_in != 0;

        private Declaration Declared => declared.Reloads == reloads ? declared : declared = new Declaration(Table, Id);

        /// <summary>Its cells as text. Keep what it gives.</summary>
        public TextColumn AsText() => new TextColumn(Holding(ColumnType.Text));

        /// <summary>Its cells as lists, likewise.</summary>
        public ListColumn<T> AsList<T>() where T : unmanaged => new ListColumn<T>(Holding(ColumnType.List));

        /// <summary>Its cells as maps, likewise.</summary>
        public MapColumn<TKey, TValue> AsMap<TKey, TValue>() where TKey : unmanaged where TValue : unmanaged =>
            new MapColumn<TKey, TValue>(Holding(ColumnType.Map));

        /// <summary>Starts to follow which of its rows change. The table then keeps a copy of the column.</summary>
        public ColumnChanges Watch() => new ColumnChanges(this);

        /// <summary>One cell, as an integer, a <see cref="Fixed"/>, a float, a bool or a <see cref="GameDate"/>.</summary>
        public T Get<T>(uint row) where T : unmanaged =>
            TryGet(row, out T value) ? value : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="Get"/>, but false if there is no such row.</summary>
        public bool TryGet<T>(uint row, out T value) where T : unmanaged
        {
            T read = default;
            KeelArray cell = Element<T>.Describe(&read, 1, Type);
            bool exists = Table.Found(keel_table_read(Table.Handle, Id, &row, (nuint)1, &cell, null));
            value = read;
            return exists;
        }

        /// <summary>Changes one cell. Floats go only into signals.</summary>
        public void Set<T>(uint row, T value) where T : unmanaged
        {
            KeelArray cell = Element<T>.Describe(&value, 1, Type);
            Table.Check(keel_table_write(Table.Handle, Id, &row, (nuint)1, &cell));
        }

        /// <summary>Reads every cell, in the order of <see cref="Table.GetRows()"/>, and gives their number.</summary>
        public int Read(Numbers values) => Read(null, Calls.AllRows, 0, values);

        /// <summary>Reads the cells of some rows, one for each value.</summary>
        public void Read(ReadOnlySpan<uint> rows, Numbers values) => Read(rows, values, false);

        /// <summary>The same, where <paramref name="skipGone"/> reads zero for ids that name no row.</summary>
        public void Read(ReadOnlySpan<uint> rows, Numbers values, bool skipGone)
        {
            Calls.SameLength(rows.Length, values.Length, nameof(values));
            fixed (uint* ids = rows)
            {
                Read(ids, (nuint)rows.Length, Table.Flags(skipGone), values);
            }
        }

        /// <summary>Every cell in a new array.</summary>
        public T[] ToArray<T>() where T : unmanaged
        {
            var values = new T[Table.RowCount];
            Read(Numbers.Of<T>(values));
            return values;
        }

        /// <summary>Writes every cell, in the order of <see cref="Table.GetRows()"/>: all of them, or none.</summary>
        public void Write(ReadOnlyNumbers values) => Write(null, Calls.AllRows, 0, values);

        /// <summary>Writes the cells of some rows, one for each value: all of them, or none.</summary>
        public void Write(ReadOnlySpan<uint> rows, ReadOnlyNumbers values) => Write(rows, values, false);

        /// <summary>The same, where <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public void Write(ReadOnlySpan<uint> rows, ReadOnlyNumbers values, bool skipGone)
        {
            Calls.SameLength(rows.Length, values.Length, nameof(values));
            fixed (uint* ids = rows)
            {
                Write(ids, (nuint)rows.Length, Table.Flags(skipGone), values);
            }
        }

        /// <summary>Gives every row one value.</summary>
        public void Fill<T>(T value) where T : unmanaged =>
            Write(null, Calls.AllRows, KEEL_ROWS_ONE_VALUE, ReadOnlyNumbers.Of(new ReadOnlySpan<T>(&value, 1)));

        /// <summary>Gives some rows one value. <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public void Fill<T>(ReadOnlySpan<uint> rows, T value, bool skipGone = false) where T : unmanaged
        {
            fixed (uint* ids = rows)
            {
                Write(ids, (nuint)rows.Length, KEEL_ROWS_ONE_VALUE | Table.Flags(skipGone),
                    ReadOnlyNumbers.Of(new ReadOnlySpan<T>(&value, 1)));
            }
        }

        /// <summary>
        /// Sets every cell to <c>left operation right</c>. The result is exact, then rounded down to the column's type
        /// and saturated.
        /// </summary>
        public void Compute(Operation operation, Operand left, Operand right = default)
        {
            KeelOperand first = left.For(Table, nameof(left)), second = right.For(Table, nameof(right));
            Table.Check(keel_table_compute(Table.Handle, Id, (uint)operation, &first, &second));
        }

        /// <summary>Brings every cell between two bounds. Where they cross, the high one stands.</summary>
        public void Clamp(Operand low, Operand high)
        {
            KeelOperand first = low.For(Table, nameof(low)), second = high.For(Table, nameof(high));
            Table.Check(keel_table_clamp(Table.Handle, Id, &first, &second));
        }

        /// <summary>
        /// Sets each cell to that of <paramref name="source"/> in the row which this table's <paramref name="key"/>
        /// names, or to zero where it names none.
        /// </summary>
        public void Gather(TableColumn key, TableColumn source)
        {
            Table other = Calls.NotNull(source, nameof(source)).Table;
            uint keyId = Calls.NotNull(key, nameof(key)).IdIn(Table, nameof(key));
            Table.Check(keel_table_gather(Table.Handle, Id, keyId, other.Handle, source.Id).Keeping(other));
        }

        /// <summary>
        /// Sets each cell to the sum of a value over the rows of another table whose <paramref name="sourceKey"/> names
        /// this row. A constant 1 counts them.
        /// </summary>
        public void SumBy(TableColumn sourceKey, Operand sourceValue)
        {
            Table other = Calls.NotNull(sourceKey, nameof(sourceKey)).Table;
            KeelOperand value = sourceValue.For(other, nameof(sourceValue));
            Table.Check(keel_table_sum_by(Table.Handle, Id, other.Handle, sourceKey.Id, &value).Keeping(other));
        }

        /// <summary>Its name.</summary>
        public override string ToString() => Name;

        internal uint IdIn(Table expected, string parameter) =>
            expected == Table
                ? Id
                : throw new ArgumentException($"The column `{Name}` is in another table.", parameter);

        /// <summary>Reads a list's items or a map's values, and gives the status.</summary>
        internal int ReadItems<T>(uint row, Span<T> items, out int count) where T : unmanaged
        {
            nuint needed = 0;
            fixed (T* first = items)
            {
                KeelArray array = Element<T>.Describe(first, items.Length, ItemType);
                int status = keel_table_read_items(Table.Handle, Id, row, &array, &needed);
                count = (int)needed;
                return status;
            }
        }

        internal int CountItems<T>(uint row) where T : unmanaged
        {
            _ = Table.Fitted(ReadItems(row, Span<T>.Empty, out int count));
            return count;
        }

        private TableColumn Holding(ColumnType wanted) => Type == wanted
            ? this
            : throw new KeelException(KeelStatus.WrongType, $"column `{Name}` has the type {Type}, not {wanted}");

        private int Read(uint* rows, nuint rowCount, uint flags, Numbers values)
        {
            nuint count;
            fixed (byte* first = values)
            {
                KeelArray cells = values.Describe(first, Type);
                Table.Check(keel_table_read_with(Table.Handle, Id, rows, rowCount, flags, &cells, &count));
            }
            return (int)count;
        }

        private void Write(uint* rows, nuint rowCount, uint flags, ReadOnlyNumbers values)
        {
            fixed (byte* first = values)
            {
                KeelArray cells = values.Describe(first, Type);
                Table.Check(keel_table_write_with(Table.Handle, Id, rows, rowCount, flags, &cells));
            }
        }

        internal static void NoteReload() => Interlocked.Increment(ref reloads);

        private sealed class Declaration
        {
            public readonly int Reloads = reloads;
            public readonly KeelColumnInfo Info;
            public readonly string Name;

            public Declaration(Table table, uint id)
            {
                var info = new KeelColumnInfo { struct_size = (uint)sizeof(KeelColumnInfo) };
                table.Check(keel_table_get_column_info(table.Handle, id, &info));
                Info = info;
                Name = Calls.Text(
                    (buffer, room, needed) => keel_table_get_column_name(table.Handle, id, buffer, room, needed), table);
            }
        }
    }
}
