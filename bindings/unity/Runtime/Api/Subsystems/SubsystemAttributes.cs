#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel
{
    /// <summary>Names subsystems that must be running before this one, and that stop after it.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
    public sealed class DependsOnAttribute : Attribute
    {
        /// <summary>Lists them.</summary>
        public DependsOnAttribute(params Type[] subsystems) => Subsystems = subsystems;

        /// <summary>The subsystems that are needed.</summary>
        public IReadOnlyList<Type> Subsystems { get; }
    }

    /// <summary>Names the kinds of event that <see cref="IOnEvent"/> hears: Keel's, or the game's own.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
    public sealed class SubscribesAttribute : Attribute
    {
        /// <summary>Lists them.</summary>
        public SubscribesAttribute(params EventKind[] kinds) => Kinds = kinds;

        /// <summary>Lists events of the rules by name. <see cref="GameWorld.ReadEvent"/> decodes them.</summary>
        public SubscribesAttribute(string name, params string[] more) =>
            Kinds = more.Prepend(name).Select(RuleEvent.KindOf).ToArray();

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
