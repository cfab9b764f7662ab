#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A cost calculator's answer.</summary>
    public enum StepVerdict : uint
    {
        /// <summary>The step can be taken, for the cost.</summary>
        Allow = KEEL_PRICE_ALLOW,

        /// <summary>The step cannot be taken.</summary>
        Block = KEEL_PRICE_BLOCK,

        /// <summary>Stop the search.</summary>
        Abort = KEEL_PRICE_ABORT,
    }

    /// <summary>
    /// Prices steps by rules that no <see cref="PathProfile"/> can state. It bypasses the cache and the index, so
    /// prefer a profile where one will do.
    /// </summary>
    public interface IMovementCostCalculator
    {
        /// <summary>
        /// Prices one step, on the calling thread. The map can be read meanwhile, but not changed. An exception ends
        /// the search and comes out of the query.
        /// </summary>
        /// <param name="move">The step, and who takes it.</param>
        /// <param name="cost">What the request's profile charges; change it to anything but a negative number.</param>
        StepVerdict Price(in PathStep move, ref Fixed cost);
    }

    /// <summary>Who is moving. Keel only hands it on to the cost calculator.</summary>
    public readonly struct PathContext
    {
        /// <summary>Describes the mover.</summary>
        public PathContext(uint country, uint unitType = 0, uint flags = 0) =>
            (Country, UnitType, Flags) = (country, unitType, flags);

        /// <summary>The unit's country.</summary>
        public uint Country { get; }

        /// <summary>The game's number for the type of unit.</summary>
        public uint UnitType { get; }

        /// <summary>Bits that are the game's to interpret.</summary>
        public uint Flags { get; }
    }

    /// <summary>A step that a cost calculator is asked about.</summary>
    public readonly struct PathStep
    {
        internal PathStep(in KeelPathStep raw)
        {
            Edge = raw.edge;
            EdgeKind = raw.edge_kind;
            From = raw.from;
            To = raw.to;
            Context = new PathContext(raw.country, raw.unit_type, raw.flags);
        }

        /// <summary>Its edge.</summary>
        public uint Edge { get; }

        /// <summary>The edge's kind.</summary>
        public uint EdgeKind { get; }

        /// <summary>The province that it leaves.</summary>
        public uint From { get; }

        /// <summary>The province that it enters.</summary>
        public uint To { get; }

        /// <summary>Who is moving.</summary>
        public PathContext Context { get; }
    }
}
