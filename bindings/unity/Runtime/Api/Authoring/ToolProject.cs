#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Keel
{
    /// <summary>
    /// A project's folder as editor tools see it: their settings and their generators. It keeps no value of a file, so
    /// it is never out of date. In Unity, use <c>KeelTools.Project</c>.
    /// </summary>
    public sealed class ToolProject
    {
        private readonly List<Generator> generators = new();
        private bool isGenerating;

        /// <summary>Touches no file yet.</summary>
        /// <param name="root">The project's folder.</param>
        /// <param name="assets">Finds settings that are assets after a move. Without it, they stay where they
        /// start.</param>
        public ToolProject(string root, IAssetIds? assets = null) => (Root, Assets) = (Path.GetFullPath(root), assets);

        /// <summary>
        /// Raised after a pass, even a failed one, with the files that it wrote or removed, if there are any.
        /// </summary>
        public event Action<IReadOnlyList<string>>? FilesChanged;

        /// <summary>The project's folder.</summary>
        public string Root { get; }

        /// <summary>Where it is recorded what is stale: a cache that version control should ignore.</summary>
        public string StampFolder { get; set; } = ".keel";

        /// <summary>
        /// A folder that ships with the game, and gets <c>NAME.json</c> for the settings that it reads.
        /// </summary>
        public string DeliveryFolder { get; set; } = "Delivered";

        /// <summary>The generators, with one for each type of settings that has no other.</summary>
        public IReadOnlyList<Generator> Generators => generators;

        private IAssetIds? Assets { get; }

        /// <summary>A fresh copy of the settings: the file's values over the defaults.</summary>
        /// <exception cref="BadDataException">The file is damaged.</exception>
        public T Load<T>() where T : class, new() => (T)Load(typeof(T), logsWarnings: true);

        /// <summary>
        /// Writes what has changed, atomically. Comments, and keys that the class lacks, stay in the file.
        /// </summary>
        /// <exception cref="BadDataException">The file is damaged, and is left as it is.</exception>
        public void Save<T>(T settings) where T : class, new()
        {
            using SettingsFile file = Open(typeof(T));
            file.Save(Calls.NotNull(settings, nameof(settings)));
        }

        /// <summary>The path of the settings' file from the root, whether it exists or not.</summary>
        public string GetPath<T>() where T : class, new()
        {
            using SettingsFile file = Open(typeof(T));
            return file.FilePath;
        }

        /// <summary>Registers a generator.</summary>
        public ToolProject Add(Generator generator)
        {
            Calls.NotNull(generator, nameof(generator));
            generators.RemoveAll(other => other is SettingsOnly && other.SettingsType == generator.SettingsType);
            generators.Add(generator);
            return this;
        }

        /// <summary>Registers settings that have no generator, so that a build checks and delivers them.</summary>
        public ToolProject AddSettings<T>() where T : class, new() => AddSettings(typeof(T));

        /// <summary>
        /// Registers the settings, and the generators with a constructor that takes nothing, of some assemblies or of
        /// every loaded one that uses Keel.
        /// </summary>
        public ToolProject Discover(params Assembly[] assemblies)
        {
            foreach (Type type in GameTypes.All(Calls.NotNull(assemblies, nameof(assemblies))))
            {
                if (type.IsDefined(typeof(ToolSettingsAttribute), false))
                {
                    AddSettings(type);
                }
                else if (type.IsSubclassOf(typeof(Generator)) && type.GetConstructor(Type.EmptyTypes) is not null
                    && generators.All(one => one.GetType() != type))
                {
                    Add((Generator)Activator.CreateInstance(type));
                }
            }
            return this;
        }

        /// <summary>Whether a generator, or one that it comes after, would run.</summary>
        public bool IsStale(string generator)
        {
            using var registry = new GeneratorRegistry(this);
            registry.AddAll();
            return registry.IsStale(generator);
        }

        /// <summary>
        /// Runs the stale generators, and gives their names in order. Warnings go to <see cref="KeelLog"/>.
        /// </summary>
        /// <param name="only">Runs only this one and those that it needs.</param>
        /// <param name="force">Runs them even if they are not stale.</param>
        /// <exception cref="BadDataException">One reported an error, or has damaged settings. No later one has
        /// run.</exception>
        /// <exception cref="KeelException">One threw the inner exception, or they wait for each other.</exception>
        public IReadOnlyList<string> Generate(string? only = null, bool force = false)
        {
            using var registry = !isGenerating ? new GeneratorRegistry(this) : throw new KeelException(
                KeelStatus.Busy, "the generators are running already");
            isGenerating = true;
            try
            {
                registry.AddAll();
                return registry.Run(only, force);
            }
            finally
            {
                isGenerating = false;
                if (registry.ChangedFiles is { Length: > 0 } changed)
                {
                    FilesChanged?.Invoke(changed);
                }
            }
        }

        /// <summary>
        /// What a generator published when it last succeeded, without running it. Any class with members of the same
        /// names will do, so a tool need not refer to the assembly of the one that it reads.
        /// </summary>
        public T GetMetadata<T>(string generator)
        {
            using var registry = new GeneratorRegistry(this);
            generators.ForEach(one => registry.Add(one.Name, null, Array.Empty<string>()));
            return (T)ObjectJson.Read(registry.Metadata(generator), typeof(T))!;
        }

        internal SettingsFile Open(Type settings) => new(settings, Root, Assets);

        internal object Load(Type settings, bool logsWarnings)
        {
            using SettingsFile file = Open(settings);
            return file.Load(logsWarnings);
        }

        private ToolProject AddSettings(Type type) =>
            generators.Any(one => one.SettingsType == type) ? this : Add(new SettingsOnly(type));

        /// <summary>Its step holds the file to the class, which the library knows only by its defaults.</summary>
        private sealed class SettingsOnly : Generator
        {
            public SettingsOnly(Type settings) => SettingsType = settings;

            public override string Version => SettingsType!.Module.ModuleVersionId.ToString();

            public override void Generate(GeneratorContext context) =>
                context.Project.Load(SettingsType!, logsWarnings: false);
        }
    }
}
