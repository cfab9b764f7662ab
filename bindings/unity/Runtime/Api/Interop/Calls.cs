#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Text;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A call that writes so many elements to a buffer, or says how many it needs.</summary>
    internal unsafe delegate int FillCall<T>(T* buffer, nuint capacity, nuint* needed) where T : unmanaged;

    /// <summary>Turns the C library's statuses into exceptions, and its buffers into strings and arrays.</summary>
    internal static unsafe class Calls
    {
        private const int UsualTextBytes = 256;

        /// <summary>As the length of a null list of rows, provinces or agents, it means all of them.</summary>
        public static nuint AllRows => unchecked((nuint)ulong.MaxValue);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Check(int status)
        {
            if (status != KEEL_OK)
            {
                throw Refusal(status);
            }
        }

        /// <summary>Checks a call that took `other`'s handle, and keeps its finalizer off until then.</summary>
        public static int Keeping(this int status, NativeObject? other)
        {
            GC.KeepAlive(other);
            return status;
        }

        /// <summary>False for the one status that a Try method expects; any other refusal throws.</summary>
        public static bool Unless(int expected, int status)
        {
            Check(status == expected ? KEEL_OK : status);
            return status == KEEL_OK;
        }

        public static Exception Refusal(int status) => status == KEEL_ERROR_STALE_HANDLE
            ? new ObjectDisposedException(null, LastError())
            : new KeelException((KeelStatus)status, LastError());

        public static string LastError() => Text(keel_last_error);

        public static string Text(FillCall<byte> call, NativeObject? source = null)
        {
            byte* usual = stackalloc byte[UsualTextBytes];
            nuint needed = 0;
            int status = call(usual, UsualTextBytes, &needed);
            if (Unless(KEEL_ERROR_BUFFER_TOO_SMALL, status.Keeping(source)))
            {
                return Encoding.UTF8.GetString(usual, (int)needed);
            }
            byte[] bytes = Array.Empty<byte>();
            int length = Fill(call, ref bytes, needed + 1, source);
            return Encoding.UTF8.GetString(bytes, 0, length);
        }

        public static T[] List<T>(FillCall<T> call, NativeObject? source = null) where T : unmanaged
        {
            T[] items = Array.Empty<T>();
            int count = Fill(call, ref items, 0, source);
            Array.Resize(ref items, count);
            return items;
        }

        public static string[] Lines(string text) => text.Split('\n', StringSplitOptions.RemoveEmptyEntries);

        public static uint Flag(bool value) => value ? 1u : 0u;

        /// <summary>A count for C, where a negative one would look huge.</summary>
        public static uint Count(int value, string name) =>
            value >= 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, "It cannot be negative.");

        /// <summary>As <see cref="Count"/>, for 64 bits.</summary>
        public static ulong Whole(long value, string name) =>
            value >= 0 ? (ulong)value : throw new ArgumentOutOfRangeException(name, "It cannot be negative.");

        /// <summary>A number for C, where a zero would stand for the default.</summary>
        public static uint AboveZero(long value, string name) =>
            value > 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, "It must be above zero.");

        public static T NotNull<T>(T? value, string name) where T : class =>
            value ?? throw new ArgumentNullException(name);

        public static void SameLength(int first, int second, string name)
        {
            if (first != second)
            {
                throw new ArgumentException($"It has {second} elements, and must have {first}.", name);
            }
        }

        /// <summary>Makes room in a reused buffer, whose content is not kept.</summary>
        public static void Reserve<T>(ref T[] buffer, nuint count)
        {
            if ((nuint)buffer.Length < count)
            {
                buffer = new T[Math.Max(checked((int)count), (int)Math.Min(buffer.Length * 2L, 1 << 30))];
            }
        }

        // It loops because another thread may make the answer longer between two calls.
        private static int Fill<T>(FillCall<T> call, ref T[] items, nuint room, NativeObject? source)
            where T : unmanaged
        {
            while (true)
            {
                Reserve(ref items, room);
                nuint needed = 0;
                fixed (T* first = items)
                {
                    if (Unless(KEEL_ERROR_BUFFER_TOO_SMALL, call(first, (nuint)items.Length, &needed).Keeping(source)))
                    {
                        return (int)needed;
                    }
                }
                room = Math.Max((uint)needed, (uint)items.Length + 1);
            }
        }
    }
}
