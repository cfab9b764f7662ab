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

        private GCHandle calculator;
        private GCHandle thrown;

        public CostCallback(IMovementCostCalculator calculator)
        {
            this.calculator = GCHandle.Alloc(calculator);
            thrown = default;
        }

        /// <summary>Frees the handles, and throws what the calculator threw, with its stack.</summary>
        public void Finish()
        {
            calculator.Free();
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
                return (uint)((IMovementCostCalculator)self->calculator.Target)
                    .Price(new PathStep(*step), ref *(Fixed*)cost);
            }
            catch (Exception exception)
            {
                self->thrown = GCHandle.Alloc(exception);
                return KEEL_PRICE_ABORT;
            }
        }
    }
}
