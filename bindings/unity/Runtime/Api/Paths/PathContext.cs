#nullable enable

namespace Keel
{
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
}
