#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Keel.Bench
{
    /// <summary>
    /// 100,000 agents in 8 states, each with 3 transitions of 2 conditions on 4 signals that change every step.
    /// </summary>
    internal static class MachineBench
    {
        private const int Agents = 100_000, States = 8, Transitions = 3, Signals = 4, Steps = 8;

        public static void Run(Report report)
        {
            var random = new SeededRandom(1);
            Condition Draw() =>
                new Condition(random.Between(0, Signals - 1), random.Between(0, 1) == 0, random.Between(16, 48) / 64f);
            PlainTransition[] table = Enumerable.Range(0, States * Transitions)
                .Select(index => new PlainTransition(
                    ((index / Transitions) + random.Between(1, States - 1)) % States, Draw(), Draw()))
                .ToArray();
            using Knowledge knowledge = new Pipeline(Schema.Empty).AddJson("Bench", Describe(table)).Build();
            using var machine = StateMachine.Bake(knowledge.FindBeing("Mind"), out _);
            using var population = new Population(machine);
            population.Spawn(Agents);

            // Each side gets the layout that suits it: the plain loop an agent's signals together, and Keel a signal's
            // agents.
            float[][] byAgent = Enumerable.Range(0, Steps).Select(
                _ => Enumerable.Range(0, Agents * Signals).Select(_ => (float)random.NextFraction()).ToArray()).ToArray();
            int[] order = Enumerable.Range(1, Signals).Select(id => machine.GetSignalName((uint)id)[1] - '0').ToArray();
            float[][] bySignal = Array.ConvertAll(byAgent, step => order.SelectMany(
                signal => Enumerable.Range(0, Agents).Select(agent => step[(agent * Signals) + signal])).ToArray());
            TableColumn[] columns = Array.ConvertAll(order, signal => population.Agents.FindColumn($"X{signal}"));
            (var plain, var branchFree) = (new int[Agents], new int[Agents]);
            (var own, var held, var packed) = (new uint[Agents], new uint[Agents], Pack(table));

            double[] times = Report.Best(
                10,
                Agents * Steps,
                () => Array.ForEach(byAgent, signals => StepPlainly(table, plain, signals)),
                () => Array.ForEach(byAgent, signals => StepWithoutBranches(packed, branchFree, signals)),
                () => Array.ForEach(
                    bySignal, signals => machine.Step(new AgentBatch { States = own, Signals = signals })),
                () => Array.ForEach(bySignal, signals =>
                {
                    for (int signal = 0; signal < Signals; signal++)
                    {
                        columns[signal].Write(signals.AsSpan(signal * Agents, Agents));
                    }
                    population.Step();
                    population.GetStates(held);
                }));
            uint[] ids = Enumerable.Range(0, States).Select(state => machine.FindState($"S{state}")).ToArray();
            Report.Agree(plain.SequenceEqual(branchFree) && plain.Select(state => ids[state]).SequenceEqual(own)
                && own.SequenceEqual(held), "the agents' states");
            Report.Time("An agent's step, over the caller's arrays", times[2]);
            report.Beside("A loop with early exits", times[0], times[2], 0);
            report.Beside("A loop with no branch", times[1], times[2], 2);
            Report.Time("A population's step, with signals written and states read", times[3]);
            report.Beside("A loop with no branch", times[1], times[3], 1);
        }

        // For each transition: its target, and then each condition's signal, bound and a mask that negates it.
        private static int[] Pack(PlainTransition[] table) =>
            table.SelectMany(it => it.First.Packed.Concat(it.Second.Packed).Prepend(it.Target)).ToArray();

        // Floats that are not negative order as their bits do, so the sign of a difference is the comparison.
        private static unsafe void StepWithoutBranches(int[] packed, int[] states, float[] signals)
        {
            fixed (int* table = packed, first = states)
            {
                fixed (float* floats = signals)
                {
                    int* bits = (int*)floats;
                    for (int* state = first, end = first + states.Length; state < end; state++, bits += Signals)
                    {
                        int* row = table + (*state * Transitions * 7);
                        *state = Choose(row, bits, Choose(row + 7, bits, Choose(row + 14, bits, *state)));
                    }
                }
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static unsafe int Choose(int* transition, int* bits, int otherwise)
        {
            int passes = (((bits[transition[1]] - transition[2]) ^ transition[3])
                & ((bits[transition[4]] - transition[5]) ^ transition[6])) >> 31;
            return otherwise ^ ((otherwise ^ transition[0]) & passes);
        }

        // The first transition that passes wins, so the table is in order of priority.
        private static void StepPlainly(PlainTransition[] table, int[] states, float[] signals)
        {
            for (int agent = 0; agent < states.Length; agent++)
            {
                for (int index = states[agent] * Transitions, end = index + Transitions; index < end; index++)
                {
                    ref PlainTransition transition = ref table[index];
                    if (transition.First.Passes(signals, agent) && transition.Second.Passes(signals, agent))
                    {
                        states[agent] = transition.Target;
                        break;
                    }
                }
            }
        }

        private static string Describe(PlainTransition[] table)
        {
            string Transition(PlainTransition one, int index) =>
                $"{{ 'targetState': 'S{one.Target}', 'priority': {Transitions - index}, 'conditions': {{ 'all': [{one.First}, {one.Second}] }} }}";
            IEnumerable<string> states = Enumerable.Range(0, States)
                .Select(state =>
                    $"'S{state}': {{ 'transitions': [{string.Join(",", table.Skip(state * Transitions).Take(Transitions).Select(Transition))}] }}");
            return $"{{ 'Mind': {{ '$Brain': {{ 'StateGroup': {{ 'defaultState': 'S0', 'states': {{ {string.Join(",", states)} }} }} }} }} }}".Replace('\'', '"');
        }

        private readonly struct Condition
        {
            private readonly int signal;
            private readonly bool isLess;
            private readonly float bound;

            public Condition(int signal, bool isLess, float bound) =>
                (this.signal, this.isLess, this.bound) = (signal, isLess, bound);

            public int[] Packed => new[] { signal, BitConverter.SingleToInt32Bits(bound), isLess ? 0 : -1 };

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool Passes(float[] signals, int agent) => (signals[(agent * Signals) + signal] < bound) == isLess;

            public override string ToString() =>
                FormattableString.Invariant(
                    $"{{ 'signal': 'X{signal}', 'op': '{(isLess ? "<" : ">=")}', 'value': {bound} }}");
        }

        private readonly struct PlainTransition
        {
            public readonly int Target;
            public readonly Condition First, Second;

            public PlainTransition(int target, Condition first, Condition second) =>
                (Target, First, Second) = (target, first, second);
        }
    }
}
