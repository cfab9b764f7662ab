#nullable enable
using System;
using System.Linq;
using UnityEditor;
using UnityEngine;
using static Keel.Unity.Editor.WorldInspector;

namespace Keel.Unity.Editor
{
    /// <summary>Draws a <see cref="WorldInspector"/>: a running world's tables, formulas and profile.</summary>
    internal sealed class WorldWindow : EditorWindow
    {
        private const double Interval = 0.2;

        // The game gets at least this many times as long as a refresh takes.
        private const int GameShare = 10;
        private const int LetterWidth = 8, MostLetters = 60;

        private readonly WorldInspector inspector = new();
        private double nextRefresh;
        private bool isVisible = true;
        private Vector2 scroll;

        [MenuItem("Tools/Keel/Tables and Formulas")]
        internal static void Open() => GetWindow<WorldWindow>("Keel World");

        // Unity finds these five by name. The rows change only here, so that layout and repaint see the same.
        internal void OnInspectorUpdate()
        {
            double began = EditorApplication.timeSinceStartup;
            if (isVisible && began >= nextRefresh)
            {
                inspector.Refresh(GameFramework.IsRunning ? GameFramework.Runtime : null);
                nextRefresh = began + Math.Max(Interval, (EditorApplication.timeSinceStartup - began) * GameShare);
                Repaint();
            }
        }

        internal void OnBecameVisible() => isVisible = true;

        internal void OnBecameInvisible()
        {
            isVisible = false;
            inspector.Refresh(null);
        }

        internal void OnDisable() => inspector.Refresh(null);

        internal void OnGUI()
        {
            // The game's texts are never markup.
            var plain = new GUIStyle(EditorStyles.label) { richText = false };
            if (inspector.Worlds.Length > 1)
            {
                Choose("World", inspector.World, inspector.Worlds, world => inspector.World = world);
            }
            if (inspector.Tables.Length > 0)
            {
                DrawControls();
            }
            GUILayout.Label(new GUIContent(inspector.Status), new GUIStyle(plain) { richText = false, wordWrap = true });
            scroll = EditorGUILayout.BeginScrollView(scroll);
            DrawGrid(plain);
            EditorGUILayout.EndScrollView();
        }

        private void DrawControls()
        {
            Pages page = inspector.Page;
            var chosen = (Pages)GUILayout.Toolbar((int)page, Enum.GetNames(typeof(Pages)));
            When(chosen != page, () => inspector.Page = chosen);
            if (page == Pages.Tables)
            {
                string shown = inspector.Filter;
                Choose("Table", inspector.Table, inspector.Tables, inspector.ChooseTable);
                string filter = EditorGUILayout.DelayedTextField("Filter", shown);
                When(filter != shown, () => inspector.SetFilter(filter));
                GUILayout.BeginHorizontal();
                int first = EditorGUILayout.DelayedIntField("First row", inspector.First + 1) - 1;
                first -= GUILayout.Button("Previous") ? PageSize : 0;
                first += GUILayout.Button("Next") ? PageSize : 0;
                When(first != inspector.First, () => inspector.First = first);
                GUILayout.EndHorizontal();
            }
            else if (page == Pages.Formulas)
            {
                string formula = EditorGUILayout.DelayedTextField("Add a formula", "");
                When(formula.Length > 0, () => inspector.AddFormula(formula));
            }
        }

        private void DrawGrid(GUIStyle plain)
        {
            GUILayoutOption[] widths = inspector.Titles.Select((title, column) => GUILayout.Width(LetterWidth
                * (2 + Math.Min(inspector.Rows.Select(row => row[column]).Append(title).Max(text => text.Length),
                    MostLetters)))).ToArray();
            GUILayout.BeginHorizontal();
            for (int column = 0; column < widths.Length; column++)
            {
                int clicked = column;
                When(GUILayout.Button(inspector.Titles[column], EditorStyles.boldLabel, widths[column])
                    && inspector.Page == Pages.Tables, () => inspector.SortBy(clicked));
            }
            GUILayout.EndHorizontal();
            foreach (string[] row in inspector.Rows)
            {
                GUILayout.BeginHorizontal();
                for (int column = 0; column < widths.Length; column++)
                {
                    GUILayout.Label(new GUIContent(row[column].Replace("\n", "\\n"), row[column]), plain, widths[column]);
                }
                When(inspector.Page == Pages.Formulas && GUILayout.Button("Remove", GUILayout.Width(LetterWidth * 9)),
                    () => inspector.RemoveFormula(row[0]));
                GUILayout.EndHorizontal();
            }
        }

        private void Choose(string label, string shown, string[] names, Action<string> choose)
        {
            int before = Array.IndexOf(names, shown), after = EditorGUILayout.Popup(label, before, names);
            When(after != before, () => choose(names[after]));
        }

        private void When(bool isAsked, Action change)
        {
            if (isAsked)
            {
                change();
                nextRefresh = 0;
            }
        }
    }
}
