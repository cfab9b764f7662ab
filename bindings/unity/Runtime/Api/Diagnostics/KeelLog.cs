#nullable enable
using System;

namespace Keel
{
    /// <summary>How much a line of the log matters.</summary>
    public enum KeelLogLevel
    {
        /// <summary>A subsystem started or stopped.</summary>
        Detail,

        /// <summary>Something may be amiss.</summary>
        Warning,

        /// <summary>Something failed, or a rule has a fault.</summary>
        Error,

        /// <summary>A rule printed this.</summary>
        Print,
    }

    /// <summary>Where Keel reports starts, stops and failures, and what rules print.</summary>
    public static class KeelLog
    {
        /// <summary>
        /// Gets each line, and the exception behind it if there is one. By default all but details go to standard
        /// error, and in Unity to the console. Null drops them.
        /// </summary>
        public static Action<KeelLogLevel, string, Exception?>? Handler { get; set; } = WriteToStandardError;

        internal static void Write(KeelLogLevel level, string message, Exception? exception = null)
        {
            try
            {
                Handler?.Invoke(level, message, exception);
            }
            catch (Exception broken)
            {
                // A pass must go on, and the log itself is the only other place to say so.
                WriteToStandardError(KeelLogLevel.Error, "the log's handler failed on: " + message, broken);
            }
        }

        private static void WriteToStandardError(KeelLogLevel level, string message, Exception? exception)
        {
            if (level != KeelLogLevel.Detail)
            {
                Console.Error.WriteLine(exception is null ? $"Keel: {message}" : $"Keel: {message}\n{exception}");
            }
        }
    }
}
