#nullable enable
using Keel;

namespace EightCrowns
{
    /// <summary>What a player can do.</summary>
    public enum OrderKind : uint
    {
        /// <summary>Take charge of the subject, a country.</summary>
        ClaimCountry = 1,

        /// <summary>Send the subject, an army, to the target.</summary>
        MoveArmy = 2,

        /// <summary>Pay to develop the subject, a province.</summary>
        DevelopProvince = 3,
    }

    /// <summary>The bytes of a command.</summary>
    public readonly struct Order
    {
        private const int Size = 8;

        /// <summary>Makes one.</summary>
        public Order(uint subject, uint target = 0) => (Subject, Target) = (subject, target);

        /// <summary>A country, an army or a province.</summary>
        public uint Subject { get; }

        /// <summary>Where an army should go.</summary>
        public uint Target { get; }

        /// <summary>
        /// A command comes from a player, perhaps over a network, so one that makes no sense is passed over.
        /// </summary>
        internal static bool TryRead(in Command command, OrderKind kind, out Order order)
        {
            bool isOne = command.Kind == (uint)kind && command.Payload.Length == Size && command.Stamp.Player != 0;
            order = isOne ? command.As<Order>() : default;
            return isOne;
        }
    }
}
