#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Keel
{
    /// <summary>A string as UTF-8 in unmanaged memory, so that passing a name makes no garbage.</summary>
    internal readonly unsafe ref struct Utf8
    {
        public readonly byte* Bytes;
        public readonly nuint Length;

        public Utf8(string text, string name)
        {
            int length = Encoding.UTF8.GetByteCount(Calls.NotNull(text, name));
            Bytes = (byte*)Marshal.AllocHGlobal(length + 1);
            Length = (nuint)Encoding.UTF8.GetBytes(text.AsSpan(), new Span<byte>(Bytes, length));
        }

        public void Dispose() => Marshal.FreeHGlobal((IntPtr)Bytes);
    }
}
