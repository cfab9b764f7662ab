#nullable enable
using System;
using System.Text;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A world's multiplayer game, which its runtime's frames keep going. The commands that you submit to the world,
    /// its speed and its pause reach every peer. Disposing it leaves the match, and the world goes on alone.
    /// </summary>
    public sealed unsafe class GameMatch : IDisposable, ITransportListener
    {
        private const int LongestPacket = 1 << 16;

        private readonly IMatchTransport transport;
        private readonly bool isHost;
        private readonly byte[] buffer = new byte[LongestPacket];

        // A guest's connection, once the transport has made it.
        private ulong? hostConnection;
        private MatchInfo? lastInfo;

        internal GameMatch(GameWorld world, IMatchTransport transport, bool isHost) =>
            (World, this.transport, this.isHost) = (world, transport, isHost);

        /// <summary>Raised after a phase for each piece of news. The last is <see cref="NoticeKind.Ended"/>.</summary>
        public event Action<MatchNotice>? Noticed;

        /// <summary>The world that it keeps in step.</summary>
        public GameWorld World { get; }

        /// <summary>What is going on, or how it ended.</summary>
        public MatchInfo Info
        {
            get
            {
                if (lastInfo is MatchInfo last)
                {
                    return last;
                }
                var info = new KeelMatchInfo { struct_size = (uint)sizeof(KeelMatchInfo) };
                Calls.Check(keel_match_get_info(World.Handle, &info));
                return new MatchInfo(info);
            }
        }

        /// <summary>Drops a player from the host's match. Every peer hears the reason.</summary>
        public void Kick(uint player, string reason = "")
        {
            using var text = new Utf8(reason, nameof(reason));
            Calls.Check(keel_match_kick(Handle, player, text.Bytes, text.Length));
        }

        /// <summary>Says goodbye, and closes the transport.</summary>
        public void Dispose()
        {
            if (lastInfo is null)
            {
                Calls.Check(keel_match_leave(Handle));
                Flush();
            }
        }

        void ITransportListener.Connected(ulong connection)
        {
            hostConnection = connection;
            Calls.Check(keel_match_connect(Handle, connection));
        }

        void ITransportListener.Received(ulong connection, ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = bytes)
            {
                Calls.Check(keel_match_receive(Handle, connection, first, (nuint)bytes.Length));
            }
        }

        void ITransportListener.Disconnected(ulong connection) =>
            Calls.Check(keel_match_disconnect(Handle, connection));

        internal void Poll() => transport.Poll(this);

        /// <summary>Sends the bytes that wait, and raises the notices.</summary>
        internal void Flush()
        {
            SendPackets();
            while (lastInfo is null && NextNotice() is MatchNotice notice)
            {
                if (notice.Kind == NoticeKind.Ended)
                {
                    SendPackets();
                    Close(Info);
                }
                Raise(notice);
            }
        }

        /// <summary>Lets go of the transport and the world.</summary>
        internal void Close(MatchInfo last)
        {
            (lastInfo, World.Match) = (last, null);
            transport.Dispose();
        }

        private ulong Handle => lastInfo is null ? World.Handle : throw new ObjectDisposedException(nameof(GameMatch));

        private void SendPackets()
        {
            var packet = new KeelPacket { struct_size = (uint)sizeof(KeelPacket) };
            nuint room = (nuint)Math.Clamp(transport.MaxPacketSize, 0, buffer.Length);
            while (isHost || hostConnection is not null)
            {
                fixed (byte* first = buffer)
                {
                    Calls.Check(keel_match_next_packet(Handle, first, room, &packet));
                }
                if (packet.size == 0)
                {
                    return;
                }
                ulong connection = isHost ? packet.connection : hostConnection.GetValueOrDefault();
                transport.Send(connection, buffer.AsSpan(0, (int)packet.size));
                if (packet.close != 0)
                {
                    transport.Close(connection);
                }
            }
        }

        private MatchNotice? NextNotice()
        {
            var notice = new KeelNotice { struct_size = (uint)sizeof(KeelNotice) };
            nuint length;
            fixed (byte* text = buffer)
            {
                Calls.Check(keel_match_next_notice(Handle, &notice, text, (nuint)buffer.Length, &length));
            }
            return notice.kind == 0 ? null : new MatchNotice(notice, Encoding.UTF8.GetString(buffer, 0, (int)length));
        }

        private void Raise(MatchNotice notice)
        {
            if (notice.Kind == NoticeKind.Desync)
            {
                KeelLog.Write(KeelLogLevel.Warning, notice.Text);
            }
            try
            {
                Noticed?.Invoke(notice);
            }
            catch (Exception exception)
            {
                World.Runtime.ReportListener(exception, World);
            }
        }
    }
}
