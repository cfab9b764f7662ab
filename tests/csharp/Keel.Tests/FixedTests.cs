#nullable enable
using System;
using System.Globalization;
using System.Linq;
using static Keel.Native.NativeMethods;

namespace Keel.Tests
{
    internal static unsafe class FixedTests
    {
        private static readonly long[] Edges =
        {
            0, 1, -1, 2, 3, 1L << 31, -(1L << 31), (1L << 32) - 1, 1L << 32, -(1L << 32), (1L << 32) + 1, 1L << 47,
                1L << 48, -(1L << 48),
            1L << 62, long.MaxValue, long.MaxValue - 1, long.MinValue, long.MinValue + 1, 0x7FFF_FFFF_0000_0001,
                0x4000_0000_FFFF_FFFF,
        };

        [Test]
        public static void TheCultureIsReallyInForce()
        {
            string name = CultureInfo.CurrentCulture.Name;
            Expect.Equal(name == "en-US" ? "1.5" : "1,5", 1.5.ToString(CultureInfo.CurrentCulture));
            Expect.Equal(name == "tr-TR" ? "İ" : "I", "i".ToUpper(CultureInfo.CurrentCulture));
        }

        [Test]
        public static void ArithmeticMatchesTheLibraryBitForBit()
        {
            foreach ((long a, long b, long c) in Edges.SelectMany(
                a => Edges.SelectMany(b => Edges.Select(c => (a, b, c)))))
            {
                Compare(a, b, c);
            }
            var random = new SeededRandom(1);
            long Draw() => (long)random.NextBits() >> random.Between(0, 63);
            for (int round = 0; round < 100_000; round++)
            {
                Compare(Draw(), Draw(), Draw());
            }
        }

        [Test]
        public static void DoublesConvertAsInTheLibrary()
        {
            var random = new SeededRandom(2);
            double step = Math.Pow(2, -32);
            double[] edges = { double.NaN, double.PositiveInfinity, 2147483648.0, -2147483648.0, -2147483649.0,
                0.5 * step, 1.5 * step, -2.5 * step, 0.1 };
            foreach (double value in edges.Concat(Enumerable.Range(0, 20_000)
                .Select(_ => (long)random.NextBits() * Math.Pow(2, -random.Between(30, 100)))))
            {
                long bits;
                if (keel_fixed_from_double(value, &bits) == KEEL_OK)
                {
                    Expect.Equal((value, bits), (value, ((Fixed)value).Bits));
                }
                else
                {
                    Expect.Throws<OverflowException>(() => _ = (Fixed)value);
                }
            }
        }

        [Test]
        public static void DecimalsConvertAsTheLibraryReadsTheirText()
        {
            var random = new SeededRandom(3);
            for (int round = 0; round < 20_000; round++)
            {
                decimal value = random.Between(-2_000_000_000_000_000_000, 2_000_000_000_000_000_000) / 1e9m;
                Fixed parsed = Fixed.Parse(value.ToString(CultureInfo.InvariantCulture));
                Expect.Equal((value, parsed, parsed), (value, (Fixed)value, (Fixed)(decimal)parsed));
            }
            Expect.Throws<OverflowException>(() => _ = (Fixed)2147483648m);
            Expect.Equal("1,234.5", Fixed.Parse("1234.5").ToString("N1", null));
            Func<string, string> format = Fixed.Parse("1234.5").ToString;
            Expect.Equal("1,234.5", format("N1"));
        }

        [Test]
        public static void TextHasAPointInAnyCulture()
        {
            Expect.Equal("-12.5 0.333 2.5",
                $"{Fixed.Parse("-12.5")} {Fixed.FromRatio(1, 3).ToString(3)} {Fixed.Sqrt(Fixed.FromRatio(25, 4))}");
            Expect.That(!Fixed.TryParse("1,5", out _) && !Fixed.TryParse(null, out _));
            Expect.Refused(KeelStatus.Overflow, "3e9", () => Fixed.Parse("3e9"));
            Expect.Throws<DivideByZeroException>(() => _ = Fixed.One / 0);
            Expect.Items("3 2 1", new[] { Fixed.Abs(-3), Fixed.Clamp(9, 0, 2), Fixed.Min(1, 2) }.AsEnumerable());
        }

        [Test]
        public static void AGeneratorIsPlainData()
        {
            var first = new SeededRandom(7);
            SeededRandom copy = first;
            var drawn = new int[5];
            first.Fill(drawn, 1, 6);
            Expect.Items(string.Join(" ", drawn), drawn.Select(_ => copy.Between(1, 6)));
            Expect.That(first.NextFraction() is var chance && chance >= 0 && chance < 1 && chance == copy.NextFraction());
            Expect.Throws<InvalidOperationException>(() => default(SeededRandom).NextBits());
        }

        private static void Compare(long a, long b, long c)
        {
            (Fixed x, Fixed y, Fixed z) = (Fixed.FromBits(a), Fixed.FromBits(b), Fixed.FromBits(c));
            Expect.Equal((a, b, keel_fixed_add(a, b), keel_fixed_subtract(a, b), keel_fixed_multiply(a, b)),
                (a, b, (x + y).Bits, (x - y).Bits, (x * y).Bits));
            Expect.Equal((a, keel_fixed_from_int(a), keel_fixed_to_double(a)), (a, ((Fixed)a).Bits, (double)x));
            Expect.Equal(
                (a, keel_fixed_floor_to_int(a), keel_fixed_round_to_int(a)), (a, x.FloorToInt(), x.RoundToLong()));
            long negated = keel_fixed_subtract(0, a);
            Expect.Equal((a, negated, Math.Max(a, negated)), (a, (-x).Bits, Fixed.Abs(x).Bits));
            long towardsZero = keel_fixed_floor_to_int(a) + (a < 0 && (uint)a != 0 ? 1 : 0);
            Expect.Equal((a, towardsZero, keel_fixed_from_int((int)b)), (a, (int)x, ((Fixed)(int)b).Bits));
            Expect.Equal((a, b, c, Math.Min(Math.Max(a, b), c), a < b, a <= b, a > b, a >= b),
                (a, b, c, Fixed.Clamp(x, y, z).Bits, x < y, x <= y, x > y, x >= y));
            long quotient, wide;
            if (keel_fixed_divide(a, c, &quotient) == KEEL_OK && keel_fixed_multiply_divide(a, b, c, &wide) == KEEL_OK)
            {
                Expect.Equal((a, b, c, quotient, wide), (a, b, c, (x / z).Bits, Fixed.MultiplyDivide(x, y, z).Bits));
            }
            else
            {
                Expect.Equal(0, c);
            }
        }
    }
}
