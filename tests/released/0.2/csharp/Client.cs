#nullable enable
using System;
using System.IO;
using System.Linq;
using Keel;
using Released.Data;

namespace Released
{
    /// <summary>
    /// A game written for Keel 0.2: <c>Client FOLDER EMPTY_FOLDER [--store]</c>. It prints results and hashes, and
    /// nothing that Keel has worded, since wording may change.
    /// </summary>
    internal static class Client
    {
        private static void Main(string[] arguments)
        {
            using Knowledge knowledge = new Pipeline().AddSource(Path.Combine(arguments[0], "data")).Build();
            using GameRuntime runtime = new GameRuntime().Start();
            GameWorld Open(string name) =>
                runtime.Worlds.Create(name, new WorldOptions { Knowledge = knowledge, Seed = 3 });

            Play(Open("Played"), Path.Combine(arguments[0], "towns.keelsave"), isStoring: arguments.Length > 2);
            Explain(Open("Explained"));
            UseGeneratedCode(Open("Typed"));
            LookBackAndAhead(Open("Remembered"));
            UseAGrid();
            UseLinks();
        }

        private static void Say(FormattableString line) => Console.WriteLine(FormattableString.Invariant(line));

        private static void Play(GameWorld world, string savePath, bool isStoring)
        {
            using IDisposable listening = world.On("Built", built => Say($"built: {built.Tick} {(uint)built[0]}"));
            world.ActionRefused += refusal => Say($"refused: {refusal.Player} {refusal.Action} {refusal.Text}");
            world.Execute("apply @Feast to towns[t] for 3 days", ("t", 1));
            world.SubmitAction(1, "Build", 1, "Market");
            world.SubmitAction(2, "Build", 3, "Market");
            world.SubmitAction(new CommandStamp(1, tick: 40), "Build", 2, "Market");
            world.RunTicks(5);
            if (isStoring)
            {
                world.SaveFile(savePath);
            }
            world.RunTicks(48);
            Say($"played: {((Fixed)world.Query("countries[1].income")).Bits} {world.Hash:x16}");

            world.LoadFile(savePath);
            world.RunTicks(48);
            var place = new float[2];
            world.ReadPositions<float>("folk", place);
            var taxes = world.ReadColumn<Fixed>("towns", "tax").ToArray().Select(tax => tax.Bits);
            Say($"resumed: {string.Join(",", taxes)}");
            Say($"walked to column {(int)place[0]}: {world.Hash:x16}");
        }

        private static void Explain(GameWorld world)
        {
            world.Execute("towns[1].buildings.add(@Market)");
            ActionCheck poor = world.ExplainAction(2, "Build", 3, "Market");
            Preview built = world.PreviewAction(1, "Build", 2, "Market");
            StatBreakdown tax = world.ExplainStat("towns", 1, "tax");
            Say($"allowed: {poor.IsAllowed} {built.IsAllowed}, gold after: {(double)built.Changes[0].After}");
            Say($"tax: {tax.Base.Bits} {tax.Value.Bits} {tax.Modifiers[0].Through}");
            Say($"fires: {world.ExplainRule("Grow", 1).Fires}");
            Say($"state: {world.ExplainMachine("folk", 1, "brain").State}");
        }

        private static void UseGeneratedCode(GameWorld world)
        {
            var rules = new Rules(world);
            var market = world.Knowledge.Of<Building>().At<Market>();
            rules.OnBuilt(built => Say($"typed event: {built.Town.Name}"));
            rules.Towns[2].SetPeople(500);
            rules.SubmitBuild(1, rules.Towns[2], market);
            world.RunTicks(1);
            Say($"typed income: {rules.Towns[2].Owner.Income.Bits}");
        }

        private static void LookBackAndAhead(GameWorld world)
        {
            world.KeepHistory(100);
            world.RunTicks(50);
            CellWrite write = world.ExplainCell("towns[t].people", ("t", 1)).Writes.Last();
            Say($"written: {write.Tick} {write.Kind} {write.Name} {write.Line} {(long)write.After}");
            world.Rewind(30);
            using GameWorld fork = world.Fork();
            fork.RunTicks(48);
            Say($"people: {(long)world.Query("towns[1].people")}, ahead: {(long)fork.Query("towns[1].people")}");
        }

        private static void UseAGrid()
        {
            using var grid = new CellGrid(4, 3, new GridOptions { Layout = GridKind.Square8 });
            grid.SetCost(grid.GetCell(1, 0), CellGrid.Blocked);
            GridPath path = grid.FindPath(grid.GetCell(0, 0), grid.GetCell(3, 0));
            Say($"path: {string.Join(",", path.Cells.ToArray())} for {path.Cost.Bits}, sees: {grid.Sees(1, 3)}");
        }

        private static void UseLinks()
        {
            using var lords = new Table();
            TableColumn liege = lords.AddColumn("Liege", lords, new ColumnOptions { Cascade = true });
            lords.AddRows(3);
            liege.Set(3, 2u);
            lords.RemoveRows(new uint[] { 2 });
            Say($"lords left: {lords.RowCount}");
        }
    }
}
