#nullable enable
using System;
using System.IO;
using Keel;
using Keel.Unity;
using UnityEngine;

namespace Colony
{
    /// <summary>
    /// Shows the colony and its buttons. It has a runtime of its own, so that the project's subsystems stay out of it.
    /// </summary>
    public sealed class ColonyScreen : MonoBehaviour
    {
        private const int Port = 21300, Margin = 10, Line = 30, Panel = 250;

        private static readonly string[] Tools = { "Wall", "Kitchen", "Demolish" };
        private static readonly string[] Actions = { "Build", "BuildKitchen", "Demolish" };
        private static readonly string[] Paces = { "Pause", "1x", "3x", "10x" };
        private static readonly int[] Speeds = { 0, 1, 3, 10 };

        private Knowledge? knowledge;
        private Game? game;
        private Picture picture = null!;
        private Texture2D texture = null!;
        private string figures = "", address = "127.0.0.1";
        private (int X, int Y) lastTile;
        private float untilRefresh;
        private int tool;

        private static string SaveFile => Path.Combine(Application.persistentDataPath, "colony.keel");

        private static Rect Row(int row) => new Rect(Margin, Margin + (row * (Line + 5)), Panel - (2 * Margin), Line);

        private void Start()
        {
            // A peer whose frames stop is dropped from its match.
            Application.runInBackground = true;
            knowledge = Resources.Load<KeelData>("Colony").OpenKnowledge();
            game = new Game(knowledge);
            picture = new Picture(game.World);
            texture = new Texture2D(picture.Width, picture.Height, TextureFormat.RGBA32, false, false);
        }

        private void Update()
        {
            if (game is null || game.World.IsDisposed)
            {
                return;
            }
            game.Update(TimeSpan.FromSeconds(Time.deltaTime));
            if ((untilRefresh -= Time.deltaTime) <= 0)
            {
                picture.RefreshLand();
                (figures, untilRefresh) = (game.Figures, 0.25f);
            }
            picture.Paint(texture.GetRawTextureData<uint>().AsSpan());
            texture.Apply(false, false);
        }

        private void OnGUI()
        {
            if (game is null || game.World.IsDisposed)
            {
                return;
            }
            float side = Math.Min(Screen.width - Panel, Screen.height - Line);
            var map = new Rect(Panel, Line, side, side);
            GUI.Label(new Rect(Panel, 5, Screen.width - Panel, Line), figures);
            GUI.DrawTexture(map, texture, ScaleMode.StretchToFill);
            ShowButtons(game);
            GUI.Label(new Rect(Margin, Row(7).y, Panel - (2 * Margin), 4 * Line), game.News);
            Build(game, map, Event.current);
        }

        private void ShowButtons(Game shown)
        {
            tool = GUI.Toolbar(Row(0), tool, Tools);
            int pace = Array.IndexOf(Speeds, shown.Speed), chosen = GUI.Toolbar(Row(1), pace, Paces);
            if (chosen != pace)
            {
                shown.Speed = Speeds[chosen];
            }
            Button(2, "Save", () => shown.Save(SaveFile));
            Button(3, "Load", () => shown.Load(SaveFile));
            if (shown.World.Match is GameMatch match)
            {
                Button(4, "Leave", match.Dispose);
                return;
            }
            address = GUI.TextField(Row(4), address);
            Button(5, "Host", () => shown.Host(address.Trim(), Port));
            Button(6, "Join", () => shown.Join(address.Trim(), Port));
        }

        private void Button(int row, string title, Action work)
        {
            if (GUI.Button(Row(row), title))
            {
                work();
                untilRefresh = 0;
            }
        }

        private void Build(Game shown, Rect map, Event mouse)
        {
            float tiles = picture.Width / Picture.Tile / map.width;
            (int X, int Y) tile = ((int)Math.Floor((mouse.mousePosition.x - map.x) * tiles),
                (int)Math.Floor((mouse.mousePosition.y - map.y) * tiles));
            bool isDrag = mouse.type == EventType.MouseDrag && tile != lastTile && Actions[tool] != "BuildKitchen";
            if (mouse.button == 0 && (mouse.type == EventType.MouseDown || isDrag))
            {
                shown.Act(Actions[tool], tile.X, tile.Y);
                (lastTile, untilRefresh) = (tile, 0);
            }
        }

        private void OnDestroy()
        {
            Destroy(texture);
            game?.Dispose();
            knowledge?.Dispose();
        }
    }
}
