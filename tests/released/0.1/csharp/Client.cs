#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Keel;
using Released.Data;

namespace Released
{
    /// <summary>
    /// A game written for Keel 0.1: <c>Client FOLDER EMPTY_FOLDER [--store]</c>. It prints results and hashes, and
    /// nothing that Keel has worded, since wording may change.
    /// </summary>
    internal static class Client
    {
        private static void Main(string[] arguments)
        {
            using Knowledge knowledge = new Pipeline()
                .AddSource(Path.Combine(arguments[0], "data"))
                .AddJson("Mod", @"{ ""Ogre"": { ""Health"": { ""Max"": { ""$mul"": 1.5 } } } }")
                .Build();
            ReadData(knowledge);
            Calculate();
            FindPaths();
            Play(knowledge, Path.Combine(arguments[0], "campaign.keelsave"), isStoring: arguments.Length > 2);
            UseTools(arguments[1]);
        }

        private static void Say(FormattableString line) => Console.WriteLine(FormattableString.Invariant(line));

        private static void ReadData(Knowledge knowledge)
        {
            Being<Creature> ogre = knowledge.Of<Creature>().At<Ogre>();
            Health health = ogre.Take<Health>();
            Say($"{ogre.Name}: {health.Max} {health.Regen.Bits} {ogre["Gear.Weapon"].As<Being>().Name}");
            new Pipeline().AddJson("Bad", @"{ ""Imp"": { ""$inherits"": ""Gone"" } }").TryBuild(out _, out var faults);
            Say($"fault: {faults[0].Severity} {faults[0].Code} on line {faults[0].Line}");
            try
            {
                knowledge.FindBeing("Dragon");
            }
            catch (KeelException refusal)
            {
                Say($"refused: {refusal.Status}");
            }
        }

        private static void Calculate()
        {
            var random = new SeededRandom(7);
            Fixed third = Fixed.FromRatio(1, 3);
            Say($"fixed: {third.Bits} {(third * -3).Bits} {Fixed.Sqrt(2).Bits}");
            Say($"random: {random.Between(1, 1000)} {random.NextFraction().Bits}");
            using var calendar = new GameCalendar();
            DateParts date = calendar.Split(calendar.Add(calendar.MakeDate(1444, 11, 11), 3, DateUnit.Month));
            Say($"date: {date.Year} {date.Month} {date.Day}");
        }

        private static ProvinceMap Diamond() =>
            ProvinceMap.Create(new EdgeList().Connect(1, 2).Connect(2, 4).Connect(1, 3).Connect(3, 4));

        private static void FindPaths()
        {
            using ProvinceMap map = Diamond();
            Route route = map.Paths.Find(1, 4);
            uint tied = route.Provinces[1];
            map.Paths.Find(new PathRequest(1, 4), step => step.To != tied, route);
            Say($"route: by {tied}, or by {route.Provinces[1]} for {route.Cost.Bits}");
        }

        private static void Play(Knowledge knowledge, string savePath, bool isStoring)
        {
            using GameRuntime runtime = new GameRuntime().Add<Hunting>().Start();
            using var machine = StateMachine.Bake(knowledge.FindBeing("Wolf"));
            var options = new WorldOptions { Knowledge = knowledge, Seed = 3 };
            GameWorld world = runtime.Worlds.Create("Campaign", options, made =>
            {
                made.Adopt("Map", Diamond());
                made.Adopt("Wolves", new Population(machine)).Spawn(3);
            });
            world.Submit(kind: 1, payload: 25);
            runtime.Update(TimeSpan.FromSeconds(5));
            if (isStoring)
            {
                world.SaveFile(savePath);
            }
            world.RunTicks(120);
            Say($"played: {world.Get<Hunting>()} {world.Hash:x16}");

            world.LoadFile(savePath);
            world.RunTicks(120);
            Say($"resumed from tick {SaveHeader.ReadFile(savePath).Tick}: {world.Get<Hunting>()} {world.Hash:x16}");
        }

        private static void UseTools(string root)
        {
            var project = new ToolProject(root).Add(new TagGenerator());
            using var history = new UndoHistory<TagSettings>();
            TagSettings settings = project.Load<TagSettings>();
            settings.Tags.Add("Ice");
            history.Push(settings);
            history.Push(new TagSettings());
            project.Save(history.Undo());
            Say($"generated: {project.Generate().Count}, then {project.Generate().Count}");
            Say($"published: {project.GetMetadata<string[]>("Tags")[1]}");
        }
    }

    internal sealed class Hunting : WorldSubsystem, IOnDay, IOnCommand, ISaved, IHashed
    {
        private SeededRandom weather = new(1);
        private Fixed bounty;
        private string news = "";
        private int[] hunts = new int[3];

        public void OnCommand(in Command command) => bounty += command.As<int>();

        public void OnDay(in Tick tick)
        {
            Population wolves = World.FindPart<Population>("Wolves");
            uint wolf = (uint)World.Random.Between(1, 3);
            wolves.Agents.FindColumn("Hunger").Set(wolf, weather.Between(0, 10));
            wolves.SendEventToAll(wolves.FindEvent("Fed"));
            wolves.Step();
            foreach (StateChange change in wolves.GetChanges())
            {
                hunts[change.Agent - 1]++;
            }
            (bounty, news) = (bounty * Fixed.FromRatio(11, 10), news + "ü");
        }

        public void Save(StateWriter state)
        {
            state.Write(weather);
            state.Write(bounty);
            state.WriteString(news);
            state.WriteList(hunts);
        }

        public void Load(ref StateReader state) => (weather, bounty, news, hunts) =
            (state.Read<SeededRandom>(), state.Read<Fixed>(), state.ReadString(), state.ReadList<int>());

        public void Hash(StateWriter state) => Save(state);

        public override string ToString() => $"{bounty.Bits} {news.Length} {string.Join(",", hunts)}";
    }

    [ToolSettings("Tags")]
    internal sealed class TagSettings
    {
        public List<string> Tags { get; set; } = new() { "Fire" };
    }

    internal sealed class TagGenerator : Generator<TagSettings>
    {
        protected override void Generate(TagSettings settings, GeneratorContext context) =>
            context.Publish(settings.Tags);
    }
}
