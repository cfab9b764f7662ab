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
            (var plain, var own, var held) = (new int[Agents], new uint[Agents], new uint[Agents]);

            double[] times = Report.Best(
                10,
                Agents * Steps,
                () => Array.ForEach(byAgent, signals => StepPlainly(table, plain, signals)),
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
            Report.Agree(
                plain.Select(state => ids[state]).SequenceEqual(own) && own.SequenceEqual(held), "the agents' states");
            Report.Time("An agent's step: a plain C# loop over a flat table", times[0]);
            Report.Time("An agent's step: Keel, over the caller's arrays", times[1]);
            Report.Time("An agent's step: a population, with signals in and states out", times[2]);
            report.AtLeast("State machine, times faster than plain C#", times[0] / times[1], 3);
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
