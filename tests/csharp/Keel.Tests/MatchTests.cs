#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Keel.Tests
{
    /// <summary>Matches over TCP on loopback.</summary>
    internal static class MatchTests
    {
        private const string Loopback = "127.0.0.1";

        [Test]
        public static void AGuestJoinsLatePlaysIsRepairedAndComesBack()
        {
            (Peer host, Peer guest) = (new Peer(200_000), new Peer(200_000));
            int port = host.Host(new MatchOptions { Rollback = true });
            host.World.RunTicks(50);
            guest.Join(port, new MatchOptions { ReportOutcomes = true });
            guest.Await(NoticeKind.Joined, host);
            Expect.Equal(2u, host.Await(NoticeKind.PlayerJoined, guest).Player);

            var certainties = new List<Certainty>();
            guest.World.EventRaised += (in GameEvent happened, ReadOnlySpan<byte> _) =>
                certainties.AddRange(Enumerable.Repeat(happened.Certainty, happened.Kind == Bank.Paid ? 1 : 0));
            Peer.RunUntil(() => guest.World.Clock.Info.Tick > host.World.Clock.Info.Tick, host, guest);
            guest.World.Submit(1, 5L);
            Peer.RunUntil(() => certainties.Count == 2, host, guest);
            Expect.Items("Predicted Confirmed", certainties);

            host.World.Get<Bank>().Gold++;
            Expect.Holds("subsystems.Bank", guest.Await(NoticeKind.Desync, host).Text);
            guest.World.Clock.IsPaused = true;
            Peer.RunUntil(() => host.World.Clock.IsPaused && guest.World.Hash == host.World.Hash, host, guest);

            GameMatch first = guest.World.Match!;
            first.Dispose();
            Expect.Equal((null, MatchState.Alone), (guest.World.Match, first.Info.State));
            Expect.Equal("the guest has left", host.Await(NoticeKind.PlayerLeft).Text);
            guest.Join(port);
            Expect.Equal(2u, host.Await(NoticeKind.PlayerJoined, guest).Player);
            host.World.Match!.Kick(2, "Génug");
            Expect.Equal("Génug", guest.Await(NoticeKind.Ended, host).Text);
        }

        [Test]
        public static void AGuestHearsWhyItCannotPlay()
        {
            (Peer host, Peer guest) = (new Peer(), new Peer());
            int port = host.Host(new MatchOptions { Version = "1.0", MaxWatchers = 0 });
            Expect.Throws<SocketException>(() => TcpTransport.Listen(port, IPAddress.Loopback));
            guest.Join(port, new MatchOptions { Version = "1.1" });
            Expect.Holds("version `1.0`, and the guest's `1.1`", guest.Await(NoticeKind.Ended, host).Text);
            guest.Join(port, new MatchOptions { Version = "1.0", Watch = true });
            Expect.Holds("no room for another watcher", guest.Await(NoticeKind.Ended, host).Text);

            guest.Join(port, new MatchOptions { Version = "1.0" });
            guest.Await(NoticeKind.Joined, host);
            Expect.Refused(KeelStatus.WrongState, "only the host", () => guest.World.RunTicks(1));
            host.World.Dispose();
            Expect.Holds("the host has ended the match", guest.Await(NoticeKind.Ended).Text);

            // This port is held and not listened on, so nothing else can answer.
            using var silent = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            silent.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            guest.Join(((IPEndPoint)silent.LocalEndPoint).Port);
            Expect.Holds("no host has answered", guest.Await(NoticeKind.Ended).Text);
        }

        [Test]
        public static void AFrameOfAMatchMakesNoGarbage()
        {
            (Peer host, Peer guest) = (new Peer(), new Peer());
            guest.Join(host.Host());
            host.Await(NoticeKind.PlayerJoined, guest);
            Expect.NoAllocation(() =>
            {
                host.World.Runtime.Update(TimeSpan.FromMilliseconds(5));
                guest.World.Runtime.Update(TimeSpan.FromMilliseconds(5));
            });
        }

        /// <summary>Plays twice with the C++ server, and prints the line that the server should end with.</summary>
        public static void PlayWithServer(int port)
        {
            using Knowledge towns = new Pipeline(Schema.Empty).AddSource("examples/towns").Build();
            GameWorld world = new GameRuntime().Start().Worlds.Create("Main", new WorldOptions { Knowledge = towns });
            var guest = new Peer(world);
            int proclaimed = 0;
            world.On("Proclaimed", _ => proclaimed++);
            for (int visit = 1; visit <= 2; visit++)
            {
                guest.Join(port, new MatchOptions { ReportOutcomes = true });
                Expect.Equal(1u, guest.Await(NoticeKind.Joined).Player);
                world.Clock.IsPaused = false;
                for (int count = 0; count < 5; count++)
                {
                    long tick = world.SubmitAction(1, "Proclaim", $"Decree {count}", RuleValue.List(1, 2)).Tick;
                    Peer.RunUntil(() => world.Match!.Info.ConfirmedTick > tick + 2, guest);
                }
                // An action that has applied in the pause shows that the server has stopped.
                world.Clock.IsPaused = true;
                world.SubmitAction(1, "Build", 1, "Market");
                world.ApplyCommands();
                Peer.RunUntil(() => (int)world.Query("size(towns[1].buildings)") == visit
                    && world.Match!.Info.ConfirmedTick == world.Clock.Info.Tick, guest);
                Expect.Equal(5 * visit, proclaimed);
                world.Match!.Dispose();
            }
            Console.WriteLine($"Tick {guest.World.HashedTick} has the hash {guest.World.Hash}");
        }

        private sealed class Bank : WorldSubsystem, IOnCommand, IOnTick, ISaved, IHashed
        {
            public const EventKind Paid = EventKind.FirstCustom;

            public Bank(long gold) => Gold = gold;

            public long Gold { get; set; }

            public void OnCommand(in Command command)
            {
                Gold += command.As<long>() * command.Stamp.Player;
                World.Emit(new GameEvent(Paid));
            }

            public void OnTick(in Tick tick) => Gold = ((Gold * 3) + tick.Number) % 1_000_003;

            public void Save(StateWriter state) => state.Write(Gold);

            public void Load(ref StateReader state) => Gold = state.IsEmpty ? 0 : state.Read<long>();

            public void Hash(StateWriter state) => Save(state);
        }

        private sealed class Peer
        {
            private readonly Queue<MatchNotice> notices = new();

            /// <summary>A table of so many rows makes the state larger than a socket's buffer.</summary>
            public Peer(int rows = 0)
            {
                World = new GameRuntime().Add(() => new Bank(0)).Start().Worlds.Create("Main");
                if (rows > 0)
                {
                    World.Adopt("Towns", new Table()).AddRows(rows);
                }
            }

            public Peer(GameWorld world) => World = world;

            public GameWorld World { get; }

            public static void RunUntil(Func<bool> isDone, params Peer[] peers)
            {
                for (var waited = Stopwatch.StartNew(); !isDone(); Thread.Sleep(1))
                {
                    Expect.That(waited.Elapsed < TimeSpan.FromSeconds(30));
                    Array.ForEach(peers, peer => peer.World.Runtime.Update(TimeSpan.FromMilliseconds(2)));
                }
            }

            public int Host(MatchOptions? options = null)
            {
                var transport = TcpTransport.Listen(0, IPAddress.Loopback);
                World.HostMatch(transport, options).Noticed += notices.Enqueue;
                return transport.Port;
            }

            public void Join(int port, MatchOptions? options = null)
            {
                notices.Clear();
                World.JoinMatch(TcpTransport.Connect(Loopback, port), options).Noticed += notices.Enqueue;
            }

            /// <summary>Runs this peer and the others until it hears a notice of a kind.</summary>
            public MatchNotice Await(NoticeKind kind, params Peer[] others)
            {
                MatchNotice heard = default;
                RunUntil(() => notices.TryDequeue(out heard) && heard.Kind == kind, others.Append(this).ToArray());
                return heard;
            }
        }
    }
}
