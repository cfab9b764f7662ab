#nullable enable
using System;
using System.Linq;
using Keel;

namespace EightCrowns
{
    /// <summary>
    /// Plays three years of Eight Crowns and tells what happened. Run it from the repository's root. With a file name,
    /// it saves there half way, and plays the rest in a new game loaded from that file.
    /// </summary>
    internal static class Program
    {
        private const long LastTick = 3 * Game.TicksAYear;

        private static readonly TimeSpan Frame = TimeSpan.FromTicks(TimeSpan.TicksPerSecond / 60);

        private static void Main(string[] arguments)
        {
            using Knowledge knowledge = new Pipeline().AddSource("examples/data")
                .AddSource("examples/mods/horse-lords").Build();
            string? saveFile = arguments.FirstOrDefault();
            if (saveFile is not null)
            {
                using Game firstHalf = Open(knowledge);
                firstHalf.SubmitScriptedOrders();
                PlayUntil(firstHalf, LastTick / 2);
                firstHalf.World.SaveFile(saveFile);
            }
            using Game game = Open(knowledge);
            if (saveFile is null)
            {
                game.SubmitScriptedOrders();
            }
            else
            {
                game.World.LoadFile(saveFile);
                Console.WriteLine($"Saved to {saveFile}, and loaded it into a new game.");
            }
            PlayUntil(game, LastTick);
            Console.WriteLine($"Final hash: {game.World.Hash:x16}");
        }

        private static Game Open(Knowledge knowledge)
        {
            var game = new Game(knowledge, options => ProvinceMap.Load("examples/map", options));
            game.Runtime.Failed += _ => Environment.Exit(1);
            game.World.ActionRefused += refusal => Console.WriteLine($"{refusal.Action} is refused: {refusal.Text}");
            return game;
        }

        // Runs frames at a hundred game days a second.
        private static void PlayUntil(Game game, long tick)
        {
            game.World.Clock.Limit = tick;
            game.World.Clock.Speed = 100;
            while (game.World.Clock.Tick < tick)
            {
                game.Runtime.Update(Frame);
            }
            Console.WriteLine(game.Describe());
        }
    }
}
