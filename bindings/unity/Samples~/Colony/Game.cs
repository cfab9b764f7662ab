#nullable enable
using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using Keel;

namespace Colony
{
    /// <summary>Sets up the colony, and carries out what a player asks. The game itself is the rules.</summary>
    public sealed class Game : IDisposable
    {
        private const string Summary = "\"{season} of year {1 + floor(tick / 3840)}    Creatures {size(folk)}"
            + "    Starving {count(f in folk where f.hunger >= 100)}    Logs {stock[@Log]}"
            + "    Planks {stock[@Plank]}    Jam {stock[@Jam]}\"";

        private readonly GameRuntime runtime = new GameRuntime().Start();

        /// <summary>Starts a new game.</summary>
        public Game(Knowledge knowledge)
        {
            var clock = new ClockOptions { TicksPerSecond = 12 };
            World = runtime.Worlds.Create("Colony", new WorldOptions { Knowledge = knowledge, Clock = clock });
            // Another player may have taken the tile or the planks first.
            World.ActionRefused += refusal => News = refusal.Player == Player ? refusal.Text : News;
        }

        /// <summary>The colony.</summary>
        public GameWorld World { get; }

        /// <summary>The latest line for the player.</summary>
        public string News { get; private set; } = "Build kitchens far and wide: in winter they have the only food.";

        /// <summary>The season and the stock.</summary>
        public string Figures => (string)World.Query(Summary);

        /// <summary>The port that it hosts on.</summary>
        public int Port { get; private set; }

        /// <summary>How many times the usual speed it runs at, or 0 in a pause. Every peer follows.</summary>
        public int Speed
        {
            get => World.Clock.IsPaused ? 0 : (int)World.Clock.Speed.Numerator;
            set => (World.Clock.IsPaused, World.Clock.Speed) = (value == 0, value == 0 ? World.Clock.Speed : value);
        }

        private MatchState State => World.Match?.Info.State ?? MatchState.Alone;

        private uint Player => World.Match?.Info.Player ?? 1;

        /// <summary>Runs a frame. A match needs them in a pause too.</summary>
        public void Update(TimeSpan elapsed) => runtime.Update(elapsed);

        /// <summary>Sends <c>Build</c>, <c>BuildKitchen</c> or <c>Demolish</c> for a tile, or says why not.</summary>
        public void Act(string action, int x, int y)
        {
            RuleValue tile = World.Query("tiles[x, y]", ("x", x), ("y", y));
            if (tile.IsNone || State == MatchState.Joining)
            {
                return;
            }
            if (World.ExplainAction(Player, action, tile) is { IsAllowed: false } check)
            {
                News = check.Text;
                return;
            }
            World.SubmitAction(Player, action, tile);
            if (World.Clock.IsPaused)
            {
                World.ApplyCommands();
            }
        }

        /// <summary>Saves to a file.</summary>
        public void Save(string path) => Try("Saved.", () => World.SaveFile(path));

        /// <summary>Loads a file. In a match only the host can, and its guests follow.</summary>
        public void Load(string path)
        {
            if (File.Exists(path))
            {
                Try("Loaded.", () => World.LoadFile(path));
            }
            else
            {
                News = "There is no saved game yet.";
            }
        }

        /// <summary>Lets others join the game as it stands. Port 0 is any that is free.</summary>
        public void Host(string address, int port) => Try("Hosting.", () =>
        {
            var transport = TcpTransport.Listen(port, IPAddress.Parse(address));
            Port = transport.Port;
            World.HostMatch(transport).Noticed += Tell;
        });

        /// <summary>Begins to join a host, whose game then takes the place of this one.</summary>
        public void Join(string address, int port) =>
            Try("Calling...", () => World.JoinMatch(TcpTransport.Connect(address, port)).Noticed += Tell);

        /// <summary>Ends the world, and its match.</summary>
        public void Dispose() => runtime.Dispose();

        private void Tell(MatchNotice notice) => News = notice.Kind switch
        {
            NoticeKind.Joined => "You are in the host's colony.",
            NoticeKind.Ended => $"You play on alone: {notice.Text}.",
            NoticeKind.PlayerJoined => $"Player {notice.Player} has joined.",
            NoticeKind.PlayerLeft => $"Player {notice.Player} has left.",
            _ => News,
        };

        private void Try(string success, Action work)
        {
            try
            {
                work();
                News = success;
            }
            catch (Exception failure) when (failure is KeelException or SocketException or FormatException)
            {
                News = failure.Message;
            }
        }
    }
}
