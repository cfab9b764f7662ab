#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Keel.Unity;
using Keel.Unity.Editor;
using UnityEditor;
using UnityEngine;

namespace Keel.Tests
{
    /// <summary>The editor's tools for a game that is playing.</summary>
    internal static class UnityPlayingTests
    {
        private const string Recipe = "Assets/Game.keeldata";
        private const string Purse = "global { gold: int }\nrule Earn every tick { gold += WAGE }";

        [Test]
        public static void SavingAFileReloadsTheWorldsOfItsAsset()
        {
            using FakeUnity unity = Project("reload", Purse.Replace("WAGE", "1"));
            KeelData data = FakeUnity.Import(Recipe);
            var heard = new List<string>();
            FakeUnity.Play(() => KeelSession.Reloaded += world => heard.Add(world.Name));
            GameWorld plain = Create("Plain", data.OpenKnowledge());
            Pipeline pipeline = data.CreatePipeline().AddMods("Mods");
            GameWorld modded = Create("Modded", pipeline.Build());
            pipeline.AddJson("Later", "not JSON");
            GameWorld own = Create("Own", new Pipeline().AddSource("Assets/Data").Build());
            string GoldAfter(string path, string text)
            {
                Look(1);
                Directory.CreateDirectory(Path.GetDirectoryName(path));
                File.WriteAllText(path, text);
                Look(2);
                Array.ForEach(new[] { plain, modded, own }, world => world.RunTicks(1));
                return $"{plain.Query("gold")} {modded.Query("gold")} {own.Query("gold")}";
            }

            Expect.Equal("1 1 1", GoldAfter("Assets/Data/game.rules.meta", ""));
            Expect.Equal("21 21 2", GoldAfter("Assets/Data/game.rules", Purse.Replace("WAGE", "@Pay.Wage * 2")));
            Expect.Items("Plain Modded", heard);
            Expect.Equal("221 221 3", GoldAfter("Assets/Data/pay.json", Fixtures.Json("{'Pay': {'$Job': {'Wage': 100}}}")));
            Expect.Equal("421 420 4", GoldAfter("Mods/tithe/a.rules", "rule Tithe every tick { gold -= 1 }"));

            Debug.TestConsole.Clear();
            Expect.Equal("621 619 5", GoldAfter("Assets/Data/game.rules", Purse.Replace("WAGE", "gould")));
            Expect.Holds("goes on with its old data: Assets/Data/game.rules:2:32", string.Join("\n", Debug.TestConsole));
            Debug.TestConsole.Clear();
            Expect.Equal("821 818 6", GoldAfter("Assets/Data/game.rules", "global { tin: int }"));
            Expect.Holds("`gold`", Debug.TestConsole[0]);
            Expect.Equal("828 824 7", GoldAfter("Assets/Data/game.rules", Purse.Replace("WAGE", "7")));

            KeelSession.ReloadsOnSave = false;
            Expect.Equal("835 830 8", GoldAfter("Assets/Data/game.rules", Purse.Replace("WAGE", "1000")));
            FakeUnity.StopPlaying();
            Look(2);
        }

        [Test]
        public static void TheWindowShowsTablesFormulasAndTheProfile()
        {
            using FakeUnity unity = Project("window", @"
                table towns { name: text = ""<b>{id}</b>""; people: int = mod(id, 100) }
                rule Begin at start { for n in range(0, 1200) { spawn(towns) } }
                rule Grow every tick for towns { people += 1 }");
            WorldWindow window = EditorWindow.GetWindow<WorldWindow>("Keel World");
            string After(string control = "", object? input = null)
            {
                GUILayout.TestInput[control] = input;
                window.OnGUI();
                GUILayout.TestInput.Clear();
                EditorApplication.TestSeconds++;
                window.OnInspectorUpdate();
                GUILayout.TestDrawn.Clear();
                window.OnGUI();
                return string.Join("|", GUILayout.TestDrawn);
            }

            Expect.Holds("in Play mode", After());
            FakeUnity.Play();
            GameWorld world = Create("Realm", FakeUnity.Import(Recipe).OpenKnowledge());
            GameFramework.Runtime.Worlds.Create("Menu");
            Expect.Holds("Rows 1 to 50 of 1,200.|id: False|name: False|people: False|1|<b>1</b>|1|2|", After());
            Expect.Holds("Rows 51 to 100 of 1,200.", After("Next", true));
            Expect.Holds("Rows 1,151 to 1,200 of", After("First row", 99_999));
            Expect.Holds("Rows 1 to 24 of 24.", After("Filter", "people > 97"));
            Expect.Holds("people ↓: False|99|<b>99</b>|99|199|", After("people", true));
            Expect.Holds("people ↑: False|98|", After("people ↓", true));
            world.RunTicks(1);
            Expect.Holds("Tick 1. Rows 1 to 36 of 36.", After());
            Expect.Holds("did you mean `people`?", After("Filter", "peeple > 1"));
            Expect.Holds("Filter: |", After("Table", "global"));

            After("Toolbar", "Formulas");
            Expect.Holds("towns[5].people|6|", After("Add a formula", "towns[5].people"));
            Expect.Holds("1 +|formula:1:", After("Add a formula", "1 +"));
            Expect.That(!After("Remove", true).Contains("towns[5]"));

            After("Toolbar", "Profile");
            world.RunTicks(20);
            Expect.Holds("over 20 ticks.", After());
            Expect.Holds("|20|24,000|0|blocks|Begin", After());
            window.OnBecameInvisible();
            world.RunTicks(20);
            After();
            Expect.Equal(TimeSpan.Zero, world.GetRuleProfile()[1].Time);
            window.OnBecameVisible();
            After();
            Expect.Holds("has no rules", After("World", "Menu"));
            After("World", "Realm");
            FakeUnity.StopPlaying();
            Expect.Holds("in Play mode", After());
        }

        private static FakeUnity Project(string name, string rules)
        {
            var unity = new FakeUnity(isEditor: true);
            unity.OpenProject(name);
            Directory.CreateDirectory("Assets/Data");
            File.WriteAllText(Recipe, Fixtures.Json("{ 'sources': ['Data'] }"));
            File.WriteAllText("Assets/Data/pay.json", Fixtures.Json("{'Pay': {'$Job': {'Wage': 10}}}"));
            File.WriteAllText("Assets/Data/game.rules", rules);
            return unity;
        }

        private static GameWorld Create(string name, Knowledge knowledge) =>
            GameFramework.Runtime.Worlds.Create(name, new WorldOptions { Knowledge = knowledge });

        private static void Look(int times)
        {
            for (int time = 0; time < times; time++)
            {
                EditorApplication.TestSeconds++;
                EditorApplication.update();
            }
        }
    }
}
