#nullable enable
using System;
using System.Linq;

namespace Keel.Tests
{
    internal static class PatchTests
    {
        private const string First = "{ 'FRA': { '$Country': {} }, 'Knight': { '$Unit': {} }, 'Bow': { '$Unit': {} } }";

        private const string Second =
            "{ 'SCO': { '$Country': {} }, 'FRA': { '$Country': {} }, "
            + "'Wizard': { '$Unit': {} }, 'Knight': { '$Unit': {} } }";

        [Test]
        public static void APatchedMapLoadsByIdAndName()
        {
            (GameWorld old, ProvinceMap oldMap) = Start(First, 1, 1);
            oldMap.SetProvince(3, ProvinceField.Owner, oldMap.Find(MapName.CountryTag, "FRA"));
            oldMap.SetBorderOpen(2, 3, false);
            oldMap.Paths.AddProfile("Army").SetCharge(ChargeBasis.Province, 3, 5);
            old.Runtime.Update(TimeSpan.FromSeconds(100));
            Expect.Equal(24L, old.Clock.Tick);
            byte[] save = old.Save();

            (GameWorld world, ProvinceMap map) = Start(Second, 4, 60);
            (PathProfile navy, PathProfile army) = (map.Paths.AddProfile("Navy"), map.Paths.AddProfile("Army"));
            uint france = map.Find(MapName.CountryTag, "FRA");
            Expect.Items("province `1` in `Map` edge `border from 1 to 2` in `Map`", world.GetLosses(save));
            Expect.That(world.GetAdditions(save).Contains("province `4` in `Map`"));
            Expect.Refused(KeelStatus.MissingContent, "province `1`", () => world.Load(save));
            world.Load(save, acceptLosses: true);
            Expect.Equal(
                (france, false, true), (map.GetProvince(3).Owner, map.AreAdjacent(2, 3), map.AreAdjacent(4, 2)));
            Expect.Equal(("Navy", (Fixed)5), (navy.Name, army.GetCharge(ChargeBasis.Province, 3)));
            world.Runtime.Update(TimeSpan.FromSeconds(5));
            Expect.Equal(26L, world.Clock.Date.Hours);
        }

        [Test]
        public static void ARunningWorldTakesNewKnowledge()
        {
            (GameWorld world, ProvinceMap map) = Start(First, 1, 1);
            (Knowledge old, Knowledge next) = (world.Knowledge, Fixtures.Build(Second));
            Table armies = world.Adopt("Armies", new Table());
            TableColumn unit = armies.AddColumn("Unit", ColumnType.Being);
            armies.AddRows(2);
            unit.Write(new[] { old.FindBeing("Knight").Id, old.FindBeing("Bow").Id });
            world.TakeSnapshot(1);

            Expect.Items("being `Bow` in `Armies`", world.GetReloadLosses(next));
            Expect.Refused(KeelStatus.MissingContent, "Bow", () => world.Reload(next));
            Expect.Equal(old, world.Knowledge);
            world.Reload(next, acceptLosses: true);
            world.RestoreSnapshot(1);
            Expect.Equal((next, 2U), (world.Knowledge, map.Find(MapName.CountryTag, "SCO")));
            Expect.Equal((next.FindBeing("Knight").Id, 0U), (unit.Get<uint>(1), unit.Get<uint>(2)));
        }

        [Test]
        public static void ADecimalFactorGivesTheWholeNumber()
        {
            var table = new Table();
            TableColumn men = table.AddColumn("Men", ColumnType.Int32);
            table.AddRows(3);
            men.Write(new[] { 100, -100, 7 });
            men.Compute(Operation.Multiply, men, Fixed.Parse("1.2"));
            Expect.Items("120 -120 8", men.ToArray<int>().AsEnumerable());
        }

        /// <summary>The map is a road from <paramref name="first"/> through 2 to 3.</summary>
        private static (GameWorld, ProvinceMap) Start(string json, uint first, int ticksPerHour)
        {
            Knowledge knowledge = Fixtures.Build(json);
            GameWorld world = new GameRuntime().Start().Worlds.Create(
                "Test", new WorldOptions { Knowledge = knowledge, Clock = new() { TicksPerHour = ticksPerHour } });
            EdgeList road = new EdgeList().ConnectOneWay(first, 2).ConnectOneWay(2, 3);
            return (world, world.Adopt("Map", ProvinceMap.Create(road, new MapOptions { Knowledge = knowledge })));
        }
    }
}
