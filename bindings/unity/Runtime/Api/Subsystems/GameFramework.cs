#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;

namespace Keel
{
    /// <summary>
    /// The one runtime that most games have, within reach from anywhere. In Unity it starts and stops with the game;
    /// elsewhere, call <see cref="Start"/>.
    /// </summary>
    public static class GameFramework
    {
        private static GameRuntime? runtime;

        /// <summary>Whether there is a runtime.</summary>
        public static bool IsRunning => runtime is { IsDisposed: false };

        /// <summary>The runtime.</summary>
        public static GameRuntime Runtime => IsRunning
            ? runtime!
            : throw new InvalidOperationException(
                "The game framework is not running. In Unity it runs in Play mode; elsewhere, call GameFramework.Start.");

        /// <summary>The main world, if there is one.</summary>
        public static GameWorld? MainWorld => IsRunning ? Runtime.Worlds.Main : null;

        /// <summary>Makes the runtime, finds the game's subsystems and starts them.</summary>
        /// <param name="configure">Runs before they are found, to add those that need arguments, or listeners.</param>
        public static GameRuntime Start(Action<GameRuntime>? configure = null)
        {
            if (IsRunning)
            {
                throw new InvalidOperationException("The game framework is running already.");
            }
            runtime = new GameRuntime();
            try
            {
                configure?.Invoke(runtime);
                return runtime.Discover().Start();
            }
            catch
            {
                Stop();
                throw;
            }
        }

        /// <summary>Stops the subsystems and disposes the runtime. Stopping twice does nothing.</summary>
        public static void Stop() => runtime?.Dispose();

        /// <summary>The running global subsystem of a class, or that implements an interface.</summary>
        public static T Get<T>() where T : class => Runtime.Get<T>();

        /// <summary>As <see cref="Get"/>, but false if none is running.</summary>
        public static bool TryGet<T>([NotNullWhen(true)] out T? subsystem) where T : class
        {
            subsystem = null;
            return IsRunning && Runtime.TryGet(out subsystem);
        }
    }
}
