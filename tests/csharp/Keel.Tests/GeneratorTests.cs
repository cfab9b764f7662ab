#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Keel.Tests.SettingsTests;

namespace Keel.Tests
{
    internal static class GeneratorTests
    {
        [Test]
        public static void OneToolReadsWhatAnotherPublishesAndOnlyTheStaleRun()
        {
            var changed = new List<string>();
            ToolProject Open()
            {
                ToolProject opened = Project("tools").AddSettings<TagSettings>().Add(new Forge()).Add(new Tags())
                    .AddSettings<Waves>().AddSettings<Notes>();
                opened.FilesChanged += changed.AddRange;
                return opened;
            }

            ToolProject project = Open();
            Expect.Items("TagSettings Waves Notes", project.Generators.Select(one => one.SettingsType?.Name).OfType<string>());
            Write(project, "Tags.txt", "Fire\nIce");
            Expect.Refused(KeelStatus.WrongState, "published nothing", () => project.GetMetadata<Vocabulary>("Tags"));
            Expect.Items("Tags Forge Notes Waves", project.Generate());
            Expect.Items("Out/Forge.txt Delivered/Waves.json", changed);
            Expect.Equal("Fire+Ice", Read(project, "Out/Forge.txt"));
            Expect.Equal(3, DeliveredSettings.Read<Waves>(
                File.ReadAllBytes(Path.Combine(project.Root, "Delivered/Waves.json"))).Count);

            project = Open();
            Expect.Items("", project.Generate());
            Expect.Items("Fire Ice", project.GetMetadata<Vocabulary>("tags").Words);
            Write(project, "More.txt", "Acid");
            project.Save(new TagSettings { Source = "More.txt" });
            Expect.Equal((true, false), (project.IsStale("Forge"), project.IsStale("Waves")));
            Expect.Items("Tags", project.Generate("Tags"));
            Expect.Items("Forge", project.Generate());
            Expect.Items("Tags Forge", project.Generate("Forge", force: true));
            Expect.Equal("Acid", Read(project, "Out/Forge.txt"));
        }

        [Test]
        public static void AFailureStopsThePassAndWritesNothing()
        {
            ToolProject project = Project("failing").Add(new Forge()).Add(new Tags());
            Expect.That(Expect.Refused(KeelStatus.HostFailed, "the generator `Tags` failed", () => project.Generate())
                .InnerException is IOException);
            Write(project, "Tags.txt", "Fire\n\nIce");
            Diagnostic fault = Expect.Throws<BadDataException>(() => project.Generate()).Diagnostics.Single();
            Expect.Equal("Tags.txt:2: error: a tag is empty", fault.ToString());
            Write(project, "ProjectSettings/Tags.json", "{");
            Expect.Refused(KeelStatus.BadData, "Tags.json:1:2", () => project.Generate());
            Expect.Equal((true, false), (project.IsStale("Tags"), Directory.Exists(Path.Combine(project.Root, "Out"))));

            Write(project, "ProjectSettings/Waves.json", "{ 'Pace': 'Quick' }");
            Expect.Refused(KeelStatus.BadData, "Waves.json:1:11", () => project.AddSettings<Waves>().Generate("Waves"));
            Expect.Refused(
                KeelStatus.NotFound, "no generator `Tags`", () => Project("lacking").Add(new Forge()).Generate());
        }

        [Test]
        public static void AGeneratorCanGoFirstButNotOutOfTurn()
        {
            GeneratorContext? kept = null;
            ToolProject project = Project("turns").Add(new Tags()).Add(new Writer(context =>
            {
                kept = context;
                context.Write("Tags.txt", "Made");
                context.Report(Severity.Warning, "hm");
                Expect.Refused(KeelStatus.InvalidArgument, "inside", () => context.Write("../Tags.txt", ""));
                Expect.Refused(KeelStatus.Busy, "running", () => context.Project.Generate());
            }));
            Expect.Items("Writer Tags", project.Generate());
            Expect.Items("Warning: warning: hm", Fixtures.Log);
            Expect.Throws<InvalidOperationException>(() => kept!.Publish(1));
        }

        [Test]
        public static void SettingsAndGeneratorsAreDiscoveredOnce()
        {
            ToolProject project = Project("found").Discover(typeof(Tags).Assembly).Discover(typeof(Tags).Assembly);
            Expect.Items("Forge Look Notes Tags Waves",
                project.Generators.Select(one => one.Name).OrderBy(name => name, StringComparer.Ordinal));
        }

        [ToolSettings("Tags")]
        private sealed class TagSettings
        {
            public string Source = "Tags.txt";
        }

        private sealed class Vocabulary
        {
            public string[] Words = Array.Empty<string>();
        }

        private sealed class Tags : Generator<TagSettings>
        {
            protected override IEnumerable<string> GetInputs(TagSettings settings) => new[] { settings.Source };

            protected override void Generate(TagSettings settings, GeneratorContext context)
            {
                string[] words = Read(context.Project, settings.Source).Split('\n');
                if (words.Contains(""))
                {
                    context.Report(Severity.Error, "a tag is empty", settings.Source, Array.IndexOf(words, "") + 1);
                }
                context.Publish(new Vocabulary { Words = words });
            }
        }

        private sealed class Forge : Generator
        {
            public override IEnumerable<string> After => new[] { "Tags" };

            public override void Generate(GeneratorContext context) =>
                context.Write("Out/Forge.txt", string.Join("+", context.Project.GetMetadata<Vocabulary>("Tags").Words));
        }

        private sealed class Writer : Generator
        {
            private readonly Action<GeneratorContext> work;

            public Writer(Action<GeneratorContext> work) => this.work = work;

            public override IEnumerable<string> Before => new[] { "tags" };

            public override void Generate(GeneratorContext context) => work(context);
        }
    }
}
