#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;

namespace Keel
{
    /// <summary>
    /// The objects that nothing else owns. The library outlives a Unity domain and a Play run, so they are freed when
    /// either ends.
    /// </summary>
    internal static class LiveObjects
    {
        private static readonly Dictionary<ulong, (long Serial, WeakReference<NativeObject> Object)> Live = new();
        private static long made;

        /// <summary>A mark for <see cref="DisposeRun"/>.</summary>
        public static long Now => Interlocked.Read(ref made);

        public static int Count
        {
            get
            {
                lock (Live)
                {
                    return Live.Count;
                }
            }
        }

        public static void Add(ulong handle, NativeObject created)
        {
            lock (Live)
            {
                Live[handle] = (Interlocked.Increment(ref made), new WeakReference<NativeObject>(created));
            }
        }

        public static void Remove(ulong handle)
        {
            lock (Live)
            {
                Live.Remove(handle);
            }
        }

        /// <summary>Disposes those made after the mark, but for editor tools' own.</summary>
        public static void DisposeRun(long mark) => Dispose(mark, alive => !alive.OutlastsRun);

        public static void DisposeAll() => Dispose(0, _ => true);

        // Runtimes go first, since their subsystems may use the rest.
        private static void Dispose(long mark, Func<NativeObject, bool> isDoomed)
        {
            var doomed = new List<NativeObject>();
            lock (Live)
            {
                foreach (var entry in Live.Values.Where(entry => entry.Serial > mark).OrderBy(entry => -entry.Serial))
                {
                    // One that is gone is on its way to the finalizer.
                    if (entry.Object.TryGetTarget(out NativeObject? alive) && isDoomed(alive))
                    {
                        doomed.Add(alive);
                    }
                }
            }
            foreach (NativeObject alive in doomed.OrderBy(alive => alive is not GameRuntime))
            {
                alive.Dispose();
            }
        }
    }
}
