#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A place in the data.</summary>
    public sealed class DataPlace
    {
        internal DataPlace(Func<uint, string> text, uint line, uint column)
        {
            (Source, File, Being) =
                (text(KEEL_ORIGIN_TEXT_SOURCE), text(KEEL_ORIGIN_TEXT_FILE), text(KEEL_ORIGIN_TEXT_BEING));
            (Line, Column) = ((int)line, (int)column);
        }

        /// <summary>The name of the source; nothing for a schema in code.</summary>
        public string Source { get; }

        /// <summary>The file.</summary>
        public string File { get; }

        /// <summary>The being in whose text it stands: an ancestor if the value is inherited.</summary>
        public string Being { get; }

        /// <summary>The line, from 1; zero if it is unknown.</summary>
        public int Line { get; }

        /// <summary>The column in characters, from 1; zero if it is unknown.</summary>
        public int Column { get; }

        /// <summary><c>FILE:LINE:COLUMN</c>.</summary>
        public override string ToString() => $"{File}:{Line}:{Column}";
    }
}
