#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Keel
{
    /// <summary>Hands out the numbers of <see cref="TypeSlot{T}"/>.</summary>
    internal static class TypeSlots
    {
        public static readonly object Gate = new();
        private static int taken = -1;

        public static int Next() => Interlocked.Increment(ref taken);
    }

    /// <summary>A small number for each type, which finds its entry in a cache without hashing.</summary>
    internal static class TypeSlot<T>
    {
        public static readonly int Index = TypeSlots.Next();
    }

    /// <summary>What is known of each type, by its slot. Reads take no lock.</summary>
    internal struct SlotCache<T> where T : class
    {
        private volatile Entry[]? entries;

        public T? this[int slot]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => entries is { } known && (uint)slot < (uint)known.Length ? known[slot].Item : null;
        }

        /// <summary>Keeps an item, unless another thread was first, and gives the one that stays.</summary>
        public T Keep(int slot, T item)
        {
            lock (TypeSlots.Gate)
            {
                Entry[] grown = entries ?? Array.Empty<Entry>();
                Array.Resize(ref grown, slot < grown.Length ? grown.Length : slot * 2 + 1);
                T kept = grown[slot].Item ?? item;
                Volatile.Write(ref grown[slot].Item, kept);
                entries = grown;
                return kept;
            }
        }

        private struct Entry
        {
            public T? Item;
        }
    }
}
