#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel.Bench
{
    /// <summary>The world of world.rules in plain arrays, with fractions as <typeparamref name="T"/>.</summary>
    internal abstract class PlainProvinces<T>
    {
        protected readonly int[] Owners;
        protected readonly long[] People, Development, Meals, Grain;
        protected readonly T[] Rate, Trade, Autonomy, Unrest, Tax, Gold;

        protected PlainProvinces(GameWorld world, Converter<Fixed, T> convert)
        {
            long[] Ints(string column, string table = "provinces") => world.ReadColumn<long>(table, column);
            T[] Fractions(string column, string table = "provinces") =>
                Array.ConvertAll(world.ReadColumn<Fixed>(table, column), convert);
            Owners = Array.ConvertAll(Ints("owner"), id => (int)id - 1);
            (People, Development, Meals) = (Ints("people"), Ints("development"), Ints("meals"));
            (Rate, Trade, Autonomy) = (Fractions("rate"), Fractions("trade"), Fractions("autonomy"));
            (Unrest, Tax) = (Fractions("unrest"), Fractions("tax"));
            (Gold, Grain) = (Fractions("gold", "countries"), Ints("grain", "countries"));
        }

        protected IEnumerable<long> WrittenInts => People.Concat(Meals).Concat(Grain);

        protected IEnumerable<T> WrittenFractions => Tax.Concat(Trade).Concat(Gold);
    }

    /// <summary>The rules in the bits of fixed point. It rounds as Keel does, but never checks for overflow.</summary>
    internal sealed class FixedProvinces : PlainProvinces<long>
    {
        private const long One = 1L << 32;

        public FixedProvinces(GameWorld world) : base(world, value => value.Bits)
        {
        }

        public IEnumerable<long> Results => WrittenInts.Concat(WrittenFractions);

        public void Collect()
        {
            (long[] people, long[] development, long[] rate, long[] trade) = (People, Development, Rate, Trade);
            (long[] autonomy, long[] unrest, long[] tax, long[] gold, int[] owners) =
                (Autonomy, Unrest, Tax, Gold, Owners);
            for (int at = 0; at < unrest.Length; at++)
            {
                if (unrest[at] < 8 * One)
                {
                    long whole = (people[at] * rate[at]) + (development[at] * trade[at]), share = One - autonomy[at];
                    long kept = ((whole >> 32) * share) + (long)((uint)whole * (ulong)share >> 32);
                    // A double's guess and the exact remainder beat a division of 128 bits.
                    long divisor = One + unrest[at], paid = (long)(kept * (double)One / divisor);
                    long rest = (kept << 32) - (paid * divisor);
                    paid += (rest >> 63) - ((divisor - 1 - rest) >> 63);
                    tax[at] = paid;
                    gold[owners[at]] += paid;
                    rate[at] += 429;
                }
            }
        }

        public void Riot()
        {
            long[] unrest = Unrest;
            for (int at = 0; at < unrest.Length; at++)
            {
                if (unrest[at] > 42_520_176_230)
                {
                    long trade = Trade[at], share = One - Autonomy[at];
                    People[at] -= Development[at];
                    Trade[at] = ((trade >> 32) * share) + (long)((uint)trade * (ulong)share >> 32) + Rate[at];
                }
            }
        }

        public void Feed()
        {
            (long[] development, long[] grain, long[] meals, long[] unrest, int[] owners) =
                (Development, Grain, Meals, Unrest, Owners);
            for (int at = 0; at < owners.Length; at++)
            {
                long left = grain[owners[at]] - (development[at] * 3);
                if (left >= 0)
                {
                    grain[owners[at]] = left;
                    meals[at] += 2 + ((unrest[at] - (5 * One)) >> 63);
                }
            }
        }
    }

    /// <summary>The rules in doubles, as a game writes them that need not play alike on every machine.</summary>
    internal sealed class DoubleProvinces : PlainProvinces<double>
    {
        public DoubleProvinces(GameWorld world) : base(world, value => (double)value)
        {
        }

        public IEnumerable<double> Results => WrittenInts.Select(whole => (double)whole).Concat(WrittenFractions);

        public void Collect()
        {
            (long[] people, long[] development, double[] rate, double[] trade) = (People, Development, Rate, Trade);
            (double[] autonomy, double[] unrest, double[] tax, double[] gold, int[] owners) =
                (Autonomy, Unrest, Tax, Gold, Owners);
            for (int at = 0; at < unrest.Length; at++)
            {
                if (unrest[at] < 8)
                {
                    double whole = (people[at] * rate[at]) + (development[at] * trade[at]);
                    double paid = whole * (1 - autonomy[at]) / (1 + unrest[at]);
                    tax[at] = paid;
                    gold[owners[at]] += paid;
                    rate[at] += 429.0 / (1L << 32);
                }
            }
        }

        public void Riot()
        {
            double[] unrest = Unrest;
            for (int at = 0; at < unrest.Length; at++)
            {
                if (unrest[at] > 9.9)
                {
                    People[at] -= Development[at];
                    Trade[at] = (Trade[at] * (1 - Autonomy[at])) + Rate[at];
                }
            }
        }

        public void Feed()
        {
            (long[] development, long[] grain, long[] meals, double[] unrest, int[] owners) =
                (Development, Grain, Meals, Unrest, Owners);
            for (int at = 0; at < owners.Length; at++)
            {
                long left = grain[owners[at]] - (development[at] * 3);
                if (left >= 0)
                {
                    grain[owners[at]] = left;
                    meals[at] += unrest[at] < 5 ? 1 : 2;
                }
            }
        }
    }
}
