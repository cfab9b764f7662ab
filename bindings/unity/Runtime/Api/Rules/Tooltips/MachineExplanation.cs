#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>What a row's machine would do at its next step.</summary>
    public sealed class MachineExplanation
    {
        internal MachineExplanation(RuleValue record)
        {
            Text = (string)record["text"];
            State = (string)record["state"];
            Transitions = record["transitions"].ToArray(item => new TransitionExplanation(item));
        }

        /// <summary>All of it, as lines.</summary>
        public string Text { get; }

        /// <summary>The state that it is in.</summary>
        public string State { get; }

        /// <summary>The transitions that it could take.</summary>
        public IReadOnlyList<TransitionExplanation> Transitions { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
