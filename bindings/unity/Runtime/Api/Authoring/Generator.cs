#nullable enable
using System;
using System.Collections.Generic;

namespace Keel
{
    /// <summary>
    /// A tool that makes files before a build. It runs when its version, settings or inputs have changed, when one
    /// that it comes after has made something else, or when a file that it wrote is gone or edited.
    /// </summary>
    public abstract class Generator
    {
        /// <summary>What other tools call it; by default its settings' name, or its class's.</summary>
        public virtual string Name =>
            SettingsType is null ? GetType().Name : ToolSettingsAttribute.Of(SettingsType).Name;

        /// <summary>
        /// Text that changes when it would write something else; by default, whenever its assembly does.
        /// </summary>
        public virtual string Version => GetType().Module.ModuleVersionId.ToString();

        /// <summary>The generators whose files or metadata it reads.</summary>
        public virtual IEnumerable<string> After => Array.Empty<string>();

        /// <summary>The generators that read its files without knowing of it, such as Keel's own.</summary>
        public virtual IEnumerable<string> Before => Array.Empty<string>();

        /// <summary>
        /// The class of its settings, if it has any. Its <see cref="ToolSettingsAttribute"/> tells their location and
        /// delivery.
        /// </summary>
        public Type? SettingsType { get; private protected set; }

        /// <summary>The files and folders that it reads, by their paths from the project's root.</summary>
        public virtual IEnumerable<string> GetInputs(ToolProject project) => Array.Empty<string>();

        /// <summary>Does the work. An exception, or a reported error, stops the build and writes nothing.</summary>
        public abstract void Generate(GeneratorContext context);
    }

    /// <summary>A generator with settings of its own.</summary>
    public abstract class Generator<TSettings> : Generator where TSettings : class, new()
    {
        /// <summary>Touches no file yet.</summary>
        protected Generator() => SettingsType = typeof(TSettings);

        /// <inheritdoc/>
        public sealed override IEnumerable<string> GetInputs(ToolProject project) =>
            GetInputs(Load(Calls.NotNull(project, nameof(project))));

        /// <inheritdoc/>
        public sealed override void Generate(GeneratorContext context) =>
            Generate(Load(Calls.NotNull(context, nameof(context)).Project), context);

        /// <summary>
        /// The files and folders that it reads besides its settings, by their paths from the project's root.
        /// </summary>
        protected virtual IEnumerable<string> GetInputs(TSettings settings) => Array.Empty<string>();

        /// <summary>Does the work. An exception, or a reported error, stops the build and writes nothing.</summary>
        protected abstract void Generate(TSettings settings, GeneratorContext context);

        // The pass itself reports the file's warnings.
        private static TSettings Load(ToolProject project) =>
            (TSettings)project.Load(typeof(TSettings), logsWarnings: false);
    }
}
