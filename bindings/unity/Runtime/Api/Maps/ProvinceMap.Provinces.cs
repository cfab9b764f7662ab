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
            info = new ProvinceInfo(raw);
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

        /// <summary>
        /// Adds a country and gives its id. It is part of the state: a load brings it back, and a rollback undoes it.
        /// </summary>
        /// <param name="tag">Its tag, such as FRA.</param>
        /// <param name="colour">Its colour, as 0xRRGGBB.</param>
        /// <param name="name">Its name for players; by default its tag.</param>
        /// <param name="capital">Its capital province, or 0.</param>
        /// <param name="flags">Bits that are the game's to interpret.</param>
        public uint AddCountry(string tag, uint colour = 0, string? name = null, uint capital = 0, uint flags = 0)
        {
            using var arena = Arena.Create();
            var options = new KeelCountryOptions
            {
                struct_size = (uint)sizeof(KeelCountryOptions),
                colour = colour,
                capital = capital,
                flags = flags,
            };
            options.name = arena.Text(name, out options.name_length);
            uint id;
            Check(keel_map_add_country(
                Handle, arena.Text(Calls.NotNull(tag, nameof(tag)), out nuint length), length, &options, &id));
            return id;
        }

        /// <summary>One country.</summary>
        public CountryInfo GetCountry(uint country)
        {
            var info = new KeelCountryInfo { struct_size = (uint)sizeof(KeelCountryInfo) };
            Check(keel_map_get_country_info(Handle, country, &info));
            return new CountryInfo(info);
        }

        /// <summary>Gives a country another colour, as 0xRRGGBB.</summary>
        public void SetCountryColour(uint country, uint colour) =>
            Check(keel_map_set_country_colour(Handle, country, colour));

        /// <summary>Gives a country other flags.</summary>
        public void SetCountryFlags(uint country, uint flags) =>
            Check(keel_map_set_country_flags(Handle, country, flags));

        /// <summary>
        /// The provinces that a country owns, or controls, ascending, and their number. Country 0 gives those that have
        /// none.
        /// </summary>
        public int GetProvincesOf(uint country, Span<uint> provinces, ProvinceField field = ProvinceField.Owner)
        {
            nuint count;
            fixed (uint* ids = provinces)
            {
                Check(keel_map_list_country_provinces(
                    Handle, country, (uint)field, ids, (nuint)provinces.Length, &count));
            }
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
