#nullable enable
using System;
using System.Reflection;

namespace Keel
{
    /// <summary>What types and fields are called in the data.</summary>
    internal static class DataNames
    {
        public static string Of(Type type) => type.GetCustomAttribute<DataNameAttribute>()?.Name ?? type.Name;

        public static string Of(FieldInfo field)
        {
            MemberInfo declared = Declared(field);
            return declared.GetCustomAttribute<DataFieldAttribute>()?.Name
                ?? declared.GetCustomAttribute<DataNameAttribute>()?.Name ?? declared.Name;
        }

        /// <summary>The automatic property that a field backs, or else the field.</summary>
        public static MemberInfo Declared(FieldInfo field)
        {
            int end = field.Name.IndexOf(">k__BackingField", StringComparison.Ordinal);
            return (end > 0 ? field.DeclaringType.GetProperty(field.Name.Substring(1, end - 1)) : null)
                ?? (MemberInfo)field;
        }
    }
}
