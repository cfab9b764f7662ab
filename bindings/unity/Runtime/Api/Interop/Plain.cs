#nullable enable
using System;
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
    }
}
