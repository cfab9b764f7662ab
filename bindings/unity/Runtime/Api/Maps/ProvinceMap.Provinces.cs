#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class ProvinceMap
    {
        private uint[]? provinceIds;

        /// <summary>
        /// Every province's id, ascending. That is the order of indexes, and of every array over all provinces.
        /// </summary>
        public ReadOnlySpan<uint> ProvinceIds =>
            provinceIds ??= Calls.List<uint>(
                (buffer, room, needed) => keel_map_list_provinces(Handle, buffer, room, needed), this);

        /// <summary>One province's state and geometry.</summary>
        public ProvinceInfo GetProvince(uint province) =>
            TryGetProvince(province, out ProvinceInfo info) ? info : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="GetProvince"/>, but false if there is no such province.</summary>
        public bool TryGetProvince(uint province, out ProvinceInfo info)
        {
            var raw = new KeelProvinceInfo { struct_size = (uint)sizeof(KeelProvinceInfo) };
            bool exists = Found(keel_map_get_province_info(Handle, province, &raw));
            info = exists ? new ProvinceInfo(province, raw) : default;
            return exists;
        }

        /// <summary>Writes one field of one province.</summary>
        public void SetProvince(uint province, ProvinceField field, uint value) =>
            Check(keel_map_set_province(Handle, province, (uint)field, value));

        /// <summary>Reads one field of all provinces into integers.</summary>
        public void ReadProvinces(ProvinceField field, Numbers values) =>
            ReadProvinces(field, null, Calls.AllRows, values);

        /// <summary>Reads one field of some provinces into integers.</summary>
        public void ReadProvinces(ProvinceField field, ReadOnlySpan<uint> provinces, Numbers values)
        {
            fixed (uint* ids = provinces)
            {
                ReadProvinces(field, ids, (nuint)provinces.Length, values);
            }
        }

        /// <summary>Writes one field of all provinces: all of them, or none.</summary>
        public void WriteProvinces(ProvinceField field, ReadOnlyNumbers values) =>
            WriteProvinces(field, null, Calls.AllRows, values);

        /// <summary>Writes one field of some provinces: all of them, or none.</summary>
        public void WriteProvinces(ProvinceField field, ReadOnlySpan<uint> provinces, ReadOnlyNumbers values)
        {
            fixed (uint* ids = provinces)
            {
                WriteProvinces(field, ids, (nuint)provinces.Length, values);
            }
        }

        /// <summary>
        /// The provinces to redraw, and their number: those whose state, or whose country's colour, changed.
        /// </summary>
        /// <param name="revision">Zero at first, which gives all. It is moved on for the next call.</param>
        /// <param name="provinces">Where they go; <see cref="ProvinceCount"/> is always enough.</param>
        public int GetChangedProvinces(ref ulong revision, Span<uint> provinces)
        {
            (nuint count, ulong now) = (0, 0);
            fixed (uint* ids = provinces)
            {
                Check(keel_map_list_changed_provinces(Handle, revision, ids, (nuint)provinces.Length, &count, &now));
            }
            revision = now;
            return (int)count;
        }

        private void ReadProvinces(ProvinceField field, uint* provinces, nuint count, Numbers values)
        {
            fixed (byte* first = values)
            {
                KeelArray array = values.Describe(first);
                Check(keel_map_read_provinces(Handle, (uint)field, provinces, count, &array, null));
            }
        }

        private void WriteProvinces(ProvinceField field, uint* provinces, nuint count, ReadOnlyNumbers values)
        {
            fixed (byte* first = values)
            {
                KeelArray array = values.Describe(first);
                Check(keel_map_write_provinces(Handle, (uint)field, provinces, count, &array));
            }
        }
    }
}
