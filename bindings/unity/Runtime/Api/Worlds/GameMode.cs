#nullable enable
using System;

namespace Keel
{
    /// <summary>
    /// The rules and flow of a match, on the server alone. Listen to its events, or derive from it. When it starts it
    /// sees each present player join, and before it stops it sees each leave.
    /// </summary>
    public class GameMode
    {
        /// <summary>Names it.</summary>
        public GameMode(string name) => Name = Calls.NotNull(name, nameof(name));

        /// <summary>Raised when it starts. If a listener throws, the mode does not run.</summary>
        public event Action<GameWorld>? Started;

        /// <summary>Raised when it stops.</summary>
        public event Action<GameWorld>? Stopped;

        /// <summary>Raised with a player who joins.</summary>
        public event Action<GameWorld, uint>? PlayerJoined;

        /// <summary>Raised with a player who leaves, whose state can still be read.</summary>
        public event Action<GameWorld, uint>? PlayerLeft;

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Raises <see cref="Started"/>.</summary>
        protected internal virtual void OnStarted(GameWorld world) => Started?.Invoke(world);

        /// <summary>Raises <see cref="Stopped"/>.</summary>
        protected internal virtual void OnStopped(GameWorld world) => Stopped?.Invoke(world);

        /// <summary>Raises <see cref="PlayerJoined"/>.</summary>
        protected internal virtual void OnPlayerJoined(GameWorld world, uint player) =>
            PlayerJoined?.Invoke(world, player);

        /// <summary>Raises <see cref="PlayerLeft"/>.</summary>
        protected internal virtual void OnPlayerLeft(GameWorld world, uint player) => PlayerLeft?.Invoke(world, player);
    }
}
