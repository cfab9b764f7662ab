#nullable enable
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class Table
    {
        // One object for each id, so that they compare equal however they were found.
        private readonly ConcurrentDictionary<uint, TableColumn> columns = new();

        /// <summary>Every column, in order of id.</summary>
        public IReadOnlyList<TableColumn> Columns =>
            Enumerable.Range(1, (int)Info.column_count).Where(HasColumn).Select(id => GetColumn((uint)id)).ToArray();

        // A reload may have dropped it.
        private bool HasColumn(int id)
        {
            var info = new KeelColumnInfo { struct_size = (uint)sizeof(KeelColumnInfo) };
            return keel_table_get_column_info(Handle, (uint)id, &info) == 0;
        }

        /// <summary>Adds a column of zeros, or gives the one that has this name and type already.</summary>
        public TableColumn AddColumn(string name, ColumnType type)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            Check(keel_table_add_column(Handle, text.Bytes, text.Length, (uint)type, &id));
            return GetColumn(id);
        }

        /// <summary>
        /// Adds a column of a type, of links into a table, or of beings of a concept. One that has this name and type
        /// already keeps its cells, and takes the options.
        /// </summary>
        public TableColumn AddColumn(string name, CellType type, ColumnOptions? options = null) =>
            Declare(name, type.Type, default, type, options);

        /// <summary>Adds a column of text, likewise.</summary>
        public TextColumn AddText(string name, ColumnOptions? options = null) =>
            AddColumn(name, ColumnType.Text, options).AsText();

        /// <summary>Adds a column of lists, likewise. Ids of beings and rows are <c>uint</c>.</summary>
        public ListColumn<T> AddList<T>(string name, CellType items, ColumnOptions? options = null) where T : unmanaged
        {
            Element<T>.TagFor(items.Type);
            return Declare(name, ColumnType.List, default, items, options).AsList<T>();
        }

        /// <summary>Adds a column of maps, likewise. Keys are integers, beings or links.</summary>
        public MapColumn<TKey, TValue> AddMap<TKey, TValue>(
            string name, CellType keys, CellType values, ColumnOptions? options = null)
            where TKey : unmanaged
            where TValue : unmanaged
        {
            Element<TKey>.TagFor(keys.Type);
            Element<TValue>.TagFor(values.Type);
            return Declare(name, ColumnType.Map, keys, values, options).AsMap<TKey, TValue>();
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

        private TableColumn Declare(string name, ColumnType type, CellType key, CellType item, ColumnOptions? options)
        {
            using var text = new Utf8(name, nameof(name));
            using var arena = Arena.Create();
            KeelColumnOptions raw = (options ?? new ColumnOptions()).ToNative(type, key, item, arena);
            uint id;
            Check(keel_table_declare_column(Handle, text.Bytes, text.Length, &raw, &id)
                .Keeping(key.Target).Keeping(item.Target));
            return GetColumn(id);
        }

        private TableColumn GetColumn(uint id) =>
            columns.GetOrAdd(id, (key, table) => new TableColumn(table, key), this);
    }
}
