#nullable enable
using System;
using System.Collections.Generic;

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

    /// <summary>Data files have errors. The message quotes the first.</summary>
    public sealed class BadDataException : KeelException
    {
        internal BadDataException(KeelStatus status, string message, IReadOnlyList<Diagnostic> diagnostics)
            : base(status, message)
        {
            Diagnostics = diagnostics;
        }

        /// <summary>Every error and warning.</summary>
        public IReadOnlyList<Diagnostic> Diagnostics { get; }
    }
}
