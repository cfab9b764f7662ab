#nullable enable
using System;
using System.Diagnostics;

namespace Keel
{
    /// <summary>
    /// A piece of the game: derive from <see cref="WorldSubsystem"/> or <see cref="GlobalSubsystem"/>. It opts into
    /// steps by interfaces such as <see cref="IOnTick"/>. What it throws is reported, and the frame goes on.
    /// </summary>
    public abstract class GameSubsystem
    {
        private GameRuntime? runtime;

        private protected GameSubsystem()
        {
        }

        /// <summary>The runtime that it is in.</summary>
        public GameRuntime Runtime => runtime ?? throw TooEarly();

        /// <summary>The name that logs and saves know it by.</summary>
        public string Name { get; private set; } = "";

        /// <summary>The time in its steps while <see cref="GameRuntime.MeasuresTime"/> was on.</summary>
        public TimeSpan TimeSpent =>
            TimeSpan.FromTicks((long)(StopwatchTicks * ((double)TimeSpan.TicksPerSecond / Stopwatch.Frequency)));

        internal long StopwatchTicks { get; set; }

        private protected GameWorld? Home { get; private set; }

        internal void Attach(GameRuntime owner, GameWorld? home, string name) =>
            (runtime, Home, Name) = (owner, home, name);

        internal void RunInitialize() => Initialize();

        internal void RunDeinitialize() => Deinitialize();

        /// <summary>
        /// Sets it up. Those that it depends on are running. If it throws, it does not run, nor do its dependents.
        /// </summary>
        protected virtual void Initialize()
        {
        }

        /// <summary>Shuts it down. Those that it depends on are still running.</summary>
        protected virtual void Deinitialize()
        {
        }

        /// <summary>A running subsystem of its own world, or a global one.</summary>
        protected T Get<T>() where T : class => Home is null ? Runtime.Get<T>() : Home.Get<T>();

        private protected static InvalidOperationException TooEarly() =>
            new InvalidOperationException("A subsystem has no runtime in its constructor; override Initialize.");
    }

    /// <summary>A subsystem with one instance in each world.</summary>
    public abstract class WorldSubsystem : GameSubsystem
    {
        /// <summary>The world that it is in.</summary>
        public GameWorld World => Home ?? throw TooEarly();
    }

    /// <summary>
    /// A subsystem with one instance in the runtime. Of the step interfaces, it can have only the six phases.
    /// </summary>
    public abstract class GlobalSubsystem : GameSubsystem
    {
    }
}
