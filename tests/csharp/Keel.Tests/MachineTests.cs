#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class MachineTests
    {
        [Test]
        public static void AMachineDescribesItself()
        {
            StateMachine machine = WolfMachine();
            Expect.Equal(("Wolf", 4, 2, 1, "Idle"), (machine.Name, machine.StateCount, machine.SignalCount,
                machine.EventCount, machine.GetStateName(machine.StartState)));
            Expect.Equal(("Hunger", "Fed"),
                (machine.GetSignalName(machine.FindSignal("hunger")), machine.GetEventName(machine.FindEvent("FED"))));
            Expect.Equal(machine.FindState("Hunt"), machine.GetState(machine.FindState("Pounce")).Parent);
            Expect.Holds("Pounce", machine.ToMermaid());
            Expect.Refused(KeelStatus.NotFound, "Idle", () => machine.FindState("Idol"));

            var states = new uint[2 * machine.Depth];
            machine.GetExitsAndEntries(new StateChange(machine.StartState, machine.FindState("Stalk")), states, out int exits,
                out int entries);
            Expect.Items("Idle Hunt Stalk", states.Take(exits + entries).Select(machine.GetStateName));

            Knowledge broken = Build(Wolf.Replace("'op': '>'", "'op': '~'"));
            Expect.Holds(
                "~", Expect.Throws<BadDataException>(() => StateMachine.Bake(broken.FindBeing("Wolf"))).Message);
            Expect.Equal(Severity.Error, StateMachine.CheckAll(broken)[0].Severity);
        }

        [Test]
        public static void AMachineRunsToCompletionAndHasKeysOfItsOwn()
        {
            const string archer = @"{'Archer': {'$Brain': {'StateGroup': {
                'runToCompletion': true, 'defaultState': 'Idle', 'states': {
                'Idle': {'transitions': [{'targetState': 'Draw', 'event': 'Press'}]},
                'Draw': {'Clip': {'Speed': 0.5}, 'transitions': [{'targetState': 'Shoot', 'event': 'Release'}]},
                'Shoot': {'transitions': [{'targetState': 'Idle', 'after': 30}]}}}}}}";
            Knowledge knowledge = Build(archer);
            StateMachine machine = StateMachine.Bake(knowledge.FindBeing("Archer"));
            var archers = new Population(machine);
            var heard = new List<string>();
            archers.StateChanged += (int _, in StateChange change) => heard.Add(machine.GetStateName(change.To));
            archers.Spawn(1);
            archers.SendEvent(1, archers.FindEvent("Press"));
            archers.SendEvent(1, archers.FindEvent("Release"));
            archers.Step(30);
            Expect.Items("Draw Shoot Idle", heard);

            var events = new uint[machine.EventWords];
            (events[0], events[1]) = (machine.FindEvent("Press"), machine.FindEvent("Release"));
            var own = new AgentBatch { States = new uint[1], Timers = new uint[machine.TimerWords], Events = events };
            Expect.Equal((true, 2), (machine.RunsToCompletion, machine.Step(own, new StateChange[4], 29)));

            Value clip = machine.GetStateValue(knowledge, machine.FindState("Draw"), "clip");
            Expect.Equal(0.5, clip["Speed"].As<double>());
            Expect.Equal(false, machine.GetStateValue(knowledge, machine.StartState, "Clip").Exists);

            Knowledge withFormula = Build(archer.Replace("'after': 30", "'when': 'a > b'"));
            StateMachine ruled = StateMachine.Bake(withFormula.FindBeing("Archer"));
            Expect.Equal(1, ruled.FormulaCount);
            Expect.Refused(KeelStatus.InvalidArgument, "a > b", () => new Population(ruled).Dispose());
        }

        [Test]
        public static void APopulationStepsAndReportsChanges()
        {
            StateMachine machine = WolfMachine();
            var wolves = new Population(machine);
            var heard = new List<string>();
            wolves.StateChanged += (int _, in StateChange change) =>
                heard.Add($"{change.Agent}>{machine.GetStateName(change.To)}");
            wolves.Spawn(4);
            wolves.Agents.FindColumn("Hunger").Write(new[] { 9f, 0, 9, 9 });
            wolves.SetViable(new uint[] { 4 }, machine.FindState("Hunt"), false);
            Explanation why = wolves.Explain(1);
            Expect.Equal((Verdict.Taken, Comparator.Greater, true, 9.0),
                (why.Reasons[0].Verdict, why.Reasons[1].Comparator, why.Reasons[1].IsTrue, why.Reasons[1].Value));
            Expect.Holds("Hunger", why.ToString());
            wolves.Step();
            wolves.SendEvent(3, wolves.FindEvent("Fed"));
            wolves.SendEvent(default(ReadOnlySpan<uint>), wolves.FindEvent("Fed"));
            wolves.Step(2);
            Expect.Items("1>Stalk 3>Stalk 1>Pounce 3>Idle", heard);

            var found = new uint[4];
            Expect.Equal((1, 1u), (wolves.GetAgentsIn(machine.FindState("Hunt"), found), found[0]));
            wolves.Despawn(2);
            wolves.SetStateOfAll(machine.FindState("Pounce"));
            Expect.Equal(3, wolves.Reload(Build(Wolf.Replace("Pounce", "Leap")), out _));
            Expect.Items(
                "Idle Idle Idle", found.Take(wolves.GetStates(found)).Select(wolves.GetMachine().GetStateName));
        }

        [Test]
        public static void AgentsInTheCallersMemoryStepInEitherLayout()
        {
            StateMachine machine = WolfMachine();
            int hunger = (int)machine.FindSignal("Hunger") - 1;
            foreach (bool byAgent in new[] { false, true })
            {
                (var signals, var changes) = (new float[6], new StateChange[3]);
                signals[byAgent ? 2 + hunger : (hunger * 3) + 1] = 9;
                AgentBatch agents = Batch(machine, 3);
                agents.Signals = signals;
                agents.SignalsByAgent = byAgent;
                Expect.Equal(Verdict.Taken, machine.Explain(agents, 1).Reasons[0].Verdict);
                Expect.Equal((1, 1u, "Stalk"),
                    (machine.Step(agents, changes), changes[0].Agent, machine.GetStateName(changes[0].To)));

                StateMachine reloaded = StateMachine.Bake(
                    Build(Wolf.Replace("'Idle': {", "'Added': {}, 'Idle': {")).FindBeing("Wolf"), out _);
                AgentBatch moved = Batch(reloaded, 3);
                reloaded.Migrate(moved, machine, agents);
                Expect.Items("Idle Stalk Idle", moved.States.ToArray().Select(reloaded.GetStateName));
            }
            Expect.Holds("Signals has 0 elements",
                Expect.Throws<ArgumentException>(() => machine.Step(Batch(machine, 3))).Message);
        }

        [Test]
        public static void AMachineMayHaveManySignals()
        {
            IEnumerable<string> conditions = Enumerable.Range(0, 100)
                .Select(id => $"{{ 'signal': 'S{id}', 'op': '>', 'value': 0 }}");
            string json =
                "{ 'M': { '$Brain': { 'StateGroup': { 'defaultState': 'A', 'states': { 'B': {}, 'A': { 'transitions': [" +
                $"{{ 'targetState': 'B', 'conditions': {{ 'all': [{string.Join(",", conditions)}] }} }}] }} }} }} }} }} }}";
            var machine = StateMachine.Bake(Build(json).FindBeing("M"));
            var agents = new AgentBatch { States = new uint[1], Signals = Enumerable.Repeat(1f, 100).ToArray() };
            machine.Step(agents);
            Expect.Equal("B", machine.GetStateName(agents.States[0]));
        }

        private static AgentBatch Batch(StateMachine machine, int count) =>
            new AgentBatch
            {
                States = new uint[count],
                Timers = new uint[count * machine.TimerWords],
                History = new uint[count * machine.HistoryWords],
            };
    }
}
