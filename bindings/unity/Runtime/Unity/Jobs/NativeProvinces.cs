#nullable enable
using System;
using Unity.Collections;

namespace Keel.Unity
{
    /// <summary>A copy of a map's provinces that jobs only read, by index.</summary>
    public struct NativeProvinces : IDisposable
    {
        [ReadOnly]
        private NativeArray<uint> ids;

        [ReadOnly]
        private NativeArray<ProvinceState> states;

        /// <summary>Copies a map's provinces.</summary>
        public NativeProvinces(ProvinceMap map, Allocator allocator)
        {
            ReadOnlySpan<uint> all = Calls.NotNull(map, nameof(map)).ProvinceIds;
            ids = new NativeArray<uint>(all.Length, allocator);
            states = new NativeArray<ProvinceState>(all.Length, allocator);
            all.CopyTo(ids.AsSpan());
            Refresh(map);
        }

        /// <summary>How many provinces there are.</summary>
        public int Count => ids.Length;

        /// <summary>The state of the province at an index.</summary>
        public ProvinceState this[int index] => states[index];

        /// <summary>The id of the province at an index.</summary>
        public uint GetId(int index) => ids[index];

        /// <summary>The index of the province with an id, or -1.</summary>
        public int IndexOf(uint id)
        {
            int low = 0;
            for (int high = ids.Length; low < high;)
            {
                int middle = (low + high) / 2;
                if (ids[middle] < id)
                {
                    low = middle + 1;
                }
                else
                {
                    high = middle;
                }
            }
            return low < ids.Length && ids[low] == id ? low : -1;
        }

        /// <summary>Copies the same map's provinces again, while no job is reading them.</summary>
        public void Refresh(ProvinceMap map)
        {
            Span<ProvinceState> all = states.AsSpan();
            Calls.NotNull(map, nameof(map)).ReadProvinces(ProvinceField.Owner, Numbers.Field(all, ref all[0].Owner));
            map.ReadProvinces(ProvinceField.Controller, Numbers.Field(all, ref all[0].Controller));
            map.ReadProvinces(ProvinceField.Development, Numbers.Field(all, ref all[0].Development));
            map.ReadProvinces(ProvinceField.Terrain, Numbers.Field(all, ref all[0].Terrain));
            map.ReadProvinces(ProvinceField.Flags, Numbers.Field(all, ref all[0].Flags));
        }

        /// <summary>Frees the arrays.</summary>
        public void Dispose()
        {
            if (ids.IsCreated)
            {
                ids.Dispose();
                states.Dispose();
            }
        }
    }
}
