#nullable enable
using System;
using System.Globalization;
using System.Text;
using Keel;

namespace EightCrowns
{
    /// <summary>A game of Eight Crowns: a runtime with three subsystems, and one world.</summary>
    public sealed class Game : IDisposable
    {
        /// <summary>A tick is an hour.</summary>
        public const int TicksAYear = 24 * 365;

        private const ulong Seed = 1200;

        /// <summary>Sets up the start of a game.</summary>
        /// <param name="knowledge">The data, with any mods.</param>
        /// <param name="loadMap">Reads the map, from a folder or from an asset.</param>
        public Game(Knowledge knowledge, Func<MapOptions, ProvinceMap> loadMap)
        {
            Realm = new Realm(knowledge, loadMap(new MapOptions { Knowledge = knowledge, LengthsFromCenters = true }));
            Runtime = new GameRuntime().Add(() => new Economy(Realm)).Add(() => new War(Realm)).Add<Chronicle>()
                .Start();
            using var calendar = new GameCalendar();
            var options = new WorldOptions
            {
                Knowledge = knowledge,
                Seed = Seed,
                Clock = { Start = calendar.Parse("1 January 1200") },
            };
            World = Runtime.Worlds.Create("Campaign", options, world =>
            {
                world.Adopt("Map", Realm.Map);
                world.Adopt("Armies", Realm.Armies.Population);
            });
        }

        /// <summary>What the game's loop updates.</summary>
        public GameRuntime Runtime { get; }

        /// <summary>The campaign.</summary>
        public GameWorld World { get; }

        /// <summary>The map and the armies.</summary>
        public Realm Realm { get; }

        /// <summary>Gives an order for a tick, or with zero for the next.</summary>
        public void Submit(uint player, OrderKind kind, Order order, long tick = 0) =>
            World.Submit((uint)kind, order, new CommandStamp(player, tick));

        /// <summary>Gives the orders of player 1 in the scripted game.</summary>
        public void SubmitScriptedOrders()
        {
            const uint Aldmark = 1, Brennia = 2, FirstArmyOfBrennia = 3;
            Submit(1, OrderKind.ClaimCountry, new Order(Brennia), 1);
            Submit(1, OrderKind.MoveArmy, new Order(FirstArmyOfBrennia, Realm.Map.GetCountry(Aldmark).Capital), 500);
            Submit(1, OrderKind.DevelopProvince, new Order(Realm.Map.GetCountry(Brennia).Capital), 5000);
        }

        /// <summary>The date, and a line for each country.</summary>
        public string Describe()
        {
            var text = new StringBuilder(
                $"{World.Clock.Calendar.Format(World.Clock.Date)}: {World.Get<Chronicle>().Conquests} conquests so far\n");
            for (uint country = 1; country <= Realm.CountryCount; country++)
            {
                text.AppendFormat(
                    CultureInfo.InvariantCulture,
                    "  {0,-15} {1,3} provinces {2,2} armies {3,5} gold\n",
                    Realm.Map.GetName(MapName.Country, country),
                    Realm.Map.GetCountry(country).OwnedCount,
                    Realm.Countries.Armies.Get<int>(country),
                    Realm.Countries.Gold.Get<Fixed>(country).FloorToInt());
            }
            return text.ToString();
        }

        /// <summary>Ends the world, with the map and the armies.</summary>
        public void Dispose() => Runtime.Dispose();
    }
}
