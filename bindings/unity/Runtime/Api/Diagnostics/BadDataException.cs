#nullable enable
using System.Collections.Generic;

namespace Keel
{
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
