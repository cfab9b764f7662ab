#nullable enable
using System;

namespace Keel
{
    /// <summary>What one rule has cost. A hook counts for the rule that raised it.</summary>
    public sealed class RuleProfile
    {
        internal RuleProfile(RuleValue record)
        {
            Name = (string)record["name"];
            File = (string)record["file"];
            Line = (int)record["line"];
            Runs = (long)record["runs"];
            Rows = (long)record["rows"];
            RowsOneByOne = (long)record["rows_one_by_one"];
            Time = TimeSpan.FromTicks((long)record["nanoseconds"] / 100);
            IsOnBlocks = (bool)record["is_on_blocks"];
            Reason = (string)record["reason"];
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>The file that declares it.</summary>
        public string File { get; }

        /// <summary>The line there.</summary>
        public int Line { get; }

        /// <summary>How often it ran.</summary>
        public long Runs { get; }

        /// <summary>How many rows it was given in all.</summary>
        public long Rows { get; }

        /// <summary>How many of those went one by one, and not on blocks.</summary>
        public long RowsOneByOne { get; }

        /// <summary>Its time, while <see cref="GameWorld.TimeRules"/> was on.</summary>
        public TimeSpan Time { get; }

        /// <summary>Whether it runs on blocks, for at least some of its rows.</summary>
        public bool IsOnBlocks { get; }

        /// <summary>Why it does not, or why some rows do not; empty if all can.</summary>
        public string Reason { get; }

        /// <summary>Its <see cref="Name"/>.</summary>
        public override string ToString() => Name;
    }
}
