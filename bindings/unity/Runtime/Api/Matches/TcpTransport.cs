#nullable enable
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;

namespace Keel
{
    /// <summary>A match's transport over TCP, on .NET's sockets. It never blocks, and does not encrypt.</summary>
    public sealed class TcpTransport : IMatchTransport
    {
        private const int AcceptsAPoll = 32, ReadsAPoll = 8;

        private readonly Socket? server;
        private readonly Dictionary<ulong, TcpConnection> connections = new();
        private readonly List<ulong> ended = new();
        private readonly byte[] received = new byte[1 << 16];
        private Task<Socket?>? connecting;
        private ulong lastConnection;

        private TcpTransport(Socket? server, Task<Socket?>? connecting)
        {
            (this.server, this.connecting) = (server, connecting);
            Port = (server?.LocalEndPoint as IPEndPoint)?.Port ?? 0;
        }

        /// <summary>The port that it listens on, or zero for a guest's.</summary>
        public int Port { get; }

        /// <inheritdoc/>
        public int MaxPacketSize => received.Length;

        /// <summary>For a host: listens on a port, or with zero on one that the system picks.</summary>
        /// <param name="port">The port.</param>
        /// <param name="address">Where to listen; by default on all of the machine's IPv4 addresses.</param>
        /// <exception cref="SocketException">The port is taken, or the address is not this machine's.</exception>
        public static TcpTransport Listen(int port, IPAddress? address = null)
        {
            var place = new IPEndPoint(address ?? IPAddress.Any, port);
            var socket = new Socket(place.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { Blocking = false };
            try
            {
                socket.Bind(place);
                socket.Listen(2 * AcceptsAPoll);
                return new TcpTransport(socket, null);
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        /// <summary>For a guest: begins to connect to a name or an address. If that fails, the match ends.</summary>
        public static TcpTransport Connect(string host, int port) =>
            port is > 0 and <= IPEndPoint.MaxPort
                ? new TcpTransport(null, Reach(Calls.NotNull(host, nameof(host)), port))
                : throw new ArgumentOutOfRangeException(nameof(port), "A port is from 1 to 65,535.");

        /// <inheritdoc/>
        public void Poll(ITransportListener listener)
        {
            Calls.NotNull(listener, nameof(listener));
            if (connecting is { IsCompleted: true } attempt)
            {
                connecting = null;
                Admit(attempt.Result, listener);
            }
            for (int count = 0; count < AcceptsAPoll && Accept() is Socket guest; count++)
            {
                Admit(guest, listener);
            }
            foreach (KeyValuePair<ulong, TcpConnection> pair in connections)
            {
                pair.Value.Flush();
                for (int count = 0; count < ReadsAPoll && pair.Value.Read(received) is > 0 and int size; count++)
                {
                    listener.Received(pair.Key, received.AsSpan(0, size));
                }
                if (pair.Value.HasEnded)
                {
                    ended.Add(pair.Key);
                }
            }
            foreach (ulong connection in ended)
            {
                connections.Remove(connection, out TcpConnection? gone);
                gone?.Dispose();
                listener.Disconnected(connection);
            }
            ended.Clear();
        }

        /// <inheritdoc/>
        public void Send(ulong connection, ReadOnlySpan<byte> bytes) =>
            connections.GetValueOrDefault(connection)?.Send(bytes);

        /// <inheritdoc/>
        public void Close(ulong connection) => connections.GetValueOrDefault(connection)?.Close();

        /// <summary>Closes every socket.</summary>
        public void Dispose()
        {
            server?.Dispose();
            _ = connecting?.ContinueWith(attempt => attempt.Result?.Dispose(), TaskScheduler.Default);
            foreach (TcpConnection connection in connections.Values)
            {
                // Closing a socket with unread bytes resets it, and its peer may then lose the goodbye.
                connection.Read(received);
                connection.Dispose();
            }
            connections.Clear();
        }

        /// <summary>A socket that is connected to one of a host's addresses, or null.</summary>
        private static async Task<Socket?> Reach(string host, int port)
        {
            IPAddress[] addresses;
            try
            {
                addresses = await Dns.GetHostAddressesAsync(host).ConfigureAwait(false);
            }
            catch (Exception failure) when (failure is SocketException or ArgumentException)
            {
                KeelLog.Write(KeelLogLevel.Warning, $"`{host}` cannot be found: {failure.Message}");
                return null;
            }
            foreach (IPAddress address in addresses)
            {
                Socket? socket = null;
                try
                {
                    socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
                    await socket.ConnectAsync(address, port).ConfigureAwait(false);
                    return socket;
                }
                catch (SocketException)
                {
                    socket?.Dispose();
                }
            }
            return null;
        }

        private Socket? Accept()
        {
            try
            {
                return server?.Poll(0, SelectMode.SelectRead) == true ? server.Accept() : null;
            }
            catch (SocketException)
            {
                // The guest gave up before it was accepted.
                return null;
            }
        }

        private void Admit(Socket? socket, ITransportListener listener)
        {
            lastConnection++;
            if (socket is null)
            {
                listener.Disconnected(lastConnection);
                return;
            }
            connections[lastConnection] = new TcpConnection(socket);
            listener.Connected(lastConnection);
        }
    }
}
