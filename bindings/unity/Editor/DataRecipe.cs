#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;

namespace Keel.Unity.Editor
{
    /// <summary>The content of a <c>.keeldata</c> file: what to bake, by paths from the file's own folder.</summary>
    internal sealed class DataRecipe
    {
        public const string Extension = "keeldata";

        private const string Example =
            "Write, for example: { \"sources\": [\"Data\"], \"map\": \"Map\", \"strict\": false }";

        private static readonly string[] MapExtensions = { ".png", ".bmp", ".csv", ".map" };

        private string[] sources = Array.Empty<string>();

        /// <summary>The folders and files of the data.</summary>
        public IReadOnlyList<string> Sources => sources;

        /// <summary>The map's folder or file; empty if there is none.</summary>
        public string Map { get; private set; } = "";

        /// <summary>The encoding of the sources whose manifest declares none; empty for UTF-8.</summary>
        public string Encoding { get; private set; } = "";

        /// <summary>The encoding of the map's text files; empty if none is declared.</summary>
        public string MapEncoding { get; private set; } = "";

        public bool IsStrict { get; private set; }

        /// <summary>Reads one, and makes its paths start at the project.</summary>
        /// <exception cref="FormatException">It is not JSON, or not a recipe.</exception>
        public static DataRecipe Read(string assetPath)
        {
            var recipe = new DataRecipe();
            var members = JsonReader.Read(File.ReadAllText(Physical(assetPath))) as JsonObject;
            foreach ((string key, object? value) in (members ?? new JsonObject()).Entries)
            {
                switch (key, value)
                {
                    case ("sources", List<object?> paths) when paths.All(path => path is string):
                        recipe.sources = paths.Select(path => Beside(assetPath, (string)path!)).ToArray();
                        break;
                    case ("map", string path):
                        recipe.Map = path.Length > 0 ? Beside(assetPath, path) : "";
                        break;
                    case ("encoding", string name):
                        recipe.Encoding = name;
                        break;
                    case ("mapEncoding", string name):
                        recipe.MapEncoding = name;
                        break;
                    case ("strict", bool isStrict):
                        recipe.IsStrict = isStrict;
                        break;
                    default:
                        throw new FormatException($"`{key}` is unknown, or has the wrong kind of value. {Example}");
                }
            }
            return recipe.Roots().Any() ? recipe : throw new FormatException($"It names nothing to bake. {Example}");
        }

        /// <summary>Whether a path is, or lies in, one of the sources or the map.</summary>
        public bool Covers(string assetPath) =>
            Roots().Any(root => (assetPath + "/").StartsWith(root + "/", StringComparison.OrdinalIgnoreCase));

        /// <summary>The files that the asset database knows, of which the baked asset is made.</summary>
        public IEnumerable<string> Assets() => Roots().SelectMany(FilesIn).Where(IsAsset);

        /// <summary>The game's loaders that a bake uses.</summary>
        public static IEnumerable<Type> Loaders() => GameTypes.All().Where(
            type => typeof(IDataLoader).IsAssignableFrom(type) && type.GetConstructor(Type.EmptyTypes) is not null);

        public Pipeline CreatePipeline()
        {
            Pipeline pipeline = sources.Aggregate(
                new Pipeline().Strict(IsStrict).DeclareEncoding(Encoding),
                (built, source) => built.AddSource(Physical(source)));
            return Loaders()
                .Aggregate(pipeline, (built, loader) => built.AddLoader((IDataLoader)Activator.CreateInstance(loader)));
        }

        public DataFile[] ReadMap() => Map.Length == 0 ? Array.Empty<DataFile>() : FilesIn(Map)
            .Where(path => path.LastIndexOf('/') <= Map.Length
                && MapExtensions.Contains(Path.GetExtension(path), StringComparer.OrdinalIgnoreCase))
            .Select(path => new DataFile(path, File.ReadAllBytes(Physical(path))))
            .ToArray();

        // A package's path is one that only Unity can follow. Other paths stay short, for diagnostics.
        public static string Physical(string assetPath) =>
            assetPath.StartsWith("Packages/", StringComparison.Ordinal)
                ? FileUtil.GetPhysicalPath(assetPath)
                : assetPath;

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

        public IEnumerable<string> Roots() => Map.Length > 0 ? sources.Append(Map) : sources;
    }
}
