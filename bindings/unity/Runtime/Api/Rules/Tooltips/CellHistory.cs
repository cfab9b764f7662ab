#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>Who wrote a cell in the recent past.</summary>
    public sealed class CellHistory
    {
        internal CellHistory(RuleValue record)
        {
            Text = (string)record["text"];
            Writes = record["writes"].ToArray(item => new CellWrite(item));
            Since = (long)record["since"];
            Omitted = (long)record["omitted"];
        }

        /// <summary>The writes, one on a line.</summary>
        public string Text { get; }

        /// <summary>The writes, oldest first.</summary>
        public IReadOnlyList<CellWrite> Writes { get; }

        /// <summary>The tick after which every write is known.</summary>
        public long Since { get; }

        /// <summary>How many of the oldest found no room in the list.</summary>
        public long Omitted { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
