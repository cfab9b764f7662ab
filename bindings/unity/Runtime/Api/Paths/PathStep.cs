#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>A step that a cost calculator is asked about.</summary>
    public readonly struct PathStep
    {
        internal PathStep(in KeelPathStep raw)
        {
            Edge = raw.edge;
            EdgeKind = raw.edge_kind;
            From = raw.from;
            To = raw.to;
            Context = new PathContext(raw.country, raw.unit_type, raw.flags);
        }

        /// <summary>Its edge.</summary>
        public uint Edge { get; }

        /// <summary>The edge's kind.</summary>
        public uint EdgeKind { get; }

        /// <summary>The province that it leaves.</summary>
        public uint From { get; }

        /// <summary>The province that it enters.</summary>
        public uint To { get; }

        /// <summary>Who is moving.</summary>
        public PathContext Context { get; }
    }
}
