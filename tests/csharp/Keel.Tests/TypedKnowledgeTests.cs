#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Keel.Tests.Generated;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class TypedKnowledgeTests
    {
        private const string Heroes = @"{
            'Sword': { '$Weapon': { 'Cost': 5 } },
            'Hero': { '$Creature': { 'Stamina': { 'Initial': 50 }, 'Kit': {
                'Main': { '$ref': 'Sword' }, 'Label': { '$ref': 'Sword' }, 'Element': 'ICE', 'Tags': ['a', 'b'], 'Bag': { 'Gold': 2 },
                'Tree': { 'Branches': [{ 'Leaves': 3 }] } } } },
            'Rat': { '$Creature': {} } }";

        private static readonly Type[] Types = { typeof(Creature), typeof(Kit), typeof(Cost) };

        private enum Element
        {
            Fire,
            Ice,
        }

        [Test]
        public static void AttributedStructsAreTheSchema()
        {
            Knowledge knowledge = Build(Heroes, Types);
            Stamina stamina = knowledge.Of<Creature>().At<Hero>().Take<Stamina>();
            Expect.Equal(
                (50, 10, Fixed.FromRatio(1, 4), 1.5f), (stamina.Initial, stamina.Max, stamina.Regen, stamina.Speed));
            Expect.Equal(10, knowledge.Of<Creature>().At("rat").Take<Stamina>().Max);

            Kit kit = knowledge.Of<Creature>().At<Hero>().Take<Kit>();
            Expect.Equal((5, "Sword", Element.Ice, "b", 2),
                (kit.Main.Take<Cost>().Gold, kit.Label, kit.Element, kit.Tags[1], kit.Bag["Gold"]));
            Expect.Equal((3, 0, null, ""),
                (kit.Tree.Branches[0].Leaves, kit.Tree.Branches[0].Branches.Length, kit.Luck, kit.Motto));
        }

        [Test]
        public static void DataThatDoesNotFitTheStructsIsAnError()
        {
            string Fault(string aspects) =>
                Expect.Throws<BadDataException>(() => Build($"{{ 'Hero': {{ '$Creature': {aspects} }} }}", Types))
                    .Diagnostics[0].ToString();

            Expect.Holds("did you mean", Fault("{ 'Stamina': { 'Maxx': 1 } }"));
            Expect.Holds("Max", Fault("{ 'Stamina': { 'Max': 0 } }"));
            Expect.Holds("Initial", Fault("{ 'Stamina': { 'Initial': 3000000000 } }"));
            Expect.Holds("Weapon", Fault("{ 'Kit': { 'Main': { '$ref': 'Hero' } } }"));
            Expect.Holds("Mud", Fault("{ 'Kit': { 'Element': 'Mud' } }"));
            Expect.Holds("both declare",
                Expect.Throws<ArgumentException>(() => _ = new Schema(typeof(Stamina), typeof(Rival))).Message);
            Expect.Throws<NotSupportedException>(() => _ = new Schema(typeof(Unreadable)));
        }

        [Test]
        public static void AttributedStructsAreDiscoveredAndSurviveBaking()
        {
            byte[] baked = new Pipeline().AddJson("Base", Json(Heroes)).Build().Bake();
            Knowledge modded = new Pipeline().AddBaked(baked).AddJson("Mod", Json("{ 'Bat': { '$Creature': {} } }"))
                .Strict().Build();
            Expect.Items(
                "Hero:10 Rat:10 Bat:10", modded.Of<Creature>().Select(one => $"{one}:{one.Take<Stamina>().Max}"));
        }

        [Test]
        public static void WhatIsMissingIsNamed()
        {
            Knowledge knowledge = Build(Heroes, Types);
            ConceptView<Creature> creatures = knowledge.Of<Creature>();
            Expect.Refused(KeelStatus.NotFound, "`Rat` has no aspect `Kit`", () => creatures.At("Rat").Take<Kit>());
            Expect.Refused(KeelStatus.NotFound, "`Sword` does not belong to `Creature`", () => creatures.At("Sword"));
            Expect.That(!creatures.TryAt("Sword", out _) && !creatures.At("Rat").TryTake(out Kit _)
                && knowledge.FindBeing("Rat").Is<Creature>());
            Expect.That(creatures.TryAt<Hero>(out Being<Creature> hero) && hero == creatures.At("Hero")
                && !Build("{ 'Hero': { '$Ghost': {} } }").Of<Creature>().TryAt<Hero>(out _)
                && !Build("{ 'Rat': { '$Creature': {} } }").Of<Creature>().TryAt<Hero>(out _));
            Expect.Refused(KeelStatus.NotFound, "does not belong",
                () => Build("{ 'Hero': { '$Ghost': {} } }").Of<Creature>().At<Hero>());
            Expect.Refused(KeelStatus.WrongType, "`Hero.Stamina` cannot be read: `Max` is \"x\"", () =>
                Build("{ 'Hero': { '$Creature': { 'Stamina': { 'Max': 'x' } } } }").FindBeing("Hero").Take<Stamina>());
        }

        [Test]
        public static void GeneratedStructsReadEveryShape()
        {
            Knowledge knowledge = new Pipeline(Schema.Empty).AddSource("tests/csharp/Keel.Tests/Data")
                .AddMods(System.IO.Path.GetDirectoryName(System.IO.Path.GetDirectoryName(
                    WriteFile("typed-mods/dear/a.json", "{ 'Item': { 'Price': 4.5 } }")))!)
                .AddMods("no such mods").Build();
            Vitals vitals = knowledge.Of<Enemy>().At<Ogre>().Take<Vitals>();
            Expect.Equal((9007199254740993, 10, Fixed.Parse("0.1"), 1.5),
                (vitals.Initial, vitals.Max, vitals.Regen, vitals.Armour.Body));
            Gear gear = knowledge.Of<Monster>().At<Ogre>().Take<Gear>();
            Expect.Equal((5.0, "Club", "Right", 3L, false), (gear.Weapon.Take<Price>().Value, gear.Spares[0].Name,
                gear.Hand, gear.Pockets["gold"], gear.IsCursed));
            Expect.Items("[Gold, 3] [G, 4] [g, 5]", gear.Pockets);
            Expect.Equal((5L, "Club", Fixed.Parse("0.1")),
                (gear.Pockets["g"], gear.Loot[0].Item.Name, gear.Loot[0].Odds.Rate));
            Expect.Equal(4.5, knowledge.Of<Item>().At<ItemBeing>().Take<Price>().Value);
            Class odd = knowledge.Of<Monster>().At<N2ndImpU9f8d>().Take<Class>();
            Expect.Equal((1.0, "text", 2.0, 3.0, 4.0, 5.0, 3.0),
                (odd.Class_, odd.ToString_, odd.AB, odd.C0, odd.MaxHp, odd.MaxHp_2, odd.System[1][1]));
        }

        [Test]
        public static void AMaterializerAppliesEveryAspectWithoutGarbage()
        {
            Knowledge knowledge = Build(Heroes, Types);
            var entity = new List<string>();
            Materializer<List<string>> materializer = new Recorder(knowledge)
                .On((List<string> into, in Kit kit) => into.Add(kit.Label));
            materializer.Apply(entity, knowledge.Of<Creature>().At<Hero>());
            materializer.Apply(entity, knowledge.FindBeing("Sword"));
            Expect.Items("Sword Stamina Cost", entity);
            Expect.NoAllocation(() =>
            {
                entity.Clear();
                foreach (Being<Creature> creature in knowledge.Of<Creature>())
                {
                    materializer.Apply(entity, creature);
                }
            });
        }

        [Test]
        public static void ThreadsReadTheSameAspects()
        {
            const int Count = 2000;
            IEnumerable<string> beings = Enumerable.Range(1, Count)
                .Select(id => $"'B{id}': {{ '$Creature': {{ 'Stamina': {{ 'Max': {id} }} }} }}");
            Knowledge knowledge = Build("{" + string.Join(",", beings) + "}", Types);
            var sums = new long[4];
            System.Threading.Tasks.Parallel.For(
                0, sums.Length, thread => sums[thread] = knowledge.Of<Creature>().Sum(one => one.Take<Stamina>().Max));
            Expect.That(sums.All(sum => sum == Count * (Count + 1) / 2));

            knowledge = Knowledge.Open(knowledge.Bake(), new Schema(Types));
            knowledge.Preload();
            uint next = 0;
            Expect.NoAllocation(() => knowledge.GetBeing(++next).Take<Stamina>());
        }

        [GameConcept(typeof(Stamina))]
        private struct Creature : IConcept
        {
        }

        private struct Weapon : IConcept
        {
        }

        private struct Hero : IBelongTo<Creature>
        {
        }

        [GameAspect]
        private struct Stamina
        {
            public int Initial;

            [DataField(Min = 1, Default = 10)]
            public int Max;

            [DataField(Default = 0.25)]
            public Fixed Regen;

            [DataName("Pace"), DataField(Default = 1.5f)]
            public float Speed { get; set; }
        }

        [GameAspect(IsBare = true)]
        private struct Cost
        {
            public int Gold;
        }

        private struct Kit
        {
            public Being<Weapon> Main;
            public string Label, Motto;

            [DataField(Default = Element.Fire)]
            public Element Element;
            public List<string> Tags;
            public Dictionary<string, int> Bag;
            public Tree Tree;
            public int? Luck;
        }

        private struct Tree
        {
            public int Leaves;
            public Tree[] Branches;
        }

        [DataName("STAMINA")]
        private struct Rival
        {
        }

        private struct Unreadable
        {
            public Action Callback;
        }

        private sealed class Recorder : Materializer<List<string>>
        {
            public Recorder(Knowledge knowledge)
                : base(knowledge)
            {
            }

            protected override void ApplyAspect<TAspect>(List<string> entity, in TAspect aspect) =>
                entity.Add(typeof(TAspect) == typeof(Stamina) ? nameof(Stamina) : typeof(TAspect) == typeof(Cost)
                    ? nameof(Cost)
                    : "another");
        }
    }
}
