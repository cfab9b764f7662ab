#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The library's view of a project's generators, for the length of a call.</summary>
    internal sealed unsafe class GeneratorRegistry : NativeObject
    {
        private readonly ToolProject project;

        // By id, from 1.
        private readonly List<Generator?> added = new();
        private readonly Dictionary<Generator, Exception> unready = new();

        public GeneratorRegistry(ToolProject project)
            : base(Create(project)) => this.project = project;

        public string[] ChangedFiles =>
            Calls.Lines(
                Calls.Text((buffer, room, needed) => keel_generators_list_changed(Handle, buffer, room, needed), this));

        public void AddAll()
        {
            foreach (Generator generator in project.Generators)
            {
                IEnumerable<string> earlier = project.Generators
                    .Where(other => other.Before.Contains(generator.Name, StringComparer.OrdinalIgnoreCase))
                    .Select(other => other.Name);
                Add(generator.Name, generator, generator.After.Concat(earlier));
            }
        }

        /// <summary>With no generator, it adds a name alone, which is enough to read metadata.</summary>
        public void Add(string name, Generator? generator, IEnumerable<string> after)
        {
            using var text = new Utf8(name, nameof(name));
            using var arena = Arena.Create();
            using SettingsFile? settings = generator?.SettingsType is { } type ? project.Open(type) : null;
            (string? version, string? inputs) = generator is null ? default : Describe(generator);
            var options = new KeelGeneratorOptions
            {
                struct_size = (uint)sizeof(KeelGeneratorOptions),
                settings = settings?.Handle ?? 0,
            };
            options.version = arena.Text(version, out options.version_length);
            options.inputs = arena.Text(inputs, out options.inputs_length);
            options.after = arena.Text(string.Join("\n", after), out options.after_length);
            Check(keel_generators_add(Handle, text.Bytes, text.Length, &options, null));
            added.Add(generator);
        }

        public bool IsStale(string name)
        {
            using var text = new Utf8(name, nameof(name));
            uint stale;
            Check(keel_generators_is_stale(Handle, text.Bytes, text.Length, &stale));
            return stale != 0;
        }

        public string Metadata(string name) => Calls.Text((buffer, room, needed) =>
        {
            using var text = new Utf8(name, nameof(name));
            return keel_generators_get_metadata(Handle, text.Bytes, text.Length, buffer, room, needed);
        }, this);

        /// <summary>Runs a pass, and gives the names of those that ran.</summary>
        public List<string> Run(string? only, bool force)
        {
            using var name = new Utf8(only ?? "", nameof(only));
            Check(keel_generators_begin(Handle, name.Bytes, name.Length, Calls.Flag(force)));
            var ran = new List<string>();
            for (Generator? generator = Next(); generator is not null; generator = Next())
            {
                RunStep(generator);
                ran.Add(generator.Name);
            }
            return ran;
        }

        private protected override int Destroy(ulong doomed) => keel_generators_destroy(doomed);

        private static ulong Create(ToolProject project)
        {
            KeelLibrary.Require();
            using var arena = Arena.Create();
            var options = new KeelProjectOptions { struct_size = (uint)sizeof(KeelProjectOptions) };
            options.root = arena.Text(project.Root, out options.root_length);
            options.stamp_folder = arena.Text(project.StampFolder, out options.stamp_folder_length);
            options.delivery_folder = arena.Text(project.DeliveryFolder, out options.delivery_folder_length);
            ulong handle;
            Calls.Check(keel_generators_create(&options, &handle));
            return handle;
        }

        // One that cannot say what it reads must fail in its turn, and not hold up those that do not need it.
        private (string? Version, string? Inputs) Describe(Generator generator)
        {
            try
            {
                return (generator.Version, string.Join("\n", generator.GetInputs(project)));
            }
            catch (Exception thrown) when (thrown is not OutOfMemoryException)
            {
                unready[generator] = thrown;
                return (thrown.Message, null);
            }
        }

        private Generator? Next()
        {
            using var list = DiagnosticList.Create();
            uint id;
            DiagnosticList.Log(list.Conclude(keel_generators_next(Handle, list.Handle, &id).Keeping(this)));
            return id == 0 ? null : added[(int)id - 1];
        }

        private void RunStep(Generator generator)
        {
            var context = new GeneratorContext(project, this);
            try
            {
                if (!unready.TryGetValue(generator, out Exception? failure))
                {
                    failure = Attempt(generator, context);
                }
                if (failure is not null)
                {
                    Check(keel_generators_abort(Handle));
                    string message = $"the generator `{generator.Name}` failed: {failure.Message}";
                    throw failure is BadDataException bad
                        ? new BadDataException(bad.Status, message, bad.Diagnostics)
                        : new KeelException(KeelStatus.HostFailed, message, failure);
                }
            }
            finally
            {
                context.End();
            }
        }

        private static Exception? Attempt(Generator generator, GeneratorContext context)
        {
            try
            {
                generator.Generate(context);
                return null;
            }
            catch (Exception thrown) when (thrown is not OutOfMemoryException)
            {
                return thrown;
            }
        }
    }
}
