#nullable enable

namespace Keel
{
    /// <summary>An event that the rules emitted.</summary>
    public readonly struct RuleEvent
    {
        internal RuleEvent(long tick, RuleValue arguments) => (Tick, Arguments) = (tick, arguments);

        /// <summary>The world's tick at the time.</summary>
        public long Tick { get; }

        /// <summary>The list of its arguments, in the order of its declaration.</summary>
        public RuleValue Arguments { get; }

        /// <summary>One of its arguments.</summary>
        public RuleValue this[int index] => Arguments[index];

        /// <summary>The kind of the events of a name. It depends on the name alone, so no mod changes it.</summary>
        public static EventKind KindOf(string name) => Find(null, name);

        internal static unsafe EventKind Find(Knowledge? knowledge, string name)
        {
            KeelLibrary.Require();
            using var text = new Utf8(name, nameof(name));
            uint kind;
            Calls.Check(Native.NativeMethods
                .keel_knowledge_find_event(knowledge?.Handle ?? 0, text.Bytes, text.Length, &kind).Keeping(knowledge));
            return (EventKind)kind;
        }
    }
}
