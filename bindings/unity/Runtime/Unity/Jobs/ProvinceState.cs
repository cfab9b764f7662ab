#nullable enable
namespace Keel.Unity
{
    /// <summary>A province's hot state, in eight bytes.</summary>
    public struct ProvinceState
    {
        /// <summary>A country, or 0.</summary>
        public ushort Owner;

        /// <summary>A country, or 0.</summary>
        public ushort Controller;

        /// <summary>Its development.</summary>
        public ushort Development;

        /// <summary>A terrain, or 0.</summary>
        public byte Terrain;

        /// <summary>Its <see cref="ProvinceFlags"/>.</summary>
        public byte Flags;
    }
}
