#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>Project Settings > Keel: each tool's settings, and whether its generator is stale.</summary>
    internal sealed class KeelSettingsPage : SettingsProvider
    {
        private List<Tool>? tools;

        private KeelSettingsPage()
            : base("Project/Keel", SettingsScope.Project, new[] { "Keel", "Generate" })
        {
        }

        [SettingsProvider]
        public static SettingsProvider Create() => new KeelSettingsPage();

        public override void OnDeactivate() => tools = null;

        public override void OnGUI(string searchContext)
        {
            // Files are read when the page opens and after a change, not for each repaint.
            tools ??= KeelTools.Project.Generators.Select(generator => new Tool(generator))
                .OrderBy(tool => tool.Name, StringComparer.OrdinalIgnoreCase).ToList();
            Action? chosen = GUILayout.Button("Generate") ? KeelTools.GenerateStale : null;
            chosen = GUILayout.Button("Reload") ? () => { } : chosen;
            foreach (Tool tool in tools)
            {
                chosen = tool.Draw() ?? chosen;
            }
            if (chosen is not null)
            {
                // Importing in the middle of drawing would break the layout.
                EditorApplication.delayCall += () =>
                {
                    chosen();
                    tools = null;
                    Repaint();
                };
            }
        }

        private static bool IsFault(Exception thrown) =>
            thrown is KeelException or NotSupportedException or FormatException;

        private sealed class Tool
        {
            private readonly Type? type;
            private readonly object? settings;
            private readonly string path = "", state = "", fault = "";

            public Tool(Generator generator)
            {
                (Name, type) = (generator.Name, generator.SettingsType);
                try
                {
                    using SettingsFile? file = type is null ? null : KeelTools.Project.Open(type);
                    (path, settings) = (file?.FilePath ?? "", file?.Load());
                    state = KeelTools.Project.IsStale(Name) ? "stale" : "up to date";
                }
                catch (Exception thrown) when (IsFault(thrown))
                {
                    fault = thrown.Message;
                }
            }

            public string Name { get; }

            /// <summary>Gives what the user has asked for, if anything.</summary>
            public Action? Draw()
            {
                EditorGUILayout.Space();
                EditorGUILayout.LabelField(Name, state, EditorStyles.boldLabel);
                if (path.Length > 0)
                {
                    EditorGUILayout.LabelField("File", path);
                }
                if (fault.Length > 0)
                {
                    EditorGUILayout.HelpBox(fault, MessageType.Error);
                }
                Action? chosen = null;
                foreach (StoredMember member in settings is null ? Array.Empty<StoredMember>() : StoredMember.Of(type!))
                {
                    if (SettingField.Draw(member.Name, member.Type, member.Get(settings!)) is { } read)
                    {
                        chosen = () => Change(member, read);
                    }
                }
                return GUILayout.Button("Run " + Name) ? () => KeelTools.Generate(force: true, Name) : chosen;
            }

            // The file is read again, so that a change to its other members in the meantime is kept.
            private void Change(StoredMember member, Func<object?> read)
            {
                try
                {
                    using SettingsFile file = KeelTools.Project.Open(type!);
                    object latest = file.Load(logsWarnings: false);
                    member.Set(latest, read());
                    file.Save(latest);
                }
                catch (Exception thrown) when (IsFault(thrown))
                {
                    KeelTools.Show(thrown);
                }
            }
        }
    }
}
