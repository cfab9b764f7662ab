#nullable enable
using System.Linq;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// The one hook before a build: it runs every stale generator, and stops the build if one fails or if the target
    /// has no native library.
    /// </summary>
    internal sealed class KeelBuildHook : IPreprocessBuildWithReport
    {
        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            if (PlayerLibraries.FindLack(report.summary.platform) is { } lack)
            {
                throw new BuildFailedException("Keel: " + lack);
            }
            if (KeelTools.Generate(force: false) is { } failure)
            {
                throw new BuildFailedException("Keel: " + failure.Message);
            }
            // A generator that ran after Keel's own may have written data too.
            string errors = string.Concat(
                KeelDataWatcher.DataAssets().Select(asset => AssetDatabase.LoadAssetAtPath<KeelData>(asset).Errors));
            if (errors.Length > 0)
            {
                throw new BuildFailedException("Keel's data has errors:\n" + errors);
            }
        }
    }
}
