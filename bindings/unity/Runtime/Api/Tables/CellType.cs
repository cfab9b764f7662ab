#nullable enable
namespace Keel
{
    /// <summary>
    /// What a cell, an item or a key is. A <see cref="ColumnType"/> converts to it, a <see cref="Keel.Table"/> to a
    /// link into that table, and a <see cref="Keel.Concept"/> to a being of that concept.
    /// </summary>
    public readonly struct CellType
    {
        private CellType(ColumnType type, Table? target, string? concept) =>
            (Type, Target, Concept) = (type, target, concept);

        internal ColumnType Type { get; }

        internal Table? Target { get; }

        internal string? Concept { get; }

        /// <summary>A value of that type.</summary>
        public static implicit operator CellType(ColumnType type) => new CellType(type, null, null);

        /// <summary>The id of a row of that table. Unless both are one table or of one map, adopt both first.</summary>
        public static implicit operator CellType(Table target) =>
            new CellType(ColumnType.Link, Calls.NotNull(target, nameof(target)), null);

        /// <summary>The id of a being of that concept.</summary>
        public static implicit operator CellType(Concept concept) =>
            BeingOf(Calls.NotNull(concept, nameof(concept)).Name);

        /// <summary>The id of a being of the concept that has this name.</summary>
        public static CellType BeingOf(string concept) =>
            new CellType(ColumnType.Being, null, Calls.NotNull(concept, nameof(concept)));
    }
}
