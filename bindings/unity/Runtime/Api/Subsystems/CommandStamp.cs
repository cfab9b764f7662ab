#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>
    /// A command's place in the order: by tick, then player, then sequence. Send it to your peers with the command.
    /// </summary>
    public readonly struct CommandStamp
    {
        /// <summary>Makes a stamp. A tick or a sequence of zero means the next.</summary>
        public CommandStamp(uint player, long tick = 0, uint sequence = 0) =>
            (Player, Tick, Sequence) = (player, tick, sequence);

        internal CommandStamp(in KeelCommand command)
            : this(command.player, (long)command.tick, command.sequence)
        {
        }

        /// <summary>Who gave it, or zero for the game itself.</summary>
        public uint Player { get; }

        /// <summary>The tick that it applies at the start of.</summary>
        public long Tick { get; }

        /// <summary>Its place, from 1, among that player's commands for that tick.</summary>
        public uint Sequence { get; }

        internal unsafe KeelCommand ToNative(uint kind) => new KeelCommand
        {
            struct_size = (uint)sizeof(KeelCommand),
            kind = kind,
            tick = Calls.Whole(Tick, "stamp"),
            player = Player,
            sequence = Sequence,
        };
    }
}
