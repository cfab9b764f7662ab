#nullable enable
using System;

namespace Keel
{
    /// <summary>A shortest path on a grid. Keep one and pass it again, and a query makes no garbage.</summary>
    public sealed class GridPath
    {
        // Room for most paths, since one that does not fit is searched for again.
        internal uint[] Buffer = new uint[256];

        /// <summary>Whether there is a way.</summary>
        public bool IsFound => Length > 0;

        /// <summary>The sum of its steps, or <see cref="CellGrid.Blocked"/>.</summary>
        public Fixed Cost { get; internal set; } = CellGrid.Blocked;

        /// <summary>Its cells, with both ends. Good until the next query.</summary>
        public ReadOnlySpan<uint> Cells => Buffer.AsSpan(0, Length);

        internal int Length { get; set; }
    }
}
