#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The library's tags for types of number. An enum counts as its underlying type.</summary>
    internal static class Elements
    {
        public static uint TagOf(Type type) => type == typeof(Fixed) ? KEEL_TYPE_FIXED : Type.GetTypeCode(type) switch
        {
            TypeCode.Byte => KEEL_TYPE_U8,
            TypeCode.UInt16 => KEEL_TYPE_U16,
            TypeCode.UInt32 => KEEL_TYPE_U32,
            TypeCode.UInt64 => KEEL_TYPE_U64,
            TypeCode.Int32 => KEEL_TYPE_I32,
            TypeCode.Int64 => KEEL_TYPE_I64,
            TypeCode.Single => KEEL_TYPE_F32,
            TypeCode.Double => KEEL_TYPE_F64,
            _ => throw new NotSupportedException(
                $"Keel takes byte, ushort, uint, ulong, int, long, float, double and Fixed, but not {type.Name}."),
        };
    }

    /// <summary>One type's tag, worked out once.</summary>
    internal static unsafe class Element<T> where T : unmanaged
    {
        private static uint known;

        public static uint Tag => known != 0 ? known : known = Elements.TagOf(typeof(T));

        public static KeelArray Describe(T* first, int count) =>
            new KeelArray
            {
                struct_size = (uint)sizeof(KeelArray),
                element_type = Tag,
                data = first,
                count = (nuint)count,
            };
    }
}
