#nullable enable
using System;
using System.Text;
using Keel.Native;

namespace Keel
{
    // To and from the library's form: an array of heads, each followed by what it holds.
    public readonly unsafe partial struct RuleValue
    {
        private const int HeadSize = 16, MostDepth = 16;

        /// <summary>Reads the value that the library wrote at <paramref name="head"/>, and moves past it.</summary>
        internal static RuleValue Read(ref KeelRuleValue* head, Knowledge knowledge)
        {
            (var kind, int count, long number) = ((RuleValueKind)head->kind, (int)head->count, head->number);
            head++;
            switch (kind)
            {
                case RuleValueKind.Text:
                    string text = Encoding.UTF8.GetString((byte*)head, count);
                    head += (count / HeadSize) + 1;
                    return text;
                case RuleValueKind.List or RuleValueKind.Map:
                    var parts = new RuleValue[kind == RuleValueKind.Map ? 2 * count : count];
                    for (int at = 0; at < parts.Length; at++)
                    {
                        parts[at] = Read(ref head, knowledge);
                    }
                    return new RuleValue(kind, 0, parts);
                default:
                    return new RuleValue(kind, number, kind == RuleValueKind.Being && number != 0 ? knowledge : null);
            }
        }

        internal KeelArgument ToArgument(string? name, Knowledge? knowledge, Arena arena)
        {
            var argument = new KeelArgument { kind = (uint)Kind, number = NumberIn(knowledge) };
            argument.name = arena.Text(name, out argument.name_length);
            argument.text = arena.Text(content as string, out argument.text_length);
            if (content is RuleValue[])
            {
                int count = CountHeads(0);
                KeelRuleValue* head = arena.Zeroed<KeelRuleValue>(count);
                argument.value = head;
                argument.value_size = (nuint)count * HeadSize;
                Write(ref head, knowledge);
            }
            return argument;
        }

        // An id of another knowledge would name another being.
        private long NumberIn(Knowledge? knowledge) => content is not Knowledge home || home == knowledge
            ? number
            : throw new ArgumentException($"The being `{this}` is not of the world's knowledge.");

        private int CountHeads(int depth)
        {
            if (depth > MostDepth)
            {
                throw new KeelException(KeelStatus.LimitExceeded, $"a value nests at most {MostDepth} lists or maps");
            }
            int count = content is string text ? (Encoding.UTF8.GetByteCount(text) / HeadSize) + 2 : 1;
            foreach (RuleValue part in Parts)
            {
                count = checked(count + part.CountHeads(depth + 1));
            }
            return count;
        }

        private void Write(ref KeelRuleValue* head, Knowledge? knowledge)
        {
            int count = content is string counted ? Encoding.UTF8.GetByteCount(counted) : Count;
            *head++ = new KeelRuleValue { kind = (uint)Kind, count = (uint)count, number = NumberIn(knowledge) };
            if (content is string text)
            {
                Encoding.UTF8.GetBytes(text.AsSpan(), new Span<byte>(head, count));
                head += (count / HeadSize) + 1;
            }
            foreach (RuleValue part in Parts)
            {
                part.Write(ref head, knowledge);
            }
        }
    }
}
