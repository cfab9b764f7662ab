#nullable enable
using System.Linq;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;

namespace Keel.Unity.Editor
{
    /// <summary>Bakes all data afresh before a build, and stops the build if any has errors.</summary>
    internal sealed class KeelBuildCheck : IPreprocessBuildWithReport
    {
        // After generators, which may write data.
        public int callbackOrder => 100;

        public void OnPreprocessBuild(BuildReport report) => BakeOrThrow();

        public static void BakeOrThrow()
        {
            KeelDataWatcher.BakeAll();
            string[] errors = KeelDataWatcher.DataAssets()
                .Select(asset => AssetDatabase.LoadAssetAtPath<KeelData>(asset).Errors)
                .Where(faults => faults.Length > 0)
                .ToArray();
            if (errors.Length > 0)
            {
                throw new BuildFailedException("Keel's data has errors:\n" + string.Join("\n", errors));
            }
        }
    }
}
