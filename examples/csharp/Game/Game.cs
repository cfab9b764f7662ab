#nullable enable
using System;
using Keel;

namespace EightCrowns
{
    /// <summary>Sets up Eight Crowns and sends it actions. The game itself is the rules in its data.</summary>
    public sealed class Game : IDisposable
    {
        /// <summary>A tick is an hour.</summary>
        public const int TicksAYear = 24 * 365;

        private const ulong Seed = 1200;

        /// <summary>Sets up the start of a game.</summary>
        /// <param name="knowledge">The data and the rules, with any mods.</param>
        /// <param name="loadMap">Reads the map, from a folder or from an asset.</param>
        public Game(Knowledge knowledge, Func<MapOptions, ProvinceMap> loadMap)
        {
            Map = loadMap(new MapOptions { Knowledge = knowledge });
            Runtime = new GameRuntime().Start();
            var options = new WorldOptions { Knowledge = knowledge, Seed = Seed };
            World = Runtime.Worlds.Create("Campaign", options, world => world.Adopt("Map", Map));
        }

        /// <summary>What the game's loop updates.</summary>
        public GameRuntime Runtime { get; }

        /// <summary>The campaign.</summary>
        public GameWorld World { get; }

        /// <summary>The map, whose provinces and countries are tables of the rules.</summary>
        public ProvinceMap Map { get; }

        /// <summary>
        /// Player 1 takes Brennia, builds a market in its capital, declares war on Eskeld, and sends an army over the
        /// border.
        /// </summary>
        public void SubmitScriptedOrders()
        {
            World.SubmitAction(new CommandStamp(1, 1), "Claim", 2);
            World.SubmitAction(new CommandStamp(1, 500), "Build", 626, "Market");
            World.SubmitAction(new CommandStamp(1, 5000), "DeclareWar", 5);
            World.SubmitAction(new CommandStamp(1, 5001), "March", 3, 576);
        }

        /// <summary>The date, and a line for each country.</summary>
        public string Describe() => World.Clock.Calendar.Format(World.Clock.Date) + "\n  "
            + string.Join("\n  ", World.Query("each(c in countries: c.summary)").ToArray(line => (string)line));

        /// <summary>Ends the world, with its map.</summary>
        public void Dispose() => Runtime.Dispose();
    }
}
