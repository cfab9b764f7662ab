#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>Shows the running subsystems, their time per frame, and the worlds.</summary>
    internal sealed class KeelWindow : EditorWindow
    {
        private const int FramesPerSample = 15;

        private readonly List<(string Label, string Value, bool IsHeading)> rows = new();
        private Dictionary<GameSubsystem, (TimeSpan Total, string PerFrame)> samples = new();
        private GameRuntime? measured;
        private bool wasMeasuring;
        private int sampledFrame;
        private Vector2 scroll;

        [MenuItem("Tools/Keel/Subsystems and Worlds")]
        internal static void Open() => GetWindow<KeelWindow>("Keel");

        // Unity finds these three by name. The rows change only here, so that layout and repaint see the same.
        internal void OnInspectorUpdate()
        {
            Measure(GameFramework.IsRunning ? GameFramework.Runtime : null);
            rows.Clear();
            if (measured is not null)
            {
                Sample(measured);
                AddRows("Global subsystems", "", measured.Subsystems);
                foreach (GameWorld world in measured.Worlds.All)
                {
                    string state = !world.IsActive ? "inactive" : world.Clock.IsPaused ? "paused" : "running";
                    AddRows(world.Name,
                        $"{(world == measured.Worlds.Main ? "main, " : "")}{state}, tick {world.Clock.Tick}",
                        world.Subsystems);
                }
            }
            Repaint();
        }

        internal void OnGUI()
        {
            if (rows.Count == 0)
            {
                EditorGUILayout.HelpBox("Subsystems and worlds show here in Play mode.", MessageType.Info);
            }
            scroll = EditorGUILayout.BeginScrollView(scroll);
            foreach ((string label, string value, bool isHeading) in rows)
            {
                EditorGUILayout.LabelField(
                    isHeading ? label : "    " + label, value, isHeading ? EditorStyles.boldLabel : EditorStyles.label);
            }
            EditorGUILayout.EndScrollView();
        }

        internal void OnDisable() => Measure(null);

        /// <summary>Timing costs a little, so it is on only while the window is open.</summary>
        private void Measure(GameRuntime? runtime)
        {
            if (runtime == measured)
            {
                return;
            }
            if (measured is not null)
            {
                measured.MeasuresTime = wasMeasuring;
            }
            (measured, sampledFrame) = (runtime, Time.frameCount - FramesPerSample);
            samples.Clear();
            if (runtime is not null)
            {
                (wasMeasuring, runtime.MeasuresTime) = (runtime.MeasuresTime, true);
            }
        }

        private void Sample(GameRuntime runtime)
        {
            int frames = Time.frameCount - sampledFrame;
            string PerFrame(GameSubsystem one) =>
                samples.TryGetValue(one, out var earlier)
                    ? $"{(one.TimeSpent - earlier.Total).TotalMilliseconds / frames:0.000} ms a frame"
                    : "";

            if (frames >= FramesPerSample)
            {
                IEnumerable<GameSubsystem> all =
                    runtime.Subsystems.Concat(runtime.Worlds.All.SelectMany(world => world.Subsystems));
                (samples, sampledFrame) =
                    (all.ToDictionary(one => one, one => (one.TimeSpent, PerFrame(one))), Time.frameCount);
            }
        }

        private void AddRows(string heading, string state, IEnumerable<GameSubsystem> subsystems)
        {
            rows.Add((heading, state, true));
            rows.AddRange(subsystems.Select(
                one => (one.Name, samples.TryGetValue(one, out var sample) ? sample.PerFrame : "", false)));
        }
    }
}
