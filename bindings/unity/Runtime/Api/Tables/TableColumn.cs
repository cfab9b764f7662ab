#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>One column of a <see cref="Keel.Table"/>. It outlasts loads and rollbacks.</summary>
    public sealed unsafe class TableColumn
    {
        internal TableColumn(Table table, uint id)
        {
            var info = new KeelColumnInfo { struct_size = (uint)sizeof(KeelColumnInfo) };
            table.Check(keel_table_get_column_info(table.Handle, id, &info));
            (Table, Id, Type, IsBuiltIn) = (table, id, (ColumnType)info.column_type, info.built_in != 0);
            Name = Calls.Text(
                (buffer, room, needed) => keel_table_get_column_name(table.Handle, id, buffer, room, needed), table);
        }

        /// <summary>The table that it is in.</summary>
        public Table Table { get; }

        /// <summary>Its id in that table, from 1.</summary>
        public uint Id { get; }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>What it holds.</summary>
        public ColumnType Type { get; }

        /// <summary>Whether it is a map's or a population's own data, which only they change.</summary>
        public bool IsBuiltIn { get; }

        /// <summary>One cell, as an integer, a <see cref="Fixed"/> or a float.</summary>
        public T Get<T>(uint row) where T : unmanaged =>
            TryGet(row, out T value) ? value : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="Get"/>, but false if there is no such row.</summary>
        public bool TryGet<T>(uint row, out T value) where T : unmanaged
        {
            T read = default;
            KeelArray cell = Element<T>.Describe(&read, 1);
            bool exists = Table.Found(keel_table_read(Table.Handle, Id, &row, (nuint)1, &cell, null));
            value = read;
            return exists;
        }

        /// <summary>Changes one cell. Floats go only into signals.</summary>
        public void Set<T>(uint row, T value) where T : unmanaged
        {
            KeelArray cell = Element<T>.Describe(&value, 1);
            Table.Check(keel_table_write(Table.Handle, Id, &row, (nuint)1, &cell));
        }

        /// <summary>Reads every cell, in the order of <see cref="Table.GetRows()"/>, and gives their number.</summary>
        public int Read(Numbers values) => Read(null, Calls.AllRows, values);

        /// <summary>Reads the cells of some rows, one for each value.</summary>
        public void Read(ReadOnlySpan<uint> rows, Numbers values)
        {
            Calls.SameLength(rows.Length, values.Length, nameof(values));
            fixed (uint* ids = rows)
            {
                Read(ids, (nuint)rows.Length, values);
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
        public void Write(ReadOnlyNumbers values) => Write(null, Calls.AllRows, values);

        /// <summary>Writes the cells of some rows, one for each value: all of them, or none.</summary>
        public void Write(ReadOnlySpan<uint> rows, ReadOnlyNumbers values)
        {
            Calls.SameLength(rows.Length, values.Length, nameof(values));
            fixed (uint* ids = rows)
            {
                Write(ids, (nuint)rows.Length, values);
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

        private int Read(uint* rows, nuint rowCount, Numbers values)
        {
            nuint count;
            fixed (byte* first = values)
            {
                KeelArray cells = values.Describe(first);
                Table.Check(keel_table_read(Table.Handle, Id, rows, rowCount, &cells, &count));
            }
            return (int)count;
        }

        private void Write(uint* rows, nuint rowCount, ReadOnlyNumbers values)
        {
            fixed (byte* first = values)
            {
                KeelArray cells = values.Describe(first);
                Table.Check(keel_table_write(Table.Handle, Id, rows, rowCount, &cells));
            }
        }
    }
}
