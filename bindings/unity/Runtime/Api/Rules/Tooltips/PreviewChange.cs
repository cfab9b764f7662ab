#nullable enable

namespace Keel
{
    /// <summary>One thing that an action or statements would do.</summary>
    public sealed class PreviewChange
    {
        internal PreviewChange(RuleValue record)
        {
            Text = (string)record["text"];
            Kind = (string)record["kind"];
            Table = (string)record["table"];
            Row = (uint)record["row"];
            Name = record["name"];
            Key = record["key"];
            Before = record["before"];
            After = record["after"];
        }

        /// <summary>A line for the player.</summary>
        public string Text { get; }

        /// <summary>One of write, spawn, remove, apply, lift, call and emit.</summary>
        public string Kind { get; }

        /// <summary>The table of its row; empty for a call or an event.</summary>
        public string Table { get; }

        /// <summary>Its row, or zero.</summary>
        public uint Row { get; }

        /// <summary>The column, table, function or event as text, or the modifier as a being.</summary>
        public RuleValue Name { get; }

        /// <summary>The key that changes, if the cell is a map.</summary>
        public RuleValue Key { get; }

        /// <summary>A cell's old value, an item that a list loses, or the arguments of a call or an event.</summary>
        public RuleValue Before { get; }

        /// <summary>A cell's new value, an item that a list gains, or when a call or a modifier is due.</summary>
        public RuleValue After { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
