#nullable enable

namespace Keel
{
    /// <summary>An action that was refused when it applied.</summary>
    public sealed class ActionRefusal
    {
        internal ActionRefusal(in GameEvent happened, RuleValue record)
        {
            Action = (string)record["action"];
            Player = happened.Subject;
            Sequence = (uint)happened.After;
            Tick = happened.Tick;
            Requirement = new Requirement(record);
            Text = Requirement.Text;
        }

        /// <summary>The action's name.</summary>
        public string Action { get; }

        /// <summary>Who sent it.</summary>
        public uint Player { get; }

        /// <summary>The sequence of its command's stamp.</summary>
        public uint Sequence { get; }

        /// <summary>The tick at which it was refused.</summary>
        public long Tick { get; }

        /// <summary>The first requirement that was not met.</summary>
        public Requirement Requirement { get; }

        /// <summary>That requirement's text.</summary>
        public string Text { get; }

        /// <summary>Its <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }
}
