#nullable enable

namespace Keel
{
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
