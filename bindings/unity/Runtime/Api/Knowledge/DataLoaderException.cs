#nullable enable
using System;

namespace Keel
{
    /// <summary>A fault that a loader found in its file.</summary>
    public sealed class DataLoaderException : Exception
    {
        /// <summary>Describes the fault. A line or column of zero is unknown.</summary>
        public DataLoaderException(string message, int line = 0, int column = 0)
            : base(message)
        {
            (Line, Column) = (Math.Max(line, 0), Math.Max(column, 0));
        }

        /// <summary>The line, from 1.</summary>
        public int Line { get; }

        /// <summary>The column, from 1.</summary>
        public int Column { get; }
    }
}
