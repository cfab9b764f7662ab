#nullable enable
using System.Collections.Generic;
using System.Linq;
using UnityEditor;

namespace Keel.Unity.Editor
{
    /// <summary>Runs a <see cref="WorldReloader"/> in Play mode, over the project's assets.</summary>
    internal static class ReloadOnSave
    {
        private const double Interval = 0.25;

        private static WorldReloader? reloader;
        private static double nextLook;

        [InitializeOnLoadMethod]
        internal static void Hook()
        {
            EditorApplication.update -= Update;
            EditorApplication.update += Update;
        }

        private static void Update()
        {
            if (!GameFramework.IsRunning || !KeelSession.ReloadsOnSave)
            {
                reloader = null;
            }
            else if (EditorApplication.timeSinceStartup >= nextLook)
            {
                nextLook = EditorApplication.timeSinceStartup + Interval;
                reloader ??= new WorldReloader(Find);
                foreach (GameWorld world in reloader.Poll(GameFramework.Runtime.Worlds.All))
                {
                    KeelSession.AnnounceReload(world);
                }
            }
        }

        // One from an asset bundle has no path.
        private static RecipeAsset? Find(object data) =>
            AssetDatabase.GetAssetPath((KeelData)data) is { Length: > 0 } path ? new RecipeAsset(path) : null;

        private sealed class RecipeAsset : WorldReloader.IAsset
        {
            private readonly string path;

            public RecipeAsset(string path) => this.path = path;

            public IEnumerable<string> Roots() => DataRecipe.Read(path).Sources.Append(path).Select(DataRecipe.Physical);

            // By an import, so that a world which the game creates later gets the new data too.
            public byte[] Bake()
            {
                AssetDatabase.ImportAsset(path, ImportAssetOptions.ForceUpdate);
                return AssetDatabase.LoadAssetAtPath<KeelData>(path) is { } data
                    ? data.Baked
                    : throw new KeelException(KeelStatus.NotFound, $"{path} is gone");
            }
        }
    }
}
