#nullable enable
using System;

namespace Keel
{
    /// <summary>The answer to a request for a route. Pass the same one again, and a query allocates nothing.</summary>
    public sealed class Route
    {
        internal uint[] Ids = new uint[64];
        internal Fixed[] Legs = new Fixed[64];

        /// <summary>Its status, cost and figures.</summary>
        public PathResult Result { get; internal set; }

        /// <summary>Whether there is a route.</summary>
        public bool IsFound => Result.Status == PathStatus.Found;

        /// <summary>The cost of the whole route.</summary>
        public Fixed Cost => Result.Cost;

        /// <summary>The provinces, start and goal included.</summary>
        public ReadOnlySpan<uint> Provinces => Ids.AsSpan(0, Result.Length);

        /// <summary>The cost of entering each province, which is 0 for the start.</summary>
        public ReadOnlySpan<Fixed> LegCosts => Legs.AsSpan(0, Result.Length);

        internal void Reserve(nuint length)
        {
            Calls.Reserve(ref Ids, length);
            Calls.Reserve(ref Legs, length);
        }
    }
}
