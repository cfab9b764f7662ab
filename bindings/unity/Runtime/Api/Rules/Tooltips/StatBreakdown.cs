#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>A row's stat, broken down.</summary>
    public sealed class StatBreakdown
    {
        internal StatBreakdown(RuleValue record)
        {
            Text = (string)record["text"];
            Value = (Fixed)record["value"];
            Base = (Fixed)record["base"];
            Min = record["min"].IsNone ? null : (Fixed)record["min"];
            Max = record["max"].IsNone ? null : (Fixed)record["max"];
            Modifiers = record["modifiers"].ToArray(item => new StatModifier(item));
        }

        /// <summary>The value, the base and each modifier, one on a line.</summary>
        public string Text { get; }

        /// <summary>What it comes to.</summary>
        public Fixed Value { get; }

        /// <summary>What its formula gives.</summary>
        public Fixed Base { get; }

        /// <summary>Its lower bound, if it has one.</summary>
        public Fixed? Min { get; }

        /// <summary>Its upper bound, if it has one.</summary>
        public Fixed? Max { get; }

        /// <summary>Its modifiers, in the order that they count.</summary>
        public IReadOnlyList<StatModifier> Modifiers { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
