#nullable enable
using System;

namespace Keel
{
    /// <summary>
    /// The provinces that a start reaches, or that reach a goal, by ascending cost and then id. Pass the same one
    /// again, and a query allocates nothing.
    /// </summary>
    public sealed class Reach
    {
        internal readonly Route All = new();
        internal uint[] LinkIds = new uint[64];

        /// <summary>How many provinces there are.</summary>
        public int Count { get; internal set; }

        /// <summary>The provinces.</summary>
        public ReadOnlySpan<uint> Provinces => All.Ids.AsSpan(0, Count);

        /// <summary>The cost of each one's route.</summary>
        public ReadOnlySpan<Fixed> Costs => All.Legs.AsSpan(0, Count);

        /// <summary>
        /// For each, the neighbour on its route that is nearer to the start, or to the goal; 0 at that end.
        /// </summary>
        public ReadOnlySpan<uint> Links => LinkIds.AsSpan(0, Count);
    }
}
