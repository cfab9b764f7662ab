#nullable enable
using System;

namespace Keel
{
    /// <summary>A call that Keel refused. The message names the cause.</summary>
    public class KeelException : Exception
    {
        /// <summary>Makes one with a status, a sentence and perhaps the exception behind it.</summary>
        public KeelException(KeelStatus status, string message, Exception? innerException = null)
            : base(message, innerException)
        {
            Status = status;
        }

        /// <summary>The kind of refusal.</summary>
        public KeelStatus Status { get; }
    }
}
