#nullable enable
using System;
using System.Diagnostics;
using System.Net.Sockets;

namespace Keel
{
    /// <summary>One socket of a <see cref="TcpTransport"/>, with the bytes that it has had no room for.</summary>
    internal sealed class TcpConnection : IDisposable
    {
        // A peer that lets this much pile up has stopped reading.
        private const int MostUnsent = 1 << 25;
        private static readonly TimeSpan LongestGoodbye = TimeSpan.FromSeconds(2);

        private readonly Socket socket;
        private byte[] unsent = new byte[1024];
        private int start, end;
        private Stopwatch? closing;
        private bool isBroken;

        public TcpConnection(Socket socket)
        {
            this.socket = socket;
            try
            {
                (socket.Blocking, socket.NoDelay) = (false, true);
            }
            catch (SocketException)
            {
                isBroken = true;
            }
        }

        public bool HasEnded => isBroken || closing?.Elapsed > LongestGoodbye;

        /// <summary>How many bytes have come, up to the buffer's length.</summary>
        public int Read(byte[] buffer)
        {
            int size = socket.Receive(buffer, 0, buffer.Length, SocketFlags.None, out SocketError error);
            isBroken |= size <= 0 && error != SocketError.WouldBlock;
            return size;
        }

        public void Send(ReadOnlySpan<byte> bytes)
        {
            int waiting = end - start;
            isBroken |= waiting + bytes.Length > MostUnsent;
            if (isBroken)
            {
                return;
            }
            if (end + bytes.Length > unsent.Length)
            {
                int needed = 2 * (waiting + bytes.Length);
                byte[] room = needed > unsent.Length ? new byte[needed] : unsent;
                Array.Copy(unsent, start, room, 0, waiting);
                (unsent, start, end) = (room, 0, waiting);
            }
            bytes.CopyTo(unsent.AsSpan(end));
            end += bytes.Length;
            Flush();
        }

        public void Flush()
        {
            if (start < end && !isBroken)
            {
                start += Math.Max(socket.Send(unsent, start, end - start, SocketFlags.None, out SocketError error), 0);
                isBroken = error is not (SocketError.Success or SocketError.WouldBlock);
            }
        }

        /// <summary>Gives the peer a moment to read the last bytes and hang up.</summary>
        public void Close() => closing ??= Stopwatch.StartNew();

        public void Dispose() => socket.Dispose();
    }
}
