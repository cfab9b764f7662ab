using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor.AssetImporters;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public class AssetImporter : Object
    {
        public string assetPath { get; internal set; }
    }

    public class FileUtil
    {
        public static string GetPhysicalPath(string path) => path.Replace("Packages/", "Library/PackageCache/");
    }

    public class AssetPostprocessor { }

    [Flags]
    public enum ImportAssetOptions { Default = 0, ForceUpdate = 1 }

    // An asset's GUID is its path backwards, so that one cannot pass for the other, unless a .meta file gives it one.
    public sealed class AssetDatabase
    {
        public static readonly Dictionary<string, AssetImportContext> TestImports =
            new Dictionary<string, AssetImportContext>();
        public static ScriptedImporter TestImporter;

        public static string[] FindAssets(string filter) =>
            TestImports.Where(asset => filter == "t:" + asset.Value.mainObject.GetType().Name)
                .Select(asset => GUIDToAssetPath(asset.Key)).ToArray();

        public static readonly Dictionary<string, Hash128> TestCustomDependencies = new Dictionary<string, Hash128>();
        public static bool TestIsWorker;

        public static bool IsAssetImportWorkerProcess() => TestIsWorker;

        public static void RegisterCustomDependency(string dependency, Hash128 hashOfValue) =>
            TestCustomDependencies[dependency] = !TestIsWorker ? hashOfValue : throw new InvalidOperationException();

        public static int TestRefreshes { get; private set; }

        public static string GUIDToAssetPath(string guid) =>
            !Guid.TryParse(guid, out _) ? new string(guid.Reverse().ToArray())
            : Directory.GetFiles("Assets", "*.meta", SearchOption.AllDirectories)
                .Where(meta => File.ReadAllText(meta) == guid).Select(meta => meta[..^5].Replace('\\', '/'))
                    .FirstOrDefault() ?? "";

        public static string AssetPathToGUID(string path) =>
            File.Exists(path + ".meta") ? File.ReadAllText(path + ".meta") : "";

        public static void ImportAsset(string path) => File.WriteAllText(path + ".meta", Guid.NewGuid().ToString("N"));

        public static string GetAssetPath(Object assetObject) =>
            AssetImportContext.TestPaths.TryGetValue(assetObject, out string path) ? path : "";

        public static void Refresh() => TestRefreshes++;

        public static T LoadAssetAtPath<T>(string assetPath) where T : Object =>
            TestImports.TryGetValue(assetPath, out AssetImportContext import) ? import.mainObject as T : null;

        public static void ImportAsset(string path, ImportAssetOptions options) =>
            TestImporter.OnImportAsset(TestImports[path] = new AssetImportContext(path));
    }
}

namespace UnityEditor.AssetImporters
{
    [AttributeUsage(AttributeTargets.Class)]
    public class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string ext) { }
    }

    public abstract class ScriptedImporter : AssetImporter
    {
        public abstract void OnImportAsset(AssetImportContext ctx);
    }

    public class AssetImportContext
    {
        public readonly List<string> TestDependencies = new List<string>(), TestErrors = new List<string>(),
            TestWarnings = new List<string>(), TestCustomDependencies = new List<string>();
        internal static readonly Dictionary<Object, string> TestPaths = new Dictionary<Object, string>();
        private readonly List<Object> added = new List<Object>();

        internal AssetImportContext(string path) => assetPath = path;

        public string assetPath { get; }
        public Object mainObject { get; private set; }

        public void AddObjectToAsset(string identifier, Object obj)
        {
            added.Add(obj);
            TestPaths[obj] = assetPath;
        }

        public void SetMainObject(Object obj) => mainObject = added.Single(one => one == obj);
        public void DependsOnSourceAsset(string path) => TestDependencies.Add(path);
        public void DependsOnCustomDependency(string dependency) => TestCustomDependencies.Add(dependency);
        public void LogImportError(string msg, Object obj = null) => TestErrors.Add(msg);
        public void LogImportWarning(string msg, Object obj = null) => TestWarnings.Add(msg);
    }
}
