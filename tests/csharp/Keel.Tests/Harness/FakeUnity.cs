#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Keel.Unity;
using Keel.Unity.Editor;
using UnityEditor;
using UnityEditor.Build.Reporting;
using UnityEngine;
using UnityEngine.LowLevel;

namespace Keel.Tests
{
    /// <summary>Drives the package as Unity would, finding its hooks by their attributes.</summary>
    internal sealed class FakeUnity : IDisposable
    {
        private const BindingFlags Any =
            BindingFlags.Static | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        private readonly string checkout = Directory.GetCurrentDirectory();

        public FakeUnity(bool isEditor)
        {
            (Application.TestIsEditor, Time.TestDeltaTime) = (isEditor, 0.25f);
            Debug.TestConsole.Clear();
            PlayerLoop.SetPlayerLoop(PlayerLoop.GetDefaultPlayerLoop());
            AssetDatabase.TestImports.Clear();
            AssetDatabase.TestImporter = new KeelDataImporter();
            PluginImporter.TestAll.Clear();
            PluginImporter.TestAdd("Plugins/libkeel.so", BuildTarget.StandaloneLinux64, "x86_64");
            if (isEditor)
            {
                LoadDomain();
            }
        }

        public static void LoadDomain()
        {
            Invoke(MethodsOf(typeof(KeelDataImporter).Assembly)
                .Where(method => method.IsDefined(typeof(InitializeOnLoadMethodAttribute))));
            EditorApplication.CallbackFunction? delayed = EditorApplication.delayCall;
            EditorApplication.delayCall = null;
            delayed?.Invoke();
        }

        /// <summary>Starts a run. The game's own start-up code comes between Keel's two hooks.</summary>
        public static void Play(Action? afterAssembliesLoaded = null)
        {
            void Run(RuntimeInitializeLoadType type) => Invoke(MethodsOf(typeof(KeelLoop).Assembly)
                .Where(method =>
                    method.GetCustomAttribute<RuntimeInitializeOnLoadMethodAttribute>()?.loadType == type));

            Application.TestIsPlaying = true;
            Run(RuntimeInitializeLoadType.SubsystemRegistration);
            afterAssembliesLoaded?.Invoke();
            Run(RuntimeInitializeLoadType.BeforeSceneLoad);
        }

        public static void StopPlaying()
        {
            EditorApplication.TestChange(PlayModeStateChange.ExitingPlayMode);
            Application.TestQuit();
            Application.TestIsPlaying = false;
            EditorApplication.TestChange(PlayModeStateChange.EnteredEditMode);
        }

        public static void Build() =>
            new KeelBuildHook().OnPreprocessBuild(BuildReport.TestFor(BuildTarget.StandaloneLinux64));

        /// <summary>Calls a method that Unity finds by its name.</summary>
        public static void Send(MonoBehaviour script, string message) =>
            script.GetType().GetMethod(message, Any).Invoke(script, null);

        /// <summary>Makes an empty project the current folder, with copies of some of the checkout's folders.</summary>
        public void OpenProject(string name, params (string From, string To)[] folders)
        {
            string project = Path.Combine(Path.GetFullPath(Fixtures.Scratch), name);
            Directory.CreateDirectory(project);
            foreach ((string from, string to) in folders)
            {
                foreach (string file in Directory.GetFiles(
                    Path.Combine(checkout, from), "*", SearchOption.AllDirectories))
                {
                    string copy = Path.Combine(project, to, Path.GetRelativePath(Path.Combine(checkout, from), file));
                    Directory.CreateDirectory(Path.GetDirectoryName(copy));
                    File.Copy(file, copy);
                }
            }
            Directory.SetCurrentDirectory(project);
        }

        public static KeelData Import(string path)
        {
            AssetDatabase.ImportAsset(path, ImportAssetOptions.Default);
            return (KeelData)(Resources.TestAssets[Path.GetFileNameWithoutExtension(path)] =
                AssetDatabase.LoadAssetAtPath<KeelData>(path));
        }

        public void Dispose()
        {
            Directory.SetCurrentDirectory(checkout);
            Application.TestIsPlaying = false;
            KeelSession.FreeAll();
        }

        private static IEnumerable<MethodInfo> MethodsOf(Assembly assembly) =>
            assembly.GetTypes().SelectMany(type => type.GetMethods(Any));

        private static void Invoke(IEnumerable<MethodInfo> hooks) =>
            hooks.ToList().ForEach(hook => hook.Invoke(null, null));
    }
}
