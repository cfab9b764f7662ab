#nullable enable
using System.Runtime.CompilerServices;

namespace Keel
{
    /// <summary>
    /// The 128-bit arithmetic behind <see cref="Fixed"/>, which .NET Standard lacks. A call into the library would cost
    /// more than the sum.
    /// </summary>
    internal static class Wide
    {
        private const ulong Low = uint.MaxValue;

        public static long Saturated(bool negative) => negative ? long.MinValue : long.MaxValue;

        public static ulong Size(long value) => unchecked((ulong)(value < 0 ? -value : value));

        /// <summary><c>left * right / 2^32</c>, rounded down and saturated.</summary>
        public static long MultiplyShift(long left, long right)
        {
            unchecked
            {
                ulong low = Multiply((ulong)left, (ulong)right, out ulong unsignedHigh);
                long high = (long)unsignedHigh - ((left >> 63) & right) - ((right >> 63) & left);
                return high == (int)high ? (high << 32) | (long)(low >> 32) : Saturated(high < 0);
            }
        }

        /// <summary><c>value * factor / divisor</c>, rounded down and saturated.</summary>
        public static long MultiplyDivide(long value, long factor, long divisor)
        {
            if (divisor == 0)
            {
                Faults.Report(Faults.Kind.DivisionByZero);
                return Saturated((value ^ factor) < 0);
            }
            bool negative = (value ^ factor ^ divisor) < 0;
            ulong low = Multiply(Size(value), Size(factor), out ulong high), by = Size(divisor);
            if (high >= by)
            {
                return Saturated(negative);
            }
            ulong quotient = high == 0 ? low / by : Divide(high, low, by);
            if (quotient > long.MaxValue)
            {
                return Saturated(negative);
            }
            bool isExact = unchecked(quotient * by) == low;
            return negative ? -(long)quotient - (isExact ? 0 : 1) : (long)quotient;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static ulong Multiply(ulong left, ulong right, out ulong high)
        {
            ulong lows = (left & Low) * (right & Low);
            ulong middle = ((left >> 32) * (right & Low)) + (lows >> 32);
            ulong other = ((left & Low) * (right >> 32)) + (middle & Low);
            high = ((left >> 32) * (right >> 32)) + (middle >> 32) + (other >> 32);
            return (other << 32) | (lows & Low);
        }

        // Long division in two 32-bit digits, for a quotient that fits 64 bits.
        private static ulong Divide(ulong high, ulong low, ulong divisor)
        {
            // A digit's estimate is off by two at most once the divisor's top bit is set.
            for (int shift = 32; shift > 0; shift >>= 1)
            {
                if (divisor >> (64 - shift) == 0)
                {
                    divisor <<= shift;
                    high = (high << shift) | (low >> (64 - shift));
                    low <<= shift;
                }
            }
            ulong upper = NextDigit(ref high, low >> 32, divisor);
            return (upper << 32) | NextDigit(ref high, low & Low, divisor);
        }

        private static ulong NextDigit(ref ulong remainder, ulong broughtDown, ulong divisor)
        {
            ulong top = divisor >> 32, digit = remainder / top, rest = remainder - (digit * top);
            while (rest <= Low && (digit > Low || digit * (divisor & Low) > ((rest << 32) | broughtDown)))
            {
                digit--;
                rest += top;
            }
            remainder = unchecked(((remainder << 32) | broughtDown) - (digit * divisor));
            return digit;
        }
    }
}
