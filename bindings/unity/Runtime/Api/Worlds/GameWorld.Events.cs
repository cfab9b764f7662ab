#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Events: what the game tells its interface.
    public sealed unsafe partial class GameWorld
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
                        KeelLogLevel.Warning, $"`{Name}` dropped {dropped} events; raise WorldOptions.EventCapacity");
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
