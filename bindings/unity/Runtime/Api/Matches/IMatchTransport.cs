#nullable enable
using System;

namespace Keel
{
    /// <summary>
    /// Carries a match's bytes, reliably and in order. It may split and join them anywhere. The match calls it from the
    /// thread that runs the frames, and disposes it at the end.
    /// </summary>
    public interface IMatchTransport : IDisposable
    {
        /// <summary>The most bytes that one <see cref="Send"/> takes.</summary>
        int MaxPacketSize { get; }

        /// <summary>Tells <paramref name="listener"/> what has happened since the last call, without waiting.</summary>
        void Poll(ITransportListener listener);

        /// <summary>Sends bytes, or keeps a copy of those that cannot go yet.</summary>
        void Send(ulong connection, ReadOnlySpan<byte> bytes);

        /// <summary>Closes a connection, once what was sent on it has gone.</summary>
        void Close(ulong connection);
    }

    /// <summary>What a transport reports to. A connection has any number that no other open one has.</summary>
    public interface ITransportListener
    {
        /// <summary>A guest has connected to this host, or this guest to its host.</summary>
        void Connected(ulong connection);

        /// <summary>Bytes have come.</summary>
        void Received(ulong connection, ReadOnlySpan<byte> bytes);

        /// <summary>A connection has closed, or could not be made.</summary>
        void Disconnected(ulong connection);
    }
}
