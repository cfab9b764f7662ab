#nullable enable
#if KEEL_TILEMAP
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Tilemaps;

namespace Keel.Unity
{
    /// <summary>
    /// Ties a <see cref="Tilemap"/> to the costs of a <see cref="CellGrid"/>, or to a column of a table that has a row for
    /// each cell. A palette gives each tile's value: a cost, or a column's number, 0 or 1 for a bool, or id of a being.
    /// </summary>
    public sealed class TilemapLink
    {
        private readonly Tilemap tilemap;
        private readonly TableColumn? column;
        private readonly ColumnChanges changes;
        private readonly Dictionary<TileBase, Fixed> values = new Dictionary<TileBase, Fixed>();
        private readonly Dictionary<Fixed, TileBase> tiles = new Dictionary<Fixed, TileBase>();
        private readonly List<(Vector3Int Place, TileBase? Tile)> edits = new List<(Vector3Int, TileBase?)>();
        private readonly int width, count;
        private readonly Fixed empty;

        // Each cell's value when it was last read or written.
        private readonly Fixed?[] shown;

        /// <summary>Ties a tilemap to a grid, and copies nothing yet.</summary>
        /// <param name="tilemap">The tilemap.</param>
        /// <param name="palette">Tiles and their values. Of tiles with one value, the first is the one written.</param>
        /// <param name="grid">The grid.</param>
        /// <param name="origin">Where the first cell is in the tilemap.</param>
        /// <param name="empty">The cost where there is no tile; blocked by default.</param>
        public TilemapLink(Tilemap tilemap, IEnumerable<(TileBase Tile, Fixed Value)> palette, CellGrid grid,
            Vector3Int origin = default, Fixed? empty = null)
            : this(tilemap, palette.Select(entry => (entry.Tile, Cost(entry.Value))), grid.Watch(), grid.Info.Width,
                grid.CellCount, origin, Cost(empty ?? CellGrid.Blocked))
        {
            Grid = grid;
            GridKind wanted = LayoutOf(tilemap, origin, grid.Info.Layout);
            if (wanted != grid.Info.Layout)
            {
                throw new ArgumentException($"Its layout is {grid.Info.Layout}, but the tiles are {wanted}.", nameof(grid));
            }
        }

        /// <summary>
        /// The same for a column of a table whose row for x, y has the id <c>y * width + x + 1</c>.
        /// </summary>
        public TilemapLink(Tilemap tilemap, IEnumerable<(TileBase Tile, Fixed Value)> palette, TableColumn column,
            int width, Vector3Int origin = default, Fixed empty = default)
            : this(tilemap, palette, column.Watch(), width, column.Table.RowCount, origin, empty)
        {
            this.column = column;
            if (width <= 0 || count % width != 0)
            {
                throw new ArgumentException($"The table's {count} cells are no whole rows of {width}.", nameof(width));
            }
            if (!IsFixed && tiles.Keys.Append(empty).Any(value => value != value.FloorToInt()))
            {
                throw new ArgumentException($"The column `{column.Name}` takes only whole numbers.", nameof(palette));
            }
        }

        private TilemapLink(Tilemap tilemap, IEnumerable<(TileBase Tile, Fixed Value)> palette, ColumnChanges changes,
            int width, int count, Vector3Int origin, Fixed empty)
        {
            (this.tilemap, this.changes, this.width, this.count, this.empty) = (tilemap, changes, width, count, empty);
            (Origin, shown) = (origin, new Fixed?[count]);
            foreach ((TileBase tile, Fixed value) in palette)
            {
                values.Add(tile, value);
                tiles.TryAdd(value, tile);
            }
        }

        /// <summary>The grid, or null for a column.</summary>
        public CellGrid? Grid { get; }

        /// <summary>Where the first cell is in the tilemap. Rows follow the tilemap's y.</summary>
        public Vector3Int Origin { get; }

        private bool IsFixed => column is null || column.Type == ColumnType.Fixed;

        /// <summary>
        /// Makes a grid that covers a tilemap's bounds, with its tiles' costs. Hexes take the tilemap's layout. The caller
        /// disposes <see cref="Grid"/>, unless a world adopts it.
        /// </summary>
        public static TilemapLink CreateGrid(Tilemap tilemap, IEnumerable<(TileBase Tile, Fixed Value)> palette,
            GridOptions? options = null, Fixed? empty = null)
        {
            BoundsInt bounds = tilemap.cellBounds;
            options ??= new GridOptions();
            var grid = new CellGrid(
                bounds.size.x, bounds.size.y, options.With(LayoutOf(tilemap, bounds.position, options.Layout)));
            var link = new TilemapLink(tilemap, palette, grid, bounds.position, empty);
            link.Read();
            return link;
        }

        /// <summary>The id of the cell at a place of the tilemap, or 0 outside.</summary>
        public uint GetCell(Vector3Int place)
        {
            (int x, int y) = (place.x - Origin.x, place.y - Origin.y);
            return x >= 0 && x < width && y >= 0 && y < count / width ? (uint)((y * width) + x + 1) : 0;
        }

        /// <summary>Where a cell is in the tilemap.</summary>
        public Vector3Int GetPlace(uint cell) => cell - 1 < count
            ? new Vector3Int(Origin.x + ((int)(cell - 1) % width), Origin.y + ((int)(cell - 1) / width), Origin.z)
            : throw new KeelException(KeelStatus.NotFound, $"there is no cell {cell}");

        /// <summary>Sets every cell from its tile. If the palette lacks one tile, none is taken.</summary>
        public void Read()
        {
            TileBase[] block = tilemap.GetTilesBlock(new BoundsInt(Origin, new Vector3Int(width, count / width, 1)));
            Fixed[] read = block.Select((tile, index) => tile == null ? empty
                : values.TryGetValue(tile, out Fixed value) ? value
                : throw Missing($"the palette lacks the tile `{tile.name}`", (uint)index + 1)).ToArray();
            Grid?.SetCosts(read);
            uint[] rows = Enumerable.Range(1, column is null ? 0 : count).Select(id => (uint)id).ToArray();
            column?.Write(rows, IsFixed ? (ReadOnlyNumbers)read : read.Select(value => value.FloorToInt()).ToArray());
            for (int index = 0; index < count; index++)
            {
                shown[index] = read[index];
            }
        }

        /// <summary>
        /// Gives each cell that has changed the tile of its value, and returns how many it set. A tile that has the right
        /// value stays. If no tile has a cell's value, nothing is written, unless it is the empty value, which erases.
        /// </summary>
        public int Write()
        {
            ulong since = changes.Revision;
            changes.Update();
            // Until the end, so that a refusal leaves the same changes for the next call.
            ulong next = changes.Revision;
            changes.Revision = since;
            edits.Clear();
            foreach (uint cell in changes.Changed)
            {
                Plan(cell);
            }
            if (edits.Count > 0)
            {
                tilemap.SetTiles(edits.Select(edit => edit.Place).ToArray(), edits.Select(edit => edit.Tile).ToArray());
            }
            foreach (uint cell in changes.Changed)
            {
                shown[cell - 1] = ValueOf(cell);
            }
            changes.Revision = next;
            return edits.Count;
        }

        private static Fixed Cost(Fixed value) => value < 0 ? CellGrid.Blocked : value;

        // Unity shifts the odd rows of hexes. Its flat-topped ones are the same, drawn with x and y swapped.
        private static GridKind LayoutOf(Tilemap tilemap, Vector3Int origin, GridKind asked) =>
            tilemap.cellLayout == GridLayout.CellLayout.Hexagon
                ? (origin.y & 1) == 0 ? GridKind.HexOddRows : GridKind.HexEvenRows
                : asked == GridKind.Square8 ? asked : GridKind.Square4;

        private Fixed ValueOf(uint cell) => column is null ? Grid!.GetCost(cell)
            : IsFixed ? column.Get<Fixed>(cell) : column.Get<int>(cell);

        private void Plan(uint cell)
        {
            (Vector3Int place, Fixed value) = (GetPlace(cell), ValueOf(cell));
            TileBase? present = shown[cell - 1] == value ? null : tilemap.GetTile(place);
            if (shown[cell - 1] == value || (present != null && values.TryGetValue(present, out Fixed had) && had == value))
            {
                return;
            }
            if (!tiles.TryGetValue(value, out TileBase? tile) && value != empty)
            {
                throw Missing($"the palette has no tile for the value {value}", cell);
            }
            if (tile != null || present != null)
            {
                edits.Add((place, tile));
            }
        }

        private KeelException Missing(string cause, uint cell) =>
            new KeelException(KeelStatus.NotFound, $"{cause}, at {GetPlace(cell).x}, {GetPlace(cell).y}");
    }
}
#endif
