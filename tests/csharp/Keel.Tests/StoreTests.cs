#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Keel.Unity;
using Unity.Collections;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class StoreTests
    {
        private const string Goods = "{ 'Axe': { '$Item': {} }, 'Bow': { '$Item': {} }, 'Elf': { '$Folk': {} } }";

        [Test]
        public static void BoolsAndDatesHaveTheirOwnTypes()
        {
            var table = new Table();
            TableColumn paid = table.AddColumn("Paid", ColumnType.Bool, new ColumnOptions { First = true });
            TableColumn born = table.AddColumn("Born", ColumnType.Date, new ColumnOptions { First = new GameDate(48) });
            TableColumn men = table.AddColumn("Men", ColumnType.Int32, new ColumnOptions { First = 2 });
            table.AddRows(2);
            paid.Set(2, false);
            born.Write(new uint[] { 1 }, new[] { new GameDate(-5) });
            Expect.Items("True False", paid.ToArray<bool>().AsEnumerable());
            Expect.Equal((new GameDate(-5), new GameDate(48)), (born.Get<GameDate>(1), born.Get<GameDate>(2)));
            Expect.Refused(KeelStatus.WrongType, "bool", () => men.Get<bool>(1));
            Expect.Refused(KeelStatus.WrongType, "bool", () => men.Read(new bool[2]));
            Expect.Refused(KeelStatus.WrongType, "GameDate", () => men.Fill(new GameDate(1)));
            Expect.Refused(KeelStatus.WrongType, "bool", () => table.AddList<bool>("Votes", ColumnType.Int32));
            Expect.Refused(KeelStatus.WrongType, "first value",
                () => table.AddColumn("Tax", ColumnType.Fixed, new ColumnOptions { First = 0.5 }));
            Expect.Throws<ArgumentException>(
                () => table.AddColumn("Tax", ColumnType.Fixed, new ColumnOptions { First = 0.5m }));
            Expect.Items("Paid Born Men", table.Columns);
        }

        [Test]
        public static void LinksAreCheckedClearedAndCascade()
        {
            GameWorld world = NewWorld();
            (Table lords, Table armies) = (world.Adopt("Lords", new Table()), world.Adopt("Armies", new Table()));
            TableColumn lord = armies.AddColumn("Lord", lords, new ColumnOptions { Cascade = true });
            TableColumn foe = armies.AddColumn("Foe", lords);
            TableColumn arms = armies.AddColumn("Arms", world.Knowledge.FindConcept("Item"));
            lords.AddRows(2);
            armies.AddRows(2);
            lord.Write(new[] { 1, 2 });
            foe.Fill(2);
            Expect.Refused(KeelStatus.NotFound, "99999", () => foe.Set(1, 99999));
            Expect.Refused(KeelStatus.WrongType, "Elf", () => arms.Set(1, world.Knowledge.FindBeing("Elf").Id));
            Expect.Refused(KeelStatus.WrongState, "adopt", () => armies.AddColumn("Stray", new Table()));
            lords.RemoveRow(2);
            Expect.Equal((1, 1u, 0u), (armies.RowCount, lord.Get<uint>(1), foe.Get<uint>(1)));
        }

        [Test]
        public static void TextListsAndMapsAreReadWrittenAndSaved()
        {
            GameWorld world = NewWorld(), later = NewWorld();
            Table table = world.Adopt("Heroes", new Table());
            Being axe = world.Knowledge.FindBeing("Axe");
            TextColumn name = table.AddText("Name", new ColumnOptions { First = "Nobody" });
            ListColumn<uint> friends = table.AddList<uint>("Friends", table);
            var luck = table.AddList<Fixed>(
                "Luck", ColumnType.Fixed, new ColumnOptions { First = new object[] { Fixed.Parse("0.5"), 2 } });
            var bag = table.AddMap<uint, int>("Bag", CellType.BeingOf("Item"), ColumnType.Int32,
                new ColumnOptions { First = new Dictionary<Being, int> { [axe] = 3 } });
            table.AddRows(3);
            string longName = new string('龍', 500) + "\0!";
            name[2] = longName;
            friends.Set(1, new uint[] { 3, 2, 3 });
            friends.Add(1, 1);
            friends.Remove(1, 3);
            bag[1, axe.Id] += 4;
            bag.AddTo(2, axe.Id, -3);
            Expect.Equal(("Nobody", longName), (name[1], name[2]));
            Expect.Items("2 3 1", friends.ToArray(1).AsEnumerable());
            Expect.Items("0.5 2", luck.ToArray(3).AsEnumerable());
            Expect.Equal((7, 0, 3), (bag.ToDictionary(1)[axe.Id], bag.Count(2), friends.Count(1)));
            Expect.Refused(KeelStatus.BufferTooSmall, "", () => friends.Read(1, new uint[2]));
            Expect.Refused(KeelStatus.BufferTooSmall, "", () => name.Read(1, new char[2]));
            Expect.Refused(KeelStatus.NotFound, "9", () => friends.Count(9));
            Expect.Refused(KeelStatus.WrongType, "Name", () => name.Column.AsList<int>());

            Table loaded = later.Adopt("Heroes", new Table());
            TextColumn title = loaded.AddText("Title", new ColumnOptions { FormerNames = { "Word", "Name" } });
            later.Load(world.Save());
            Expect.Equal((longName, 7), (title[2], loaded.FindColumn("Bag").AsMap<uint, int>()[1, axe.Id]));

            name.Fill("");
            friends.Clear(1);
            bag.Remove(1, axe.Id);
            bag.Clear(3);
            Expect.Equal(
                (0, 0, 0, 0), (name.Read(2, default), friends.ToArray(1).Length, bag.Count(1), bag.Count(3)));
        }

        [Test]
        public static void BulkCallsPassOverRowsThatAreGoneOnlyWhenAsked()
        {
            var table = new Table();
            (TableColumn men, TextColumn name) = (table.AddColumn("Men", ColumnType.Int32), table.AddText("Name"));
            var marks = table.AddList<int>("Marks", ColumnType.Int32);
            var votes = table.AddMap<int, bool>("Votes", ColumnType.Int32, ColumnType.Bool);
            table.AddRows(3);
            uint[] rows = { 3, 9, 1 };
            int[] read = { 8, 8, 8 };
            Expect.Refused(KeelStatus.NotFound, "9", () => men.Fill(rows, 5));
            Expect.Refused(KeelStatus.NotFound, "9", () => name.Fill(rows, "x"));
            men.Fill(Array.Empty<uint>(), 4);
            men.Write(rows, new[] { 1, 2, 3 }, skipGone: true);
            men.Read(rows, read, skipGone: true);
            Expect.Items("1 0 3", read.AsEnumerable());
            men.Fill(rows, 5, skipGone: true);
            name.Fill(rows, "x", skipGone: true);
            marks.Fill(rows, read, skipGone: true);
            votes.Fill(rows, new[] { 7 }, new[] { true }, skipGone: true);
            Expect.Items("5 0 5", men.ToArray<int>().AsEnumerable());
            Expect.Equal(("x", "", 3, 0, true, false),
                (name[3], name[2], marks.Count(1), marks.Count(2), votes[1, 7], votes[2, 7]));

            using var ids = new NativeArray<uint>(3, Allocator.Temp);
            using var cells = new NativeArray<int>(3, Allocator.Temp);
            rows.CopyTo(ids.AsSpan());
            men.Fill(ids, 6, skipGone: true);
            men.Read(ids, cells, skipGone: true);
            Expect.Items("6 0 6", cells.AsReadOnlySpan());
            Expect.Equal(3, marks.Read(1, cells));
            men.Write(ids, cells, skipGone: true);
            Expect.Items("3 0 1", men.ToArray<int>().AsEnumerable());
            table.RemoveRows(rows, skipGone: true);
            Expect.Items("2", table.GetRows().AsEnumerable());
        }

        [Test]
        public static void ChangesFollowWritesRemovalsAndRollbacks()
        {
            GameWorld world = NewWorld();
            Table table = world.Adopt("Heroes", new Table());
            TextColumn name = table.AddText("Name");
            table.AddRows(3000);
            ColumnChanges changes = name.Column.Watch();
            Expect.That(changes.Update() && changes.IsEverything && changes.Changed.Length == 3000);
            Expect.That(!changes.Update());
            world.TakeSnapshot(1);
            name[5] = "Ann";
            name[6] = "";
            table.RemoveRow(2);
            changes.Update();
            Expect.Items("5", changes.Changed);
            Expect.Items("2", changes.Removed);
            world.RestoreSnapshot(1);
            changes.Update();
            Expect.Items("2 5", changes.Changed);

            // The answer outgrows the buffer, so the question is put twice.
            table.AddRows(10);
            table.RemoveRows(table.GetRows().Where(row => row <= 3000).ToArray());
            changes.Update();
            Expect.Equal((false, 10, 3000), (changes.IsEverything, changes.Changed.Length, changes.Removed.Length));
        }

        [Test]
        public static void AViewOnAnotherThreadShowsTheLastFinishedTick()
        {
            TableColumn? gold = null;
            WorldView? view = null;
            var seen = new List<string>();
            GameWorld world = Probe.InWorld((probe, step) =>
            {
                if (step == "tick")
                {
                    gold!.Set(1, probe.Total);
                    var reader = new Thread(() =>
                    {
                        view!.Update();
                        long[] cells = view.FindPart<Table>("Bank").FindColumn("Gold").ToArray<long>();
                        seen.Add($"{view.Tick}:{cells[0]},{cells[1]}");
                    });
                    reader.Start();
                    reader.Join();
                    gold.Set(2, probe.Total);
                }
            });
            gold = world.Adopt("Bank", new Table()).AddColumn("Gold", ColumnType.Int64);
            gold.Table.AddRows(2);
            world.Adopt("Map", Diamond());
            world.Adopt("Wolves", new Population(WolfMachine())).Spawn(4);
            view = new WorldView(world);
            world.RunTicks(3);
            Expect.Items("0:0,0 1:1,1 2:2,2", seen);

            Table bank = view.FindPart<Table>("BANK");
            Expect.That(bank == view.FindPart<Table>("Bank") && !view.TryFindPart("Nothing", out Table? _));
            Expect.Equal(4, view.FindPart<Population>("Wolves").Count);
            Expect.Items("1 2 4", view.FindPart<ProvinceMap>("Map").Paths.Find(1, 4).Provinces);
            Expect.Refused(KeelStatus.WrongType, "ProvinceMap", () => view.FindPart<Table>("Map"));
            Expect.Refused(KeelStatus.WrongState, "view", () => bank.AddRows());
            world.Dispose();
            Expect.Refused(KeelStatus.WrongState, "destroyed", view.Update);
            Expect.Equal(2, bank.RowCount);
            view.Dispose();
            Expect.Throws<ObjectDisposedException>(() => bank.GetRows());
        }

        [Test]
        public static void SteadyUseAllocatesNothing()
        {
            GameWorld world = NewWorld();
            Table table = world.Adopt("Heroes", new Table());
            (TextColumn name, TableColumn paid) = (table.AddText("Name"), table.AddColumn("Paid", ColumnType.Bool));
            ListColumn<uint> friends = table.AddList<uint>("Friends", table);
            var opinion = table.AddMap<uint, int>("Opinion", table, ColumnType.Int32);
            (ColumnChanges changes, var view) = (opinion.Column.Watch(), new WorldView(world));
            (uint[] rows, int[] values, char[] text) = (new uint[] { 1, 2 }, new int[2], new char[8]);
            table.AddRows(2);
            Expect.NoAllocation(() =>
            {
                Span<uint> ids = stackalloc uint[3];
                name[1] = "Ann";
                name.Read(1, text);
                paid.Fill(rows, !paid.Get<bool>(1));
                friends.Set(1, rows);
                friends.Add(1, 2);
                friends.Read(1, ids);
                opinion[1, 2] += friends.Count(1);
                opinion.Read(1, ids, values);
                changes.Update();
                view.Update();
            });
            Expect.Items("1", changes.Changed);
        }

        private static GameWorld NewWorld() =>
            new GameRuntime().Start().Worlds.Create("Test", new WorldOptions { Knowledge = Build(Goods) });
    }
}
