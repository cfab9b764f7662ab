#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Keel
{
    /// <summary>Lets a field of type <see cref="Being{TConcept}"/> be filled without naming its concept.</summary>
    internal interface IBeingOfConcept
    {
        Type Concept { get; }

        uint Id { get; }

        object With(Being being);
    }

    /// <summary>
    /// A being of one concept. As an aspect's field, it declares a reference that may name only such beings.
    /// </summary>
    public readonly struct Being<TConcept> : IEquatable<Being<TConcept>>, IBeingOfConcept
        where TConcept : struct, IConcept
    {
        private readonly Being being;

        internal Being(Being being) => this.being = being;

        /// <summary>Its id in its knowledge, from 1; zero for no being.</summary>
        public uint Id => being.Id;

        /// <summary>False for no being, which is what a dangling reference gives.</summary>
        public bool Exists => being.Exists;

        /// <summary>The first spelling of its name.</summary>
        public string Name => being.Name;

        Type IBeingOfConcept.Concept => typeof(TConcept);

        /// <summary>The value at a path such as <c>Loot[2].Item</c>. It may not exist.</summary>
        public Value this[string path] => being[path];

        /// <summary>The same being, of any concept.</summary>
        public static implicit operator Being(Being<TConcept> member) => member.being;

        /// <summary>Whether they are the same being of the same knowledge.</summary>
        public static bool operator ==(Being<TConcept> left, Being<TConcept> right) => left.being == right.being;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Being<TConcept> left, Being<TConcept> right) => left.being != right.being;

        /// <summary>One of its aspects; see <see cref="Being.Take"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref readonly TAspect Take<TAspect>() where TAspect : struct =>
            ref being.Knowledge.Pool<TAspect>().Take(being.Id);

        /// <summary>As <see cref="Take"/>, but false if it lacks the aspect.</summary>
        public bool TryTake<TAspect>(out TAspect aspect) where TAspect : struct => being.TryTake(out aspect);

        /// <summary>Whether it has an aspect.</summary>
        public bool Has<TAspect>() where TAspect : struct => being.Has<TAspect>();

        /// <inheritdoc/>
        public bool Equals(Being<TConcept> other) => being == other.being;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Being<TConcept> other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => being.GetHashCode();

        /// <summary>Its name.</summary>
        public override string ToString() => being.ToString();

        object IBeingOfConcept.With(Being being) => new Being<TConcept>(being);
    }
}
