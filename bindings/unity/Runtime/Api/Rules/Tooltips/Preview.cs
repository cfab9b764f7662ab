#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>What an action or statements would change.</summary>
    public sealed class Preview
    {
        internal Preview(RuleValue record)
        {
            Text = (string)record["text"];
            Changes = record["changes"].ToArray(item => new PreviewChange(item));
            IsRandom = (bool)record["is_random"];
            IsAllowed = record["allowed"] != false;
            Requirements = record["requirements"].IsNone
                ? System.Array.Empty<Requirement>()
                : record["requirements"].ToArray(item => new Requirement(item));
        }

        /// <summary>The changes, one on a line.</summary>
        public string Text { get; }

        /// <summary>The changes, in order.</summary>
        public IReadOnlyList<PreviewChange> Changes { get; }

        /// <summary>Whether dice are rolled, so that this is only one of the outcomes.</summary>
        public bool IsRandom { get; }

        /// <summary>Whether the action would be allowed. Statements always are.</summary>
        public bool IsAllowed { get; }

        /// <summary>The action's requirements, met or not.</summary>
        public IReadOnlyList<Requirement> Requirements { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
