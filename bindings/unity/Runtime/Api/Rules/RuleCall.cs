#nullable enable
using System;
using Keel.Native;

namespace Keel
{
    /// <summary>One call of the rules: its text and arguments in unmanaged memory, and room for a result.</summary>
    internal readonly unsafe ref struct RuleCall
    {
        public readonly byte* Text;
        public readonly nuint Length;
        public readonly KeelArgument* Arguments;
        public readonly nuint Count;

        private const int UsualHeads = 256, MostKeptHeads = 1 << 16;

        [ThreadStatic]
        private static KeelRuleValue[]? kept;

        /// <summary>Makes a call whose arguments go by name.</summary>
        public RuleCall(Arena arena, Knowledge? knowledge, string text, (string Name, RuleValue Value)[] arguments)
            : this(arena, text, Calls.NotNull(arguments, nameof(arguments)).Length)
        {
            for (int at = 0; at < arguments.Length; at++)
            {
                Arguments[at] = arguments[at].Value.ToArgument(arguments[at].Name, knowledge, arena);
            }
        }

        /// <summary>Makes a call whose arguments go by order.</summary>
        public RuleCall(Arena arena, Knowledge? knowledge, string text, RuleValue[] arguments)
            : this(arena, text, Calls.NotNull(arguments, nameof(arguments)).Length)
        {
            for (int at = 0; at < arguments.Length; at++)
            {
                Arguments[at] = arguments[at].ToArgument(null, knowledge, arena);
            }
        }

        private RuleCall(Arena arena, string text, int count)
        {
            Text = arena.Text(Calls.NotNull(text, nameof(text)), out Length);
            Arguments = arena.Zeroed<KeelArgument>(count);
            Count = (nuint)count;
        }

        /// <summary>Writes a value, or says how much room it needs. It captures nothing, so it is no garbage.</summary>
        public delegate int Ask(ulong world, in RuleCall call, KeelRuleValue* buffer, nuint capacity, nuint* needed);

        public static nuint Stride => (nuint)sizeof(KeelArgument);

        public RuleValue Answer(GameWorld world, Ask ask)
        {
            KeelRuleValue[] room = kept ??= new KeelRuleValue[UsualHeads];
            while (true)
            {
                nuint needed = 0;
                fixed (KeelRuleValue* first = room)
                {
                    if (world.Fitted(ask(world.Handle, this, first, (nuint)room.Length, &needed)))
                    {
                        KeelRuleValue* head = first;
                        return RuleValue.Read(ref head, world.Knowledge);
                    }
                }
                Calls.Reserve(ref room, needed);
                kept = room.Length <= MostKeptHeads ? room : kept;
            }
        }
    }
}
