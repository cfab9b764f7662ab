#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>When a subsystem starts.</summary>
    public enum StartMode : uint
    {
        /// <summary>With the runtime, or with each world.</summary>
        Automatic = KEEL_START_AUTOMATIC,

        /// <summary>When it is asked to, or when one that depends on it starts.</summary>
        OnDemand = KEEL_START_ON_DEMAND,

        /// <summary>Never.</summary>
        Disabled = KEEL_START_DISABLED,
    }

    /// <summary>How a subsystem stands.</summary>
    public enum SubsystemState : uint
    {
        /// <summary>It has not started yet, or has stopped.</summary>
        Stopped = KEEL_SUBSYSTEM_STOPPED,

        /// <summary>It has been initialised, and gets its steps.</summary>
        Running = KEEL_SUBSYSTEM_RUNNING,

        /// <summary>It failed to initialise, or a dependency did.</summary>
        Failed = KEEL_SUBSYSTEM_FAILED,
    }

    /// <summary>
    /// A piece of the game with one instance in each world. It opts into steps by interfaces such as
    /// <see cref="IOnTick"/>. An exception that it throws is reported, and the frame goes on.
    /// </summary>
    public abstract class Subsystem
    {
        private GameRuntime? runtime;
        private World? world;

        /// <summary>The runtime that it is in.</summary>
        public GameRuntime Runtime => runtime ?? throw TooEarly();

        /// <summary>The world that it is in.</summary>
        public World World =>
            world ?? throw (runtime is null
                ? TooEarly()
                : new InvalidOperationException("A global subsystem is in no world."));

        /// <summary>The name that logs and saves know it by.</summary>
        public string Name { get; private set; } = "";

        /// <summary>The time in its steps while <see cref="GameRuntime.MeasuresTime"/> was on.</summary>
        public TimeSpan TimeSpent =>
            TimeSpan.FromTicks((long)(StopwatchTicks * ((double)TimeSpan.TicksPerSecond / Stopwatch.Frequency)));

        internal long StopwatchTicks { get; set; }

        internal void Attach(GameRuntime owner, World? home, string name) =>
            (runtime, world, Name) = (owner, home, name);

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
        protected T Get<T>() where T : class => world is null ? Runtime.Get<T>() : world.Get<T>();

        private static InvalidOperationException TooEarly() =>
            new InvalidOperationException("A subsystem has no runtime in its constructor; override Initialize.");
    }

    /// <summary>
    /// A subsystem with one instance in the runtime. Of the step interfaces, it can have only the six phases.
    /// </summary>
    public abstract class GlobalSubsystem : Subsystem
    {
    }

    /// <summary>Names subsystems that must be running before this one, and that stop after it.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
    public sealed class DependsOnAttribute : Attribute
    {
        /// <summary>Lists them.</summary>
        public DependsOnAttribute(params Type[] subsystems) => Subsystems = subsystems;

        /// <summary>The subsystems that are needed.</summary>
        public IReadOnlyList<Type> Subsystems { get; }
    }

    /// <summary>Names the kinds of event that <see cref="IOnEvent"/> hears: a map's, or the game's own.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
    public sealed class SubscribesAttribute : Attribute
    {
        /// <summary>Lists them.</summary>
        public SubscribesAttribute(params EventKind[] kinds) => Kinds = kinds;

        /// <summary>The kinds of event.</summary>
        public IReadOnlyList<EventKind> Kinds { get; }
    }

    /// <summary>Changes how a subsystem is registered.</summary>
    [AttributeUsage(AttributeTargets.Class, Inherited = false)]
    public sealed class SubsystemOptionsAttribute : Attribute
    {
        /// <summary>
        /// The name that saves know it by, and that breaks ties in the start order; by default the class's.
        /// </summary>
        public string? Name { get; set; }

        /// <summary>When it starts.</summary>
        public StartMode Start { get; set; }

        /// <summary>Whether <see cref="GameRuntime.Discover"/> finds it. If not, add it yourself.</summary>
        public bool IsDiscovered { get; set; } = true;
    }
}
