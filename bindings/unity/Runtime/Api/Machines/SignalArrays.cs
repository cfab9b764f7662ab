#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Describes one block of floats as an array for each signal. Burst compiles it too, so it uses nothing managed.
    /// </summary>
    internal static unsafe class SignalArrays
    {
        public static void Attach(KeelAgents* agents, KeelArray* arrays, int signalCount, float* values, bool byAgent)
        {
            for (int signal = 0; signal < signalCount; signal++)
            {
                arrays[signal] = new KeelArray
                {
                    struct_size = (uint)sizeof(KeelArray),
                    element_type = KEEL_TYPE_F32,
                    data = values + (byAgent ? signal : (long)signal * agents->count),
                    count = (nuint)agents->count,
                    stride = (nuint)(byAgent ? signalCount * sizeof(float) : 0),
                };
            }
            agents->signals = arrays;
            agents->signal_count = (nuint)signalCount;
        }
    }
}
