#nullable enable
namespace Keel
{
    /// <summary>How a world starts.</summary>
    public sealed class WorldOptions
    {
        /// <summary>The knowledge whose beings its parts refer to, so that a save can name them.</summary>
        public Knowledge? Knowledge { get; set; }

        /// <summary>The seed of its generator.</summary>
        public ulong Seed { get; set; }

        /// <summary>How its clock starts.</summary>
        public ClockOptions Clock { get; set; } = new();

        /// <summary>
        /// The phase in which it is fed time and ticks: <see cref="Phase.OnUpdate"/> or <see cref="Phase.OnFixed"/>.
        /// </summary>
        public Phase TickPhase { get; set; } = Phase.OnUpdate;

        /// <summary>Whether it gets phases and time from the start.</summary>
        public bool IsActive { get; set; } = true;

        /// <summary>Whether it is a client's, which has no game mode.</summary>
        public bool IsClient { get; set; }

        /// <summary>Ticks whose number is a multiple of this are hashed.</summary>
        public int HashInterval { get; set; } = 1;

        /// <summary>How many events can wait for the interface.</summary>
        public int EventCapacity { get; set; } = 16_384;
    }
}
