#nullable enable
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using Colony;
using UnityEngine;
using ColonyGame = Colony.Game;

namespace Keel.Tests
{
    /// <summary>The colony's Unity sample.</summary>
    internal static class ColonyTests
    {
        private const string Walls = "count(t in tiles where t.wall)", Loopback = "127.0.0.1";

        [Test]
        public static void TwoPlayersBuildSaveAndLoadInOneMatch()
        {
            using Knowledge knowledge = new Pipeline(Schema.Empty).AddSource("examples/colony/data")
                .AddSource("examples/colony/seasons").AddJson("Few", "{ \"Colony\": { \"Founders\": 50 } }").Build();
            using ColonyGame host = new ColonyGame(knowledge), guest = new ColonyGame(knowledge);
            void Until(Func<bool> isDone)
            {
                for (var waited = Stopwatch.StartNew(); !isDone(); Thread.Sleep(1))
                {
                    Expect.That(waited.Elapsed < TimeSpan.FromSeconds(30));
                    host.Update(TimeSpan.FromMilliseconds(20));
                    guest.Update(TimeSpan.FromMilliseconds(20));
                }
            }

            bool BothHave(int walls) => new[] { host, guest }.All(game => (int)game.World.Query(Walls) == walls);
            string save = Path.Combine(Fixtures.Scratch, "two.keel");
            host.Load(save);
            Expect.Holds("no saved game", host.News);
            host.Host("nowhere", 0);
            Expect.That(host.World.Match is null);
            host.Speed = 0;
            BuildWall(host);
            host.Save(save);
            host.Speed = 3;
            host.Host(Loopback, 0);
            guest.Join(Loopback, host.Port);
            Until(() => BothHave(1) && guest.Speed == 3);
            BuildWall(guest);
            Until(() => BothHave(2));
            guest.Load(save);
            Expect.Holds("only the host", guest.News);
            host.Load(save);
            Until(() => BothHave(1) && guest.Speed == 0);
            BuildWall(guest);
            Until(() => BothHave(2));
            Expect.Equal((host.World.Hash, host.Figures), (guest.World.Hash, guest.Figures));
            Expect.Holds("Planks 148", guest.Figures);
        }

        [Test]
        public static void TheScreenBuildsWhereItIsClicked()
        {
            using var unity = new FakeUnity(isEditor: true);
            unity.OpenProject("colony", ("bindings/unity/Samples~/Colony", "Assets"),
                ("examples/colony/data", "Assets/data"), ("examples/colony/seasons", "Assets/seasons"));
            Expect.Equal("", FakeUnity.Import("Assets/Resources/Colony.keeldata").Errors);
            var screen = new ColonyScreen();
            string Frame(string? button = null, EventType mouse = EventType.Repaint)
            {
                (GUI.TestPressed, Event.current) = (button, new Event { type = mouse, mousePosition = new Vector2(571, 372) });
                FakeUnity.Send(screen, "OnGUI");
                (GUI.TestPressed, Event.current) = (null, new Event());
                FakeUnity.Send(screen, "Update");
                GUI.TestLabels.Clear();
                FakeUnity.Send(screen, "OnGUI");
                return string.Join("\n", GUI.TestLabels);
            }

            FakeUnity.Send(screen, "Start");
            Expect.Holds("Creatures 3000", Frame("Pause"));
            Expect.Holds("Saved", Frame("Save"));
            Expect.Holds("Planks 149", Frame(mouse: EventType.MouseDown));
            // The click fell on the tile 59, 63. The texture's rows run upwards.
            const int Corner = ((((128 - 63) * Picture.Tile) - 1) * 128 * Picture.Tile) + (59 * Picture.Tile);
            Expect.Equal(0xFF504A48, ((Texture2D)GUI.TestTexture).GetRawTextureData<uint>()[Corner]);
            Expect.Holds("There is no room here", Frame(mouse: EventType.MouseDown));
            Expect.Holds("Planks 150", Frame("Load"));
            FakeUnity.Send(screen, "OnDestroy");
        }

        private static void BuildWall(ColonyGame game)
        {
            int Free(string axis) => (int)game.World.Query($"first(t in tiles where t.is_free).{axis}");
            game.Act("Build", Free("x"), Free("y"));
        }
    }
}
