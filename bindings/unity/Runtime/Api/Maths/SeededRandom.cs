#nullable enable
using System.Runtime.InteropServices;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A generator whose sequence never changes. It is plain data: a copy goes on with the same numbers, and
    /// <see cref="StateWriter"/> can save it. A world has one of its own, which saves itself.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SeededRandom
    {
        // The library's own struct, which only the library reads.
        private fixed ulong words[5];

        /// <summary>Starts a generator. Any seed is good, zero too.</summary>
        public SeededRandom(ulong seed)
        {
            fixed (ulong* state = words)
            {
                *(KeelRandom*)state = new KeelRandom { struct_size = (uint)sizeof(KeelRandom) };
                Faults.Check(keel_random_seed((KeelRandom*)state, seed));
            }
        }

        /// <summary>Draws 64 uniform bits.</summary>
        public ulong NextBits()
        {
            ulong bits = 0;
            fixed (ulong* state = words)
            {
                Faults.Check(keel_random_next(Seeded(state), &bits));
            }
            return bits;
        }

        /// <summary>
        /// Draws an integer from <paramref name="low"/> to <paramref name="high"/>, both included, without bias.
        /// </summary>
        public long Between(long low, long high)
        {
            long value = low;
            fixed (ulong* state = words)
            {
                Faults.Check(keel_random_between(Seeded(state), low, high, &value));
            }
            return value;
        }

        /// <summary>Draws an int, both ends included.</summary>
        public int Between(int low, int high) => (int)Between((long)low, high);

        /// <summary>Draws a number, both ends included.</summary>
        public Fixed Between(Fixed low, Fixed high) => Fixed.FromBits(Between(low.Bits, high.Bits));

        /// <summary>Draws a number from 0 up to, and without, 1. It is below a chance p with probability p.</summary>
        public Fixed NextFraction()
        {
            long bits = 0;
            fixed (ulong* state = words)
            {
                Faults.Check(keel_random_fraction(Seeded(state), &bits));
            }
            return Fixed.FromBits(bits);
        }

        /// <summary>
        /// Fills integers with what as many single draws would give. For fixed point, the ends are
        /// <see cref="Fixed.Bits"/>.
        /// </summary>
        public void Fill(Numbers values, long low, long high)
        {
            fixed (ulong* state = words)
            fixed (byte* first = values)
            {
                KeelArray array = values.Describe(first);
                Faults.Check(keel_random_fill(Seeded(state), low, high, &array));
            }
        }

        private static KeelRandom* Seeded(ulong* state)
        {
            if (*state == 0)
            {
                Faults.Report(Faults.Kind.NoSeed);
            }
            return (KeelRandom*)state;
        }
    }
}
