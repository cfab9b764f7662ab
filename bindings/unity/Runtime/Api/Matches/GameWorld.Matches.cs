#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Multiplayer.
    public sealed unsafe partial class GameWorld
    {
        /// <summary>The match that it is in, or null.</summary>
        public GameMatch? Match { get; internal set; }

        /// <summary>Lets others join it as it stands. The match owns the transport, unless this is refused.</summary>
        public GameMatch HostMatch(IMatchTransport transport, MatchOptions? options = null) =>
            BeginMatch(transport, options, true);

        /// <summary>
        /// Begins to join a host, whose game takes the place of this one. Set the world up as for a new game first.
        /// <see cref="NoticeKind.Joined"/> or <see cref="NoticeKind.Ended"/> follows.
        /// </summary>
        public GameMatch JoinMatch(IMatchTransport transport, MatchOptions? options = null) =>
            BeginMatch(transport, options, false);

        private GameMatch BeginMatch(IMatchTransport transport, MatchOptions? options, bool isHost)
        {
            Calls.NotNull(transport, nameof(transport));
            // One that has ended in this very phase still has its transport and its last notice.
            Match?.Flush();
            using var arena = Arena.Create();
            KeelMatchOptions raw = (options ?? new MatchOptions()).ToNative(arena);
            Check(isHost ? keel_match_host(Handle, &raw) : keel_match_join(Handle, &raw));
            return Match = new GameMatch(this, transport, isHost);
        }
    }
}
