#nullable enable

namespace Keel
{
    /// <summary>One modifier's share in a stat.</summary>
    public sealed class StatModifier
    {
        internal StatModifier(RuleValue record)
        {
            Text = (string)record["text"];
            Being = (Being)record["being"];
            Part = (string)record["part"];
            Amount = (Fixed)record["amount"];
            Table = (string)record["table"];
            Row = (uint)record["row"];
            Through = (string)record["through"];
            Until = record["until"].IsNone ? null : (GameDate)record["until"];
            UntilTick = (long)record["until_tick"];
        }

        /// <summary>A line for the player.</summary>
        public string Text { get; }

        /// <summary>The modifier.</summary>
        public Being Being { get; }

        /// <summary>One of add, percent and times.</summary>
        public string Part { get; }

        /// <summary>How much.</summary>
        public Fixed Amount { get; }

        /// <summary>The table of the row that has the modifier.</summary>
        public string Table { get; }

        /// <summary>That row, which may be one that the stat's own row links to.</summary>
        public uint Row { get; }

        /// <summary>The <c>modified by</c> member that brings it; empty if it was applied.</summary>
        public string Through { get; }

        /// <summary>When it lapses, if it does.</summary>
        public GameDate? Until { get; }

        /// <summary>The tick in which it is gone, or zero.</summary>
        public long UntilTick { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
