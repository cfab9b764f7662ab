#nullable enable
using System;
using System.IO;
using System.Linq;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class MapTests
    {
        [Test]
        public static void ProvincesAndCountriesChange()
        {
            ProvinceMap map = Diamond();
            (var ids, ulong revision) = (new uint[5], 0UL);
            Expect.Equal(5, map.GetChangedProvinces(ref revision, ids));
            uint france = map.AddCountry("FRA", 0x0000FF, "France", capital: 2),
                sea = map.AddTerrain(new TerrainOptions("Sea") { Flags = ProvinceFlags.Water, MoveCost = 3 });
            map.WriteProvinces(ProvinceField.Owner, new uint[] { 2, 4 }, new[] { france, france });
            map.SetProvince(5, ProvinceField.Terrain, sea);
            map.SetCountryColor(france, 0xFF);
            map.SetCountryFlags(france, 4);
            Expect.Items("2 4 5", ids.Take(map.GetChangedProvinces(ref revision, ids)));
            Expect.Items("2 4", ids.Take(map.GetProvincesOf(france, ids)));
            map.ReadProvinces(ProvinceField.Controller, ids);
            Expect.Items("0 1 0 1 0", ids.AsEnumerable());
            Expect.Equal((2, 4u, "France", france), (map.GetCountry(france).OwnedCount, map.GetCountry(france).Flags,
                map.GetName(MapName.Country, france), map.Find(MapName.CountryTag, "fra")));
            Expect.Equal((ProvinceFlags.Water, (Fixed)3), (map.GetProvince(5).Flags, map.GetTerrain(sea).MoveCost));
            Expect.Refused(KeelStatus.NotFound, "9", () => map.GetProvince(9));
            var events = new GameEvent[32];
            Expect.Items("2 4", events.Take(map.DrainEvents(events, out _))
                .Where(one => one.Kind == EventKind.OwnerChanged).Select(one => one.Subject));
        }

        [Test]
        public static void EdgesAreAskedAboutAndChanged()
        {
            ProvinceMap map = Diamond();
            Expect.That(map.AreAdjacent(1, 2) && !map.AreAdjacent(4, 5) && map.AreAdjacent(4, 5, Crossing.Any));
            Expect.Items("2 3", map.GetNeighbors(4).AsEnumerable());
            Expect.Equal("river", map.GetName(MapName.EdgeKind, map.GetEdge(map.FindEdge(3, 1)).Kind));
            (var edges, ulong revision) = (new uint[10], map.Info.Revision);
            map.FindEdges(new uint[] { 1, 1 }, new uint[] { 2, 4 }, edges.AsSpan(0, 2));
            Expect.Items("1 0", edges.Take(2));
            map.SetEdgeLengths(new uint[] { 1 }, new Fixed[] { 7 });
            map.SetEdgesOpen(new uint[] { 2 }, false);
            Expect.Items("1 2", edges.Take(map.GetChangedEdges(ref revision, edges)));
            map.SetBorderOpen(2, 4, false);
            Expect.Equal((3, 2), (map.GetStatistics().ClosedEdgeCount, map.LabelRegions(edges)));
            Expect.Throws<ArgumentException>(() => new EdgeList().Connect(1, 2).Connect(2, 3, 1));

            var kinds = ProvinceMap.Create(new EdgeList().Connect(1, 2, kind: "ford|ferry").Connect(2, 3, kind: "pass"));
            Expect.Equal("pass", kinds.GetName(MapName.EdgeKind, kinds.GetEdge(kinds.FindEdge(2, 3)).Kind));
            Expect.Throws<ArgumentException>(() => new EdgeList().Connect(1, 2, kind: "ford\nferry"));
        }

        [Test]
        public static void AnImageLoadsFromAFolderOrFromMemory()
        {
            ProvinceMap map = SampleMap();
            DataFile[] files = Directory.GetFiles("examples/map")
                .Select(path => new DataFile(path, File.ReadAllBytes(path))).ToArray();
            Expect.Equal(map.Info.EdgeCount, ProvinceMap.Load(files).Info.EdgeCount);
            ProvinceInfo province = map.GetProvince(281);
            var pixels = new ushort[map.Info.Width * map.Info.Height];
            map.CopyIdImage(pixels);
            Expect.Equal((281u, 281), (map.GetProvinceAt(province.AnchorX, province.AnchorY),
                pixels[(province.AnchorY * map.Info.Width) + province.AnchorX]));
            Expect.Holds("provinces.png", Expect.Throws<BadDataException>(
                () => ProvinceMap.Load(new[] { new DataFile("provinces.png", "no picture") })).Message);
        }
    }
}
