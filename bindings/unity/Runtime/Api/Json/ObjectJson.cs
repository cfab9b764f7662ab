#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Keel
{
    /// <summary>Turns plain objects into JSON and back. What it could not restore, it refuses to store.</summary>
    internal static partial class ObjectJson
    {
        public const int DeepestNesting = 100;

        private const string TypeKey = "$type";

        public static string Write(object? value, Type type) => Json.Write(Store(value, type, type.Name, 0));

        /// <summary>
        /// As <see cref="Write"/>. An infinity, which is text, must not make the library demand text.
        /// </summary>
        public static string WriteDefaults(object value) =>
            Json.Write(Store(value, value.GetType(), value.GetType().Name, 0, isDefault: true));

        /// <summary>
        /// The types of a collection's items, or of a dictionary's keys and values; none for any other type.
        /// </summary>
        public static Type[] ContentOf(Type type)
        {
            if (type.IsArray)
            {
                return type.IsSZArray ? new[] { type.GetElementType() } : Type.EmptyTypes;
            }
            Type[] content = type.IsGenericType ? type.GetGenericArguments() : Type.EmptyTypes;
            Type? made = content.Length is 1 or 2 ? CollectionFor(type) : null;
            Type? wanted = made is null ? null : content.Length == 1
                ? typeof(ICollection<>).MakeGenericType(content)
                : typeof(IDictionary);
            return wanted is not null && wanted.IsAssignableFrom(made)
                && made!.GetConstructor(Type.EmptyTypes) is not null ? content : Type.EmptyTypes;
        }

        private static Type? CollectionFor(Type type) => !type.IsInterface ? type
            : new[] { typeof(List<>), typeof(HashSet<>), typeof(Dictionary<,>) }
                .Where(usual => usual.GetGenericArguments().Length == type.GetGenericArguments().Length)
                .Select(usual => usual.MakeGenericType(type.GetGenericArguments()))
                .FirstOrDefault(type.IsAssignableFrom);

        private static bool IsScalar(Type type) =>
            type == typeof(string) || type == typeof(Fixed)
                || Type.GetTypeCode(type) is >= TypeCode.Boolean and <= TypeCode.Decimal;

        private static object? Store(object? value, Type type, string member, int depth, bool isDefault = false)
        {
            object? Inner(object? inner, Type innerType, string name) =>
                Store(inner, innerType, name, depth + 1, isDefault);

            type = Nullable.GetUnderlyingType(type) ?? type;
            if (depth >= DeepestNesting)
            {
                throw new KeelException(
                    KeelStatus.LimitExceeded, $"{member} is nested more than {DeepestNesting} deep, or holds itself");
            }
            if (value is null)
            {
                return null;
            }
            if (JsonForms.Of(type) is { } form)
            {
                return Inner(form.Store(value), form.Stored, member);
            }
            if (IsScalar(type))
            {
                bool isFinite = value is not (float or double)
                    || double.IsFinite(Convert.ToDouble(value, CultureInfo.InvariantCulture));
                return isFinite ? value : isDefault ? null : Convert.ToString(value, CultureInfo.InvariantCulture);
            }
            Type[] content = ContentOf(type);
            if (content.Length == 1)
            {
                return ((IEnumerable)value).Cast<object?>().Select(item => Inner(item, content[0], member)).ToList();
            }
            var members = new JsonObject();
            if (content.Length == 2 && value is IDictionary map)
            {
                foreach (DictionaryEntry entry in map)
                {
                    members[KeyText(Inner(entry.Key, content[0], member), member)] =
                        Inner(entry.Value, content[1], member);
                }
                return members;
            }
            Type actual = value.GetType();
            if (StoredMember.IsOpaque(type) || StoredMember.IsOpaque(actual)
                || (actual != type && actual.IsGenericType))
            {
                throw Unsupported(member, type);
            }
            if (actual != type)
            {
                members[TypeKey] = actual.FullName;
            }
            foreach (StoredMember stored in StoredMember.Of(actual))
            {
                members[stored.Name] = Inner(stored.Get(value), stored.Type, $"{actual.Name}.{stored.Name}");
            }
            return members;
        }

        private static string KeyText(object? key, string member) => key is null or JsonObject or IList or bool
            ? throw new NotSupportedException($"The keys of {member} are not text, numbers or enums, which JSON needs.")
            : key is string or char or Enum ? key.ToString() : Json.Write(key);

        private static NotSupportedException Unsupported(string member, Type type) => new(
            $"{member} is a {type.Name}, which is not plain data. " +
            "Give it a form with JsonForms.Add, or mark it [NonSerialized].");
    }
}
