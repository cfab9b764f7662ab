#nullable enable
using System;
using Keel;

namespace EightCrowns
{
    /// <summary>Counts conquests, in state of its own that it saves and hashes.</summary>
    [DependsOn(typeof(War))]
    [Subscribes(EventKind.OwnerChanged)]
    [SubsystemOptions(IsDiscovered = false)]
    public sealed class Chronicle : WorldSubsystem, IOnEvent, IOnYear, ISaved, IHashed
    {
        /// <summary>Raised in the first tick of each year.</summary>
        public event Action? YearBegan;

        /// <summary>How many times a province has changed hands.</summary>
        public ulong Conquests { get; private set; }

        /// <inheritdoc/>
        public void OnEvent(in GameEvent happened, ReadOnlySpan<byte> payload) => Conquests++;

        /// <inheritdoc/>
        public void OnYear(in Tick tick) => YearBegan?.Invoke();

        /// <inheritdoc/>
        public void Save(StateWriter state) => state.Write(Conquests);

        /// <inheritdoc/>
        public void Load(ref StateReader state) => Conquests = state.IsEmpty ? 0 : state.Read<ulong>();

        /// <inheritdoc/>
        public void Hash(StateWriter state) => Save(state);
    }
}
