#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// Bakes again for what an importer cannot declare: a file that is new in a folder. After a recompile it also tries
    /// failed assets again.
    /// </summary>
    internal sealed class KeelDataWatcher : AssetPostprocessor
    {
        public static IEnumerable<string> DataAssets() =>
            AssetDatabase.FindAssets("t:" + nameof(KeelData)).Select(AssetDatabase.GUIDToAssetPath).Distinct();

        [MenuItem("Tools/Keel/Bake Data")]
        public static void BakeAll()
        {
            foreach (string asset in DataAssets())
            {
                AssetDatabase.ImportAsset(asset, ImportAssetOptions.ForceUpdate);
            }
        }

        // Unity finds it by name.
        internal static void OnPostprocessAllAssets(
            string[] importedAssets, string[] deletedAssets, string[] movedAssets, string[] movedFromAssetPaths,
                bool didDomainReload)
        {
            string[] changed = importedAssets.Concat(deletedAssets).Concat(movedAssets).Concat(movedFromAssetPaths)
                .Where(path => !path.EndsWith("." + DataRecipe.Extension, StringComparison.OrdinalIgnoreCase))
                .ToArray();
            if (changed.Length == 0 && !didDomainReload)
            {
                return;
            }
            foreach (string asset in DataAssets().Except(importedAssets)
                .Where(asset => IsStale(asset, changed, didDomainReload)))
            {
                AssetDatabase.ImportAsset(asset, ImportAssetOptions.ForceUpdate);
            }
        }

        private static bool IsStale(string asset, string[] changed, bool didDomainReload)
        {
            try
            {
                return changed.Any(DataRecipe.Read(asset).Covers)
                    || (didDomainReload && AssetDatabase.LoadAssetAtPath<KeelData>(asset) is { } data
                        && data.Errors.Length > 0);
            }
            catch (Exception exception) when (
                exception is FormatException or ArgumentException or NotSupportedException or IOException)
            {
                // The recipe is at fault, which the importer reports.
                return didDomainReload;
            }
        }
    }
}
