#nullable enable
using System;
using System.Reflection;

namespace Keel
{
    /// <summary>What types and fields are called in the data.</summary>
    internal static class DataNames
    {
        public static string Of(Type type) => type.GetCustomAttribute<DataNameAttribute>()?.Name ?? type.Name;

        public static string Of(FieldInfo field) =>
            Declared(field).GetCustomAttribute<DataNameAttribute>()?.Name ?? PropertyName(field) ?? field.Name;

        /// <summary>The public automatic property that a field backs, or else the field.</summary>
        public static MemberInfo Declared(FieldInfo field) =>
            (PropertyName(field) is { } name ? field.DeclaringType.GetProperty(name) : null) ?? (MemberInfo)field;

        // From the field's own name, since the linker strips a property that no code calls.
        private static string? PropertyName(FieldInfo field) =>
            field.Name.IndexOf(">k__BackingField", StringComparison.Ordinal) is > 0 and int end
                ? field.Name.Substring(1, end - 1)
                : null;
    }
}
