#nullable enable

namespace Keel
{
    /// <summary>One of the parts that <c>and</c> joins in a condition, judged.</summary>
    public sealed class RuleCondition
    {
        internal RuleCondition(RuleValue record)
        {
            Text = (string)record["text"];
            Holds = record["holds"].IsNone ? null : (bool)record["holds"];
            Formula = (string)record["formula"];
            Values = record["values"];
        }

        /// <summary>A line with the verdict and the values.</summary>
        public string Text { get; }

        /// <summary>Whether it holds; null if that depends on dice or on an argument.</summary>
        public bool? Holds { get; }

        /// <summary>The part as the rules write it.</summary>
        public string Formula { get; }

        /// <summary>A map from each column, path and call in it to its value.</summary>
        public RuleValue Values { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
