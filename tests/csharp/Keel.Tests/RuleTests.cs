#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Keel.Unity;
using UnityEngine;
using UnityEngine.LowLevel;

namespace Keel.Tests
{
    internal static class RuleTests
    {
        [Test]
        public static void HeldTablesFollowTheRules()
        {
            static Knowledge Rules(string columns) => new Pipeline().AddSource("Base", new DataFile("a.rules", $@"
                table towns {{ {columns} }}
                global {{ fallen: int }}
                rule Found at start {{ spawn(towns); spawn(towns) }}
                rule Fall on remove for towns {{ fallen += id }}")).Build();
            using GameRuntime runtime = new GameRuntime().Start();
            GameWorld world = runtime.Worlds.Create("A", new WorldOptions { Knowledge = Rules("gold: int; fame: int") });
            Table towns = world.FindPart<Table>("towns");
            (TableColumn gold, TableColumn fame) = (towns.FindColumn("gold"), towns.FindColumn("fame"));
            towns.RemoveRow(2);
            Expect.Equal((2, 1), ((int)world.Query("fallen"), towns.RowCount));

            world.Reload(Rules("coin: fixed, was gold"), acceptLosses: true);
            Expect.Equal(("coin", ColumnType.Fixed, gold), (gold.Name, gold.Type, towns.Columns.Single()));
            Expect.Refused(KeelStatus.NotFound, "`fame`", () => fame.Get<long>(1));
        }

        [Test]
        public static void ValuesConvertBothWays()
        {
            GameWorld world = Start();
            Being market = world.Knowledge.FindBeing("Market");
            Expect.Equal("[1, 2]", world.Query("top(10, t in towns where t.owner == c: t.tax)", ("c", 1)).ToString());
            RuleValue[] values =
            {
                long.MinValue, Fixed.Parse("-0.5"), true, "", "sixteen bytes..é", new GameDate(48), market,
                RuleValue.List("a", "seventeen letters"), RuleValue.List(RuleValue.List(1, 2), RuleValue.List(3)),
                RuleValue.Map((market, 5)), RuleValue.List(Enumerable.Range(0, 70_000), number => number),
            };
            foreach (RuleValue value in values)
            {
                Expect.Equal(value, world.Query("a", ("a", value)));
            }
            Expect.Equal((3000, 30.0, (Fixed)3000, "Paris", 1u), ((int)world.Query("towns[1].people"),
                (double)world.Query("towns[1].tax"), (Fixed)world.Query("towns[1].people"),
                (string)world.Query("towns[1].name"), (uint)world.Query("towns[1].owner")));
            Expect.Equal((market, false), ((Being)world.Query("@Market"), ((Being)world.Query("none")).Exists));
            world.Execute("countries[1].opinion[countries[2]] -= 5");
            Expect.Equal(-5, (int)world.Query("countries[1].opinion").Find(2));

            Expect.Refused(KeelStatus.WrongType, "whole number", () => _ = (int)world.Query("0.5"));
            Expect.Throws<OverflowException>(() => _ = (uint)world.Query("-1"));
            Expect.Refused(KeelStatus.BadData, "did you mean `people`", () => world.Query("towns[1].peeple"));
            Expect.Throws<ArgumentException>(() => world.Query("a", ("a", Start().Knowledge.FindBeing("Market"))));
            RuleValue deep = Enumerable.Range(0, 17).Aggregate((RuleValue)1, (inner, _) => RuleValue.List(inner));
            Expect.Refused(KeelStatus.LimitExceeded, "16", () => world.Query("a", ("a", deep)));
            Expect.Equal((true, false), (world.HasRules, Probe.InWorld().HasRules));
            Expect.Refused(KeelStatus.WrongState, "no rules", () => Probe.InWorld().Query("1"));
        }

        [Test]
        public static void ACellIsExplainedAndTheWorldRewinds()
        {
            GameWorld world = Start();
            Expect.Refused(KeelStatus.WrongState, "keeps no history", () => world.ExplainCell("plagues"));
            Expect.Equal(false, world.HistoryStart.HasValue);
            world.KeepHistory(100);
            world.RunTicks(50);
            CellHistory history = world.ExplainCell("towns[t].people", ("t", 1));
            CellWrite last = history.Writes[1];
            Expect.Equal((0L, 0L, 2), (history.Since, history.Omitted, history.Writes.Count));
            Expect.Equal((48L, "rule", "Grow", "towns", 3010, 3020),
                (last.Tick, last.Kind, last.Name, last.Mod, (int)last.Before, (int)last.After));
            world.Rewind(47);
            Expect.Equal((0L, 3010), (world.HistoryStart ?? -1, (int)world.Query("towns[1].people")));
        }

        [Test]
        public static void AForkPlaysAheadAndEndsWithItsRuntime()
        {
            GameWorld world = Start();
            Expect.Refused(KeelStatus.WrongState, "`Chronicle` takes part", () => world.Fork());
            CellGrid grid = world.Adopt("ground", new CellGrid(4, 4));
            GameWorld fork = world.Fork(rulesOnly: true);
            var heard = new List<string>();
            using IDisposable listening = fork.On("Built", built => heard.Add($"{built[1]}"));
            fork.SubmitAction(1, "Build", 1, "Market");
            fork.RunTicks(30);
            Expect.Items("Market", heard);
            Expect.Equal((0, 0), ((int)world.Query("tick"), world.Get<Chronicle>().Heard.Count));
            Expect.Equal(false, ReferenceEquals(grid, fork.FindPart<CellGrid>("ground")));
            world.SubmitAction(1, "Build", 1, "Market");
            world.RunTicks(30);
            Expect.Equal(world.Hash, fork.Hash);
            fork.Dispose();
            Expect.Equal((true, true, false), (fork.IsDisposed, fork.Runtime.IsDisposed, world.IsDisposed));
        }

        [Test]
        public static void ActionsRaiseEventsAndRefusals()
        {
            GameWorld world = Start();
            var heard = new List<string>();
            void Refused(ActionRefusal refusal) =>
                heard.Add($"{refusal.Player}.{refusal.Sequence} {refusal.Action}: {refusal}");
            IDisposable listening = world.On("built", built => heard.Add($"{built.Tick} {built[0]} {built[1]}"));
            world.ActionRefused += Refused;
            world.SubmitAction(1, "Build", 1, "Market");
            world.Submit(Command.ActionKind, world.EncodeAction("Build", 3, "Market"), new CommandStamp(2));
            world.RunTicks(1);
            Expect.Items("1 1 Market 2.1 Build: You need 50 gold", heard);
            Expect.Items("[1, Market]", world.Get<Chronicle>().Heard);

            listening.Dispose();
            world.ActionRefused -= Refused;
            Expect.Equal(5, world.SubmitAction(new CommandStamp(1, tick: 5), "Build", 2, "Market").Tick);
            world.RunTicks(4);
            var left = new GameEvent[8];
            world.DrainEvents(left, out _);
            Expect.Equal((2, 1), (heard.Count, left.Count(one => one.Kind == RuleEvent.KindOf("Built"))));
            Expect.Refused(KeelStatus.NotFound, "did you mean `Built`", () => world.On("Biult", _ => { }));
            Expect.Refused(KeelStatus.NotFound, "did you mean `Build`", () => world.SubmitAction(1, "Biuld"));
            Expect.Refused(KeelStatus.WrongType, "`town`", () => world.SubmitAction(1, "Build", true, "Market"));
            Expect.Refused(KeelStatus.InvalidArgument, "cut short", () => world.ReadEvent(default, new byte[3]));
        }

        [Test]
        public static void TooltipsAreTyped()
        {
            GameWorld world = Start();
            world.Execute("towns[1].buildings.add(@Market); apply @Feast to towns[1] for 2 days");
            world.SetTranslations(
                new Dictionary<string, string> { ["You need {kind.Cost} gold"] = "{kind.Cost} écus" });
            ActionCheck poor = world.ExplainAction(2, "Build", 3, "Market");
            Expect.Equal((false, "50 écus", true, 50.0), (poor.IsAllowed, poor.Text, poor.Requirements[0].IsMet,
                (double)poor.Requirements[1].Values["kind.Cost"]));
            Preview built = world.PreviewAction(1, "Build", 2, "Market");
            Expect.Items("write write emit", built.Changes.Select(change => change.Kind));
            Expect.Equal((true, 50.0, 100.0),
                (built.IsAllowed, (double)built.Changes[0].After, (double)world.Query("countries[1].gold")));
            Expect.That(!world.PreviewAction(2, "Build", 2, "Market").IsAllowed);
            Expect.That(world.Preview("plagues += random(1, n)", ("n", 6)) is { IsRandom: true, IsAllowed: true });
            Expect.Equal(2, (int)world.Preview("countries[1].opinion[countries[2]] += 5").Changes[0].Key);

            StatBreakdown tax = world.ExplainStat("towns", 1, "tax");
            Expect.That(tax.Value == 48 && tax.Base == 30 && tax.Min == Fixed.Zero && tax.Max is null);
            Expect.Items("Market add buildings  Feast percent  hour 48",
                tax.Modifiers.Select(one => $"{one.Being} {one.Part} {one.Through} {one.Until}"));
            RuleExplanation small = world.ExplainRule("Grow", 2);
            Expect.That(!small.Fires && small.Conditions[0].Holds == false);
            Expect.That(small.Conditions[0].Values["people"] == 1000);
            MachineExplanation brain = world.ExplainMachine("folk", 1, "brain");
            Expect.Equal(("Idle", "Seek", false),
                (brain.State, brain.Transitions[0].Target, brain.Transitions[0].Fires));
            Expect.Refused(KeelStatus.NotFound, "no row 9", () => world.ExplainStat("towns", 9, "tax"));
        }

        [Test]
        public static void ColumnsAndPositionsMakeNoGarbage()
        {
            GameWorld world = Start();
            Expect.Items("30 10 10", world.ReadColumn<Fixed>("towns", "tax"));
            Expect.Items("True False False", world.ReadColumn<bool>("towns", "is_large"));
            Expect.Refused(KeelStatus.WrongType, "bool", () => world.ReadColumn<bool>("countries", "player"));
            Expect.Refused(KeelStatus.BufferTooSmall, "3", () => world.ReadColumn<float>("towns", "tax", new float[2]));

            (var flat, var upright, var taxes) = (new float[2], new[] { new Vector3(0, 7, 0) }, new float[3]);
            var ground = new Drawing { YOffset = 2, XScale = 2, Progress = 0.5 };
            (string, RuleValue)[] town = { ("t", 1) };
            Expect.Equal(1, world.ReadPositions<float>("folk", flat));
            world.RunTicks(1);
            Expect.NoAllocation(() =>
            {
                world.ReadPositions<Vector3>("folk", upright, ground);
                world.ReadColumn<float>("towns", "tax", taxes);
                taxes[2] = (float)world.Query("towns[t].tax", town);
            });
            Expect.Equal((2 * (flat[0] + 0.75f), 7f, flat[1]), (upright[0].x, upright[0].y, upright[0].z));
            Expect.Items("30 10 30", taxes.AsEnumerable());
            Expect.Throws<NotSupportedException>(() => world.ReadPositions<double>("folk", new double[2]));
        }

        [Test]
        public static void AHostSizesGridsAndReadsTheProfile()
        {
            GameWorld world = Start(new WorldOptions { GridWidth = 20, GridHeight = 10 });
            Expect.Equal((20, 10), (world.GetGrid("tiles").Width, world.GetGrid("tiles").Height));
            world.ResizeGrid("tiles", 9, 3);
            Expect.Equal(27, world.FindPart<Table>("tiles").RowCount);
            world.TimeRules(true);
            world.RunTicks(48);
            RuleProfile grow = world.GetRuleProfile().Single(rule => rule.Name == "Grow");
            Expect.Equal((2L, 6L, 45, "game.rules"), (grow.Runs, grow.Rows, grow.Line, Path.GetFileName(grow.File)));
            Expect.Refused(KeelStatus.WrongState, "first tick", () => world.ResizeGrid("tiles", 9, 4));
        }

        [Test]
        public static void GeneratedCodePlaysTheGameWhateverItsNames()
        {
            GameWorld world = Start(mod: "tests/rules/awkward.rules");
            var rules = new Towns.Rules(world);
            var market = world.Knowledge.Of<Towns.Building>().At<Towns.Market>();
            var heard = new List<string>();
            rules.OnBuilt(built => heard.Add($"{built.Town.Name} {built.Kind}"));
            rules.OnProclaimed(speech => heard.Add($"{speech.Words} {speech.HeardIn[0].Owner.Being}"));
            Towns.TownsRow lyon = rules.Towns[2];
            rules.Towns[2].SetPeople(500);
            rules.Towns[3].SetBuildings(new[] { market });
            rules.Countries[1].SetOpinion(new Dictionary<Towns.CountriesRow, long> { [rules.Countries[2]] = -5 });
            Expect.Equal((1L, 2L, 4), (rules.Tiles[18].X, rules.Tiles[18].Y, rules.Tiles[18].Neighbours.Count));
            Expect.That(rules.ExplainBuild(1, lyon, market).IsAllowed);
            Expect.That(!rules.PreviewBuild(2, lyon, market).IsAllowed);
            rules.SubmitBuild(1, lyon, market);
            rules.SubmitProclaim(1, "Hail", rules.Towns.Rows.Reverse().ToArray());
            rules.SubmitSwitch(1, 4, default, 0, "said");
            world.RunTicks(1);
            Expect.Items("Lyon Market Hail ENG", heard);
            Expect.Equal(((Fixed)37, market, -5L),
                (lyon.Owner.Income, lyon.Buildings[0], lyon.Owner.Opinion[rules.Countries[2]]));
            var taxes = new Fixed[3];
            Expect.Equal((3, (Fixed)7, (Fixed)12), (rules.Towns.ReadTax(taxes), taxes[1], taxes[2]));

            Towns.ClassRow awkward = rules.Class[(uint)world.Execute("return spawn(class)")];
            awkward.SetWorld(9);
            rules.SetU9f8d(true);
            Expect.Equal((9L, true, 4L, "said"), (awkward.World_, rules.U9f8d, rules.Row, rules.Value));
        }

        [Test]
        public static void UnityShipsRulesAndShowsTheirFaultsInTheConsole()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("rules", ("examples/towns", "Assets/Data"));
            File.WriteAllText("Assets/Game.keeldata", Fixtures.Json("{ 'sources': ['Data'] }"));
            KeelData data = FakeUnity.Import("Assets/Game.keeldata");
            Expect.That(UnityEditor.AssetDatabase.TestImports["Assets/Game.keeldata"].TestDependencies
                .Contains("Assets/Data/game.rules"));
            File.WriteAllText("Assets/Data/more.rules", "\nrule Leak every day { plauges += 1 }");
            Expect.Holds("Assets/Data/more.rules:2:", FakeUnity.Import("Assets/Game.keeldata").Errors);
            Directory.Delete("Assets", recursive: true);
            Debug.TestConsole.Clear();

            FakeUnity.Play(() => KeelSession.StartsAutomatically = false);
            GameWorld world = GameFramework.Start(_ => { }).Worlds
                .Create("Test", new WorldOptions { Knowledge = data.OpenKnowledge() });
            world.Execute("towns[2].people = 7; print(\"hello\")");
            Time.TestDeltaTime = 1;
            PlayerLoop.TestRunFrame();
            Expect.Equal((2, "log: Keel: hello"), (Debug.TestConsole.Count, Debug.TestConsole[0]));
            Expect.Holds("error: Keel: Assets/Data/game.rules:46:", Debug.TestConsole[1]);
            Expect.Equal(3010, (int)world.Query("towns[1].people"));
        }

        private static GameWorld Start(WorldOptions? options = null, string? mod = null)
        {
            Pipeline pipeline = new Pipeline(Schema.Empty).AddSource("examples/towns");
            options ??= new WorldOptions();
            options.Knowledge = (mod is null ? pipeline : pipeline.AddSource(mod)).Build();
            return new GameRuntime().Add(() => new Chronicle()).Start().Worlds.Create("Test", options);
        }

        [Subscribes("Built")]
        [SubsystemOptions(IsDiscovered = false)]
        private sealed class Chronicle : WorldSubsystem, IOnEvent
        {
            public List<RuleValue> Heard { get; } = new();

            public void OnEvent(in GameEvent happened, ReadOnlySpan<byte> payload) =>
                Heard.Add(World.ReadEvent(happened, payload).Arguments);
        }
    }
}
