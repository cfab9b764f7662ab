#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class KnowledgeTests
    {
        private const string Bestiary = @"{
            'Club': { '$Item': { 'Price': 2.5 } },
            'Imp': { '$Creature': { 'Life': { 'Max': 10 }, 'Loot': [{ '$ref': 'Club' }], 'Rolls': [1, 2, 3], 'Flies': true, 'Title': 'İblis' } },
            'Ogre': { '$Creature': { 'Life': { 'Max': 90 }, 'Weapon': { '$ref': 'Club' } } } }";

        [Test]
        public static void NamesAndFieldsAreReadInAnyCase()
        {
            Knowledge knowledge = Build(Bestiary);
            (Being imp, Being club) = (knowledge.FindBeing("IMP"), knowledge.FindBeing("club"));
            Expect.Equal((10L, true, "İblis"), (imp.GetInt(knowledge.FindField("LIFE.MAX")),
                imp.GetBool(knowledge.FindField("Flies")), imp.GetString(knowledge.FindField("Title"))));
            Expect.Equal((2.5, Fixed.FromRatio(5, 2)),
                (club.GetFloat(knowledge.FindField("Price")), club.GetFixed(knowledge.FindField("Price"))));
            Expect.Equal(club, knowledge.FindBeing("Ogre").GetBeing(knowledge.FindField("Weapon")));
            Expect.Items("Club Imp Ogre", knowledge.Beings);
            Expect.Items("Imp Ogre", knowledge.FindConcept("creature").Members);
            Expect.Items("Imp Ogre", club.Referrers);
            Expect.Items("Creature", imp.Concepts);
            Expect.That(imp.Is(knowledge.FindConcept("Creature")) && !imp.Is(knowledge.FindConcept("Item")));
            Field max = knowledge.FindField("Life").Fields.Single();
            Expect.Equal(
                ("Life.Max", "Life", ValueKind.Int, false), (max.Path, max.Parent?.Name, max.Kind, max.IsDeclared));
            Expect.Equal((7, 2), (knowledge.Aspects.Count, knowledge.Concepts.Count));
        }

        [Test]
        public static void RefusalsNameTheirCause()
        {
            Knowledge knowledge = Build(Bestiary);
            Expect.Refused(KeelStatus.NotFound, "Ogre", () => knowledge.FindBeing("Ogr"));
            Expect.Refused(
                KeelStatus.WrongType, "Price", () => knowledge.FindBeing("Club").GetInt(knowledge.FindField("Price")));
            Expect.Refused(KeelStatus.NotFound, "Imp.Lyfe", () => knowledge["Imp.Lyfe"].As<int>());
            Expect.Refused(KeelStatus.WrongType, "`Price` is 2.5", () => knowledge["Club.Price"].As<int>());
            Expect.That(!knowledge.TryFindBeing("Ogr", out _) && !knowledge.TryFindField("Lyfe", out _)
                && !knowledge.TryFindConcept("X", out _));
            Expect.Throws<ArgumentException>(
                () => knowledge.FindBeing("Imp").GetInt(Build(Bestiary).FindField("Life.Max")));
            Expect.Throws<ArgumentNullException>(() => knowledge.FindBeing(null!));
            Expect.Throws<InvalidOperationException>(() => _ = default(Being).Name);
        }

        [Test]
        public static void ValuesAreWalked()
        {
            Being imp = Build(Bestiary).FindBeing("Imp");
            Expect.Equal(("Club", 3, ValueKind.List),
                (imp["Loot[0]"].As<Being>().Name, imp["Rolls"][2].As<int>(), imp["Rolls"].Kind));
            Expect.Items("Life Loot Rolls Flies Title", imp.Aspects.Items.Select(aspect => aspect.Key));
            Expect.Equal(
                (7, false, "[1,2,3]"), (imp["No"]["Such"].Or(7), imp["Rolls"][3].Exists, imp["Rolls"].ToString()));
            var rolls = new byte[4];
            Expect.Equal((3, (byte)2), (imp["Rolls"].ReadItems(rolls), rolls[1]));
        }

        [Test]
        public static void ManyBeingsAreReadAtOnce()
        {
            Knowledge knowledge = Build(Bestiary);
            (var lives, var present) = (new int[3], new bool[3]);
            knowledge.FindField("Life.Max").Read(null, lives, present);
            Expect.Items("0 10 90", lives.AsEnumerable());
            Expect.Items("False True True", present.AsEnumerable());

            var components = new Component[2];
            new BeingLayout<Component>(knowledge, optional: true).Read(new uint[] { 2, 3 }, components);
            Expect.Items("(10, 0) (90, 1)", components.Select(one => (one.Life, one.Weapon)));
            Expect.Refused(KeelStatus.NotFound, "Weapon",
                () => new BeingLayout<Component>(knowledge).Read(new uint[] { 2, 3 }, components));
        }

        [Test]
        public static void AStructIsFilledWhereItsFieldsReallyLie()
        {
            Knowledge knowledge = Build("{ 'Imp': { '$Creature': { 'A': 1, 'B': 2.5, 'C': 3, 'D': 4.5, 'E': 5.5 } } }");
            var placed = new[] { new Placed { A = 9 } };
            new BeingLayout<Placed>(knowledge).Read(new uint[] { 1 }, placed);
            Expect.Equal((1, 2.5f, DayOfWeek.Wednesday), (placed[0].A, placed[0].B, placed[0].C));
            var shuffled = new Shuffled[1];
            new BeingLayout<Shuffled>(knowledge).Read(new uint[] { 1 }, shuffled);
            Expect.Equal(((byte)1, 4.5, "5.5"), (shuffled[0].A, shuffled[0].D, shuffled[0].E.ToString()));
        }

        [Test]
        public static void ErrorsComeWithTheirPlaces()
        {
            Pipeline pipeline = new Pipeline(Schema.Empty)
                .AddJson("Base", Json("{ 'Imp': { '$Creature': {} },\n 'Elf': { '$inherits': 'Impp' } }"));
            Expect.That(!pipeline.TryBuild(out _, out IReadOnlyList<Diagnostic> diagnostics));
            Diagnostic fault = diagnostics[0];
            Expect.Equal((Severity.Error, "Base.json", 2, "Imp"),
                (fault.Severity, Path.GetFileName(fault.File), fault.Line, fault.Suggestion));
            Expect.Holds(fault.Message, Expect.Throws<BadDataException>(() => pipeline.Build()).Message);
            Expect.Refused(KeelStatus.IO, "nowhere", () => new Pipeline(Schema.Empty).AddSource("nowhere").Build());
        }

        [Test]
        public static void WarningsAreLoggedOrStopAStrictBuild()
        {
            Pipeline pipeline = new Pipeline(Schema.Empty)
                .AddJson("Base", Json("{ 'Imp': { '$Creature': { 'Pet': { '$ref': 'Gone' } } } }"));
            Expect.That(!pipeline.Build()["Imp.Pet"].As<Being>().Exists);
            Expect.Holds("Gone", Log.Single());
            Expect.Throws<BadDataException>(() => pipeline.Strict().Build());
        }

        [Test]
        public static void ModsFollowBakedDataAndAreExplained()
        {
            Knowledge old = Build(Bestiary);
            string baked = Path.Combine(Scratch, "baked.keel");
            File.WriteAllBytes(baked, old.Bake());
            Expect.Equal((old.ContentHash, old.ContentHash),
                (Knowledge.Open(old.Bake()).ContentHash, Knowledge.OpenFile(baked).ContentHash));
            Expect.Refused(KeelStatus.Corrupt, "", () => Knowledge.Open(old.Bake().AsSpan(0, 100)));

            Knowledge modded = new Pipeline(Schema.Empty).AddBaked(old.Bake())
                .AddJson("A", Json("{ 'Imp': { 'Life': { 'Max': 11 } } }"))
                .AddJson("B", Json("{ 'Imp': { 'Life': { 'Max': 12 } } }"))
                .AddSource(WriteFile("mods/C.json", "{ 'Imp': { 'Life': { 'Max': { '$mul': 2 } } } }")).Build();
            Expect.Items("Base A B C", modded.Sources.Select(source => source.Name));
            Expect.Items("Base:Set:10 A:Set:11 B:Set:12 C:Multiply:24", modded.FindBeing("Imp")
                .Explain(modded.FindField("Life.Max")).Select(one => $"{one.Place.Source}:{one.Action}:{one.Result}"));
            Expect.Items("A>B", modded.Conflicts.Select(one => $"{one.Loser.Source}>{one.Winner.Source}"));
            Expect.Items("(Changed, Imp)", modded.GetChangesSince(old).Select(one => (one.Kind, one.New)));
        }

        [Test]
        public static void ALoaderReadsAFormatOfItsOwn()
        {
            Pipeline With(string text) => new Pipeline(Schema.Empty).AddLoader(new LineLoader())
                .AddJson("Base", Json(Bestiary)).AddSource("Mod", new DataFile("units/Troll.INI", text));

            Being troll = With("Speed=1.25\nLife.Max.$add=5").Build().FindBeing("Troll");
            Expect.Equal((1.25, 95, "Club", "say \"hi\"\n"), (troll["Speed"].As<double>(), troll["Life.Max"].As<int>(),
                troll["Pet"].As<string>(), troll["Words"][0].As<string>()));
            Diagnostic fault = Expect.Throws<BadDataException>(() => With("Speed=1\nnonsense").Build()).Diagnostics[0];
            Expect.Equal((2, true), (fault.Line, fault.File.EndsWith("Troll.INI", StringComparison.Ordinal)));
            Expect.Holds("FormatException", Expect.Throws<BadDataException>(() => With("Speed=fast").Build()).Message);
        }

        internal struct Component
        {
            [DataName("Life.Max")]
            public long Life;
            public uint Weapon;
        }

        [StructLayout(LayoutKind.Explicit)]
        private struct Placed
        {
            [FieldOffset(20)]
            public int A;
            [FieldOffset(0)]
            public readonly float B;
            [FieldOffset(8)]
            public DayOfWeek C;
        }

        // The runtime orders these as it likes, and Marshal.OffsetOf refuses the struct.
        [StructLayout(LayoutKind.Auto)]
        private struct Shuffled
        {
            public byte A;
            public double D;
            public Fixed E;
        }

        internal sealed class LineLoader : IDataLoader
        {
            public IEnumerable<string> Extensions => new[] { ".ini" };

            public void Load(DataFile file, LoadResult result)
            {
                RawBeing being = result.Add(line: 1).Join("Giant").Inherit("Ogre").SetReference("Pet", "Club")
                    .Set("Words", new[] { "say \"hi\"\n" });
                int number = 0;
                foreach (string[] line in Encoding.UTF8.GetString(file.Bytes.Span).Split('\n')
                    .Select(line => line.Split('=')))
                {
                    number++;
                    being.Set(line[0], line.Length == 2 ? double.Parse(
                        line[1], CultureInfo.InvariantCulture) : throw new DataLoaderException("no `=`", number));
                }
            }
        }
    }
}
