#nullable enable
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Keel
{
    internal static partial class ObjectJson
    {
        private static readonly ConcurrentDictionary<(Type, string), Type> FoundSubtypes = new();

        /// <summary>
        /// A fresh object. A value that does not fit its member throws <see cref="MisfitException"/>.
        /// </summary>
        /// <param name="json">Strict JSON.</param>
        /// <param name="type">What it stands for.</param>
        /// <param name="isSettings">Whether null is how a dictionary's default entry is taken out.</param>
        public static object? Read(string json, Type type, bool isSettings = false) =>
            Restore(JsonReader.Read(json), type, "", isSettings);

        private static object? Restore(object? json, Type type, string pointer, bool isSettings)
        {
            if (json is null)
            {
                return TakesNull(type) ? null : throw new MisfitException(pointer, "cannot be null");
            }
            type = Nullable.GetUnderlyingType(type) ?? type;
            if (JsonForms.Of(type) is { } form)
            {
                object stored = Restore(json, form.Stored, pointer, isSettings)!;
                return Guarded(pointer, type, () => form.Restore(stored));
            }
            if (IsScalar(type))
            {
                return RestoreScalar(json, type) ?? throw new MisfitException(pointer, "should be " + Describe(type));
            }
            Type[] content = ContentOf(type);
            if (content.Length == 1)
            {
                List<object?> items = json as List<object?> ?? throw new MisfitException(pointer, "should be a list");
                return Collect(type, content[0], items.Select(
                    (item, index) => Restore(item, content[0], $"{pointer}/{index}", isSettings)).ToArray());
            }
            JsonObject members = json as JsonObject ?? throw new MisfitException(pointer, "should be an object");
            return content.Length == 2
                ? RestoreMap(members, type, pointer, isSettings)
                : RestoreObject(members, type, pointer, isSettings);
        }

        private static IDictionary RestoreMap(JsonObject members, Type type, string pointer, bool isSettings)
        {
            (var map, Type[] content) = ((IDictionary)Activator.CreateInstance(CollectionFor(type)), ContentOf(type));
            Type storedKey = JsonForms.Of(content[0])?.Stored ?? content[0];
            bool hasTextKeys = storedKey.IsEnum || storedKey == typeof(string) || storedKey == typeof(char);
            foreach ((string key, object? value) in members.Entries.Where(one => !isSettings || one.Value is not null))
            {
                object written = hasTextKeys ? key : new JsonNumber(key);
                map[Restore(written, content[0], Below(pointer, key), isSettings)] =
                    Restore(value, content[1], Below(pointer, key), isSettings);
            }
            return map;
        }

        private static object RestoreObject(JsonObject members, Type declared, string pointer, bool isSettings)
        {
            // Only a kind of the declared type is ever made, whatever a file names.
            Type? type = members[TypeKey] is not string name ? declared : Subtype(declared, name);
            if (type is null || type.IsAbstract || StoredMember.IsOpaque(declared) || StoredMember.IsOpaque(type))
            {
                throw new MisfitException(
                    pointer, $"should be plain data whose `{TypeKey}` names a kind of {declared.Name}");
            }
            const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            object made = type.GetConstructor(Any, null, Type.EmptyTypes, null)?.Invoke(null)
                ?? RuntimeHelpers.GetUninitializedObject(type);
            foreach ((string key, object? json) in members.Entries)
            {
                // A member that cannot be null goes back to its default.
                if (Array.Find(StoredMember.Of(type), one => one.Name == key) is { } member
                    && (json is not null || TakesNull(member.Type)))
                {
                    object? value = Restore(json, member.Type, Below(pointer, key), isSettings);
                    Guarded(Below(pointer, key), member.Type, () =>
                    {
                        member.Set(made, value);
                        return made;
                    });
                }
            }
            return made;
        }

        /// <summary>The classes that a member of a declared type may hold, those of its own assembly first.</summary>
        public static IEnumerable<Type> Subtypes(Type declared)
        {
            string home = declared.Assembly.GetName().Name;
            IEnumerable<Assembly> users = GameTypes.Loaded()
                .Where(assembly => assembly.GetReferencedAssemblies().Any(used => used.Name == home));
            return users.Prepend(declared.Assembly).SelectMany(assembly => GameTypes.All(assembly))
                .Where(declared.IsAssignableFrom);
        }

        private static Type? Subtype(Type declared, string name)
        {
            if (!FoundSubtypes.TryGetValue((declared, name), out Type? found)
                && (found = Subtypes(declared).FirstOrDefault(one => one.FullName == name)) is not null)
            {
                FoundSubtypes[(declared, name)] = found;
            }
            return found;
        }

        private static object Collect(Type type, Type itemType, object?[] items)
        {
            if (type.IsArray)
            {
                var array = Array.CreateInstance(itemType, items.Length);
                Array.Copy(items, array, items.Length);
                return array;
            }
            object collection = Activator.CreateInstance(CollectionFor(type));
            MethodInfo add = typeof(ICollection<>).MakeGenericType(itemType).GetMethod(nameof(ICollection<object>.Add));
            Array.ForEach(items, item => add.Invoke(collection, new[] { item }));
            return collection;
        }

        /// <summary>Null if it does not fit.</summary>
        private static object? RestoreScalar(object json, Type type)
        {
            CultureInfo plain = CultureInfo.InvariantCulture;
            try
            {
                return (json, Type.GetTypeCode(type)) switch
                {
                    (string name, _) when type.IsEnum =>
                        Enum.Parse(type, name, ignoreCase: !Enum.TryParse(type, name, out _)),
                    (JsonNumber number, _) when type == typeof(Fixed) => Fixed.Parse(number.Digits),
                    (bool, TypeCode.Boolean) or (string, TypeCode.String) => json,
                    (string { Length: 1 } letter, TypeCode.Char) => letter[0],
                    ("NaN" or "Infinity" or "-Infinity", TypeCode.Single or TypeCode.Double) =>
                        Convert.ChangeType(json, type, plain),
                    (JsonNumber number, TypeCode.Single) =>
                        float.Parse(number.Digits, plain) is var single && float.IsFinite(single) ? single : null,
                    (JsonNumber number, TypeCode.Double) => double.Parse(number.Digits, plain),
                    (JsonNumber number, TypeCode.Decimal) => decimal.Parse(number.Digits, NumberStyles.Float, plain),
                    (JsonNumber number, >= TypeCode.SByte and <= TypeCode.UInt64) when !type.IsEnum =>
                        decimal.Parse(number.Digits, NumberStyles.Float, plain) is var whole
                            && whole % 1 == 0 ? Convert.ChangeType(whole, type, plain) : null,
                    _ => null,
                };
            }
            catch (Exception refusal)
                when (refusal is FormatException or OverflowException or ArgumentException or KeelException)
            {
                return null;
            }
        }

        private static string Describe(Type type) => Type.GetTypeCode(type) switch
        {
            _ when type.IsEnum => "one of " + string.Join(", ", Enum.GetNames(type)),
            TypeCode.Boolean => "true or false",
            TypeCode.String => "text",
            TypeCode.Char => "one character",
            >= TypeCode.SByte and <= TypeCode.UInt64 => "a whole number in the range of " + type.Name,
            _ => "a number in the range of " + type.Name,
        };

        // The game's own forms and setters may refuse a value in any way.
        private static object? Guarded(string pointer, Type type, Func<object?> make)
        {
            try
            {
                return make();
            }
            catch (Exception refusal) when (refusal is not OutOfMemoryException)
            {
                throw new MisfitException(pointer, $"is no valid {type.Name}: {refusal.GetBaseException().Message}");
            }
        }

        private static bool TakesNull(Type type) => !type.IsValueType || Nullable.GetUnderlyingType(type) is not null;

        private static string Below(string pointer, string key) =>
            pointer + "/" + key.Replace("~", "~0", StringComparison.Ordinal)
                .Replace("/", "~1", StringComparison.Ordinal);

        /// <summary>A value in the JSON cannot be what its member is.</summary>
        internal sealed class MisfitException : KeelException
        {
            public MisfitException(string pointer, string fault)
                : base(KeelStatus.WrongType, (pointer.Length == 0 ? "the value " : $"`{pointer[1..]}` ") + fault)
            {
                Pointer = pointer;
            }

            /// <summary>The way to the value, as a JSON Pointer.</summary>
            public string Pointer { get; }
        }
    }
}
