#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Keel
{
    /// <summary>
    /// Reads what a <see cref="StateWriter"/> wrote, in the same order. Reading past the end, or stopping short of
    /// it, fails the load and leaves the world as it was.
    /// </summary>
    public unsafe ref struct StateReader
    {
        private ReadOnlySpan<byte> rest;

        internal StateReader(ReadOnlySpan<byte> bytes) => rest = bytes;

        /// <summary>Whether nothing is left to read.</summary>
        public readonly bool IsEmpty => rest.IsEmpty;

        /// <summary>Reads a number or a struct.</summary>
        public T Read<T>() where T : unmanaged => MemoryMarshal.Read<T>(Take(sizeof(T)));

        /// <summary>Reads a text.</summary>
        public string ReadString() => Encoding.UTF8.GetString(Take(Read<int>()));

        /// <summary>Reads a list into a new array.</summary>
        public T[] ReadList<T>() where T : unmanaged
        {
            ReadOnlySpan<byte> content = Take((long)Read<int>() * sizeof(T));
            var values = new T[content.Length / sizeof(T)];
            content.CopyTo(MemoryMarshal.AsBytes(values.AsSpan()));
            return values;
        }

        /// <summary>Reads a list into your own memory, and gives its length.</summary>
        public int ReadList<T>(Span<T> values) where T : unmanaged
        {
            ReadOnlySpan<byte> content = Take((long)Read<int>() * sizeof(T));
            content.CopyTo(MemoryMarshal.AsBytes(values));
            return content.Length / sizeof(T);
        }

        internal readonly void CheckEmpty()
        {
            if (!rest.IsEmpty)
            {
                throw new KeelException(KeelStatus.Corrupt, $"it left {rest.Length} of its saved bytes unread");
            }
        }

        private ReadOnlySpan<byte> Take(long size)
        {
            if (size < 0 || size > rest.Length)
            {
                throw new KeelException(
                    KeelStatus.Corrupt, $"the state has {rest.Length} bytes left, and {size} were asked for");
            }
            ReadOnlySpan<byte> taken = rest.Slice(0, (int)size);
            rest = rest.Slice((int)size);
            return taken;
        }
    }
}
