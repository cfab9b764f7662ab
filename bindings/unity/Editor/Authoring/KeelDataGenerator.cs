#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEditor.Compilation;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// Bakes every <c>.keeldata</c> asset, and writes code for the one that the settings name, or the only one.
    /// </summary>
    internal sealed class KeelDataGenerator : Generator<KeelProjectSettings>
    {
        private static readonly Regex Located =
            new(@"^(.+?):([0-9]{1,9})(?::([0-9]{1,9}))?: error: (.*)$", RegexOptions.CultureInvariant);

        // With no public constructor it is not discovered, and so is added once.
        internal KeelDataGenerator()
        {
        }

        public override string Version => base.Version + "\n" + BakeDependency.Describe();

        protected override IEnumerable<string> GetInputs(KeelProjectSettings settings) =>
            KeelDataWatcher.DataAssets().SelectMany(asset => RootsOf(asset).Append(asset)).Select(DataRecipe.Physical);

        protected override void Generate(KeelProjectSettings settings, GeneratorContext context)
        {
            KeelDataWatcher.BakeAll();
            string[] assets = KeelDataWatcher.DataAssets().ToArray();
            string[] errors = assets.SelectMany(asset => Calls.Lines(Baked(asset).Errors)).ToArray();
            Array.ForEach(errors, error => Report(context, error));
            if (errors.Length > 0 || Choose(settings, assets, context) is not { } chosen)
            {
                context.Publish(new KeelMetadata());
                return;
            }
            using Knowledge knowledge = Baked(chosen).OpenKnowledge();
            string name = settings.codeName ?? "";
            if (settings.codeFile is { Length: > 0 } codeFile)
            {
                string code = knowledge.GenerateCode(CodeLanguage.CSharp, name);
                if (Namesake(codeFile, code) is { } taken)
                {
                    RefuseSettings(context, $"`codeName` makes a namespace `{taken}`, and your scripts have a type " +
                        $"of that name; choose another, such as `{taken}Data`");
                }
                context.Write(codeFile, code);
            }
            if (settings.schemaFile is { Length: > 0 } schemaFile)
            {
                if (assets.Any(asset => DataRecipe.Read(asset).Covers(schemaFile)))
                {
                    RefuseSettings(context, $"{schemaFile} would be read as data; put it outside the sources");
                }
                context.Write(schemaFile, knowledge.GenerateCode(CodeLanguage.JsonSchema, name));
            }
            context.Publish(new KeelMetadata
            {
                Beings = knowledge.Beings.Select(being => being.Name).ToArray(),
                Concepts = knowledge.Concepts.Select(concept => concept.Name).ToArray(),
                Aspects = knowledge.Aspects.Select(aspect => aspect.Name).ToArray(),
            });
        }

        private static KeelData Baked(string asset) => AssetDatabase.LoadAssetAtPath<KeelData>(asset);

        // Such code would not compile, and Unity runs no changed script until the file is deleted by hand.
        private static string? Namesake(string codeFile, string code)
        {
            string[] parts = Regex.Match(code, @"^namespace (\S+)", RegexOptions.Multiline).Groups[1].Value.Split('.');
            string? home = CompilationPipeline.GetAssemblyNameFromScriptPath(codeFile);
            return GameTypes.Loaded().Where(assembly => assembly.GetName().Name + ".dll" == home)
                .SelectMany(assembly => parts.Select((_, last) => assembly.GetType(string.Join(".", parts, 0, last + 1))))
                .FirstOrDefault(type => type is not null)?.FullName;
        }

        private static string? Choose(KeelProjectSettings settings, string[] assets, GeneratorContext context)
        {
            string[] fitting = Array.FindAll(assets, asset => settings.data is null or "" || asset == settings.data);
            if (fitting.Length != 1 && (settings.data + settings.codeFile + settings.schemaFile).Length > 0)
            {
                string choices = assets.Length == 0 ? "there is none" : "there are " + string.Join(", ", assets);
                RefuseSettings(context, $"`data` must name a .keeldata asset to write code for; {choices}");
            }
            return fitting.Length == 1 ? fitting[0] : null;
        }

        private static void RefuseSettings(GeneratorContext context, string message) =>
            context.Report(Severity.Error, message, context.Project.GetPath<KeelProjectSettings>());

        private static IEnumerable<string> RootsOf(string asset)
        {
            try
            {
                return DataRecipe.Read(asset).Roots();
            }
            catch (Exception fault) when (fault is FormatException or ArgumentException or IOException)
            {
                // Baking reports it, with the file's name.
                return Array.Empty<string>();
            }
        }

        // An asset keeps its errors as text, which is all that survives an import in another process.
        private static void Report(GeneratorContext context, string error)
        {
            GroupCollection parts = Located.Match(error).Groups;
            int Number(int part) =>
                parts[part].Success ? int.Parse(parts[part].Value, CultureInfo.InvariantCulture) : 0;

            context.Report(
                Severity.Error, parts[0].Success ? parts[4].Value : error, parts[1].Value, Number(2), Number(3));
        }
    }
}
