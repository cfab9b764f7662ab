#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using static System.FormattableString;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// What <see cref="WorldWindow"/> shows of a running world, as a grid of texts. It needs no engine. The setters
    /// only choose, and the texts change at the next <see cref="Refresh"/>.
    /// </summary>
    internal sealed class WorldInspector
    {
        public const int PageSize = 50;

        private const int LongestValue = 500;

        private readonly List<string> formulas = new();

        // A filter or a formula that passes a limit is too slow to try at each refresh.
        private readonly Dictionary<(string Table, string Text), string> refusals = new();
        private Knowledge? knowledge;
        private GameWorld? timed;
        private long timedTicks;
        private string order = "";

        internal enum Pages
        {
            Tables,
            Formulas,
            Profile,
        }

        public Pages Page { get; set; }

        public string World { get; set; } = "";

        public string Table { get; private set; } = "";

        public string Filter { get; private set; } = "";

        /// <summary>How many of the matching rows lie before the first in view.</summary>
        public int First { get; set; }

        public string[] Worlds { get; private set; } = Array.Empty<string>();

        /// <summary>Empty unless there is a world with rules.</summary>
        public string[] Tables { get; private set; } = Array.Empty<string>();

        public string[] Titles { get; private set; } = Array.Empty<string>();

        public string[][] Rows { get; private set; } = Array.Empty<string[]>();

        /// <summary>What the grid holds, or why it is empty.</summary>
        public string Status { get; private set; } = "";

        public void ChooseTable(string table) => (Table, Filter, order, First) = (table, "", "", 0);

        public void SetFilter(string filter)
        {
            (Filter, First) = (filter, 0);
            refusals.Clear();
        }

        /// <summary>Puts the highest of a column first, and the next time the lowest. Column 0 is the id.</summary>
        public void SortBy(int column)
        {
            string name = Titles[column].TrimEnd(' ', '↑', '↓');
            (order, First) = (column == 0 ? "" : order == "-" + name ? name : "-" + name, 0);
        }

        public void AddFormula(string formula)
        {
            refusals.Clear();
            if (formula.Trim().Length > 0 && !formulas.Contains(formula))
            {
                formulas.Add(formula);
            }
        }

        public void RemoveFormula(string formula) => formulas.Remove(formula);

        /// <summary>Reads the chosen page. With no runtime it lets go of the world, which then pays nothing.</summary>
        public void Refresh(GameRuntime? runtime)
        {
            IReadOnlyList<GameWorld> all = runtime?.Worlds.All ?? Array.Empty<GameWorld>();
            GameWorld? world = all.FirstOrDefault(one => one.Name == World) ?? runtime?.Worlds.Main;
            world ??= all.Count > 0 ? all[0] : null;
            (Worlds, World) = (all.Select(one => one.Name).ToArray(), world?.Name ?? World);
            (Tables, Titles, Rows) = (Array.Empty<string>(), Array.Empty<string>(), Array.Empty<string[]>());
            if (world is not { HasRules: true })
            {
                Time(null);
                Status = world is null ? "A world shows here in Play mode." : "This world has no rules.";
                return;
            }
            if (world.Knowledge != knowledge)
            {
                knowledge = world.Knowledge;
                refusals.Clear();
                Time(null);
            }
            Time(Page == Pages.Profile ? world : null);
            try
            {
                RuleValue tables = world.ListTables();
                Tables = tables.ToArray(table => (string)table["name"]);
                Status = Invariant($"Tick {world.Clock.Tick}. ") + Page switch
                {
                    Pages.Tables => ReadTable(world, tables),
                    Pages.Formulas => ReadFormulas(world),
                    _ => ReadProfile(world),
                };
            }
            catch (KeelException refusal)
            {
                Status = refusal.Message;
            }
        }

        private string ReadTable(GameWorld world, RuleValue tables)
        {
            if (!Tables.Contains(Table))
            {
                ChooseTable(Tables[Math.Min(1, Tables.Length - 1)]);
            }
            string[] names = tables[Array.IndexOf(Tables, Table)]["columns"].ToArray(column => (string)column["name"]);
            order = names.Contains(order.TrimStart('-')) ? order : "";
            Titles = names.Select(name => name + (order == name ? " ↑" : order == "-" + name ? " ↓" : ""))
                .Prepend("id").ToArray();
            return UnlessRefused((Table, Filter), () =>
            {
                RuleValue page = world.ReadPage(Table, Filter, order, Math.Max(First, 0), PageSize);
                First = (int)page["first"];
                Rows = page["rows"].ToArray(
                    row => row["cells"].Items.Prepend(row["id"]).Select(cell => cell.ToString()).ToArray());
                return Rows.Length == 0
                    ? "No rows."
                    : Invariant($"Rows {First + 1:N0} to {First + Rows.Length:N0} of {(long)page["matches"]:N0}.");
            });
        }

        private string ReadFormulas(GameWorld world)
        {
            string Value(string formula) => world.Query(formula).ToString() is var text && text.Length > LongestValue
                ? text.Remove(LongestValue) + "…"
                : text;

            Titles = new[] { "Formula", "Value" };
            Rows = formulas.Select(formula => new[] { formula, UnlessRefused(("", formula), () => Value(formula)) })
                .ToArray();
            return "";
        }

        private string ReadProfile(GameWorld world)
        {
            IReadOnlyList<RuleProfile> rules = world.GetRuleProfile();
            double ticks = Math.Max(timedTicks, 1), total = rules.Sum(rule => rule.Time.TotalMilliseconds);
            Titles = new[] { "Rule", "ms a tick", "Runs", "Rows", "One by one", "Runs on" };
            Rows = rules.OrderByDescending(rule => rule.Time).Select(rule => new[]
            {
                rule.Name,
                Invariant($"{rule.Time.TotalMilliseconds / ticks:0.000}"),
                Invariant($"{rule.Runs:N0}"),
                Invariant($"{rule.Rows:N0}"),
                Invariant($"{rule.RowsOneByOne:N0}"),
                (rule.IsOnBlocks ? "blocks" : "rows")
                    + (rule.Reason.Length == 0 ? "" : (rule.IsOnBlocks ? ", but " : ", since ") + rule.Reason),
            }).ToArray();
            return Invariant($"{total / ticks:0.000} ms a tick, over {timedTicks:N0} ticks.");
        }

        private string UnlessRefused((string Table, string Text) key, Func<string> read)
        {
            try
            {
                return refusals.TryGetValue(key, out string? known) ? known : read();
            }
            catch (KeelException refusal)
            {
                return refusals[key] = refusal.Message;
            }
        }

        private void Time(GameWorld? world)
        {
            if (world == timed)
            {
                return;
            }
            if (timed is { IsDisposed: false })
            {
                timed.TickEnded -= CountTick;
                if (timed.HasRules)
                {
                    timed.TimeRules(false);
                }
            }
            (timed, timedTicks) = (world, 0);
            if (world is not null)
            {
                world.TickEnded += CountTick;
                world.TimeRules(true);
            }
        }

        private void CountTick(long tick, ulong hash) => timedTicks++;
    }
}
