#nullable enable
using System;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class AllocationTests
    {
        [Test]
        public static void TheMeasureSeesASmallAllocation() =>
            Expect.Throws<InvalidOperationException>(() => Expect.NoAllocation(() => GC.KeepAlive(new byte[1])));

        [Test]
        public static void AFrameOfTheSampleGameAllocatesNothing()
        {
            using var game =
                new EightCrowns.Game(SampleKnowledge(), options => ProvinceMap.Load("examples/map", options));
            int events = 0;
            game.World.EventRaised += (in GameEvent _, ReadOnlySpan<byte> _) => events++;
            game.World.RunTicks(EightCrowns.Game.TicksAYear);
            const string Settled = "count(p in provinces where p.owner != none)";
            int settled = (int)game.World.Query(Settled);
            byte[] develop = game.World.EncodeAction("Develop", 1);
            Expect.NoAllocation(() =>
            {
                game.World.Submit(Command.ActionKind, develop, new CommandStamp(1));
                game.Runtime.FixedUpdate(TimeSpan.FromSeconds(1));
                game.Runtime.Update(TimeSpan.FromSeconds(0.5));
                game.World.TakeSnapshot(1);
                game.World.RestoreSnapshot(1);
            });
            Expect.That(events > 0 && (int)game.World.Query(Settled) > settled);
        }

        [Test]
        public static void HotCallsAllocateNothing()
        {
            (Knowledge knowledge, StateMachine machine, ProvinceMap map) = (Build(Wolf), WolfMachine(), Diamond());
            (var route, var routes, var requests) =
                (new Route(), new RouteBatch(), new[] { new PathRequest(1, 4) { Avoided = new uint[] { 2 } } });
            (var calculator, var wolves, var words) =
                (new PathTests.Doubler(_ => StepVerdict.Allow), new Population(machine), new uint[8]);
            wolves.Spawn(100);
            wolves.StateChanged += (int _, in StateChange _) => { };
            Expect.NoAllocation(() =>
            {
                map.Paths.Find(requests[0], calculator, route);
                map.Paths.FindBatch(requests, routes);
                knowledge.FindBeing("Wolf");
                wolves.Step();
                Span<float> signals = stackalloc float[2];
                var agents = new AgentBatch
                {
                    Signals = signals,
                    States = words.AsSpan(0, 1),
                    Timers = words.AsSpan(1, machine.TimerWords),
                    History = words.AsSpan(4, machine.HistoryWords),
                };
                machine.Step(agents);
            });
        }
    }
}
