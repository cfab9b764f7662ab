#nullable enable
using System;
using UnityEngine;

namespace Keel.Unity
{
    /// <summary>
    /// Starts the <see cref="GameFramework"/> before the first scene, and stops it with the game. Its members are reset
    /// for each run, so set them from a
    /// <c>[RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterAssembliesLoaded)]</c> method.
    /// </summary>
    public static class KeelSession
    {
        // Objects made after this mark belong to the run, and those before it to editor tools.
        private static long? firstOfRun;

        /// <summary>Raised before subsystems are found and started, to add those that need arguments.</summary>
        public static event Action<GameRuntime>? Configuring;

        /// <summary>
        /// Raised for each world that <see cref="ReloadsOnSave"/> has given a new knowledge, in which beings may have
        /// other ids.
        /// </summary>
        public static event Action<GameWorld>? Reloaded;

        /// <summary>
        /// Whether saving a rule or a data file in the editor reloads the worlds whose knowledge came from that
        /// <see cref="KeelData"/>.
        /// </summary>
        public static bool ReloadsOnSave { get; set; } = true;

        /// <summary>
        /// Whether the framework starts by itself. If not, call <see cref="GameFramework.Start"/>; the loop runs it
        /// from then on.
        /// </summary>
        public static bool StartsAutomatically { get; set; } = true;

        /// <summary>Whether the console also shows each subsystem's start and stop.</summary>
        public static bool LogsStartsAndStops { get; set; }

        /// <summary>Without a domain reload, statics and handlers outlive the last run.</summary>
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        internal static void Reset()
        {
            FreeRun();
            (Configuring, StartsAutomatically, LogsStartsAndStops) = (null, true, false);
            (Reloaded, ReloadsOnSave) = (null, true);
            firstOfRun = LiveObjects.Now;
            LogToConsole();
            Application.quitting -= Stop;
            Application.quitting += Stop;
            KeelLoop.Install();
        }

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.BeforeSceneLoad)]
        internal static void Start()
        {
            if (StartsAutomatically && !GameFramework.IsRunning)
            {
                GameFramework.Start(Configuring);
            }
        }

        internal static bool IsInRun => firstOfRun.HasValue;

        internal static void AnnounceReload(GameWorld world) => Reloaded?.Invoke(world);

        internal static void LogToConsole() => KeelLog.Handler = Log;

        /// <summary>Stops the framework, and frees what the run has left. Doing it twice does nothing.</summary>
        internal static void FreeRun()
        {
            Stop();
            if (firstOfRun is long mark)
            {
                firstOfRun = null;
                LiveObjects.DisposeRun(mark);
            }
        }

        /// <summary>The library outlives the domain, so everything goes before that does.</summary>
        internal static void FreeAll()
        {
            FreeRun();
            LiveObjects.DisposeAll();
        }

        // Quitting comes before OnDestroy, where scripts may still use their own objects, so it frees none of those.
        // The editor frees them once Play has ended, and a player's go with its process.
        private static void Stop()
        {
            Application.quitting -= Stop;
            KeelLoop.Remove();
            GameFramework.Stop();
        }

        private static void Log(KeelLogLevel level, string message, Exception? exception)
        {
            if (level == KeelLogLevel.Error)
            {
                Debug.LogError("Keel: " + message);
            }
            else if (level == KeelLogLevel.Warning)
            {
                Debug.LogWarning("Keel: " + message);
            }
            else if (level == KeelLogLevel.Print || LogsStartsAndStops)
            {
                Debug.Log("Keel: " + message);
            }
            if (exception is not null)
            {
                Debug.LogException(exception);
            }
        }
    }
}
