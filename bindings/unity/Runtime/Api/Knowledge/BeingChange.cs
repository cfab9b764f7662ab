#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>How a being differs between two knowledges.</summary>
    public enum BeingChangeKind : uint
    {
        /// <summary>Only the new one has it.</summary>
        Added = KEEL_BEING_ADDED,

        /// <summary>Only the old one has it.</summary>
        Removed = KEEL_BEING_REMOVED,

        /// <summary>Its name, concepts or values differ.</summary>
        Changed = KEEL_BEING_CHANGED,
    }

    /// <summary>A being that differs between two knowledges.</summary>
    public readonly struct BeingChange
    {
        internal BeingChange(BeingChangeKind kind, Being old, Being current) => (Kind, Old, New) = (kind, old, current);

        /// <summary>How it differs.</summary>
        public BeingChangeKind Kind { get; }

        /// <summary>It in the old knowledge, or no being.</summary>
        public Being Old { get; }

        /// <summary>It in the new knowledge, or no being.</summary>
        public Being New { get; }
    }
}
