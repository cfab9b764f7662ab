#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>One country.</summary>
    public readonly struct CountryInfo
    {
        internal CountryInfo(in KeelCountryInfo raw)
        {
            Color = raw.colour;
            Flags = raw.flags;
            Capital = raw.capital;
            BeingId = raw.being;
            OwnedCount = (int)raw.owned_count;
            ControlledCount = (int)raw.controlled_count;
        }

        /// <summary>Its colour, as 0xRRGGBB.</summary>
        public uint Color { get; }

        /// <summary>Bits that are the game's to interpret.</summary>
        public uint Flags { get; }

        /// <summary>Its capital province, or 0.</summary>
        public uint Capital { get; }

        /// <summary>The id of the being that declares it, or 0 if a call added it.</summary>
        public uint BeingId { get; }

        /// <summary>How many provinces it owns.</summary>
        public int OwnedCount { get; }

        /// <summary>How many provinces it controls.</summary>
        public int ControlledCount { get; }
    }
}
