#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A world's generator. Unlike a <see cref="SeededRandom"/>, every copy draws from the same one.</summary>
    public readonly unsafe struct WorldRandom
    {
        private readonly GameWorld world;

        internal WorldRandom(GameWorld world) => this.world = world;

        /// <summary>
        /// Draws an integer from <paramref name="low"/> to <paramref name="high"/>, both included, without bias.
        /// </summary>
        public long Between(long low, long high)
        {
            long value;
            Fill(new Span<long>(&value, 1), low, high);
            return value;
        }

        /// <summary>Draws an int, both ends included.</summary>
        public int Between(int low, int high) => (int)Between((long)low, high);

        /// <summary>Draws a number, both ends included.</summary>
        public Fixed Between(Fixed low, Fixed high) => Fixed.FromBits(Between(low.Bits, high.Bits));

        /// <summary>Draws a number from 0 up to, and without, 1. It is below a chance p with probability p.</summary>
        public Fixed NextFraction() => Fixed.FromBits(Between(0L, uint.MaxValue));

        /// <summary>Fills integers with what as many single draws would give.</summary>
        public void Fill(Span<long> values, long low, long high)
        {
            fixed (long* first = values)
            {
                world.Check(keel_world_draw_random(world.Handle, low, high, first, (nuint)values.Length));
            }
        }
    }
}
