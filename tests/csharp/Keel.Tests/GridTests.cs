#nullable enable
using System;
using System.IO;
using System.Linq;
using System.Text;
using Keel.Unity;
using UnityEngine;
using UnityEngine.Tilemaps;

namespace Keel.Tests
{
    internal static class GridTests
    {
        private static readonly TileBase Grass = new Tile { name = "Grass" }, Flowers = new Tile { name = "Flowers" },
            Wall = new Tile { name = "Wall" };

        [Test]
        public static void QueriesGiveIds()
        {
            CellGrid grid = Ring();
            (var cells, var costs, var centers) = (new uint[9], new Fixed[9], new float[2]);
            Expect.Equal((8u, 0u, (1, 2)), (grid.GetCell(1, 2), grid.GetCell(3, 0), grid.GetCoordinates(8)));
            Expect.Items("4 1 2 3 6", grid.FindPath(4, 6).Cells);
            Expect.Items("7 4", grid.FindPath(7, 5, approach: true).Cells);
            Expect.Equal((false, CellGrid.Blocked), (grid.FindPath(7, 5).IsFound, grid.GetPathCost(7, 5)));
            Expect.Equal((2u, (Fixed)3), (grid.FindNearest(7, new uint[] { 8, 2 }, out Fixed cost), cost));
            Expect.Items("1 2 4", cells.Take(grid.GetReach(1, 1, cells, costs)));
            grid.GetFlowField(new uint[] { 3 }, cells);
            Expect.Items("2 3 0 1 2 3 4 9 6", cells.AsEnumerable());
            Expect.That(grid.Sees(1, 3) && !grid.Sees(4, 6) && grid.AreConnected(5, 9) && grid.GetRegion(9) == 1);
            Expect.Items("1 2 4 5", cells.Take(grid.GetVisibleCells(1, (Fixed)1.5, cells)));
            Expect.Items("1 2 4", cells.Take(grid.GetCellsWithin(1, 1, cells)));
            Expect.Items("1 3 5", cells.Take(grid.GetNeighbors(2, cells)));
            grid.GetCenters(new uint[] { 6 }, centers);
            Expect.Equal((2.5f, 1.5f, (Fixed)2), (centers[0], centers[1], grid.GetDistance(1, 3)));
            Expect.Refused(KeelStatus.NotFound, "no cell 10", () => grid.FindPath(1, 10));

            var folk = new Table();
            TableColumn place = folk.AddColumn("Place", ColumnType.Int32);
            folk.AddRows(3);
            place.Write(new uint[] { 9, 2, 0 });
            Expect.Items("2", cells.Take(grid.GetRowsWithin(place, 1, 1, cells)));
        }

        [Test]
        public static void ALongPathReusesItsMemory()
        {
            (var grid, var path) = (new CellGrid(400, 3, new GridOptions { WrapsY = true }), new GridPath());
            Expect.That(grid.FindPath(1, 1200, path));
            Expect.Equal((401, (Fixed)400), (path.Cells.Length, path.Cost));
            Expect.NoAllocation(() => grid.FindPath(1, 1200, path));
        }

        [Test]
        public static void AFaultInAFileHasItsPlace()
        {
            var file = new DataFile("a.csv", Encoding.UTF8.GetBytes("1,1\n1,bog"));
            Expect.Holds("a.csv:2:3", Expect.Throws<BadDataException>(() => CellGrid.Load(file)).Message);
            Expect.Refused(KeelStatus.IO, "missing.csv", () => CellGrid.Load(Path.Combine("nowhere", "missing.csv")));
        }

        [Test]
        public static void AWorldAdoptsAGridAndAViewCopiesIt()
        {
            GameWorld world = new GameRuntime().Start().Worlds.Create("Test");
            CellGrid grid = world.Adopt("Land", Ring());
            grid.SetCosts(new uint[] { 1, 2 }, new Fixed[] { 7 });
            world.RunTicks(1);
            using var view = new WorldView(world);
            var costs = new Fixed[9];
            view.FindPart<CellGrid>("Land").GetCosts(costs);
            Expect.Items("7 7 1 1 -1 1 1 5 1", costs.AsEnumerable());
        }

        [Test]
        public static void ATilemapFillsAGridAndShowsItsChanges()
        {
            Tilemap tilemap = Painted(Grass, Flowers, null, Wall);
            tilemap.TestLayout = GridLayout.CellLayout.Hexagon;
            var link = TilemapLink.CreateGrid(tilemap, new (TileBase, Fixed)[] { (Grass, 1), (Flowers, 1), (Wall, -5) });
            CellGrid grid = link.Grid!;
            Expect.Equal((GridKind.HexEvenRows, 4u), (grid.Info.Layout, link.GetCell(new Vector3Int(0, 0, 0))));
            Expect.Equal((Fixed.One, CellGrid.Blocked, 0), (grid.GetCost(2), grid.GetCost(3), link.Write()));
            grid.SetCost(1, CellGrid.Blocked);
            grid.SetCost(4, 2);
            Expect.Refused(KeelStatus.NotFound, "the value 2, at 0, 0", () => link.Write());
            Expect.Items("Grass Flowers - Wall", Names(tilemap));
            grid.SetCost(4, 1);
            Expect.Equal(2, link.Write());
            Expect.Items("Wall Flowers - Grass", Names(tilemap));
            Expect.Throws<ArgumentException>(
                () => _ = new TilemapLink(tilemap, Array.Empty<(TileBase, Fixed)>(), new CellGrid(2, 2)));
        }

        [Test]
        public static void ATilemapFillsAColumn()
        {
            (Tilemap tilemap, var table) = (Painted(Wall, null, Flowers, Wall), new Table());
            TableColumn wall = table.AddColumn("Wall", ColumnType.Bool);
            table.AddRows(4);
            var link = new TilemapLink(tilemap, new (TileBase, Fixed)[] { (Wall, 1) }, wall, 2, new Vector3Int(-1, -1, 0));
            Expect.Refused(KeelStatus.NotFound, "`Flowers`, at -1, 0", link.Read);
            tilemap.SetTiles(new[] { link.GetPlace(3) }, new TileBase?[] { null });
            link.Read();
            Expect.Items("True False False True", wall.ToArray<bool>().AsEnumerable());
            wall.Write(new[] { false, true, false, true });
            Expect.Equal(2, link.Write());
            Expect.Items("- Wall - Wall", Names(tilemap));
        }

        private static CellGrid Ring() => CellGrid.Load(
            new DataFile("ring.csv", Encoding.UTF8.GetBytes("g,g,g\ng,w,g\ng,b,g")),
            new GridOptions { Legend = { ["g"] = 1, ["w"] = CellGrid.Blocked, ["b"] = 5 } });

        // Two by two, from -1, -1.
        private static Tilemap Painted(params TileBase?[] tiles)
        {
            var tilemap = new Tilemap();
            tilemap.SetTiles(tiles.Select((_, at) => new Vector3Int((at % 2) - 1, (at / 2) - 1, 0)).ToArray(), tiles);
            return tilemap;
        }

        private static System.Collections.Generic.IEnumerable<string> Names(Tilemap tilemap) =>
            tilemap.GetTilesBlock(tilemap.cellBounds).Select(tile => tile?.name ?? "-");
    }
}
