#nullable enable
using System;
using System.Linq;

namespace Keel.Tests
{
    internal static class TableTests
    {
        [Test]
        public static void CellsAreReadWrittenAndComputed()
        {
            var towns = new Table();
            (TableColumn people, TableColumn tax) =
                (towns.AddColumn("People", ColumnType.Int32), towns.AddColumn("Tax", ColumnType.Fixed));
            uint first = towns.AddRows(3);
            people.Write(new[] { 120, 40, 900 });
            tax.Compute(Operation.Multiply, people, Fixed.FromRatio(1, 16));
            tax.Clamp(3, 50);
            Expect.Items("7.5 3 50", tax.ToArray<double>().AsEnumerable());

            towns.RemoveRow(first);
            Expect.Items("3 2", towns.GetRows().AsEnumerable());
            Expect.Items("People Tax", towns.Columns);
            Expect.That(!people.TryGet(first, out int _) && !towns.TryFindColumn("Gold", out _)
                && towns.FindColumn("PEOPLE").Get<long>(3) == 900);
            Expect.Refused(KeelStatus.WrongType, "People", () => people.Set(2, 1.5f));
            Expect.Refused(KeelStatus.BufferTooSmall, "", () => people.Read(new int[1]));
            Expect.Throws<NotSupportedException>(() => people.Get<short>(2));
            Expect.Throws<ArgumentException>(
                () => tax.Compute(Operation.Copy, new Table().AddColumn("Other", ColumnType.Int32)));
        }

        [Test]
        public static void NoRowsMeansNoneAndNotAll()
        {
            var table = new Table();
            TableColumn column = table.AddColumn("Value", ColumnType.Int32);
            table.AddRows(2);
            column.Write(new uint[] { 2 }, new[] { 7 });
            column.Write(Array.Empty<uint>(), Array.Empty<int>());
            table.RemoveRows(default);
            Expect.Items("0 7", column.ToArray<int>().AsEnumerable());
            Expect.Throws<ArgumentException>(() => column.Read(new uint[] { 1, 2 }, new int[1]));
        }

        [Test]
        public static void AFieldOfTheCallersStructsIsAColumn()
        {
            var table = new Table();
            TableColumn column = table.AddColumn("Value", ColumnType.Int64);
            table.AddRows(2);
            var items = new (byte Tag, long Value)[] { (1, 10), (2, 20) };
            column.Write(Numbers.Field(items.AsSpan(), ref items[0].Value));
            column.Read(Numbers.Field(items.AsSpan(), ref items[0].Tag));
            Expect.Items("(10, 10) (20, 20)", items.AsEnumerable());
            Expect.Throws<ArgumentException>(() => Numbers.Field(items.AsSpan(), ref items[1].Value));
        }
    }
}
