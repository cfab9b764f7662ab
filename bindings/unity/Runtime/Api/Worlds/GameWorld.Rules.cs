#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // The rules of its knowledge: formulas, columns, movers and the profile.
    public sealed unsafe partial class GameWorld
    {
        private static readonly Drawing UsualDrawing = new();

        /// <summary>Whether its knowledge has rules. Without them, what asks about rules is refused.</summary>
        public bool HasRules
        {
            get
            {
                uint has;
                Check(keel_world_has_rules(Handle, &has));
                return has != 0;
            }
        }

        /// <summary>
        /// The value of a formula, which can change nothing. It is compiled once for its text, so pass what varies as
        /// arguments: <c>Query("towns[t].people", ("t", 3))</c>. With an array that you keep, a number is no garbage.
        /// </summary>
        public RuleValue Query(string formula, params (string Name, RuleValue Value)[] arguments)
        {
            using var arena = Arena.Create();
            return new RuleCall(arena, knowledge, formula, arguments).Answer(this,
                (ulong world, in RuleCall call, KeelRuleValue* buffer, nuint room, nuint* needed) => keel_world_query(
                    world, call.Text, call.Length, call.Arguments, call.Count, RuleCall.Stride, buffer, room, needed));
        }

        /// <summary>
        /// Runs statements, and gives what they return. Like a write to a table, it belongs in the set-up or in a tick.
        /// </summary>
        public RuleValue Execute(string statements, params (string Name, RuleValue Value)[] arguments)
        {
            using var arena = Arena.Create();
            var call = new RuleCall(arena, knowledge, statements, arguments);
            Check(keel_world_execute(Handle, call.Text, call.Length, call.Arguments, call.Count, RuleCall.Stride));
            return call.Answer(this, (ulong _, in RuleCall _, KeelRuleValue* buffer, nuint room, nuint* needed) =>
                keel_last_result(buffer, room, needed));
        }

        /// <summary>
        /// Reads a whole column of numbers or ids, be it stored, derived or a stat, in the order of
        /// <see cref="Table.GetRows()"/>, and gives the number of rows. It makes no garbage.
        /// </summary>
        public int ReadColumn<T>(string table, string column, Span<T> values) where T : unmanaged
        {
            Check(ReadColumn(table, column, values, out int count));
            return count;
        }

        /// <summary>The same, into a new array.</summary>
        public T[] ReadColumn<T>(string table, string column) where T : unmanaged
        {
            (T[] values, int count) = (Array.Empty<T>(), 0);
            while (!Fitted(ReadColumn<T>(table, column, values, out count)))
            {
                values = new T[count];
            }
            Array.Resize(ref values, count);
            return values;
        }

        /// <summary>
        /// Writes where each row of a table with a place is to be drawn, eased between ticks, in the order of
        /// <see cref="Table.GetRows()"/>, and gives the number of rows. It makes no garbage.
        /// </summary>
        /// <typeparam name="T">A float, or a struct of floats such as a vector or a matrix.</typeparam>
        /// <param name="table">The table's name.</param>
        /// <param name="positions">Gets x and y for each row. Its other floats are left as they are.</param>
        /// <param name="drawing">Where they go and how they are scaled; by default into the first two floats.</param>
        public int ReadPositions<T>(string table, Span<T> positions, Drawing? drawing = null) where T : unmanaged
        {
            if (typeof(T) != typeof(float) && (typeof(T).IsPrimitive || sizeof(T) % sizeof(float) != 0))
            {
                throw new NotSupportedException($"{typeof(T).Name} is no float, and no struct of floats.");
            }
            using var text = new Utf8(table, nameof(table));
            KeelDrawing raw = (drawing ?? UsualDrawing).ToNative();
            nuint floats = (nuint)(sizeof(T) / sizeof(float)), needed;
            raw.stride = raw.stride != 0 ? raw.stride : Math.Max((uint)floats, 2);
            fixed (T* first = positions)
            {
                Check(keel_world_read_positions(
                    Handle, text.Bytes, text.Length, &raw, (float*)first, (nuint)positions.Length * floats, &needed));
            }
            return (int)(needed / raw.stride);
        }

        /// <summary>The shape of one of the rules' grids.</summary>
        public GridInfo GetGrid(string grid)
        {
            using var text = new Utf8(grid, nameof(grid));
            var info = new KeelGridInfo { struct_size = (uint)sizeof(KeelGridInfo) };
            Check(keel_world_get_grid(Handle, text.Bytes, text.Length, &info));
            return new GridInfo(info);
        }

        /// <summary>
        /// Gives a grid another size, before the first tick. The cells that it keeps stay at their x and y.
        /// </summary>
        public void ResizeGrid(string grid, int width, int height)
        {
            using var text = new Utf8(grid, nameof(grid));
            Check(keel_world_resize_grid(Handle, text.Bytes, text.Length, Calls.Count(width, nameof(width)),
                Calls.Count(height, nameof(height))));
        }

        /// <summary>Starts or stops timing the rules. Either clears the profile.</summary>
        public void TimeRules(bool isOn) => Check(keel_world_time_rules(Handle, Calls.Flag(isOn)));

        /// <summary>What each rule has cost, in the order that they run.</summary>
        public IReadOnlyList<RuleProfile> GetRuleProfile() => default(RuleCall)
            .Answer(this, (ulong world, in RuleCall _, KeelRuleValue* buffer, nuint room, nuint* needed) =>
                keel_world_get_rule_profile(world, buffer, room, needed))
            .ToArray(record => new RuleProfile(record));

        /// <summary>
        /// For a debugging tool: each table's <c>name</c>, its count of <c>rows</c>, and its <c>columns</c>, each with
        /// a <c>name</c>, a <c>type</c> and a <c>kind</c>.
        /// </summary>
        public RuleValue ListTables() => default(RuleCall)
            .Answer(this, (ulong world, in RuleCall _, KeelRuleValue* buffer, nuint room, nuint* needed) =>
                keel_world_list_tables(world, buffer, room, needed));

        /// <summary>
        /// Some rows of a table as text: how many the filter <c>matches</c>, the <c>first</c> that is given, and the
        /// <c>rows</c>, each with its <c>id</c> and <c>cells</c>. The filter is a condition as after <c>where</c>. The
        /// order is a column, with a <c>-</c> before it for the highest first.
        /// </summary>
        public RuleValue ReadPage(string table, string filter = "", string order = "", int first = 0, int count = 100) =>
            Explain((buffer, room, needed) =>
            {
                using var name = new Utf8(table, nameof(table));
                using var condition = new Utf8(filter, nameof(filter));
                using var column = new Utf8(order, nameof(order));
                return keel_world_read_page(Handle, name.Bytes, name.Length, condition.Bytes, condition.Length,
                    column.Bytes, column.Length, Calls.Count(first, nameof(first)), Calls.Count(count, nameof(count)),
                    buffer, room, needed);
            });

        private int ReadColumn<T>(string table, string column, Span<T> values, out int count) where T : unmanaged
        {
            using var tableText = new Utf8(table, nameof(table));
            using var columnText = new Utf8(column, nameof(column));
            (uint kind, nuint needed) = (0, 0);
            int status;
            fixed (T* first = values)
            {
                KeelArray array = Element<T>.Describe(first, values.Length, Element<T>.Only);
                status = keel_world_read_column(Handle, tableText.Bytes, tableText.Length, columnText.Bytes,
                    columnText.Length, &array, &kind, &needed);
            }
            count = (int)needed;
            ColumnType cells = kind == KEEL_RULE_BOOL ? ColumnType.Bool : kind == KEEL_RULE_DATE ? ColumnType.Date : 0;
            if (status == KEEL_OK && Element<T>.Only != 0 && Element<T>.Only != cells)
            {
                // A bool that holds a 2 must not be left behind.
                values.Slice(0, count).Clear();
                Elements.CheckCells(Element<T>.Only, cells);
            }
            return status;
        }

        private void HearLog(in KeelStep step) => KeelLog.Write(
            step.id == 1 ? KeelLogLevel.Error : KeelLogLevel.Print,
            Encoding.UTF8.GetString(Runtime.ReadAttached(step)));
    }
}
