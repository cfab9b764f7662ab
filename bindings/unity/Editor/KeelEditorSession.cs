#nullable enable
using UnityEditor;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// Frees what the library holds whenever the C# that owns it is about to go: the editor never unloads the library.
    /// </summary>
    internal static class KeelEditorSession
    {
        [InitializeOnLoadMethod]
        internal static void Hook()
        {
            KeelSession.LogToConsole();
            AssemblyReloadEvents.beforeAssemblyReload -= KeelSession.FreeAll;
            AssemblyReloadEvents.beforeAssemblyReload += KeelSession.FreeAll;
            EditorApplication.quitting -= KeelSession.FreeAll;
            EditorApplication.quitting += KeelSession.FreeAll;
            EditorApplication.playModeStateChanged -= OnPlayModeChanged;
            EditorApplication.playModeStateChanged += OnPlayModeChanged;
            EditorApplication.delayCall -= ExplainRecompile;
            EditorApplication.delayCall += ExplainRecompile;
        }

        private static void OnPlayModeChanged(PlayModeStateChange change)
        {
            if (change == PlayModeStateChange.EnteredEditMode)
            {
                KeelSession.FreeRun();
            }
        }

        // A recompile in Play mode runs no start-up method again, the game's own among them, so a restart would be half
        // a game.
        private static void ExplainRecompile()
        {
            if (EditorApplication.isPlaying && !KeelSession.IsInRun)
            {
                KeelLog.Write(KeelLogLevel.Warning,
                    "scripts were recompiled in Play mode, which stopped the game framework; enter Play mode again");
            }
        }
    }
}
