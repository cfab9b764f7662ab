#nullable enable
using System;
using Keel.Native;

namespace Keel
{
    /// <summary>
    /// The answers to many requests, by the request's index. Pass the same one again, and a query allocates nothing.
    /// </summary>
    public sealed class RouteBatch
    {
        internal readonly Route All = new();
        internal KeelPathResult[] Results = Array.Empty<KeelPathResult>();

        /// <summary>How many answers there are.</summary>
        public int Count { get; internal set; }

        /// <summary>One answer's status, cost and figures.</summary>
        public PathResult this[int index] => new PathResult(At(index));

        /// <summary>One route's provinces.</summary>
        public ReadOnlySpan<uint> GetProvinces(int index) =>
            All.Ids.AsSpan((int)At(index).first, (int)At(index).length);

        /// <summary>The cost of entering each of them.</summary>
        public ReadOnlySpan<Fixed> GetLegCosts(int index) =>
            All.Legs.AsSpan((int)At(index).first, (int)At(index).length);

        private ref KeelPathResult At(int index) => ref Results.AsSpan(0, Count)[index];
    }
}
