#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>A state's place in the hierarchy.</summary>
    public readonly struct StateInfo
    {
        internal StateInfo(in KeelStateInfo raw)
        {
            Parent = raw.parent;
            Initial = raw.initial;
            HasHistory = raw.history != 0;
            Depth = (int)raw.depth;
        }

        /// <summary>The state around it, or 0.</summary>
        public uint Parent { get; }

        /// <summary>The child that entering it goes on to, or 0.</summary>
        public uint Initial { get; }

        /// <summary>Whether entering it goes on to the child last active.</summary>
        public bool HasHistory { get; }

        /// <summary>1 for a top state.</summary>
        public int Depth { get; }
    }
}
