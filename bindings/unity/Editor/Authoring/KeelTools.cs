#nullable enable
using System;
using System.Collections.Generic;
using UnityEditor;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>The open project's settings and generators.</summary>
    public static class KeelTools
    {
        private static ToolProject? project;

        /// <summary>The project, with every settings class and generator of the game and its packages.</summary>
        public static ToolProject Project
        {
            get => project ??= Open().Discover().Add(new KeelDataGenerator());
            internal set => project = value;
        }

        /// <summary>A project with nothing registered. Unity runs in its root.</summary>
        internal static ToolProject Open()
        {
            var opened = new ToolProject(".", new Guids())
            {
                StampFolder = "Library/Keel",
                DeliveryFolder = "Assets/Keel/Resources/" + KeelSettings.ResourceFolder,
            };
            opened.FilesChanged += _ => AssetDatabase.Refresh();
            return opened;
        }

        [InitializeOnLoadMethod]
        internal static void Hook()
        {
            project = null;
            KeelSettings.LoadInEditor = type => Open().Load(type, logsWarnings: true);
        }

        [MenuItem("Tools/Keel/Generate")]
        internal static void GenerateStale() => Generate(force: false);

        [MenuItem("Tools/Keel/Generate All Again")]
        internal static void GenerateAll() => Generate(force: true);

        /// <summary>Runs generators, and says in the console how it went. Gives the failure, if there is one.</summary>
        internal static Exception? Generate(bool force, string? only = null)
        {
            try
            {
                IReadOnlyList<string> ran = Project.Generate(only, force);
                Debug.Log(
                    ran.Count == 0 ? "Keel: everything is up to date" : "Keel: generated " + string.Join(", ", ran));
                return null;
            }
            catch (Exception failure)
            {
                // Of any kind, since only a BuildFailedException is sure to stop a build.
                Show(failure);
                return failure;
            }
        }

        internal static void Show(Exception failure)
        {
            if (failure is not BadDataException { Diagnostics: { Count: > 0 } diagnostics })
            {
                Debug.LogException(failure);
                return;
            }
            foreach (Diagnostic diagnostic in diagnostics)
            {
                // The console turns this into a link that opens the file at the line.
                bool hasLink = diagnostic.Line > 0 && !diagnostic.File.Contains('"');
                string link = hasLink
                    ? $"\n<a href=\"{diagnostic.File}\" line=\"{diagnostic.Line}\">Open line {diagnostic.Line}</a>"
                    : "";
                Action<object> log = diagnostic.Severity == Severity.Error ? Debug.LogError : Debug.LogWarning;
                log($"Keel: {diagnostic}{link}");
            }
        }

        private sealed class Guids : IAssetIds
        {
            public string? GetId(string path)
            {
                if (string.IsNullOrEmpty(AssetDatabase.AssetPathToGUID(path)))
                {
                    AssetDatabase.ImportAsset(path);
                }
                return AssetDatabase.AssetPathToGUID(path);
            }

            public string? GetPath(string id) => AssetDatabase.GUIDToAssetPath(id);
        }
    }
}
