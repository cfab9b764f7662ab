#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Countries.
    public sealed unsafe partial class ProvinceMap
    {
        /// <summary>
        /// Adds a country and gives its id. It is part of the state: a load brings it back, and a rollback undoes it.
        /// </summary>
        /// <param name="tag">Its tag, such as FRA.</param>
        /// <param name="color">Its colour, as 0xRRGGBB.</param>
        /// <param name="name">Its name for players; by default its tag.</param>
        /// <param name="capital">Its capital province, or 0.</param>
        /// <param name="flags">Bits that are the game's to interpret.</param>
        public uint AddCountry(string tag, uint color = 0, string? name = null, uint capital = 0, uint flags = 0)
        {
            using var arena = Arena.Create();
            var options = new KeelCountryOptions
            {
                struct_size = (uint)sizeof(KeelCountryOptions),
                colour = color,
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
        public void SetCountryColor(uint country, uint color) =>
            Check(keel_map_set_country_colour(Handle, country, color));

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
    }
}
