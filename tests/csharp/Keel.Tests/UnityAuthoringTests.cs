#nullable enable
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Threading;
using Keel.Unity;
using Keel.Unity.Editor;
using UnityEditor;
using UnityEditor.Build;
using UnityEngine;

namespace Keel.Tests
{
    internal static class UnityAuthoringTests
    {
        private const string Recipe = "Assets/Resources/QuickStart.keeldata";

        [Test]
        public static void ASettingsFileIsFoundAfterAMove()
        {
            using FakeUnity unity = Editor("moved");
            KeelTools.Project.Save(new Look { Size = 9 });
            Expect.Equal("Assets/Settings/Look.json", KeelTools.Project.GetPath<Look>());
            File.Move("Assets/Settings/Look.json", "Assets/Renamed.json");
            File.Move("Assets/Settings/Look.json.meta", "Assets/Renamed.json.meta");

            ToolProject later = KeelTools.Open();
            Expect.Equal((9, "Assets/Renamed.json"), (later.Load<Look>().Size, later.GetPath<Look>()));
            later.Save(new Look { Size = 10 });
            Expect.Equal((10, false), (KeelSettings.Load<Look>().Size, File.Exists("Assets/Settings/Look.json")));
            File.Delete("Assets/Renamed.json");
            Expect.Equal((1, "Assets/Settings/Look.json"), (later.Load<Look>().Size, later.GetPath<Look>()));
        }

        [Test]
        public static void ABuildDeliversOnlyWhatTheGameReads()
        {
            using FakeUnity unity = Editor("delivered");
            KeelTools.Project.AddSettings<SettingsTests.Notes>().Save(new Look { Tint = new Color(0, 1, 0, 1) });
            int refreshes = AssetDatabase.TestRefreshes;
            Build();
            Build();
            Expect.Items(
                "log: Keel: generated Keel, Look, Notes log: Keel: everything is up to date", Debug.TestConsole);
            Expect.Equal(refreshes + 1, AssetDatabase.TestRefreshes);
            string delivered = Directory.GetFiles("Assets/Keel/Resources/Keel/Settings").Single();

            Application.TestIsEditor = false;
            Resources.TestAssets.Remove("Keel/Settings/Look");
            Expect.Holds(
                "did not run", Expect.Throws<InvalidOperationException>(() => KeelSettings.Load<Look>()).Message);
            Resources.TestAssets["Keel/Settings/Look"] = new TextAsset(File.ReadAllText(delivered));
            Expect.Equal(1, KeelSettings.Load<Look>().Tint.g);
            Expect.Holds("not in a build",
                Expect.Throws<InvalidOperationException>(() => KeelSettings.Load<SettingsTests.Notes>()).Message);
            string kept =
                KeelLinker.Describe(new[] { typeof(Look), typeof(SettingsTests.Waves), typeof(SettingsTests.Notes) });
            Expect.Items("Notes", new[] { "Look", "Group", "EngineValues", "Colour", "Notes" }.Where(
                type => !kept.Contains(type + "\"")));
        }

        [Test]
        public static void ABuildWritesCodeAndFailsOnBadDataWithTheDiagnostic()
        {
            using FakeUnity unity = Editor("built");
            KeelTools.Project.Save(new KeelProjectSettings
            {
                codeFile = "Assets/Game.g.cs",
                codeName = "Realm",
                schemaFile = "Project/schema.json"
            });
            Build();
            Expect.Holds("namespace Realm", File.ReadAllText("Assets/Game.g.cs"));
            Expect.Holds("$schema", File.ReadAllText("Project/schema.json"));
            Expect.That(KeelTools.Project.GetMetadata<KeelMetadata>("Keel").Beings.Contains("Hero"));
            KeelData baked = AssetDatabase.LoadAssetAtPath<KeelData>(Recipe);
            Build();
            Expect.That(AssetDatabase.LoadAssetAtPath<KeelData>(Recipe) == baked);

            File.WriteAllText("Assets/Data/Elf.json", Fixtures.Json("{ 'Elf':\n{ '$inherits': 'Hiro' } }"));
            string failure = Expect.Throws<BuildFailedException>(Build).Message;
            Expect.Holds("the generator `Keel` failed: Assets/Data/Elf.json:2:16: error: ", failure);
            Expect.Holds("did you mean `Hero`?", failure);
            Expect.Holds("<a href=\"Assets/Data/Elf.json\" line=\"2\">",
                Debug.TestConsole.First(line => line.StartsWith("error", StringComparison.Ordinal)));
            File.Delete("Assets/Data/Elf.json");
            Build();

            KeelTools.Project.Save(new KeelProjectSettings { schemaFile = "Assets/Data/Creatures.json" });
            Expect.Holds("would be read as data", Expect.Throws<BuildFailedException>(Build).Message);
            KeelTools.Project.Save(new KeelProjectSettings { data = "Assets/Gone.keeldata" });
            Expect.Holds("there are " + Recipe, Expect.Throws<BuildFailedException>(Build).Message);
            File.WriteAllText(Recipe, "nonsense");
            Expect.Holds(Recipe + ": This is not JSON", Expect.Throws<BuildFailedException>(Build).Message);
        }

        [Test]
        public static void ThePageEditsSettingsAndShowsADamagedFile()
        {
            using FakeUnity unity = Editor("page");
            SettingsProvider page = KeelSettingsPage.Create();
            string Enter(string label, object value)
            {
                GUILayout.TestInput[label] = value;
                page.OnGUI("");
                Expect.Equal(0, GUILayout.TestInput.Count);
                EditorApplication.delayCall();
                EditorApplication.delayCall = null;
                return Drawn(() => page.OnGUI(""));
            }

            Expect.Holds("Look: stale|File: Assets/Settings/Look.json|Size: 4", Enter("Size", 4));
            KeelTools.Project.Save(new Look { Size = 5 });
            Enter("Tint", "{ \"b\": 1 }");
            Expect.Equal(
                (5, new Color(0, 0, 1, 1)), (KeelTools.Project.Load<Look>().Size, KeelTools.Project.Load<Look>().Tint));
            Expect.Holds("\"b\":1", Enter("Tint", "{ blue"));
            Expect.Holds("not JSON", Debug.TestConsole.Single());
            Expect.Holds("Keel: stale", Enter("Run Look", true));
            Expect.That(!Enter("Generate", true).Contains("stale"));
            File.WriteAllText("Assets/Settings/Look.json", "{ oops");
            Expect.Holds("Error: Assets/Settings/Look.json:1:3", Enter("Reload", true));
        }

        [Test]
        public static void TheWindowShowsSubsystemsTheirTimeAndTheWorlds()
        {
            using var unity = new FakeUnity(isEditor: true);
            KeelWindow window = EditorWindow.GetWindow<KeelWindow>("Keel");
            string Shown()
            {
                window.OnInspectorUpdate();
                return Drawn(window.OnGUI);
            }

            Expect.Holds("in Play mode", Shown());
            FakeUnity.Play(
                () => KeelSession.Configuring += runtime => runtime.Add(() => new Probe((_, _) => Thread.Sleep(20))));
            GameWorld world = GameFramework.Runtime.Worlds.Create("Realm");
            GameFramework.Runtime.Worlds.Create("Menu").IsActive = false;
            Expect.Holds("Global subsystems: |    WorldManager: |", Shown());
            world.RunTicks(1);
            Time.TestFrameCount += 20;
            string shown = Shown();
            TimeSpan spent = world.Get<Probe>().TimeSpent;
            Expect.That(spent > TimeSpan.Zero);
            Expect.Holds("Realm: main, running, tick 1|", shown);
            Expect.Holds(
                $"    Probe: {(spent.TotalMilliseconds / 20).ToString("0.000", CultureInfo.CurrentCulture)} ms a frame",
                shown);
            Expect.Holds("Menu: inactive, tick 0", shown);
            window.OnDisable();
            Expect.That(!GameFramework.Runtime.MeasuresTime);
            FakeUnity.StopPlaying();
            Expect.Holds("in Play mode", Shown());
        }

        [Test]
        public static void CodeIsNotWrittenInANamespaceThatAScriptHasTaken()
        {
            using FakeUnity unity = Editor("namesake");
            System.Reflection.Assembly.Load("Assembly-CSharp-Editor");
            const string Code = "Assets/Editor/Data.g.cs";
            void Name(string name) => KeelTools.Project.Save(new KeelProjectSettings { codeFile = Code, codeName = name });

            Name("Game.Data");
            Expect.Holds("such as `GameData`", Expect.Throws<BuildFailedException>(Build).Message);
            Expect.That(!File.Exists(Code));
            Name("GameData");
            Build();
            Expect.Holds("namespace GameData", File.ReadAllText(Code));
        }

        // The tests' own generators would be discovered too, so the project is given just these.
        private static FakeUnity Editor(string name)
        {
            var unity = new FakeUnity(isEditor: true);
            unity.OpenProject(name, ("bindings/unity/Samples~/QuickStart", "Assets"));
            FakeUnity.Import(Recipe);
            Expect.Equal(1, KeelTools.Project.Generators.Count(generator => generator.Name == "Keel"));
            KeelTools.Project = KeelTools.Open().Add(new KeelDataGenerator()).AddSettings<Look>();
            return unity;
        }

        private static void Build() => FakeUnity.Build();

        private static string Drawn(Action draw)
        {
            GUILayout.TestDrawn.Clear();
            draw();
            return string.Join("|", GUILayout.TestDrawn);
        }

        [ToolSettings("Look", Location = SettingsLocation.Asset, Delivery = SettingsDelivery.Runtime)]
        private sealed class Look
        {
            public int Size = 1;
            public Color Tint;
        }
    }
}
