#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>Why a rule would or would not fire for a row.</summary>
    public sealed class RuleExplanation
    {
        internal RuleExplanation(RuleValue record)
        {
            Text = (string)record["text"];
            Fires = (bool)record["fires"];
            Conditions = record["conditions"].ToArray(item => new RuleCondition(item));
        }

        /// <summary>The conditions, one on a line.</summary>
        public string Text { get; }

        /// <summary>Whether no condition is known to fail.</summary>
        public bool Fires { get; }

        /// <summary>Each part of its <c>where</c>.</summary>
        public IReadOnlyList<RuleCondition> Conditions { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
