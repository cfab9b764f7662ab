#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // The game mode, and the players.
    public sealed unsafe partial class GameWorld
    {
        private readonly Queue<GameMode> comingModes = new();
        private GameMode? lastStarted;

        /// <summary>The game mode that is running, or null. Setting it stops the old one and starts the new.</summary>
        public GameMode? Mode
        {
            get
            {
                nuint length;
                Fitted(keel_world_get_mode(Handle, null, (nuint)0, &length));
                return length > 0 ? lastStarted : null;
            }

            set
            {
                if (value is { Name: "" })
                {
                    throw new ArgumentException("A game mode needs a name.", nameof(value));
                }
                if (Runtime.IsRepeating)
                {
                    return;
                }
                using var name = new Utf8(value?.Name ?? "", nameof(value));
                Check(keel_world_set_mode(Handle, name.Bytes, name.Length));
                if (value is not null)
                {
                    comingModes.Enqueue(value);
                }
                Runtime.Serve();
            }
        }

        /// <summary>The players who have joined, ascending.</summary>
        public IReadOnlyList<uint> Players =>
            Calls.List<uint>((buffer, room, needed) => keel_world_list_players(Handle, buffer, room, needed), this);

        /// <summary>The data about the current game.</summary>
        public ReplicatedState GameState => new ReplicatedState(this, 0);

        /// <summary>The data about a player who has joined.</summary>
        public ReplicatedState GetPlayerState(uint player) =>
            new ReplicatedState(this, player != 0
                ? player
                : throw new ArgumentOutOfRangeException(nameof(player), "Players count from 1."));

        /// <summary>Gives a player, numbered from 1, an empty state, and tells the mode.</summary>
        public void Join(uint player) => Runtime.Request(keel_world_join(Handle, player));

        /// <summary>Tells the mode that a player leaves, and then drops the player's state.</summary>
        public void Leave(uint player) => Runtime.Request(keel_world_leave(Handle, player));

        private void HearMode(in KeelStep step)
        {
            switch (step.kind)
            {
                case KEEL_STEP_MODE_START:
                    lastStarted = comingModes.Dequeue();
                    lastStarted.OnStarted(this);
                    break;
                case KEEL_STEP_MODE_STOP: lastStarted?.OnStopped(this); break;
                case KEEL_STEP_PLAYER_JOIN: lastStarted?.OnPlayerJoined(this, step.subject); break;
                case KEEL_STEP_PLAYER_LEAVE: lastStarted?.OnPlayerLeft(this, step.subject); break;
                default: break;
            }
        }
    }
}
