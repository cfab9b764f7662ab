#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel.Tests
{
    internal static class SubsystemTests
    {
        private static readonly List<string> Heard = new();

        private interface ISounds
        {
        }

        [Test]
        public static void SubsystemsAreFoundAndStartInOrder()
        {
            Heard.Clear();
            GameRuntime runtime = GameFramework.Start(given => given.Add(() => new Zoo(Heard)).Add<Aviary>());
            GameWorld world = runtime.Worlds.Create("Campaign");
            Expect.That(GameFramework.MainWorld == world && GameFramework.Get<WorldManager>() == runtime.Worlds);
            Expect.That(ReferenceEquals(GameFramework.Get<Speaker>(), world.Get<ISounds>())
                && world.Get<Aviary>().World == world);
            Expect.Items("Zoo Birds", runtime.StartOrder.Where(name => name is "Zoo" or "Birds"));
            Expect.Refused(KeelStatus.NotFound, "`Zoo` is not running", () => GameFramework.Get<Zoo>());
            Expect.Throws<InvalidOperationException>(() => GameFramework.Start());

            Expect.Equal(SubsystemState.Stopped, runtime.GetSubsystemState<Lazy>());
            runtime.StartSubsystem<Lazy>();
            Expect.That(GameFramework.TryGet(out Lazy? _));
            GameFramework.Stop();
            GameFramework.Stop();
            Expect.Items("Zoo+ Birds+ Birds- Zoo-", Heard);
            Expect.Holds("`Birds` started in `Campaign`", string.Join("\n", Fixtures.Log));
            Expect.That(!GameFramework.IsRunning && GameFramework.MainWorld is null && world.IsDisposed);
        }

        [Test]
        public static void AFakeStandsInForADependency()
        {
            GameRuntime runtime = new GameRuntime().Add<Prices>(() => new FakePrices()).Add<Market>().Start();
            Expect.Equal(1, runtime.Get<Market>().Tax);
        }

        [Test]
        public static void AMissingDependencyOrAnIdleListenerIsRefusedByName()
        {
            Expect.Refused(KeelStatus.NotFound, "Zoo", () => GameFramework.Start(runtime => runtime.Add<Aviary>()));
            Expect.That(!GameFramework.IsRunning);
            Expect.Holds("Subscribes", Expect.Throws<ArgumentException>(() => new GameRuntime().Add<Deaf>()).Message);
        }

        [Test]
        public static void EveryStepReachesItsInterface()
        {
            var heard = new List<string>();
            GameRuntime runtime = new GameRuntime { MeasuresTime = true }.Add(() => new Zoo(heard)).Start();
            GameWorld world = runtime.Worlds.Create(
                "Test", new WorldOptions { Clock = { Start = new GameDate((7 * 365 * 24) - 1) } });
            world.Submit(3, new byte[] { 9 }, new CommandStamp(player: 2));
            world.Emit(new GameEvent(EventKind.FirstCustom + 1, subject: 4), new byte[] { 8 });
            runtime.FixedUpdate(TimeSpan.FromMilliseconds(20));
            runtime.Update(TimeSpan.FromMilliseconds(50));
            Expect.Items("Zoo+ BF OF20 AF BU command(3,2,9) hour day week month year tick1 event(4,8) OU50 AU", heard);
            Expect.That(world.Get<Zoo>().TimeSpent > TimeSpan.Zero);
            runtime.Remove<Zoo>();
            Expect.Equal(("Zoo-", 0), (heard.Last(), world.Subsystems.Count));
        }

        [Test]
        public static void AnExceptionIsReportedAndTheFrameGoesOn()
        {
            var thrown = new FormatException("boom");
            GameWorld world = Probe.InWorld((probe, step) => _ = step == "tick" && probe.Total == 2 ? throw thrown : 0);
            var failures = new List<Failure>();
            world.Runtime.Failed += failures.Add;
            world.RunTicks(3);
            Expect.Equal((thrown, KeelStatus.HostFailed, "Probe", world, 2L), (failures.Single().Exception,
                failures[0].Status, failures[0].SubsystemName, failures[0].World, failures[0].Tick));
            Expect.Holds("boom", Expect.Logged(1));

            world.TickEnded += (_, _) => throw thrown;
            world.Runtime.Failed += _ => throw thrown;
            world.RunTicks(1);
            Expect.Equal((4, 4), (world.Get<Probe>().Total, world.Clock.Tick));
            Expect.Logged(2);
        }

        [Test]
        public static void OneThatFailsToStartCanBeTriedAgain()
        {
            bool isBroken = true;
            GameWorld world = Probe.InWorld((probe, step) =>
            {
                if (step == "start")
                {
                    probe.World.Adopt("Own", new Table());
                    _ = isBroken ? throw new FormatException("not yet") : 0;
                }
            });
            Expect.Holds("not yet", Expect.Logged(1));
            Expect.That(world.GetSubsystemState<Probe>() == SubsystemState.Failed && !world.TryGet(out Probe? _)
                && !world.TryFindPart("Own", out Table? _));
            isBroken = false;
            world.StartSubsystem<Probe>();
            Expect.Equal((SubsystemState.Running, 0), (world.GetSubsystemState<Probe>(), world.FindPart<Table>("own").RowCount));
        }

        [Test]
        public static void AStepMayEndItsWorldOrItsRuntime()
        {
            foreach (bool endsRuntime in new[] { false, true })
            {
                var steps = new List<string>();
                GameWorld world = Probe.InWorld((probe, step) =>
                {
                    steps.Add(step);
                    if (step == "tick")
                    {
                        Expect.Refused(KeelStatus.Busy, "pass", () => probe.Runtime.Update(TimeSpan.Zero));
                        (endsRuntime ? probe.Runtime : (NativeObject)probe.World).Dispose();
                        steps.Add("asked");
                    }
                });
                world.Runtime.Update(TimeSpan.FromSeconds(1));
                Expect.Items("start tick asked stop", steps);
                Expect.Equal((true, endsRuntime), (world.IsDisposed, world.Runtime.IsDisposed));
            }
        }

        private sealed class Speaker : GlobalSubsystem, ISounds
        {
        }

        [SubsystemOptions(Start = StartMode.OnDemand)]
        [DependsOn(typeof(WorldManager))]
        private sealed class Lazy : GlobalSubsystem
        {
        }

        [SubsystemOptions(IsDiscovered = false)]
        private sealed class Deaf : WorldSubsystem, IOnEvent
        {
            public void OnEvent(in GameEvent happened, ReadOnlySpan<byte> payload) =>
                throw new InvalidOperationException();
        }

        [SubsystemOptions(Name = "Birds", IsDiscovered = false)]
        [DependsOn(typeof(Zoo))]
        private sealed class Aviary : WorldSubsystem
        {
            protected override void Initialize() => Get<Zoo>().Note(Name + "+");

            protected override void Deinitialize() => Get<Zoo>().Note(Name + "-");
        }

        [Subscribes(EventKind.FirstCustom + 1)]
        private sealed class Zoo : WorldSubsystem, IBeforeFixed, IOnFixed, IAfterFixed, IBeforeUpdate, IOnUpdate,
            IAfterUpdate,
            IOnCommand, IOnHour, IOnDay, IOnWeek, IOnMonth, IOnYear, IOnTick, IOnEvent
        {
            private readonly List<string> heard;

            public Zoo(List<string> heard) => this.heard = heard;

            public void Note(string step) => heard.Add(step);
            public void BeforeFixed(TimeSpan elapsed) => Note("BF");
            public void OnFixed(TimeSpan elapsed) => Note($"OF{elapsed.Milliseconds}");
            public void AfterFixed(TimeSpan elapsed) => Note("AF");
            public void BeforeUpdate(TimeSpan elapsed) => Note("BU");
            public void OnUpdate(TimeSpan elapsed) => Note($"OU{elapsed.Milliseconds}");
            public void AfterUpdate(TimeSpan elapsed) => Note("AU");
            public void OnCommand(in Command command) =>
                Note($"command({command.Kind},{command.Stamp.Player},{command.Payload[0]})");
            public void OnHour(in Tick tick) => Note("hour");
            public void OnDay(in Tick tick) => Note("day");
            public void OnWeek(in Tick tick) => Note("week");
            public void OnMonth(in Tick tick) => Note("month");
            public void OnYear(in Tick tick) => Note("year");
            public void OnTick(in Tick tick) => Note($"tick{tick.Number}");
            public void OnEvent(in GameEvent happened, ReadOnlySpan<byte> payload) =>
                Note($"event({happened.Subject},{payload[0]})");
            protected override void Initialize() => Note("Zoo+");
            protected override void Deinitialize() => Note("Zoo-");
        }

        [SubsystemOptions(IsDiscovered = false)]
        private class Prices : GlobalSubsystem
        {
            public virtual int Tax => 10;
        }

        [SubsystemOptions(IsDiscovered = false)]
        private sealed class FakePrices : Prices
        {
            public override int Tax => 1;
        }

        [SubsystemOptions(IsDiscovered = false), DependsOn(typeof(Prices))]
        private sealed class Market : GlobalSubsystem
        {
            public int Tax => Get<Prices>().Tax;
        }
    }
}
