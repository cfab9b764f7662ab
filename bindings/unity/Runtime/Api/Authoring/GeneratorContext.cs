#nullable enable
using System;
using System.Text;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>One generator's turn. It is of no use once <see cref="Generator.Generate"/> has returned.</summary>
    public sealed unsafe class GeneratorContext
    {
        private GeneratorRegistry? registry;

        internal GeneratorContext(ToolProject project, GeneratorRegistry registry) =>
            (Project, this.registry) = (project, registry);

        /// <summary>The project, for its root, other tools' settings and their metadata.</summary>
        public ToolProject Project { get; }

        private GeneratorRegistry Registry =>
            registry ?? throw new InvalidOperationException("This generator's turn is over.");

        /// <summary>Hands over a text file, by its path from the project's root. It is written as UTF-8.</summary>
        public void Write(string path, string text) =>
            Write(path, Encoding.UTF8.GetBytes(Calls.NotNull(text, nameof(text))));

        /// <summary>
        /// Hands over a file. It is written if it differs, and removed by a later run that no longer makes it.
        /// </summary>
        public void Write(string path, ReadOnlySpan<byte> bytes)
        {
            using var name = new Utf8(path, nameof(path));
            fixed (byte* first = bytes)
            {
                Registry.Check(
                    keel_generators_write(Registry.Handle, name.Bytes, name.Length, first, (nuint)bytes.Length));
            }
        }

        /// <summary>Sets the plain object that other tools get from <see cref="ToolProject.GetMetadata"/>.</summary>
        public void Publish<T>(T metadata)
        {
            using var json = new Utf8(ObjectJson.Write(metadata, typeof(T)), nameof(metadata));
            Registry.Check(keel_generators_publish(Registry.Handle, json.Bytes, json.Length));
        }

        /// <summary>Adds a warning, or an error, which stops the build. A line or column of zero is unknown.</summary>
        public void Report(Severity severity, string message, string file = "", int line = 0, int column = 0)
        {
            using var cause = new Utf8(message, nameof(message));
            using var name = new Utf8(file, nameof(file));
            (uint row, uint place) = (Calls.Count(line, nameof(line)), Calls.Count(column, nameof(column)));
            Registry.Check(keel_generators_report(
                Registry.Handle, (uint)severity, name.Bytes, name.Length, row, place, cause.Bytes, cause.Length));
        }

        internal void End() => registry = null;
    }
}
