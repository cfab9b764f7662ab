#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Collects sources of data, and builds a <see cref="Knowledge"/> of them. Files are read by each build, so
    /// building again reloads.
    /// </summary>
    public sealed unsafe class Pipeline
    {
        private readonly List<Func<ulong, int>> sources = new();
        private readonly List<string> paths = new();
        private readonly List<string> schemas = new();
        private readonly Dictionary<string, IDataLoader> loaders = new(StringComparer.OrdinalIgnoreCase);
        private readonly Schema? schema;
        private bool strict;
        private string encoding = "";

        /// <summary>Makes a pipeline with no source.</summary>
        /// <param name="schema">The structs that declare the data's types; by default
        /// <see cref="Schema.Discovered"/>.</param>
        public Pipeline(Schema? schema = null) => this.schema = schema;

        /// <summary>The editor's asset whose baked data is the first source, if there is one.</summary>
        internal object? Asset { get; set; }

        /// <summary>Adds a folder (with all below it), a data file or a baked file after the other sources.</summary>
        public Pipeline AddSource(string path)
        {
            paths.Add(Calls.NotNull(path, nameof(path)));
            sources.Add(pipeline =>
            {
                using var text = new Utf8(path, nameof(path));
                return keel_pipeline_add_path(pipeline, text.Bytes, text.Length);
            });
            return this;
        }

        /// <summary>
        /// Adds each folder in <paramref name="folder"/> as a source, by name. Each build looks again, and a folder
        /// that is not there holds no mods.
        /// </summary>
        public Pipeline AddMods(string folder)
        {
            paths.Add(Calls.NotNull(folder, nameof(folder)));
            sources.Add(pipeline =>
            {
                using var text = new Utf8(folder, nameof(folder));
                return keel_pipeline_add_mods(pipeline, text.Bytes, text.Length);
            });
            return this;
        }

        /// <summary>
        /// Adds a source from files in memory, named by their paths from its root with <c>/</c> between folders. If a
        /// source has the name already, they join it.
        /// </summary>
        public Pipeline AddSource(string name, params DataFile[] files)
        {
            Calls.NotNull(name, nameof(name));
            foreach (DataFile file in Calls.NotNull(files, nameof(files)))
            {
                sources.Add(pipeline => AddFile(pipeline, name, file));
            }
            return this;
        }

        /// <summary>Adds a source that is one JSON text.</summary>
        public Pipeline AddJson(string name, string json) => AddSource(name, new DataFile(name + ".json", json));

        /// <summary>Adds all the sources of baked data, so that mods can follow them.</summary>
        public Pipeline AddBaked(ReadOnlyMemory<byte> baked) => AddSource("baked", new DataFile("baked data", baked));

        /// <summary>
        /// Has a loader read the files with its extensions, in every source. JSON, CSV, TSV and XLSX need none.
        /// </summary>
        public Pipeline AddLoader(IDataLoader loader)
        {
            foreach (string extension in Calls.NotNull(loader, nameof(loader)).Extensions)
            {
                loaders[extension.TrimStart('.')] = loader;
            }
            return this;
        }

        /// <summary>Declares more <c>$aspects</c> and <c>$concepts</c>, as JSON, ahead of every source.</summary>
        public Pipeline DeclareSchema(string json)
        {
            schemas.Add(Calls.NotNull(json, nameof(json)));
            return this;
        }

        /// <summary>
        /// Declares the encoding, such as <c>windows-1252</c>, of the sources whose <c>keel.json</c> declares none. A
        /// byte-order mark outweighs it.
        /// </summary>
        public Pipeline DeclareEncoding(string name)
        {
            encoding = Calls.NotNull(name, nameof(name));
            return this;
        }

        /// <summary>Makes warnings errors.</summary>
        public Pipeline Strict(bool isStrict = true)
        {
            strict = isStrict;
            return this;
        }

        /// <summary>Builds, and writes any warnings to <see cref="KeelLog"/>.</summary>
        /// <exception cref="BadDataException">The data has errors.</exception>
        public Knowledge Build() => DiagnosticList.Logged(Build(out IReadOnlyList<Diagnostic> warnings), warnings);

        /// <summary>Builds, and hands back any warnings.</summary>
        /// <exception cref="BadDataException">The data has errors.</exception>
        public Knowledge Build(out IReadOnlyList<Diagnostic> diagnostics)
        {
            using var list = DiagnosticList.Create();
            using var label = new Utf8(encoding, nameof(encoding));
            var options = new KeelPipelineOptions
            {
                struct_size = (uint)sizeof(KeelPipelineOptions),
                strict = Calls.Flag(strict),
                encoding = label.Bytes,
                encoding_length = label.Length,
            };
            ulong pipeline, knowledge;
            Calls.Check(keel_pipeline_create(&options, &pipeline));
            try
            {
                Fill(pipeline);
                diagnostics = list.Conclude(keel_pipeline_build(pipeline, list.Handle, &knowledge));
                return new Knowledge(knowledge, schema) { Lineage = Asset is null ? null : LineageOf(Asset) };
            }
            finally
            {
                _ = keel_pipeline_destroy(pipeline);
            }
        }

        /// <summary>
        /// Builds, or is false with the errors among the diagnostics. A source that cannot be read at all still throws.
        /// </summary>
        public bool TryBuild([NotNullWhen(true)] out Knowledge? knowledge, out IReadOnlyList<Diagnostic> diagnostics)
        {
            try
            {
                knowledge = Build(out diagnostics);
            }
            catch (BadDataException refusal)
            {
                (knowledge, diagnostics) = (null, refusal.Diagnostics);
            }
            return knowledge is not null;
        }

        private static int AddFile(ulong pipeline, string source, DataFile file)
        {
            using var name = new Utf8(source, nameof(source));
            using var path = new Utf8(file.Name, nameof(file));
            fixed (byte* bytes = file.Bytes.Span)
            {
                return keel_pipeline_add_bytes(
                    pipeline, name.Bytes, name.Length, path.Bytes, path.Length, bytes, (nuint)file.Bytes.Length);
            }
        }

        // Of the pipeline as it is now, since the game may add to it after this build.
        private Lineage LineageOf(object asset)
        {
            var (later, declared, readers) = (sources.Skip(1).ToArray(), schemas.ToArray(), loaders.Values.ToArray());
            (bool isStrict, string label) = (strict, encoding);
            return new Lineage(asset, paths.ToArray(), baked =>
            {
                Pipeline again = new Pipeline(schema).Strict(isStrict).DeclareEncoding(label).AddBaked(baked);
                again.sources.AddRange(later);
                again.schemas.AddRange(declared);
                return readers.Aggregate(again, (built, loader) => built.AddLoader(loader)).Build();
            });
        }

        private void Fill(ulong pipeline)
        {
            foreach (string json in schemas.Prepend((schema ?? Schema.Discovered).Json).Where(json => json.Length > 0))
            {
                using var text = new Utf8(json, nameof(json));
                Calls.Check(keel_pipeline_declare_schema(pipeline, text.Bytes, text.Length));
            }
            foreach (string extension in loaders.Keys)
            {
                using var text = new Utf8(extension, nameof(extension));
                Calls.Check(keel_pipeline_accept_extension(pipeline, text.Bytes, text.Length));
            }
            sources.ForEach(add => Calls.Check(add(pipeline)));
            nuint count;
            Calls.Check(keel_pipeline_get_foreign_count(pipeline, &count));
            for (nuint index = 0; index < count; index++)
            {
                RunLoader(pipeline, index);
            }
        }

        private void RunLoader(ulong pipeline, nuint index)
        {
            FillCall<byte> Part(uint which) => (buffer, room, needed) =>
                keel_pipeline_get_foreign_text(pipeline, index, which, buffer, room, needed);

            byte[] content = Calls.List<byte>(
                (buffer, room, needed) => keel_pipeline_get_foreign_bytes(pipeline, index, buffer, room, needed));
            var file = new DataFile(Calls.Text(Part(KEEL_FOREIGN_TEXT_NAME)), content);
            string json;
            try
            {
                var result = new LoadResult(Calls.Text(Part(KEEL_FOREIGN_TEXT_STEM)));
                loaders[file.Name.Substring(file.Name.LastIndexOf('.') + 1)].Load(file, result);
                json = result.ToJson();
            }
            catch (Exception thrown)
            {
                var fault = thrown as DataLoaderException;
                using var message = new Utf8(
                    fault?.Message ?? $"its loader threw {thrown.GetType().Name}: {thrown.Message}", nameof(thrown));
                Calls.Check(keel_pipeline_reject_foreign(
                    pipeline, index, (uint)(fault?.Line ?? 0), (uint)(fault?.Column ?? 0), message.Bytes,
                        message.Length));
                return;
            }
            using var text = new Utf8(json, nameof(json));
            Calls.Check(keel_pipeline_supply_foreign(pipeline, index, text.Bytes, text.Length));
        }
    }
}
