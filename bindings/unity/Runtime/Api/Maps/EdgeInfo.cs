#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>One one-way edge.</summary>
    public readonly struct EdgeInfo
    {
        internal EdgeInfo(in KeelEdgeInfo raw)
        {
            From = raw.from;
            To = raw.to;
            Kind = raw.kind;
            IsOpen = raw.open != 0;
            Through = raw.through;
            Length = Fixed.FromBits(raw.length);
        }

        /// <summary>The province that it leaves.</summary>
        public uint From { get; }

        /// <summary>The province that it enters.</summary>
        public uint To { get; }

        /// <summary>Its kind: 1 for a border, 2 for impassable, or one of this map's own.</summary>
        public uint Kind { get; }

        /// <summary>Whether it is open.</summary>
        public bool IsOpen { get; }

        /// <summary>The province that it passes through, or 0.</summary>
        public uint Through { get; }

        /// <summary>Its length now.</summary>
        public Fixed Length { get; }
    }
}
