#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// The paths of a map. A route is exactly the shortest, and the same on every machine. Queries may run on many
    /// threads at once, each with its own answer object.
    /// </summary>
    public sealed unsafe partial class Pathfinder
    {
        private readonly ProvinceMap map;

        internal Pathfinder(ProvinceMap map) => this.map = map;

        /// <summary>In a cost table: no route, or none within the maximum cost. It is minus one.</summary>
        public static Fixed NoRoute => Fixed.FromBits(KEEL_COST_NO_ROUTE);

        /// <summary>The best route between two provinces, in a new object.</summary>
        public Route Find(uint start, uint goal, PathProfile profile = default)
        {
            var route = new Route();
            Find(new PathRequest(start, goal, profile), route);
            return route;
        }

        /// <summary>Finds the best route from the request's start to its goal, and says whether there is one.</summary>
        public bool Find(in PathRequest request, Route route) => Search(request, false, default, route);

        /// <summary>
        /// Finds the best route to the nearest of some goals, and of equally near ones to the lowest id.
        /// </summary>
        public bool FindNearest(in PathRequest request, ReadOnlySpan<uint> goals, Route route) =>
            Search(request, true, goals, route);

        /// <summary>
        /// Finds the best route under a calculator's costs. Whatever the calculator throws comes out of this call, and
        /// the map stays usable.
        /// </summary>
        public bool Find(
            in PathRequest request, IMovementCostCalculator calculator, Route route, PathContext context = default) =>
            SearchPriced(request, Calls.NotNull(calculator, nameof(calculator)), route, context);

        /// <summary>
        /// Finds the best route by the steps that a function allows, at the profile's costs. It runs as an
        /// <see cref="IMovementCostCalculator"/> does.
        /// </summary>
        public bool Find(
            in PathRequest request, Predicate<PathStep> isAllowed, Route route, PathContext context = default) =>
            SearchPriced(request, Calls.NotNull(isAllowed, nameof(isAllowed)), route, context);

        /// <summary>Answers many requests, spread over Keel's threads. If one is refused, none is answered.</summary>
        public void FindBatch(ReadOnlySpan<PathRequest> requests, RouteBatch routes)
        {
            Calls.NotNull(routes, nameof(routes)).Count = 0;
            Calls.Reserve(ref routes.Results, (nuint)requests.Length);
            using var arena = Arena.Create();
            KeelPathRequest* raw = arena.Zeroed<KeelPathRequest>(requests.Length);
            for (int index = 0; index < requests.Length; index++)
            {
                raw[index] = requests[index].ToNative(map, arena);
            }
            // Too little room costs a second round of searches, so start with what long routes on a flat map need.
            nuint needed = (nuint)Math.Min(requests.Length * Math.Sqrt(map.ProvinceCount), 1 << 22);
            for (bool done = false; !done;)
            {
                routes.All.Reserve(needed);
                fixed (KeelPathResult* results = routes.Results)
                fixed (uint* ids = routes.All.Ids)
                fixed (Fixed* legs = routes.All.Legs)
                {
                    done = map.Fitted(keel_path_find_batch(
                        map.Handle, raw, (nuint)requests.Length, (nuint)sizeof(KeelPathRequest), results,
                            (nuint)sizeof(KeelPathResult),
                        ids, (long*)legs, (nuint)routes.All.Ids.Length, &needed));
                }
            }
            routes.Count = requests.Length;
        }

        /// <summary>
        /// Lists every province that can be reached from the request's start within its maximum cost.
        /// </summary>
        public void FindRange(in PathRequest request, Reach reach) => Flood(request, false, reach);

        /// <summary>
        /// Lists every province from which the request's goal can be reached. Following the links gives the very route
        /// that a search would.
        /// </summary>
        public void FindFlowField(in PathRequest request, Reach reach) => Flood(request, true, reach);

        /// <summary>
        /// Writes the cost from each start to each goal, or <see cref="NoRoute"/>, to <c>costs[start * goals.Length +
        /// goal]</c>.
        /// </summary>
        public void FindCosts(
            ReadOnlySpan<uint> starts, ReadOnlySpan<uint> goals, Span<Fixed> costs, in PathRequest request = default)
        {
            Calls.SameLength(checked(starts.Length * goals.Length), costs.Length, nameof(costs));
            fixed (uint* forbidden = request.Forbidden.Span, avoided = request.Avoided.Span, from = starts, to = goals)
            fixed (Fixed* table = costs)
            {
                KeelPathRequest raw = request.ToNative(map, forbidden, avoided);
                map.Check(keel_path_get_cost_table(
                    map.Handle, &raw, from, (nuint)starts.Length, to, (nuint)goals.Length, (long*)table));
            }
        }

        private bool Search(in PathRequest request, bool toNearest, ReadOnlySpan<uint> goals, Route route)
        {
            Calls.NotNull(route, nameof(route)).Result = default;
            var result = new KeelPathResult { struct_size = (uint)sizeof(KeelPathResult) };
            for (bool done = false; !done;)
            {
                route.Reserve(result.length);
                fixed (uint* forbidden = request.Forbidden.Span, avoided = request.Avoided.Span, ends = goals,
                    ids = route.Ids)
                fixed (Fixed* legs = route.Legs)
                {
                    KeelPathRequest raw = request.ToNative(map, forbidden, avoided);
                    nuint room = (nuint)route.Ids.Length;
                    done = map.Fitted(toNearest
                        ? keel_path_find_nearest(
                            map.Handle, &raw, ends, (nuint)goals.Length, &result, ids, (long*)legs, room)
                        : keel_path_find(map.Handle, &raw, &result, ids, (long*)legs, room));
                }
            }
            route.Result = new PathResult(result);
            return route.IsFound;
        }

        private bool SearchPriced(in PathRequest request, object judge, Route route, PathContext context)
        {
            // Room for any route, so that the calculator is never asked for a second search.
            Calls.NotNull(route, nameof(route)).Reserve((nuint)map.ProvinceCount);
            route.Result = default;
            var result = new KeelPathResult { struct_size = (uint)sizeof(KeelPathResult) };
            var mover = new KeelPathContext
            {
                struct_size = (uint)sizeof(KeelPathContext),
                country = context.Country,
                unit_type = context.UnitType,
                flags = context.Flags,
            };
            fixed (uint* forbidden = request.Forbidden.Span, avoided = request.Avoided.Span, ids = route.Ids)
            fixed (Fixed* legs = route.Legs)
            {
                (KeelPathRequest raw, ulong handle) = (request.ToNative(map, forbidden, avoided), map.Handle);
                nuint room = (nuint)route.Ids.Length;
                var callback = new CostCallback(judge);
                int status = keel_path_find_priced(
                    handle, &raw, &mover, CostCallback.Function, &callback, &result, ids, (long*)legs, room);
                callback.Finish();
                map.Check(status);
            }
            route.Result = new PathResult(result);
            return route.IsFound;
        }

        private void Flood(in PathRequest request, bool toGoal, Reach reach)
        {
            Calls.NotNull(reach, nameof(reach)).Count = 0;
            nuint count = 0;
            for (bool done = false; !done;)
            {
                reach.All.Reserve(count);
                Calls.Reserve(ref reach.LinkIds, count);
                fixed (uint* forbidden = request.Forbidden.Span, avoided = request.Avoided.Span, ids = reach.All.Ids,
                    links = reach.LinkIds)
                fixed (Fixed* costs = reach.All.Legs)
                {
                    KeelPathRequest raw = request.ToNative(map, forbidden, avoided);
                    nuint room = (nuint)reach.LinkIds.Length;
                    done = map.Fitted(toGoal
                        ? keel_path_get_flow_field(map.Handle, &raw, ids, links, (long*)costs, room, &count)
                        : keel_path_get_range(map.Handle, &raw, ids, links, (long*)costs, room, &count));
                }
            }
            reach.Count = (int)count;
        }
    }
}
