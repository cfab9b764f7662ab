#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;

namespace Keel.Unity.Editor
{
    /// <summary>Whether a build would get Keel's native library. Unity builds without it, and the game fails.</summary>
    internal static class PlayerLibraries
    {
        private const string Intel = "x86_64", Arm = "ARM64";

        // By value, since each version of Unity has dropped another of the names.
        private static readonly (uint Flag, string Cpu)[] AndroidCpus =
            { (1, "ARMv7"), (2, Arm), (4, "x86"), (8, Intel) };

        /// <summary>What the build would lack and how to mend that, or null.</summary>
        public static string? FindLack(BuildTarget target)
        {
            string[] present = PluginImporter.GetImporters(target)
                .Where(plugin => plugin.isNativePlugin
                    && Path.GetFileNameWithoutExtension(plugin.assetPath) is "keel" or "libkeel")
                .Select(plugin => plugin.GetPlatformData(target, "CPU"))
                .Where(cpu => cpu != "None")
                .ToArray();
            if (present.Length == 0)
            {
                return $"this package has no native library for {target}, so the game would not start. " +
                    "Documentation~/platforms.md lists the platforms that Keel supports, and how to pack them.";
            }
            string[] missing = CpusOf(target).Except(present, StringComparer.OrdinalIgnoreCase).ToArray();
            string setting = target == BuildTarget.Android
                ? "Target Architectures in the Player settings"
                : "Architecture in the build settings";
            return missing.Length == 0 || present.Contains("AnyCPU")
                ? null
                : $"this package has no native library for {target} on {string.Join(" or ", missing)}, so the game " +
                    $"would not start there. Set {setting} to {string.Join(" and ", present)} only.";
        }

        private static IEnumerable<string> CpusOf(BuildTarget target)
        {
            if (target == BuildTarget.Android)
            {
                return AndroidCpus.Where(one => ((uint)PlayerSettings.Android.targetArchitectures & one.Flag) != 0)
                    .Select(one => one.Cpu);
            }
            // A desktop's is x64, ARM64 or x64ARM64, in either case. It is empty where there is no choice.
            string chosen =
                EditorUserBuildSettings.GetPlatformSettings(BuildPipeline.GetBuildTargetName(target), "Architecture");
            return new[] { (Word: "x64", Cpu: Intel), (Word: Arm, Cpu: Arm) }
                .Where(one => (chosen ?? "").Contains(one.Word, StringComparison.OrdinalIgnoreCase))
                .Select(one => one.Cpu);
        }
    }
}
