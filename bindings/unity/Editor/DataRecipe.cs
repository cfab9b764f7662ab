#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>The content of a <c>.keeldata</c> file: what to bake, by paths from the file's own folder.</summary>
    [Serializable]
    internal sealed class DataRecipe
    {
        public const string Extension = "keeldata";

        private static readonly string[] MapExtensions = { ".png", ".bmp", ".csv" };

        public string[] sources = Array.Empty<string>();
        public string map = "";
        public bool strict;

        /// <summary>Reads one, and makes its paths start at the project.</summary>
        public static DataRecipe Read(string assetPath)
        {
            var recipe = new DataRecipe { strict = false };
            JsonUtility.FromJsonOverwrite(File.ReadAllText(Physical(assetPath)), recipe);
            if (recipe.sources.Length == 0 && recipe.map.Length == 0)
            {
                throw new ArgumentException(
                    "It names nothing to bake. Write, for example: { \"sources\": [\"Data\"], \"map\": \"Map\" }");
            }
            recipe.sources = Array.ConvertAll(recipe.sources, source => Beside(assetPath, source));
            recipe.map = recipe.map.Length > 0 ? Beside(assetPath, recipe.map) : "";
            return recipe;
        }

        /// <summary>Whether a path is, or lies in, one of the sources or the map.</summary>
        public bool Covers(string assetPath) =>
            Roots().Any(root => (assetPath + "/").StartsWith(root + "/", StringComparison.OrdinalIgnoreCase));

        /// <summary>The files that the asset database knows, of which the baked asset is made.</summary>
        public IEnumerable<string> Assets() => Roots().SelectMany(FilesIn).Where(IsAsset);

        public Pipeline CreatePipeline()
        {
            Pipeline pipeline =
                sources.Aggregate(new Pipeline().Strict(strict), (built, source) => built.AddSource(Physical(source)));
            return GameTypes.All()
                .Where(type => typeof(IDataLoader).IsAssignableFrom(type)
                    && type.GetConstructor(Type.EmptyTypes) is not null)
                .Aggregate(pipeline, (built, loader) => built.AddLoader((IDataLoader)Activator.CreateInstance(loader)));
        }

        public DataFile[] ReadMap() => map.Length == 0 ? Array.Empty<DataFile>() : FilesIn(map)
            .Where(path => path.LastIndexOf('/') <= map.Length
                && MapExtensions.Contains(Path.GetExtension(path), StringComparer.OrdinalIgnoreCase))
            .Select(path => new DataFile(path, File.ReadAllBytes(Physical(path))))
            .ToArray();

        // Only C# can follow a package's virtual path. Other paths stay short, for diagnostics.
        public static string Physical(string assetPath) =>
            assetPath.StartsWith("Packages/", StringComparison.Ordinal) ? Path.GetFullPath(assetPath) : assetPath;

        private static IEnumerable<string> FilesIn(string root) => File.Exists(Physical(root))
            ? new[] { root }
            : Directory.GetFiles(Physical(root), "*", SearchOption.AllDirectories)
                .Select(file => root + file.Substring(Physical(root).Length).Replace('\\', '/'))
                .OrderBy(path => path, StringComparer.Ordinal);

        private static bool IsAsset(string path) => path.Split('/') is { } parts
            && parts[0] is "Assets" or "Packages"
            && !parts.Any(
                part => part.StartsWith('.') || part.EndsWith('~') || part.EndsWith(".meta", StringComparison.Ordinal));

        private static string Beside(string assetPath, string relative)
        {
            var parts = new List<string>();
            foreach (string part in $"{assetPath}/../{relative}".Split(
                new[] { '/', '\\' }, StringSplitOptions.RemoveEmptyEntries))
            {
                if (part == ".." && parts.Count > 0 && parts[parts.Count - 1] != "..")
                {
                    parts.RemoveAt(parts.Count - 1);
                }
                else if (part != ".")
                {
                    parts.Add(part);
                }
            }
            return string.Join("/", parts);
        }

        public IEnumerable<string> Roots() => map.Length > 0 ? sources.Append(map) : sources;
    }
}
