#nullable enable
using System;
using System.Runtime.InteropServices;
using Keel.Native;

namespace Keel
{
    /// <summary>Hears an event. The payload is valid only during the call.</summary>
    public delegate void GameEventListener(in GameEvent happened, ReadOnlySpan<byte> payload);

    /// <summary>One thing that happened. Its <see cref="Kind"/> says what its numbers mean.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct GameEvent
    {
        // The fields lie as in the library's struct, so that a drain fills the caller's span directly.
        private readonly uint structSize;
        private readonly EventKind kind;
        private readonly uint subject;
        private readonly uint payloadSize;
        private readonly long tick;
        private readonly long before;
        private readonly long after;
        private readonly Certainty certainty;
        private readonly uint reserved;

        /// <summary>
        /// Describes an event of the game's own, for <see cref="GameWorld.Emit(in GameEvent, ReadOnlySpan{byte})"/>.
        /// </summary>
        public GameEvent(EventKind kind, uint subject = 0, long before = 0, long after = 0)
            : this(kind, subject, before, after, 0, 0)
        {
        }

        internal unsafe GameEvent(EventKind kind, uint subject, long before, long after, long tick, uint payloadSize)
        {
            structSize = (uint)sizeof(KeelEvent);
            this.kind = kind;
            this.subject = subject;
            this.payloadSize = payloadSize;
            this.tick = tick;
            this.before = before;
            this.after = after;
            (certainty, reserved) = (Certainty.Certain, 0);
        }

        /// <summary>What happened.</summary>
        public EventKind Kind => kind;

        /// <summary>The id of what it happened to.</summary>
        public uint Subject => subject;

        /// <summary>The bytes of payload that the game attached.</summary>
        public int PayloadSize => (int)payloadSize;

        /// <summary>The world's tick at the time; zero for a part that works alone.</summary>
        public long Tick => tick;

        /// <summary>The value before.</summary>
        public long Before => before;

        /// <summary>The value after.</summary>
        public long After => after;

        /// <summary>Whether a rollback match may yet take it back.</summary>
        public Certainty Certainty => certainty;
    }
}
