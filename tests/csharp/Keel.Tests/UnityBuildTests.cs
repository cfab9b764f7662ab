#nullable enable
using System.Linq;
using System.Reflection;
using Keel.Unity.Editor;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;

namespace Keel.Tests
{
    internal static class UnityBuildTests
    {
        [Test]
        public static void ATestInAnEditorFolderHidesOnlyItself()
        {
            Assembly scripts = Assembly.Load("Assembly-CSharp-Editor");
            Expect.Items("Game YamlLoader", GameTypes.All()
                .Where(type => type.Assembly == scripts && type.IsPublic | type.IsNested).Select(type => type.Name));
        }

        [Test]
        public static void OnlyAnAssemblyWithNUnitAndATestsNameIsLeftOut()
        {
            string[] withNUnit = { "Game.Tests", "GameEditorTests", "game.tests", "PlayMode", "Contest", "Testudo" };
            ILookup<string, string> referrers = withNUnit.Select(user => (User: user, Used: "nunit.framework"))
                .Concat(withNUnit.Append("Test.Drive").Select(user => (User: user, Used: "Keel.Api")))
                .ToLookup(reference => reference.Used, reference => reference.User);
            Expect.That(GameTypes.Users(referrers).SetEquals(new[] { "Contest", "Testudo", "Test.Drive" }));
        }

        [Test]
        public static void ABuildForATargetWithNoLibraryFails()
        {
            using var unity = new FakeUnity(isEditor: true);
            PluginImporter.TestAdd("Assets/Plugins/libother.a", BuildTarget.iOS, "ARM64");
            PluginImporter.TestAdd("Assets/Plugins/keel.dll", BuildTarget.StandaloneWindows, "None");
            foreach (BuildTarget target in new[] { BuildTarget.iOS, BuildTarget.WebGL, BuildTarget.StandaloneWindows })
            {
                Expect.Holds($"no native library for {target},", Expect.Throws<BuildFailedException>(
                    () => new KeelBuildHook().OnPreprocessBuild(BuildReport.TestFor(target))).Message);
            }
            PluginImporter.TestAdd("Assets/Plugins/libkeel.a", BuildTarget.iOS, "ARM64");
            Expect.Equal(null, PlayerLibraries.FindLack(BuildTarget.iOS));
        }

        [Test]
        public static void EveryProcessorOfABuildNeedsALibrary()
        {
            using var unity = new FakeUnity(isEditor: true);
            PluginImporter.TestAdd("Android/libkeel.so", BuildTarget.Android, "ARM64");
            PlayerSettings.Android.targetArchitectures = AndroidArchitecture.ARM64 | AndroidArchitecture.ARMv7;
            Expect.Holds(
                "on ARMv7, so the game would not start there. Set Target Architectures in the Player settings to ARM64",
                PlayerLibraries.FindLack(BuildTarget.Android));
            PlayerSettings.Android.targetArchitectures = AndroidArchitecture.ARM64;
            Expect.Equal(null, PlayerLibraries.FindLack(BuildTarget.Android));

            const BuildTarget Mac = BuildTarget.StandaloneOSX;
            string? Lack(string architecture)
            {
                EditorUserBuildSettings.TestSettings[(BuildPipeline.GetBuildTargetName(Mac), "Architecture")] =
                    architecture;
                return PlayerLibraries.FindLack(Mac);
            }

            PluginImporter.TestAdd("arm64/libkeel.dylib", Mac, "ARM64");
            Expect.Equal(null, Lack("arm64"));
            Expect.Holds("on x86_64,", Lack("x64ARM64"));
            PluginImporter.TestAdd("x86_64/libkeel.dylib", Mac, "x86_64");
            Expect.Equal(null, Lack("x64ARM64"));
        }
    }
}
