#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>One fault in a data file.</summary>
    public sealed unsafe class Diagnostic
    {
        private readonly string full;

        internal Diagnostic(ulong list, nuint index)
        {
            string Text(uint which) =>
                Calls.Text(
                    (buffer, room, needed) => keel_diagnostics_get_text(list, index, which, buffer, room, needed));

            var raw = new KeelDiagnostic { struct_size = (uint)sizeof(KeelDiagnostic) };
            Calls.Check(keel_diagnostics_get(list, index, &raw));
            (Severity, Line, Column) = ((Severity)raw.severity, (int)raw.line, (int)raw.column);
            full = Text(KEEL_DIAGNOSTIC_TEXT_FULL);
            Message = Text(KEEL_DIAGNOSTIC_TEXT_MESSAGE);
            File = Text(KEEL_DIAGNOSTIC_TEXT_FILE);
            Code = Text(KEEL_DIAGNOSTIC_TEXT_CODE);
            Suggestion = Text(KEEL_DIAGNOSTIC_TEXT_SUGGESTION);
            Excerpt = Text(KEEL_DIAGNOSTIC_TEXT_EXCERPT);
        }

        /// <summary>Whether it stops the build.</summary>
        public Severity Severity { get; }

        /// <summary>The file.</summary>
        public string File { get; }

        /// <summary>The line, from 1; zero if it is unknown.</summary>
        public int Line { get; }

        /// <summary>The column in characters, from 1; zero if it is unknown.</summary>
        public int Column { get; }

        /// <summary>The cause.</summary>
        public string Message { get; }

        /// <summary>A stable name for the kind of fault, such as <c>unknown-field</c>.</summary>
        public string Code { get; }

        /// <summary>What the author probably meant to write, or nothing.</summary>
        public string Suggestion { get; }

        /// <summary>The line of the file, cut around the column if it is long.</summary>
        public string Excerpt { get; }

        /// <summary>All of it on one line, starting <c>FILE:LINE:COLUMN</c>.</summary>
        public override string ToString() => full;
    }
}
