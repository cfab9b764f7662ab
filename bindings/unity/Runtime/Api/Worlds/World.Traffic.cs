#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Commands in, and events out.
    public sealed unsafe partial class World
    {
        private const int EventsAtOnce = 128, LongestPayload = 1 << 20;

        private readonly int eventCapacity;
        private GameEvent[]? drained;
        private byte[] payloads = new byte[4096];

        /// <summary>
        /// Raised after each pass for every event that waits, for the interface. With no listener, events wait for
        /// <see cref="DrainEvents"/>.
        /// </summary>
        public event GameEventListener? EventRaised;

        /// <summary>Queues a command of up to 1 MiB, from any thread, and gives its whole stamp.</summary>
        /// <param name="kind">Any number of the game's own.</param>
        /// <param name="payload">Its bytes.</param>
        /// <param name="stamp">Who gave it, and for when; by default the game itself, for the next tick.</param>
        public CommandStamp Submit(uint kind, ReadOnlySpan<byte> payload = default, CommandStamp stamp = default)
        {
            var command = new KeelCommand
            {
                struct_size = (uint)sizeof(KeelCommand),
                kind = kind,
                tick = GameClock.Whole(stamp.Tick, nameof(stamp)),
                player = stamp.Player,
                sequence = stamp.Sequence,
            };
            fixed (byte* bytes = payload)
            {
                Check(keel_world_submit(Handle, &command, bytes, (nuint)payload.Length, &command));
            }
            return new CommandStamp(command.player, (long)command.tick, command.sequence);
        }

        /// <summary>
        /// Queues a struct as a command. It should have no padding, since its bytes are saved and compared.
        /// </summary>
        public CommandStamp Submit<T>(uint kind, T payload, CommandStamp stamp = default) where T : unmanaged =>
            Submit(kind, new ReadOnlySpan<byte>(&payload, sizeof(T)), stamp);

        /// <summary>
        /// Applies the commands that wait for the next tick, without running it. This is how a paused game obeys
        /// orders.
        /// </summary>
        public void ApplyCommands() => Runtime.Request(keel_world_apply_commands(Handle));

        /// <summary>
        /// Raises an event of the game's own. It queues for the interface, and subscribers hear it at the end of this
        /// tick, or else of the next.
        /// </summary>
        public void Emit(in GameEvent happened, ReadOnlySpan<byte> payload = default)
        {
            var raw = new KeelEvent
            {
                struct_size = (uint)sizeof(KeelEvent),
                kind = (uint)happened.Kind,
                subject = happened.Subject,
                before = happened.Before,
                after = happened.After,
            };
            fixed (byte* bytes = payload)
            {
                Check(keel_world_emit(Handle, &raw, bytes, (nuint)payload.Length));
            }
        }

        /// <summary>Takes as many waiting events as fit, and gives their number; call it until that is zero.</summary>
        /// <param name="events">Where they go, oldest first.</param>
        /// <param name="dropped">How many the queue had no room for.</param>
        /// <param name="payloads">Gets their payloads end to end; 1 MiB always holds one. If it is left out they are
        /// discarded.</param>
        public int DrainEvents(Span<GameEvent> events, out long dropped, Span<byte> payloads = default)
        {
            Check(Drain(events, payloads, out int count, out dropped));
            return count;
        }

        internal void RaiseEvents()
        {
            // Listeners may raise more events, so a pass gives them no more than the queue could have held.
            for (int room = eventCapacity; room > 0 && EventRaised is not null && !IsDisposed;)
            {
                drained ??= new GameEvent[EventsAtOnce];
                if (!Fitted(Drain(drained, payloads, out int count, out long dropped)))
                {
                    payloads = new byte[LongestPayload];
                    continue;
                }
                if (dropped > 0)
                {
                    KeelLog.Write(
                        LogLevel.Warning, $"`{Name}` dropped {dropped} events; raise WorldOptions.EventCapacity");
                }
                Raise(drained.AsSpan(0, count));
                room = count == 0 ? 0 : room - count;
            }
        }

        private void Raise(ReadOnlySpan<GameEvent> events)
        {
            int offset = 0;
            foreach (ref readonly GameEvent happened in events)
            {
                try
                {
                    EventRaised?.Invoke(happened, payloads.AsSpan(offset, happened.PayloadSize));
                }
                catch (Exception exception)
                {
                    Runtime.ReportListener(exception, this);
                }
                offset += happened.PayloadSize;
            }
        }

        private int Drain(Span<GameEvent> events, Span<byte> room, out int count, out long dropped)
        {
            (nuint taken, ulong lost) = (0, 0);
            fixed (GameEvent* first = events)
            fixed (byte* bytes = room)
            {
                int status = keel_world_drain_events(
                    Handle, (KeelEvent*)first, (nuint)events.Length, (nuint)sizeof(GameEvent), bytes,
                        (nuint)room.Length, &taken, &lost);
                (count, dropped) = ((int)taken, (long)lost);
                return status;
            }
        }
    }
}
