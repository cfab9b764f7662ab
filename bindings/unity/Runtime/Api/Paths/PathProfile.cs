#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Movement costs as data: fast, cached, and saved and hashed with the map. The default charges 1 for everything
    /// and cannot be changed.
    /// </summary>
    public readonly unsafe struct PathProfile
    {
        private readonly ProvinceMap? map;

        internal PathProfile(ProvinceMap map, uint id)
        {
            this.map = map;
            Id = id;
        }

        /// <summary>As a charge: the step cannot be taken.</summary>
        public static Fixed Blocked => Fixed.FromBits(KEEL_CHARGE_BLOCKED);

        /// <summary>Its id in its map; zero for the default.</summary>
        public uint Id { get; }

        /// <summary>Its name.</summary>
        public string Name
        {
            get
            {
                (ProvinceMap home, uint id) = (Map, Id);
                return Calls.Text(
                    (buffer, room, needed) => keel_profile_get_name(home.Handle, id, buffer, room, needed), home);
            }
        }

        private ProvinceMap Map =>
            map ?? throw new InvalidOperationException("The default profile belongs to no map; use Paths.AddProfile.");

        /// <summary>Sets the factor for one key: zero or more, or <see cref="Blocked"/>.</summary>
        public PathProfile SetCharge(ChargeBasis basis, uint key, Fixed charge)
        {
            Map.Check(keel_profile_set_charge(Map.Handle, Id, (uint)basis, key, charge.Bits));
            return this;
        }

        /// <summary>Forbids steps with one key.</summary>
        public PathProfile Block(ChargeBasis basis, uint key) => SetCharge(basis, key, Blocked);

        /// <summary>Sets the factors for many keys: all of them, or none.</summary>
        public PathProfile SetCharges(ChargeBasis basis, ReadOnlySpan<uint> keys, ReadOnlySpan<Fixed> charges)
        {
            Calls.SameLength(keys.Length, charges.Length, nameof(charges));
            fixed (uint* ids = keys)
            fixed (Fixed* factors = charges)
            {
                Map.Check(
                    keel_profile_set_charges(Map.Handle, Id, (uint)basis, ids, (long*)factors, (nuint)keys.Length));
            }
            return this;
        }

        /// <summary>Sets one factor for every key of a basis, those that are added later among them.</summary>
        public PathProfile ResetCharges(ChargeBasis basis, Fixed charge)
        {
            Map.Check(keel_profile_reset_charges(Map.Handle, Id, (uint)basis, charge.Bits));
            return this;
        }

        /// <summary>The factor for one key.</summary>
        public Fixed GetCharge(ChargeBasis basis, uint key)
        {
            long charge;
            Map.Check(keel_profile_get_charges(Map.Handle, Id, (uint)basis, &key, (nuint)1, &charge));
            return Fixed.FromBits(charge);
        }

        /// <summary>Adds a profile that starts as a copy of this one.</summary>
        public PathProfile Copy(string name)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            Map.Check(keel_profile_copy(Map.Handle, Id, text.Bytes, text.Length, &id));
            return new PathProfile(Map, id);
        }

        /// <summary>Removes it from its map. Its id is not used again.</summary>
        public void Remove() => Map.Check(keel_profile_remove(Map.Handle, Id));

        internal uint IdIn(ProvinceMap expected) =>
            map is null || map == expected ? Id : throw new ArgumentException("The profile belongs to another map.");
    }
}
