#nullable enable
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Keel.Unity;
using Keel.Unity.Editor;
using UnityEditor;
using UnityEditor.Build;
using UnityEngine;
using UnityEngine.LowLevel;

namespace Keel.Tests
{
    internal static class UnityDataTests
    {
        private const string Samples = "bindings/unity/Samples~/", Recipe = "Assets/Resources/QuickStart.keeldata";

        [Test]
        public static void TheQuickStartRunsFromItsBakedData()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("quick", (Samples + "QuickStart", "Assets"));
            Expect.Equal("", FakeUnity.Import(Recipe).Errors);
            Expect.Items("Assets/Data/Creatures.json", AssetDatabase.TestImports[Recipe].TestDependencies);
            Directory.Delete("Assets", recursive: true);

            var script = (MonoBehaviour)Activator.CreateInstance(
                Assembly.Load("Keel.Samples").GetType("KeelQuickStart.QuickStart"));
            FakeUnity.Play();
            FakeUnity.Send(script, "Start");
            Time.TestDeltaTime = 1;
            PlayerLoop.TestRunFrame();
            FakeUnity.StopPlaying();
            FakeUnity.Send(script, "OnDestroy");
            Expect.Items("log: 2 January 1 AD: the hero has 5 of 50 hit points", Debug.TestConsole);
        }

        [Test]
        public static void TheSampleGameReachesItsHashFromAnAsset()
        {
            string wanted = File.ReadLines("examples/README.md")
                .First(line => line.StartsWith("Final hash: ", StringComparison.Ordinal));
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("game", (Samples + "SampleGame", "Assets"), ("examples/data", "Assets/data"),
                ("examples/map", "Assets/map"), ("examples/mods", "Assets/mods"));
            Expect.Equal("", FakeUnity.Import("Assets/Resources/EightCrowns.keeldata").Errors);
            var script = (MonoBehaviour)Activator.CreateInstance(
                Assembly.Load("Keel.Samples").GetType("EightCrowns.SampleGame"));
            FakeUnity.Send(script, "Start");
            for (int frame = 0; frame < 200; frame++)
            {
                FakeUnity.Send(script, "Update");
            }
            FakeUnity.Send(script, "OnGUI");
            FakeUnity.Send(script, "OnDestroy");
            Expect.Items("log: " + wanted, Debug.TestConsole);
            Expect.Holds("Fenreach Horde", GUI.TestLabels.Last());
        }

        [Test]
        public static void BadDataShowsInTheConsoleAndStopsABuild()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("bad", (Samples + "QuickStart", "Assets"));
            FakeUnity.Import(Recipe);
            KeelTools.Project = KeelTools.Open().Add(new KeelDataGenerator());
            Action build = FakeUnity.Build;
            build();
            File.WriteAllText("Assets/Data/New.json", Fixtures.Json("{ 'Elf': { '$inherits': 'Hiro' } }"));
            Expect.Holds("Assets/Data/New.json:1:", Expect.Throws<BuildFailedException>(build).Message);
            Expect.Holds("Hiro", AssetDatabase.TestImports[Recipe].TestErrors[0]);
            Expect.Refused(KeelStatus.BadData, "Hiro", () => FakeUnity.Import(Recipe).OpenKnowledge());

            foreach ((string recipe, string fault) in new[] { ("nonsense", "JSON"), ("{}", "nothing to bake"),
                ("{ 'sources': ['Gone'] }", "Gone") })
            {
                File.WriteAllText(Recipe, Fixtures.Json(recipe));
                Expect.Holds(fault, FakeUnity.Import(Recipe).Errors);
            }
        }

        [Test]
        public static void ARecipeBakesWorkbooksAndDeclaresEncodings()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("western", (Samples + "QuickStart", "Assets"), ("examples/map", "Assets/Map"),
                ("bindings/godot/tests/data/named", "Assets/Books"));
            static byte[] Western(string text) => text.Select(letter => (byte)letter).ToArray();
            File.WriteAllBytes("Assets/Old.csv", Western("id,$concepts\n\u00C9p\u00E9e,Item"));
            File.WriteAllBytes("Assets/Map/definition.csv", Western("1;1;2;3;\u00C5land"));
            File.WriteAllText("Assets/Map/default.map", "sea_starts = { 1 }");
            const string Roots = "'sources': ['../Old.csv', '../Books/bows.xlsx'], 'map': '../Map'";
            File.WriteAllText(Recipe, Fixtures.Json("{ " + Roots + " }"));
            Expect.Holds("Old.csv:2:1", FakeUnity.Import(Recipe).Errors);

            File.WriteAllText(Recipe, Fixtures.Json("{ " + Roots + ", 'encoding': 'latin1', 'mapEncoding': 'latin1' }"));
            KeelData data = FakeUnity.Import(Recipe);
            using Knowledge knowledge = data.OpenKnowledge();
            Expect.That(knowledge.FindBeing("\u00C9p\u00E9e").Exists);
            Expect.Equal(9, knowledge["Longbow.Damage"].As<int>());
            using ProvinceMap map = data.LoadMap();
            Expect.Equal("\u00C5land", map.GetName(MapName.Province, 1));
            Expect.Equal(ProvinceFlags.Water, map.GetProvince(1).Flags);
        }

        [Test]
        public static void ANewFileIsBakedWithTheGamesLoaders()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("watched", (Samples + "QuickStart", "Assets"));
            KeelData before = FakeUnity.Import(Recipe);
            KeelData After(bool didDomainReload, params string[] imported)
            {
                KeelDataWatcher.OnPostprocessAllAssets(
                    imported, Array.Empty<string>(), Array.Empty<string>(), Array.Empty<string>(), didDomainReload);
                return AssetDatabase.LoadAssetAtPath<KeelData>(Recipe);
            }

            Expect.That(After(true, "Assets/Database/Other.json") == before && After(false, Recipe) == before);
            File.WriteAllText(
                "Assets/Data/More.json", Fixtures.Json("{ 'Ogre': { '$Giant': {} }, 'Club': { '$Item': {} } }"));
            File.WriteAllText("Assets/Data/Troll.ini", "Speed=2");
            KeelData after = After(false, "Assets/Data/Troll.ini");
            Expect.Equal(3, after.CreatePipeline().AddJson(
                "Mod", Fixtures.Json("{ 'Troll': { 'Speed': { '$add': 1 } } }")).Build()["Troll.Speed"].As<int>());
            Expect.Throws<InvalidOperationException>(() => after.LoadMap());
        }

        [Test]
        public static void AnAssetDependsOnTheSchemaTheLoadersAndTheVersion()
        {
            AssetDatabase.TestCustomDependencies.Clear();
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("dependent", (Samples + "QuickStart", "Assets"));
            File.WriteAllText(Recipe, "a failed import depends on them too");
            FakeUnity.Import(Recipe);
            string name = AssetDatabase.TestImports[Recipe].TestCustomDependencies.Single();
            string hashed = AssetDatabase.TestCustomDependencies[name].TestSource;
            Expect.Holds(Schema.Discovered.Json, hashed);
            Expect.Holds($"LineLoader {typeof(KnowledgeTests).Module.ModuleVersionId}", hashed);
            Expect.Holds(KeelLibrary.Version.ToString(), hashed);

            AssetDatabase.TestCustomDependencies.Clear();
            AssetDatabase.TestIsWorker = true;
            FakeUnity.LoadDomain();
            AssetDatabase.TestIsWorker = false;
            Expect.Equal(0, AssetDatabase.TestCustomDependencies.Count);
        }

        [Test]
        public static void DataInAPackageIsReadFromWhereThePackageLies()
        {
            const string InPackage = "Packages/com.studio.data/Resources/QuickStart.keeldata";
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("packaged", (Samples + "QuickStart", "Library/PackageCache/com.studio.data"));
            Expect.Equal("", FakeUnity.Import(InPackage).Errors);
            Expect.Items(
                "Packages/com.studio.data/Data/Creatures.json", AssetDatabase.TestImports[InPackage].TestDependencies);
        }

        [Test]
        public static void TheLinkerKeepsWhatReflectionReaches()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("linked");
            var xml = System.Xml.Linq.XDocument.Load(new KeelLinker().GenerateAdditionalLinkXmlFile(null!, null!));
            string[] kept = xml.Descendants("type").Select(type => type.Attribute("fullname").Value).ToArray();
            Expect.Items("", new[] { "Keel.Tests.SubsystemTests/Speaker", "Keel.Tests.Generated.Vitals",
                "Keel.Tests.Generated.VitalsArmour" }.Except(kept));
        }
    }
}
