#nullable enable
using System;
using System.Diagnostics;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Reports bad arguments from code that Burst may compile. Managed code throws. In a Burst job a throw would end a
    /// built game, so there it happens only under the editor's safety checks, and otherwise the caller goes on.
    /// </summary>
    internal static class Faults
    {
        public enum Kind
        {
            DivisionByZero,
            OutOfRange,
            NoSeed,
        }

        public static void Report(Kind kind)
        {
            ThrowIfManaged(kind);
            ThrowIfChecked();
        }

        /// <summary>Reports a status of the library's, unless it is success.</summary>
        public static void Check(int status)
        {
            if (status != KEEL_OK)
            {
                ThrowIfManaged(status);
                ThrowIfChecked();
            }
        }

#if UNITY_2022_3_OR_NEWER
        [global::Unity.Burst.BurstDiscard]
#endif
        private static void ThrowIfManaged(int status) => throw Calls.Refusal(status);

#if UNITY_2022_3_OR_NEWER
        [global::Unity.Burst.BurstDiscard]
#endif
        private static void ThrowIfManaged(Kind kind) => throw (kind switch
        {
            Kind.DivisionByZero => new DivideByZeroException(),
            Kind.OutOfRange =>
                new OverflowException("The number is NaN, or outside fixed point's range of ±2147483648."),
            _ => new InvalidOperationException("The generator has no seed; make it with new SeededRandom(seed)."),
        });

        [Conditional("ENABLE_UNITY_COLLECTIONS_CHECKS")]
        private static void ThrowIfChecked() => throw new ArgumentException(
            "Fixed or SeededRandom was given a bad argument, such as a zero divisor. Turn Burst off to see which.");
    }
}
