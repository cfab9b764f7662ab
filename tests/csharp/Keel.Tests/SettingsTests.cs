#nullable enable
using System;
using System.Collections.Generic;
using System.IO;

namespace Keel.Tests
{
    internal static class SettingsTests
    {
        private const string WavesFile = "ProjectSettings/Waves.json";

        internal enum Pace
        {
            Slow,
            Fast,
        }

        public static ToolProject Project(string name) => new(Path.Combine(Fixtures.Scratch, name));

        public static string Read(ToolProject project, string path) =>
            File.ReadAllText(Path.Combine(project.Root, path));

        public static void Write(ToolProject project, string path, string text) =>
            Fixtures.WriteFile(Path.GetRelativePath(Fixtures.Scratch, Path.Combine(project.Root, path)), text);

        [Test]
        public static void AMissingFileGivesTheDefaultsAndASavedOneComesBack()
        {
            ToolProject project = Project("saved");
            Waves waves = project.Load<Waves>();
            Expect.Equal(
                (3, float.PositiveInfinity, false), (waves.Count, waves.Range, Directory.Exists(project.Root)));
            (waves.Seed, waves.Rate, waves.Pace, waves.Range) = (ulong.MaxValue, Fixed.MaxValue, Pace.Fast, 0.1f);
            waves.Odds.Clear();
            waves.Odds["İmp/1"] = 2;
            waves.Groups.Add(new Group { Size = 4 });
            project.Save(waves);

            Waves again = project.Load<Waves>();
            Expect.Equal((ulong.MaxValue, Fixed.MaxValue, Pace.Fast, 0.1f, (byte)4),
                (again.Seed, again.Rate, again.Pace, again.Range, again.Groups[0].Size));
            Expect.Items("İmp/1", again.Odds.Keys);
            Expect.Holds("\n  \"Range\": 0.1,\n", Read(project, WavesFile));
            Expect.Equal((WavesFile, "Project/Notes/Notes.json"), (project.GetPath<Waves>(), project.GetPath<Notes>()));
        }

        [Test]
        public static void ASaveKeepsCommentsSpellingsAndUnknownKeys()
        {
            ToolProject project = Project("kept");
            project.Save(new Waves { Groups = { new Group { Size = 1 }, new Group { Size = 2 } } });
            string text = "// Tuned.\n" + Read(project, WavesFile)
                .Replace("\"Slow\"", "\"slow\", \"Later\": [1]")
                .Replace("\"Size\": 2", "\"Size\": 2.0, \"Tag\": \"b\"");
            Write(project, WavesFile, text);
            Waves waves = project.Load<Waves>();
            waves.Count = 7;
            waves.Groups.RemoveAt(0);
            project.Save(waves);
            Expect.Equal(text.Replace("\"Count\": 3", "\"Count\": 7").Replace("{ \"Size\": 1 }, ", ""),
                Read(project, WavesFile));
        }

        [Test]
        public static void ADamagedFileIsReportedAtItsLineAndNeverOverwritten()
        {
            ToolProject project = Project("damaged");
            foreach ((string text, string fault) in new[]
            {
                ("{\n'Count': 3,,}", "2:12: error: expected a name"),
                ("{\n'Count': 'many' }", "2:10: error: `Count` should be a number"),
                ("{\n'Count': 1.5 }", "2:10: error: `Count` should be a whole number"),
                ("{\n'Pace': 'Quick' }", "2:9: error: `Pace` should be one of Slow, Fast"),
                ("{\n'Range': 1e300 }", "2:10: error: `Range` should be a number in the range of Single"),
                ("{ 'Groups': [{},\n{ 'Size': 300 }] }",
                    "2:11: error: `Groups/1/Size` should be a whole number in the range of Byte"),
                ("{ 'Groups': [\n{ '$type': 'System.IO.FileInfo' }] }", "2:1: error: `Groups/0` should be plain data"),
                ("{ 'Odds': {\n'a/b': true } }", "2:8: error: `Odds/a~1b`"),
            })
            {
                Write(project, WavesFile, text);
                Expect.Holds($"{WavesFile}:{fault}",
                    Expect.Throws<BadDataException>(() => project.Load<Waves>()).Diagnostics[0].ToString());
                Expect.Refused(KeelStatus.BadData, fault, () => project.Save(new Waves()));
                Expect.Equal(Fixtures.Json(text), Read(project, WavesFile));
            }
        }

        [Test]
        public static void ASlipInAKeyIsAWarningAndAPlainClassIsRefused()
        {
            ToolProject project = Project("slip");
            Write(project, WavesFile, "{ 'count': 9, 'Seed': null }");
            Expect.Equal(3, project.Load<Waves>().Count);
            Expect.Items($"Warning: {WavesFile}:1:12: warning: the key `count` is not known; did you mean `Count`?",
                Fixtures.Log);
            Expect.Holds("[ToolSettings", Expect.Throws<ArgumentException>(() => project.Load<Group>()).Message);
            Expect.Refused(KeelStatus.BadData, "1:2", () => DeliveredSettings.Read<Waves>(new[] { (byte)'{' }));
        }

        [ToolSettings("Waves", Delivery = SettingsDelivery.Runtime)]
        internal sealed class Waves
        {
            public int Count = 3;
            public ulong Seed;
            public float Range = float.PositiveInfinity;
            public Fixed Rate;
            public Pace Pace;

            public Dictionary<string, int> Odds { get; } = new() { ["Orc"] = 1 };

            public List<Group> Groups { get; } = new();
        }

        internal sealed class Group
        {
            public byte Size;
        }

        [ToolSettings("Notes", Location = SettingsLocation.ProjectFolder)]
        internal sealed class Notes
        {
            public string Text = "";
        }
    }
}
