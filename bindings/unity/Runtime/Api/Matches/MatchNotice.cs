#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>One piece of a match's news.</summary>
    public readonly struct MatchNotice
    {
        internal MatchNotice(in KeelNotice raw, string text) =>
            (Kind, Player, Connection, Tick, Text) =
                ((NoticeKind)raw.kind, raw.player, raw.connection, (long)raw.tick, text);

        /// <summary>What it is about.</summary>
        public NoticeKind Kind { get; }

        /// <summary>The player that it is about, or zero.</summary>
        public uint Player { get; }

        /// <summary>On the host, that player's connection.</summary>
        public ulong Connection { get; }

        /// <summary>The tick of a desync, or else the last confirmed one.</summary>
        public long Tick { get; }

        /// <summary>A reason or a report, or nothing. It may hold another peer's words.</summary>
        public string Text { get; }

        /// <summary>A line for a log.</summary>
        public override string ToString() => $"{Kind}, player {Player}{(Text.Length > 0 ? ": " : "")}{Text}";
    }
}
