#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Keel.Tests
{
    internal static class WorldTests
    {
        [Test]
        public static void ManyWorldsLiveAtOnce()
        {
            GameWorld first = Probe.InWorld();
            WorldManager worlds = first.Runtime.Worlds;
            GameWorld second = worlds.Create("Pause", new WorldOptions { IsActive = false, Seed = 5 });
            first.Runtime.Update(TimeSpan.FromSeconds(1));
            second.MakeMain();
            Expect.Equal((24, 0, second, second),
                (first.Get<Probe>().Total, second.Get<Probe>().Total, worlds.Main, worlds.Find("PAUSE")));
            var drawn = new long[2];
            worlds.Create("Twin", new WorldOptions { Seed = 5 }).Random.Fill(drawn, 1, 1000);
            Expect.Equal((drawn[0], drawn[1]), (second.Random.Between(1, 1000), second.Random.Between(1, 1000)));

            Table table = second.Adopt("Towns", new Table());
            table.Dispose();
            Expect.Equal(1u, table.AddRows());
            Expect.Refused(KeelStatus.WrongType, "Table", () => second.FindPart<Population>("Towns"));
            second.Dispose();
            Expect.Throws<ObjectDisposedException>(() => table.AddRows());
            Expect.Items("Test Twin", worlds.All);
        }

        [Test]
        public static void AWorldDrawsAsAGeneratorOfItsSeed()
        {
            WorldRandom world = new GameRuntime().Start().Worlds.Create("Dice", new WorldOptions { Seed = 9 }).Random;
            var alone = new SeededRandom(9);
            for (int round = 0; round < 1000; round++)
            {
                Expect.Equal((alone.NextFraction(), alone.Between(-3, round), alone.Between(Fixed.Zero, Fixed.One)),
                    (world.NextFraction(), world.Between(-3, round), world.Between(Fixed.Zero, Fixed.One)));
            }
        }

        [Test]
        public static void AStructWithPaddingIsRefusedWhereItsBytesWouldBeKept()
        {
            GameWorld world = Probe.InWorld();
            Expect.Holds("7 bytes of padding", Expect.Throws<NotSupportedException>(() => world.Submit(1, new Gappy())).Message);
            Expect.Throws<NotSupportedException>(() => world.GameState.Write(new Gappy()));
            Expect.Throws<NotSupportedException>(() => new StateWriter().WriteList(new Gappy[2]));
            Expect.Equal((0, 0UL), (world.WaitingCommandCount, world.GameState.Revision));
            world.GameState.Write(new Packed { Rule = Authority.Owner, Gold = 3, IsOn = true, Letter = 'k' });
            Expect.Equal((15, 'k'), (world.GameState.ReadBytes().Length, world.GameState.Read<Packed>().Letter));
        }

        [Test]
        public static void SettingUpComesBeforeTheSubsystems()
        {
            var steps = new List<string>();
            WorldManager worlds = Probe.InWorld((_, step) => steps.Add(step)).Runtime.Worlds;
            steps.Clear();
            worlds.Create("Set", null, world =>
            {
                world.Join(1);
                steps.Add("set");
            });
            Expect.Items("set start", steps);
            Expect.Throws<FormatException>(() => worlds.Create("Broken", null, _ => throw new FormatException()));
            Expect.That(!worlds.TryFind("Broken", out _));
        }

        [Test]
        public static void CommandsAreStampedAndApplyWhilePaused()
        {
            GameWorld world = Probe.InWorld();
            world.Submit(1, 10);
            CommandStamp stamp = world.Submit(1, 20);
            Expect.Equal((1L, 2u, 2), (stamp.Tick, stamp.Sequence, world.WaitingCommandCount));
            Expect.Refused(KeelStatus.AlreadyExists, "", () => world.Submit(1, 30, stamp));
            world.ApplyCommands();
            Expect.Equal((30, 0), (world.Get<Probe>().Total, world.Clock.Tick));
            world.Submit(1, 5L);
            world.RunTicks(1);
            Expect.Holds("there are 8 bytes, and Int32 has 4", Expect.Logged(1));
        }

        [Test]
        public static void ListenersHearEveryEventWithItsPayload()
        {
            GameWorld world = Probe.InWorld();
            var sizes = new List<int>();
            world.EventRaised += (in GameEvent happened, ReadOnlySpan<byte> payload) =>
                sizes.Add(payload.IsEmpty || payload[0] == happened.Subject ? payload.Length : -1);
            for (byte index = 0; index < 200; index++)
            {
                world.Emit(new GameEvent(EventKind.FirstCustom, index), Enumerable.Repeat(index, index * 50).ToArray());
            }
            world.Runtime.Update(TimeSpan.Zero);
            Expect.That(sizes.SequenceEqual(Enumerable.Range(0, 200).Select(index => index * 50)));

            GameWorld quiet = world.Runtime.Worlds.Create("Quiet", new WorldOptions { EventCapacity = 2 });
            quiet.RunTicks(5);
            Expect.Equal((2, 3L), (quiet.DrainEvents(new GameEvent[8], out long dropped), dropped));
        }

        [Test]
        public static void AListenerThatEchoesDoesNotHangTheFrame()
        {
            GameWorld world = Probe.InWorld();
            int heard = 0;
            world.EventRaised += (in GameEvent happened, ReadOnlySpan<byte> payload) =>
                world.Emit(new GameEvent(happened.Kind, (uint)heard++), payload);
            world.Emit(new GameEvent(EventKind.FirstCustom), new byte[1]);
            world.Runtime.RunPhase(Phase.AfterUpdate, TimeSpan.Zero);
            Expect.That(heard == new WorldOptions().EventCapacity);
        }

        [Test]
        public static void AGameModeSeesItsPlayers()
        {
            GameWorld world = Probe.InWorld();
            var heard = new List<string>();
            GameMode Named(string label)
            {
                var mode = new GameMode("Match");
                mode.Started += _ => heard.Add(label + "+");
                mode.Stopped += _ => heard.Add(label + "-");
                mode.PlayerJoined += (_, player) => heard.Add($"{label}+{player}");
                mode.PlayerLeft += (home, player) =>
                    heard.Add($"{label}-{player}:{home.GetPlayerState(player).Read<int>()}");
                return mode;
            }

            world.Join(1);
            world.GetPlayerState(1).Write(42);
            world.Mode = Named("a");
            GameMode second = world.Mode = Named("b");
            Expect.That(world.Mode == second && world.Players.Single() == 1);
            world.Leave(1);
            world.Mode = null;
            Expect.Items("a+ a+1 a-1:42 a- b+ b+1 b-1:42 b-", heard);
            Expect.That(world.Mode is null);
            Expect.Refused(KeelStatus.WrongState, "client",
                () => world.Runtime.Worlds.Create("Client", new WorldOptions { IsClient = true }).Mode = second);
        }

        [Test]
        public static void AStateIsReplicatedWhole()
        {
            (ReplicatedState server, ReplicatedState client) = (Probe.InWorld().GameState, Probe.InWorld().GameState);
            Expect.Equal(Authority.Server, server.Authority);
            server.Write(1, Authority.Owner);
            server.Write(7);
            client.WriteBytes(server.ReadBytes(), Authority.Client, server.Revision);
            Expect.Equal((7, 2UL, Authority.Owner, Authority.Client),
                (client.Read<int>(), client.Revision, server.Authority, client.Authority));
            Expect.Refused(KeelStatus.WrongType, "4 bytes", () => client.Read<byte>());
        }

        private struct Gappy
        {
            public byte Small;
            public long Large;
        }

        [StructLayout(LayoutKind.Sequential, Pack = 1)]
        private struct Packed
        {
            public bool IsOn;
            public char Letter;
            public Authority Rule;
            public Fixed Gold;
        }
    }
}
