#nullable enable
using Keel.Native;
using Unity.Collections;
using static Keel.Native.NativeMethods;

namespace Keel.Unity
{
    /// <summary>
    /// Finds routes from a Burst job; any number may run at once. It does not keep the map alive: once that is
    /// disposed, a query gives <see cref="KeelStatus.StaleHandle"/>.
    /// </summary>
    public readonly unsafe struct PathHandle
    {
        private readonly ulong handle;
        private readonly uint profile;
        private readonly uint hasMaxCost;
        private readonly long maxCost;

        /// <summary>Makes one, outside the job, for a map and one of its profiles.</summary>
        public PathHandle(ProvinceMap map, PathProfile profile = default)
        {
            this = default;
            handle = Calls.NotNull(map, nameof(map)).Handle;
            this.profile = profile.IdIn(map);
        }

        private PathHandle(in PathHandle unlimited, Fixed maxCost)
        {
            this = unlimited;
            hasMaxCost = 1;
            this.maxCost = maxCost.Bits;
        }

        /// <summary>A copy that finds no route dearer than this. A job may make one for each query.</summary>
        public PathHandle WithMaxCost(Fixed maxCost) => new PathHandle(this, maxCost);

        /// <summary>
        /// Finds the best route. That there is none is a status in the result, and the call still gives
        /// <see cref="KeelStatus.Ok"/>.
        /// </summary>
        /// <param name="start">Where it starts.</param>
        /// <param name="goal">Where it ends.</param>
        /// <param name="result">Its status, cost and length, which are set even if an array is too short.</param>
        /// <param name="provinces">Gets its provinces, unless it is left out.</param>
        /// <param name="forbidden">Provinces that cannot be entered.</param>
        /// <param name="avoided">Provinces that cost ten times as much to enter.</param>
        /// <param name="legCosts">Gets the cost of entering each of its provinces, unless it is left out.</param>
        public KeelStatus Find(
            uint start,
            uint goal,
            out PathResult result,
            NativeArray<uint> provinces = default,
            NativeArray<uint> forbidden = default,
            NativeArray<uint> avoided = default,
            NativeArray<Fixed> legCosts = default)
        {
            var request = new KeelPathRequest
            {
                struct_size = (uint)sizeof(KeelPathRequest),
                start = start,
                goal = goal,
                profile = profile,
                has_max_cost = hasMaxCost,
                max_cost = maxCost,
                forbidden = JobPointers.Readable(forbidden),
                forbidden_count = (nuint)forbidden.Length,
                avoided = JobPointers.Readable(avoided),
                avoided_count = (nuint)avoided.Length,
            };
            var answer = new KeelPathResult { struct_size = (uint)sizeof(KeelPathResult) };
            bool legsSetRoom = legCosts.Length > 0 && (provinces.Length == 0 || legCosts.Length < provinces.Length);
            var status = (KeelStatus)keel_path_find(
                handle,
                &request,
                &answer,
                JobPointers.Writable(provinces),
                (long*)JobPointers.Writable(legCosts),
                (nuint)(legsSetRoom ? legCosts.Length : provinces.Length));
            result = new PathResult(answer);
            return status;
        }
    }
}
