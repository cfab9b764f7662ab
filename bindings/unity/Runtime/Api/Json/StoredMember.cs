#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Keel
{
    /// <summary>A field or property that is part of an object's JSON.</summary>
    internal sealed class StoredMember
    {
        private const BindingFlags Declared =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private static readonly ConcurrentDictionary<Type, StoredMember[]> Known = new();

        private StoredMember(string name, Type type, Func<object, object?> get, Action<object, object?> set) =>
            (Name, Type, Get, Set) = (name, type, get, set);

        public string Name { get; }

        public Type Type { get; }

        public Func<object, object?> Get { get; }

        public Action<object, object?> Set { get; }

        /// <summary>A base class's first, and then fields before properties, each as declared.</summary>
        public static StoredMember[] Of(Type type) => Known.GetOrAdd(type, Find);

        /// <summary>Whether a type keeps its state out of reach, as those of .NET and of the engine do.</summary>
        public static bool IsOpaque(Type type) =>
            type.IsPointer || type.IsArray || typeof(Delegate).IsAssignableFrom(type)
                || typeof(NativeObject).IsAssignableFrom(type)
            || typeof(System.Collections.IEnumerable).IsAssignableFrom(type)
            || Lineage(type).DefaultIfEmpty(type)
                .Any(one => (one.Namespace ?? "").Split('.')[0] is "System" or "UnityEngine" or "UnityEditor")
            || (type.IsValueType && Of(type).Length == 0 && type.GetFields(Declared).Length > 0);

        private static IEnumerable<Type> Lineage(Type? type) =>
            type is null || type == typeof(object)
                || type == typeof(ValueType) ? Type.EmptyTypes : Lineage(type.BaseType).Append(type);

        private static StoredMember[] Find(Type type) => Lineage(type)
            .SelectMany(level => Fields(level).Concat(Properties(level)))
            .GroupBy(member => member.Name)
            .Select(namesakes => namesakes.Last())
            .ToArray();

        private static IEnumerable<StoredMember> Fields(Type level) => level.GetFields(Declared)
            .Where(field => !field.IsNotSerialized && !field.Name.StartsWith('<')
                && (field.IsPublic || IsSerializedByUnity(field)))
            .OrderBy(field => field.MetadataToken)
            .Select(field => new StoredMember(field.Name, field.FieldType, field.GetValue, field.SetValue));

        private static IEnumerable<StoredMember> Properties(Type level)
        {
            foreach (PropertyInfo property in level.GetProperties(Declared).OrderBy(property => property.MetadataToken))
            {
                FieldInfo? backing = level.GetField($"<{property.Name}>k__BackingField", Declared);
                if (backing is not null && !backing.IsNotSerialized
                    && (property.GetMethod.IsPublic || IsSerializedByUnity(backing)))
                {
                    yield return new StoredMember(
                        property.Name, property.PropertyType, backing.GetValue, backing.SetValue);
                }
                else if (backing is null && property is { GetMethod: { IsPublic: true }, CanWrite: true }
                    && property.GetIndexParameters().Length == 0)
                {
                    yield return new StoredMember(
                        property.Name, property.PropertyType, property.GetValue, property.SetValue);
                }
            }
        }

        private static bool IsSerializedByUnity(FieldInfo field) =>
            field.GetCustomAttributes(false).Any(
                mark => mark.GetType().FullName is "UnityEngine.SerializeField" or "UnityEngine.SerializeReference");
    }
}
