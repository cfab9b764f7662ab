#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>How a request for a route ended. None of these is an error.</summary>
    public enum PathStatus : uint
    {
        /// <summary>Nothing has been asked.</summary>
        None = 0,

        /// <summary>The route is the best there is.</summary>
        Found = KEEL_PATH_FOUND,

        /// <summary>No route leads to the goal.</summary>
        NoRoute = KEEL_PATH_NO_ROUTE,

        /// <summary>The map has no such start.</summary>
        InvalidStart = KEEL_PATH_INVALID_START,

        /// <summary>The map has no such goal.</summary>
        InvalidGoal = KEEL_PATH_INVALID_GOAL,

        /// <summary>No route is within the maximum cost.</summary>
        OverBudget = KEEL_PATH_OVER_BUDGET,

        /// <summary>There is a route, but its cost does not fit a <see cref="Fixed"/>.</summary>
        Overflow = KEEL_PATH_OVERFLOW,

        /// <summary>The cost calculator stopped the search.</summary>
        Aborted = KEEL_PATH_ABORTED,
    }

    /// <summary>The numbers of an answer. Unless a route was found, its cost, length and goal are 0.</summary>
    public readonly struct PathResult
    {
        internal PathResult(in KeelPathResult raw)
        {
            Status = (PathStatus)raw.status;
            Cost = Fixed.FromBits(raw.cost);
            Length = (int)raw.length;
            Goal = raw.goal;
            Explored = (int)raw.explored;
            WasCached = raw.cached != 0;
        }

        /// <summary>How the request ended.</summary>
        public PathStatus Status { get; }

        /// <summary>The cost of the whole route.</summary>
        public Fixed Cost { get; }

        /// <summary>How many provinces the route has, with its start and its goal.</summary>
        public int Length { get; }

        /// <summary>The province that the route ends in.</summary>
        public uint Goal { get; }

        /// <summary>
        /// How many provinces the search settled. It varies from run to run: keep it out of game state.
        /// </summary>
        public int Explored { get; }

        /// <summary>Whether the cache answered. Keep it out of game state.</summary>
        public bool WasCached { get; }
    }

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
        public ReadOnlySpan<uint> ProvincesOf(int index) => All.Ids.AsSpan((int)At(index).first, (int)At(index).length);

        /// <summary>The cost of entering each of them.</summary>
        public ReadOnlySpan<Fixed> LegCostsOf(int index) =>
            All.Legs.AsSpan((int)At(index).first, (int)At(index).length);

        private ref KeelPathResult At(int index) => ref Results.AsSpan(0, Count)[index];
    }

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
