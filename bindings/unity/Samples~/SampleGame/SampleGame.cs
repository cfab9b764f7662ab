#nullable enable
using System;
using Keel;
using Keel.Unity;
using UnityEngine;

namespace EightCrowns
{
    /// <summary>
    /// Plays the scripted game, and draws its map. It has a runtime of its own, so that the project's subsystems stay
    /// out of it.
    /// </summary>
    public sealed class SampleGame : MonoBehaviour
    {
        private const long LastTick = 3 * Game.TicksAYear;

        private Knowledge? knowledge;
        private Game? game;
        private MapTexture? picture;
        private string report = "";

        private void Start()
        {
            KeelData data = Resources.Load<KeelData>("EightCrowns");
            knowledge = data.OpenKnowledge();
            game = new Game(knowledge, data.LoadMap);
            picture = new MapTexture(game.Map);
            game.SubmitScriptedOrders();
            game.World.Clock.Speed = 60;
            game.World.Clock.Limit = LastTick;
            game.World.TickEnded += (tick, hash) =>
            {
                if (tick == LastTick)
                {
                    Debug.Log($"Final hash: {hash:x16}");
                }
            };
        }

        private void Update()
        {
            if (game is null || game.Runtime.IsDisposed)
            {
                return;
            }
            game.Runtime.Update(TimeSpan.FromSeconds(Time.deltaTime));
            if (picture?.Refresh() > 0)
            {
                report = game.Describe();
            }
        }

        private void OnGUI()
        {
            if (picture is not null)
            {
                var screen = new Rect(0, 0, Screen.width, Screen.height);
                GUI.DrawTexture(screen, picture.Texture, ScaleMode.ScaleToFit);
                GUI.Label(screen, report);
            }
        }

        private void OnDestroy()
        {
            picture?.Dispose();
            game?.Dispose();
            knowledge?.Dispose();
        }
    }
}
