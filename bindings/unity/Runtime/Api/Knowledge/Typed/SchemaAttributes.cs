#nullable enable
using System;
using System.Collections.Generic;

namespace Keel
{
    /// <summary>Declares a concept in the schema.</summary>
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class GameConceptAttribute : Attribute
    {
        /// <summary>Lists the aspects that every member gets, with their defaults.</summary>
        public GameConceptAttribute(params Type[] aspects) => Aspects = aspects;

        /// <summary>The aspects that every member gets.</summary>
        public IReadOnlyList<Type> Aspects { get; }
    }

    /// <summary>
    /// Declares an aspect in the schema. Its public fields and automatic properties become the aspect's fields, and
    /// data that does not fit them is an error.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class GameAspectAttribute : Attribute
    {
        /// <summary>Whether data gives the struct's one field directly, as in <c>"Cost": 5</c>.</summary>
        public bool IsBare { get; set; }
    }

    /// <summary>
    /// The name in the data of a concept, aspect, field, being or enum value, where it is not the name in C#.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class DataNameAttribute : Attribute
    {
        /// <summary>Gives the name.</summary>
        public DataNameAttribute(string name) => Name = name;

        /// <summary>The name in the data.</summary>
        public string Name { get; }
    }

    /// <summary>What the schema says of a field besides its type.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class DataFieldAttribute : Attribute
    {
        /// <summary>The value that fills a gap.</summary>
        public object? Default { get; set; }

        /// <summary>The least that a number may be.</summary>
        public object? Min { get; set; }

        /// <summary>The most that a number may be.</summary>
        public object? Max { get; set; }

        /// <summary>A note for designers.</summary>
        public string? Description { get; set; }

        /// <summary>Whether it is only for show, so that players of one match may differ in it.</summary>
        public bool Cosmetic { get; set; }
    }
}
