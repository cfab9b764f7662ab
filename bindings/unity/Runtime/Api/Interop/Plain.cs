#nullable enable
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Keel
{
    /// <summary>Unmanaged structs as bytes.</summary>
    internal static unsafe class Plain
    {
        public static T From<T>(ReadOnlySpan<byte> bytes) where T : unmanaged => bytes.Length == sizeof(T)
            ? MemoryMarshal.Read<T>(bytes)
            : throw new KeelException(
                KeelStatus.WrongType, $"there are {bytes.Length} bytes, and {typeof(T).Name} has {sizeof(T)}");

        /// <summary>
        /// Bytes that two players can compare. Padding holds whatever was in memory, so it is refused.
        /// </summary>
        public static ReadOnlySpan<byte> BytesOf<T>(ReadOnlySpan<T> values) where T : unmanaged =>
            Padding<T>.Size <= 0
                ? MemoryMarshal.AsBytes(values)
                : throw new NotSupportedException(
                    $"{typeof(T).Name} has {Padding<T>.Size} bytes of padding, which can differ between players. " +
                    "Give it [StructLayout(LayoutKind.Sequential, Pack = 1)], or write its fields one by one.");

        private static int BytesInFields(Type type)
        {
            FieldInfo[] fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            bool isBuffer = fields.Length == 1 && fields[0].Name == "FixedElementField";
            return type == typeof(bool) ? sizeof(bool)
                : type == typeof(char) ? sizeof(char)
                : type.IsPointer ? sizeof(IntPtr)
                : type.IsPrimitive || type.IsExplicitLayout || isBuffer ? Marshal.SizeOf(type)
                : Math.Max(fields.Sum(field => BytesInFields(field.FieldType)), 1);
        }

        private static class Padding<T> where T : unmanaged
        {
            public static readonly int Size = sizeof(T) - BytesInFields(typeof(T));
        }
    }
}
