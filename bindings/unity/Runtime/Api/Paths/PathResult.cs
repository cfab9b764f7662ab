#nullable enable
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
}
