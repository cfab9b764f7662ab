#nullable enable
using System.Runtime.InteropServices;

namespace Keel
{
    /// <summary>A transition that an agent took.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct StateChange
    {
        // The fields lie as in the library's struct, so that a step fills the caller's span directly.
        private readonly uint structSize;
        private readonly uint agent;
        private readonly uint from;
        private readonly uint to;
        private readonly uint transition;
        private readonly uint reserved;
        private readonly double score;

        /// <summary>
        /// Describes a change for <see cref="StateMachine.GetExitsAndEntries"/>: from 0 for an agent that starts, and
        /// to 0 for one that ends.
        /// </summary>
        public StateChange(uint from, uint to)
        {
            this = default;
            this.from = from;
            this.to = to;
        }

        /// <summary>The agent's index in a batch, or its id in a population.</summary>
        public uint Agent => agent;

        /// <summary>The state before, or 0 if a reload took that state away.</summary>
        public uint From => from;

        /// <summary>The state after.</summary>
        public uint To => to;

        /// <summary>The transition's id, or 0 after a reload.</summary>
        public uint Transition => transition;

        /// <summary>The winning score with the machine's tier, for ranking one machine against another.</summary>
        public double Score => score;
    }
}
