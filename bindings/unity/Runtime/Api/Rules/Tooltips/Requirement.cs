#nullable enable

namespace Keel
{
    /// <summary>One <c>require</c> of an action, judged.</summary>
    public sealed class Requirement
    {
        internal Requirement(RuleValue record)
        {
            Text = (string)record["text"];
            IsMet = (bool)record["met"];
            Message = (string)record["message"];
            Values = record["values"];
        }

        /// <summary>Its message, translated and filled in.</summary>
        public string Text { get; }

        /// <summary>Whether it holds.</summary>
        public bool IsMet { get; }

        /// <summary>Its message as the rules write it, with each insert in braces.</summary>
        public string Message { get; }

        /// <summary>A map from each insert to its value.</summary>
        public RuleValue Values { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
