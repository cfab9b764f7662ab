#nullable enable

namespace Keel
{
    /// <summary>One write that changed a cell.</summary>
    public sealed class CellWrite
    {
        internal CellWrite(RuleValue record)
        {
            Text = (string)record["text"];
            Tick = (long)record["tick"];
            Kind = (string)record["kind"];
            Name = (string)record["name"];
            Via = (string)record["via"];
            File = (string)record["file"];
            Line = (int)record["line"];
            Mod = (string)record["mod"];
            Before = record["before"];
            After = record["after"];
        }

        /// <summary>All of it on one line.</summary>
        public string Text { get; }

        /// <summary>Its tick, or the last one before it.</summary>
        public long Tick { get; }

        /// <summary>One of rule, action, call, choice, machine, move, execute and host.</summary>
        public string Kind { get; }

        /// <summary>The name of that rule or the like; empty for the host.</summary>
        public string Name { get; }

        /// <summary>What began the run, if that was something else, as in "action Build".</summary>
        public string Via { get; }

        /// <summary>The file of the statement; empty for the host and its own statements.</summary>
        public string File { get; }

        /// <summary>The line in that file, or zero.</summary>
        public int Line { get; }

        /// <summary>The source that has that file.</summary>
        public string Mod { get; }

        /// <summary>The old value; nothing if the row was not there.</summary>
        public RuleValue Before { get; }

        /// <summary>The new value; nothing if the row was removed.</summary>
        public RuleValue After { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
