#nullable enable
using Unity.Collections;
using Unity.Collections.LowLevel.Unsafe;

namespace Keel.Unity
{
    /// <summary>
    /// Pointers into arrays that may have been left out, taken through the job system's access checks.
    /// </summary>
    internal static unsafe class JobPointers
    {
        public static T* Writable<T>(NativeArray<T> array, int offset = 0) where T : unmanaged =>
            array.Length > 0 ? (T*)array.GetUnsafePtr() + offset : null;

        public static T* Readable<T>(NativeArray<T> array, int offset = 0) where T : unmanaged =>
            array.Length > 0 ? (T*)array.GetUnsafeReadOnlyPtr() + offset : null;
    }
}
