#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// The one place where the library calls C#. It is static and marked for IL2CPP, and lets no exception into Rust's
    /// frames.
    /// </summary>
    internal unsafe struct CostCallback
    {
        public static readonly keel_path_find_priced_price_delegate Function = Price;

        // An IMovementCostCalculator, or a Predicate<PathStep>.
        private GCHandle judge;
        private GCHandle thrown;

        public CostCallback(object judge)
        {
            this.judge = GCHandle.Alloc(judge);
            thrown = default;
        }

        /// <summary>Frees the handles, and throws what the judge threw, with its stack.</summary>
        public void Finish()
        {
            judge.Free();
            if (thrown.IsAllocated)
            {
                var exception = (Exception)thrown.Target;
                thrown.Free();
                ExceptionDispatchInfo.Capture(exception).Throw();
            }
        }

        [AOT.MonoPInvokeCallback(typeof(keel_path_find_priced_price_delegate))]
        private static uint Price(void* user, KeelPathStep* step, long* cost)
        {
            var self = (CostCallback*)user;
            try
            {
                (object judge, var move) = (self->judge.Target, new PathStep(*step));
                return (uint)(judge is Predicate<PathStep> isAllowed
                    ? isAllowed(move) ? StepVerdict.Allow : StepVerdict.Block
                    : ((IMovementCostCalculator)judge).Price(move, ref *(Fixed*)cost));
            }
            catch (Exception exception)
            {
                self->thrown = GCHandle.Alloc(exception);
                return KEEL_PRICE_ABORT;
            }
        }
    }
}
