#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Square or hexagonal cells, each with the cost of entering it, and exact shortest paths over them. The cell at x, y
    /// has the id <c>y * Width + x + 1</c>, and 0 is none. A span that is too short for an answer is refused.
    /// </summary>
    public sealed unsafe partial class CellGrid : NativeObject
    {
        /// <summary>Makes a grid whose cells all cost 1.</summary>
        public CellGrid(int width, int height, GridOptions? options = null)
            : this(Make(options, (_, raw, _, grid) => keel_grid_create(
                Calls.Count(width, nameof(width)), Calls.Count(height, nameof(height)), raw, grid)))
        {
        }

        internal CellGrid(ulong handle, NativeObject? owner = null)
            : base(handle, owner)
        {
            var info = new KeelGridInfo { struct_size = (uint)sizeof(KeelGridInfo) };
            Check(keel_grid_get_info(handle, &info));
            Info = new GridInfo(info);
        }

        private delegate int MakeCall(Arena arena, KeelGridOptions* options, ulong diagnostics, ulong* grid);

        /// <summary>The cost of a cell that cannot be entered, though it can be left; and where there is no way.</summary>
        public static Fixed Blocked => Fixed.FromBits(KEEL_GRID_BLOCKED);

        /// <summary>Its size and layout, which never change.</summary>
        public GridInfo Info { get; }

        /// <summary>How many cells there are.</summary>
        public int CellCount => Info.Width * Info.Height;

        /// <summary>Reads a PNG, a CSV or a MovingAI map.</summary>
        /// <exception cref="BadDataException">The file has an error.</exception>
        public static CellGrid Load(string path, GridOptions? options = null) =>
            new CellGrid(Make(options, (arena, raw, faults, grid) => keel_grid_load_path(
                arena.Text(Calls.NotNull(path, nameof(path)), out nuint length), length, raw, faults, grid)));

        /// <summary>Reads such a file from memory.</summary>
        /// <exception cref="BadDataException">The file has an error.</exception>
        public static CellGrid Load(DataFile file, GridOptions? options = null) =>
            new CellGrid(Make(options, (arena, raw, faults, grid) => keel_grid_load_bytes(
                arena.Text(file.Name, out nuint length), length, arena.Copy(file.Bytes.Span, out nuint size), size,
                raw, faults, grid)));

        /// <summary>The id of the cell at a column and a row, or 0 outside. An axis that wraps has no outside.</summary>
        public uint GetCell(int x, int y)
        {
            uint cell;
            Check(keel_grid_get_cell(Handle, x, y, &cell));
            return cell;
        }

        /// <summary>The column and the row of a cell.</summary>
        public (int X, int Y) GetCoordinates(uint cell)
        {
            _ = Handle;
            return cell - 1 < CellCount
                ? ((int)(cell - 1) % Info.Width, (int)(cell - 1) / Info.Width)
                : throw new KeelException(KeelStatus.NotFound, $"the grid has no cell {cell}");
        }

        /// <summary>
        /// Writes where to draw some cells, as an x and a y for each. Neighbours in line are 1 apart, and the first
        /// square has its centre at 0.5, 0.5.
        /// </summary>
        public void GetCenters(ReadOnlySpan<uint> cells, Span<float> centers)
        {
            fixed (uint* ids = cells)
            fixed (float* first = centers)
            {
                Check(keel_grid_list_centres(Handle, ids, (nuint)cells.Length, first, (nuint)centers.Length, null));
            }
        }

        /// <summary>The cost of entering a cell, or <see cref="Blocked"/>.</summary>
        public Fixed GetCost(uint cell)
        {
            long cost;
            Check(keel_grid_list_costs(Handle, &cell, (nuint)1, &cost, (nuint)1, null));
            return Fixed.FromBits(cost);
        }

        /// <summary>Writes the cost of every cell, by id.</summary>
        public void GetCosts(Span<Fixed> costs)
        {
            fixed (Fixed* first = costs)
            {
                Check(keel_grid_list_costs(Handle, null, Calls.AllRows, (long*)first, (nuint)costs.Length, null));
            }
        }

        /// <summary>Sets the cost of entering a cell. A negative one blocks it.</summary>
        public void SetCost(uint cell, Fixed cost) =>
            Check(keel_grid_set_costs(Handle, &cell, (nuint)1, (long*)&cost, (nuint)1));

        /// <summary>Sets the cost of every cell, given one for each or one for them all.</summary>
        public void SetCosts(ReadOnlySpan<Fixed> costs)
        {
            fixed (Fixed* first = costs)
            {
                Check(keel_grid_set_costs(Handle, null, Calls.AllRows, (long*)first, (nuint)costs.Length));
            }
        }

        /// <summary>The same for some cells.</summary>
        public void SetCosts(ReadOnlySpan<uint> cells, ReadOnlySpan<Fixed> costs)
        {
            fixed (uint* ids = cells)
            fixed (Fixed* first = costs)
            {
                Check(keel_grid_set_costs(Handle, ids, (nuint)cells.Length, (long*)first, (nuint)costs.Length));
            }
        }

        /// <summary>Follows which cells' costs change.</summary>
        public ColumnChanges Watch() => new ColumnChanges(this);

        /// <summary>Writes the cells next to one, blocked or not, ascending, and returns their count: 8 at most.</summary>
        public int GetNeighbors(uint cell, Span<uint> cells)
        {
            nuint count;
            fixed (uint* first = cells)
            {
                Check(keel_grid_list_neighbours(Handle, cell, first, (nuint)cells.Length, &count));
            }
            return (int)count;
        }

        /// <summary>The distance as the crow flies, or in steps on hexes.</summary>
        public Fixed GetDistance(uint from, uint to)
        {
            long distance;
            Check(keel_grid_get_distance(Handle, from, to, &distance));
            return Fixed.FromBits(distance);
        }

        /// <summary>Writes the cells at most <paramref name="radius"/> away, ascending, and returns their count.</summary>
        public int GetCellsWithin(uint cell, Fixed radius, Span<uint> cells)
        {
            nuint count;
            fixed (uint* first = cells)
            {
                Check(keel_grid_list_within(Handle, cell, radius.Bits, first, (nuint)cells.Length, &count));
            }
            return (int)count;
        }

        /// <summary>The same for the rows of a table, whose column <paramref name="places"/> has their cells or 0.</summary>
        public int GetRowsWithin(TableColumn places, uint cell, Fixed radius, Span<uint> rows)
        {
            Table table = Calls.NotNull(places, nameof(places)).Table;
            nuint count;
            fixed (uint* first = rows)
            {
                Check(keel_grid_list_rows_within(
                    Handle, table.Handle, places.Id, cell, radius.Bits, first, (nuint)rows.Length, &count).Keeping(table));
            }
            return (int)count;
        }

        private protected override int Destroy(ulong doomed) => keel_grid_destroy(doomed);

        private static ulong Make(GridOptions? options, MakeCall call)
        {
            using var arena = Arena.Create();
            using var faults = DiagnosticList.Create();
            KeelGridOptions raw = (options ?? new GridOptions()).ToNative(arena);
            ulong grid;
            faults.Conclude(call(arena, &raw, faults.Handle, &grid));
            return grid;
        }
    }
}
