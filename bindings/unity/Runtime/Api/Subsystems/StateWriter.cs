#nullable enable
using System;
using System.Text;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Collects a subsystem's state, for a save or a hash. Values are written as they lie in memory, so a struct with
    /// padding throws <see cref="NotSupportedException"/>.
    /// </summary>
    public sealed unsafe class StateWriter
    {
        private byte[] bytes = new byte[256];
        private int length;

        internal StateWriter()
        {
        }

        /// <summary>Writes a number or a struct.</summary>
        public void Write<T>(T value) where T : unmanaged =>
            Plain.BytesOf(new ReadOnlySpan<T>(&value, 1)).CopyTo(Append(sizeof(T)));

        /// <summary>Writes a list with its length.</summary>
        public void WriteList<T>(ReadOnlySpan<T> values) where T : unmanaged
        {
            ReadOnlySpan<byte> content = Plain.BytesOf(values);
            Write(values.Length);
            content.CopyTo(Append(content.Length));
        }

        /// <summary>Writes an array with its length.</summary>
        public void WriteList<T>(T[] values) where T : unmanaged =>
            WriteList(new ReadOnlySpan<T>(Calls.NotNull(values, nameof(values))));

        /// <summary>Writes a text with its length.</summary>
        public void WriteString(string text)
        {
            int size = Encoding.UTF8.GetByteCount(Calls.NotNull(text, nameof(text)));
            Write(size);
            Encoding.UTF8.GetBytes(text.AsSpan(), Append(size));
        }

        internal StateWriter Cleared()
        {
            length = 0;
            return this;
        }

        internal void GiveTo(GameRuntime runtime)
        {
            fixed (byte* first = bytes)
            {
                runtime.Check(keel_step_write(runtime.Handle, first, (nuint)length));
            }
        }

        private Span<byte> Append(int size)
        {
            int end = checked(length + size);
            if (end > bytes.Length)
            {
                Array.Resize(ref bytes, Math.Max(end, (int)Math.Min(bytes.Length * 2L, 1 << 30)));
            }
            length = end;
            return bytes.AsSpan(end - size, size);
        }
    }
}
