using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEditor
{
    public enum BuildTarget
    {
        StandaloneOSX = 2, StandaloneWindows = 5, iOS = 9, Android = 13, StandaloneWindows64 = 19, WebGL = 20,
        StandaloneLinux64 = 24
    }

    [Flags]
    public enum AndroidArchitecture : uint { None = 0, ARMv7 = 1, ARM64 = 2, X86_64 = 8, All = 0xffffffff }

    public sealed class PlayerSettings
    {
        public static class Android
        {
            public static AndroidArchitecture targetArchitectures { get; set; }
        }
    }

    public class BuildPipeline
    {
        public static string GetBuildTargetName(BuildTarget targetPlatform) => "name of " + targetPlatform;
    }

    public class EditorUserBuildSettings
    {
        public static readonly Dictionary<(string, string), string> TestSettings =
            new Dictionary<(string, string), string>();

        public static string GetPlatformSettings(string platformName, string name) =>
            TestSettings.TryGetValue((platformName, name), out string value) ? value : "";
    }

    public sealed class PluginImporter : AssetImporter
    {
        public static readonly List<PluginImporter> TestAll = new List<PluginImporter>();
        private BuildTarget target;
        private string cpu;

        public bool isNativePlugin => true;

        public static void TestAdd(string path, BuildTarget target, string cpu) =>
            TestAll.Add(new PluginImporter { assetPath = path, target = target, cpu = cpu });

        public static PluginImporter[] GetImporters(BuildTarget platform) =>
            TestAll.Where(plugin => plugin.target == platform).ToArray();

        public string GetPlatformData(BuildTarget platform, string key) =>
            platform == target && key == "CPU" ? cpu : "";
    }
}

namespace UnityEditor.Build.Reporting
{
    public struct BuildSummary
    {
        public BuildTarget platform { get; internal set; }
    }

    public sealed class BuildReport
    {
        public BuildSummary summary { get; private set; }

        public static BuildReport TestFor(BuildTarget target) =>
            new BuildReport { summary = new BuildSummary { platform = target } };
    }
}

namespace UnityEditor.Compilation
{
    public static class CompilationPipeline
    {
        public static string GetAssemblyNameFromScriptPath(string sourceFilePath) =>
            sourceFilePath.Contains("/Editor/") ? "Assembly-CSharp-Editor.dll" : "Assembly-CSharp.dll";
    }
}
