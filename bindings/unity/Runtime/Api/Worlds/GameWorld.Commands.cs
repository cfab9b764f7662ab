#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Commands: what players and the interface ask of the game.
    public sealed unsafe partial class GameWorld
    {
        /// <summary>How many commands wait.</summary>
        public int WaitingCommandCount => (int)Info.waiting_commands;

        /// <summary>Queues a command of up to 1 MiB, from any thread, and gives its whole stamp.</summary>
        /// <param name="kind">Any number of the game's own.</param>
        /// <param name="payload">Its bytes.</param>
        /// <param name="stamp">Who gave it, and for when; by default the game itself, or in a match this peer's player,
        /// for the next tick.</param>
        public CommandStamp Submit(uint kind, ReadOnlySpan<byte> payload = default, CommandStamp stamp = default)
        {
            KeelCommand command = stamp.ToNative(kind);
            fixed (byte* bytes = payload)
            {
                Check(keel_world_submit(Handle, &command, bytes, (nuint)payload.Length, &command));
            }
            return new CommandStamp(command);
        }

        /// <summary>Queues a number or a struct as a command.</summary>
        /// <exception cref="NotSupportedException">The struct has padding, whose bytes would be saved too.</exception>
        public CommandStamp Submit<T>(uint kind, T payload, CommandStamp stamp = default) where T : unmanaged =>
            Submit(kind, Plain.BytesOf(new ReadOnlySpan<T>(&payload, 1)), stamp);

        /// <summary>
        /// Applies the commands that wait for the next tick, without running it. This is how a paused game obeys
        /// orders.
        /// </summary>
        public void ApplyCommands() => Runtime.Request(keel_world_apply_commands(Handle));
    }
}
