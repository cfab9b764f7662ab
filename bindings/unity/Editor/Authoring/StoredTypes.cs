#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Keel.Unity.Editor
{
    /// <summary>The types that reading settings reaches by reflection, which the linker must keep.</summary>
    internal static class StoredTypes
    {
        public static IEnumerable<Type> OfDeliveredSettings(IEnumerable<Type> gameTypes)
        {
            var met = new HashSet<Type>();
            var waiting = new Stack<Type>(gameTypes.Where(
                type => type.GetCustomAttribute<ToolSettingsAttribute>()?.Delivery == SettingsDelivery.Runtime));
            while (waiting.TryPop(out Type? type))
            {
                foreach (Type inner in met.Add(type) ? Within(type) : Type.EmptyTypes)
                {
                    waiting.Push(inner);
                }
            }
            return met.Where(type => !type.IsArray && !type.IsPrimitive && type != typeof(string))
                .Select(type => type.IsGenericType ? type.GetGenericTypeDefinition() : type);
        }

        private static IEnumerable<Type> Within(Type type)
        {
            if (JsonForms.Of(type) is { } form)
            {
                return type.Namespace == "UnityEngine"
                    ? new[] { form.Stored, typeof(EngineValues) }
                    : new[] { form.Stored };
            }
            if (StoredMember.IsOpaque(type))
            {
                return Nullable.GetUnderlyingType(type) is { } underlying
                    ? new[] { underlying }
                    : ObjectJson.ContentOf(type);
            }
            IEnumerable<Type> relatives = type.IsValueType ? Type.EmptyTypes : ObjectJson.Subtypes(type)
                .Append(type.BaseType).Where(one => one is not null && one != typeof(object));
            return StoredMember.Of(type).Select(member => member.Type).Concat(relatives);
        }
    }
}
