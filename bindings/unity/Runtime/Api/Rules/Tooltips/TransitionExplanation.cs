#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>One transition that a row's machine could take.</summary>
    public sealed class TransitionExplanation
    {
        internal TransitionExplanation(RuleValue record)
        {
            Target = (string)record["target"];
            Fires = (bool)record["fires"];
            Conditions = record["conditions"].ToArray(item => new RuleCondition(item));
        }

        /// <summary>The state that it leads to.</summary>
        public string Target { get; }

        /// <summary>Whether the next step would take it.</summary>
        public bool Fires { get; }

        /// <summary>Each part of its <c>when</c>.</summary>
        public IReadOnlyList<RuleCondition> Conditions { get; }

        /// <summary>Its <see cref="Target"/>.</summary>
        public override string ToString() => Target;
    }
}
