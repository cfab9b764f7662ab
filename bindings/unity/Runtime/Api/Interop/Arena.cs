#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Keel
{
    /// <summary>Unmanaged memory for the texts and lists that one call's structs point at, freed together.</summary>
    internal readonly unsafe ref struct Arena
    {
        // A block starts with the address of the one before it, padded so that what follows is aligned.
        private const int Header = 8;
        private readonly IntPtr* newest;

        private Arena(IntPtr* newest) => this.newest = newest;

        public static Arena Create()
        {
            var newest = (IntPtr*)Marshal.AllocHGlobal(sizeof(IntPtr));
            *newest = IntPtr.Zero;
            return new Arena(newest);
        }

        public T* Zeroed<T>(int count) where T : unmanaged
        {
            IntPtr block = Marshal.AllocHGlobal(checked((IntPtr)(Header + ((long)count * sizeof(T)))));
            *(IntPtr*)block = *newest;
            *newest = block;
            var items = (T*)(block + Header);
            new Span<T>(items, count).Clear();
            return items;
        }

        /// <summary>A copy of the items, or null for none.</summary>
        public T* Copy<T>(ReadOnlySpan<T> items, out nuint count) where T : unmanaged
        {
            count = (nuint)items.Length;
            T* copy = items.IsEmpty ? null : Zeroed<T>(items.Length);
            items.CopyTo(new Span<T>(copy, items.Length));
            return copy;
        }

        public byte* Text(string? text, out nuint length)
        {
            length = 0;
            if (text is null)
            {
                return null;
            }
            int room = Encoding.UTF8.GetByteCount(text);
            byte* bytes = Zeroed<byte>(room);
            length = (nuint)Encoding.UTF8.GetBytes(text.AsSpan(), new Span<byte>(bytes, room));
            return bytes;
        }

        public void Dispose()
        {
            for (IntPtr block = (IntPtr)newest; block != IntPtr.Zero;)
            {
                IntPtr next = *(IntPtr*)block;
                Marshal.FreeHGlobal(block);
                block = next;
            }
        }
    }
}
