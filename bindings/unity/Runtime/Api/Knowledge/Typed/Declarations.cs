#nullable enable
using System;
using System.Collections.Generic;

namespace Keel
{
    /// <summary>Marks a struct that stands for a concept.</summary>
    public interface IConcept
    {
    }

    /// <summary>
    /// Marks a struct that stands for a being of a concept, so that asking another concept for it does not compile.
    /// </summary>
    public interface IBelongTo<TConcept> where TConcept : struct, IConcept
    {
    }

    /// <summary>A struct that reads itself, as generated ones do. It declares nothing in the schema.</summary>
    public interface IValueReader
    {
        /// <summary>Becomes what the value says.</summary>
        void Read(Value value);
    }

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
    /// The name in the data of a concept, aspect, being or enum value, where it is not the name in C#.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Field)]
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
        /// <summary>Gives the field's name in the data, if it is not the one in C#.</summary>
        public DataFieldAttribute(string? name = null) => Name = name;

        /// <summary>Its name in the data.</summary>
        public string? Name { get; }

        /// <summary>The value that fills a gap.</summary>
        public object? Default { get; set; }

        /// <summary>The least that a number may be.</summary>
        public object? Min { get; set; }

        /// <summary>The most that a number may be.</summary>
        public object? Max { get; set; }

        /// <summary>A note for designers.</summary>
        public string? Description { get; set; }
    }
}
