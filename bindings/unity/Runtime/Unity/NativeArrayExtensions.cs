#nullable enable
using Unity.Collections;

namespace Keel.Unity
{
    /// <summary>
    /// Bulk calls that take a <see cref="NativeArray{T}"/> without a copy. For a call that takes a span, pass
    /// <c>AsSpan()</c>.
    /// </summary>
    public static class NativeArrayExtensions
    {
        /// <summary>Views an array as room for numbers.</summary>
        public static Numbers AsNumbers<T>(this NativeArray<T> values) where T : unmanaged =>
            Numbers.Of(values.AsSpan());

        /// <summary>Views an array as numbers to read.</summary>
        public static ReadOnlyNumbers AsReadOnlyNumbers<T>(this NativeArray<T> values) where T : unmanaged =>
            ReadOnlyNumbers.Of(values.AsReadOnlySpan());

        /// <summary>Reads every cell, and gives their number.</summary>
        public static int Read<T>(this TableColumn column, NativeArray<T> values) where T : unmanaged =>
            column.Read(values.AsNumbers());

        /// <summary>Reads the cells of some rows.</summary>
        public static void Read<T>(this TableColumn column, NativeArray<uint> rows, NativeArray<T> values)
            where T : unmanaged =>
            column.Read(rows.AsReadOnlySpan(), values.AsNumbers());

        /// <summary>Writes every cell.</summary>
        public static void Write<T>(this TableColumn column, NativeArray<T> values) where T : unmanaged =>
            column.Write(values.AsReadOnlyNumbers());

        /// <summary>Writes the cells of some rows.</summary>
        public static void Write<T>(this TableColumn column, NativeArray<uint> rows, NativeArray<T> values)
            where T : unmanaged =>
            column.Write(rows.AsReadOnlySpan(), values.AsReadOnlyNumbers());

        /// <summary>Reads the cells of some rows. <paramref name="skipGone"/> reads zero for ids that name no row.</summary>
        public static void Read<T>(this TableColumn column, NativeArray<uint> rows, NativeArray<T> values, bool skipGone)
            where T : unmanaged =>
            column.Read(rows.AsReadOnlySpan(), values.AsNumbers(), skipGone);

        /// <summary>Writes the cells of some rows. <paramref name="skipGone"/> passes over ids that name no row.</summary>
        public static void Write<T>(this TableColumn column, NativeArray<uint> rows, NativeArray<T> values, bool skipGone)
            where T : unmanaged =>
            column.Write(rows.AsReadOnlySpan(), values.AsReadOnlyNumbers(), skipGone);

        /// <summary>Gives some rows one value.</summary>
        public static void Fill<T>(this TableColumn column, NativeArray<uint> rows, T value, bool skipGone = false)
            where T : unmanaged =>
            column.Fill(rows.AsReadOnlySpan(), value, skipGone);

        /// <summary>Reads one row's list, and gives the number of its items.</summary>
        public static int Read<T>(this ListColumn<T> column, uint row, NativeArray<T> items) where T : unmanaged =>
            column.Read(row, items.AsSpan());

        /// <summary>Reads a field of a concept's members, or of every being, and gives their number.</summary>
        public static int Read<T>(this Field field, Concept? concept, NativeArray<T> values) where T : unmanaged =>
            field.Read(concept, values.AsNumbers());

        /// <summary>Fills one struct for each being.</summary>
        public static void Read<T>(this BeingLayout<T> layout, NativeArray<uint> beings, NativeArray<T> structs)
            where T : unmanaged =>
            layout.Read(beings.AsReadOnlySpan(), structs.AsSpan());

        /// <summary>Reads one field of all provinces.</summary>
        public static void ReadProvinces<T>(this ProvinceMap map, ProvinceField field, NativeArray<T> values)
            where T : unmanaged =>
            map.ReadProvinces(field, values.AsNumbers());

        /// <summary>Writes one field of all provinces.</summary>
        public static void WriteProvinces<T>(this ProvinceMap map, ProvinceField field, NativeArray<T> values)
            where T : unmanaged =>
            map.WriteProvinces(field, values.AsReadOnlyNumbers());

        /// <summary>Reads a whole column of the rules, stored or derived, and gives the number of rows.</summary>
        public static int ReadColumn<T>(this GameWorld world, string table, string column, NativeArray<T> values)
            where T : unmanaged =>
            world.ReadColumn(table, column, values.AsSpan());

        /// <summary>Writes where each row of a table with a place is to be drawn, and gives the number of rows.</summary>
        public static int ReadPositions<T>(
            this GameWorld world, string table, NativeArray<T> positions, Drawing? drawing = null)
            where T : unmanaged =>
            world.ReadPositions(table, positions.AsSpan(), drawing);

        /// <summary>Reads every agent's state, and gives their number.</summary>
        public static int GetStates(this Population population, NativeArray<uint> states, int machine = 0) =>
            population.GetStates(states.AsSpan(), machine);
    }
}
