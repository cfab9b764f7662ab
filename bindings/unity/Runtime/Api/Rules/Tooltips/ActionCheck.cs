#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>Whether an action would be allowed now.</summary>
    public sealed class ActionCheck
    {
        internal ActionCheck(RuleValue record)
        {
            Text = (string)record["text"];
            IsAllowed = (bool)record["allowed"];
            Requirements = record["requirements"].ToArray(item => new Requirement(item));
        }

        /// <summary>The requirements that are not met, one on a line.</summary>
        public string Text { get; }

        /// <summary>Whether all are met.</summary>
        public bool IsAllowed { get; }

        /// <summary>Each requirement, met or not.</summary>
        public IReadOnlyList<Requirement> Requirements { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
