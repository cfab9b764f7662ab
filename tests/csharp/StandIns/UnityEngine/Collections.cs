using System;
using System.Runtime.InteropServices;

namespace Unity.Collections
{
    public enum Allocator { Invalid, None, Temp, TempJob, Persistent }
    public enum NativeArrayOptions { UninitializedMemory, ClearMemory }

    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Parameter)]
    public sealed class ReadOnlyAttribute : Attribute { }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class NativeDisableParallelForRestrictionAttribute : Attribute { }

    public unsafe struct NativeArray<T> : IDisposable where T : struct
    {
        private void* buffer;

        public NativeArray(int length, Allocator allocator, NativeArrayOptions options = NativeArrayOptions.ClearMemory)
            : this((void*)Marshal.AllocHGlobal(length * Marshal.SizeOf<T>() + 1), length) => AsSpan().Clear();

        internal NativeArray(void* buffer, int length)
        {
            this.buffer = buffer;
            Length = length;
        }

        public int Length { get; }
        public bool IsCreated => buffer != null;

        // Unity's safety checks throw for an array that was never made, or is gone.
        internal void* Checked => IsCreated ? buffer : throw new ObjectDisposedException(nameof(NativeArray<T>));

        public T this[int index]
        {
            get => AsSpan()[index];
            set => AsSpan()[index] = value;
        }

        public Span<T> AsSpan() => new Span<T>(Checked, Length);
        public ReadOnlySpan<T> AsReadOnlySpan() => AsSpan();

        public void Dispose()
        {
            Marshal.FreeHGlobal((IntPtr)Checked);
            buffer = null;
        }
    }
}

namespace Unity.Collections.LowLevel.Unsafe
{
    public static unsafe class NativeArrayUnsafeUtility
    {
        public static void* GetUnsafePtr<T>(this NativeArray<T> nativeArray) where T : struct => nativeArray.Checked;
        public static void* GetUnsafeReadOnlyPtr<T>(this NativeArray<T> nativeArray) where T : struct =>
            nativeArray.Checked;
    }
}

namespace Unity.Jobs
{
    public interface IJob
    {
        void Execute();
    }
}

namespace Unity.Burst
{
    public sealed class BurstCompileAttribute : Attribute { }

    [AttributeUsage(AttributeTargets.Method | AttributeTargets.Property)]
    public class BurstDiscardAttribute : Attribute { }
}
