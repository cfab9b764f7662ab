#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;

namespace Keel
{
    /// <summary>Why an agent would take a transition, or none.</summary>
    public sealed class Explanation
    {
        private readonly string text;

        internal Explanation(FillCall<KeelReason> reasons, FillCall<byte> words, NativeObject source)
        {
            Reasons = Array.ConvertAll(Calls.List(reasons, source), raw => new Reason(raw));
            text = Calls.Text(words, source);
        }

        /// <summary>The candidates in the order that breaks ties, each followed by its parts.</summary>
        public IReadOnlyList<Reason> Reasons { get; }

        /// <summary>The same for a person. Its wording may change.</summary>
        public override string ToString() => text;
    }
}
