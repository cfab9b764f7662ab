#nullable enable
using System;

namespace Keel
{
    /// <summary>Something that went wrong in a pass, which went on.</summary>
    public sealed class Failure
    {
        internal Failure(
            KeelStatus status, string message, Exception? exception, string? subsystem, GameWorld? world, long tick) =>
            (Status, Message, Exception, SubsystemName, World, Tick) =
                (status, message, exception, subsystem, world, tick);

        /// <summary>The kind of failure.</summary>
        public KeelStatus Status { get; }

        /// <summary>A sentence that names the cause.</summary>
        public string Message { get; }

        /// <summary>What the game's code threw, if it did.</summary>
        public Exception? Exception { get; }

        /// <summary>The name of the subsystem that failed, if one did.</summary>
        public string? SubsystemName { get; }

        /// <summary>The world that it happened in, if any.</summary>
        public GameWorld? World { get; }

        /// <summary>That world's tick.</summary>
        public long Tick { get; }

        /// <summary>The message.</summary>
        public override string ToString() => Message;
    }
}
