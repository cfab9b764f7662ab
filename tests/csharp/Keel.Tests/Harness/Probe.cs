#nullable enable
using System;

namespace Keel.Tests
{
    /// <summary>A world's subsystem that counts ticks in state of its own, and tells a test of each step.</summary>
    internal sealed class Probe : WorldSubsystem, IOnTick, IOnCommand, ISaved, IHashed
    {
        private readonly Action<Probe, string> onStep;

        public Probe(Action<Probe, string> onStep) => this.onStep = onStep;

        public long Total { get; set; }

        /// <summary>A started runtime's world, with one probe.</summary>
        public static GameWorld InWorld(Action<Probe, string>? onStep = null) =>
            new GameRuntime().Add(() => new Probe(onStep ?? ((_, _) => { }))).Start().Worlds.Create("Test");

        public void OnTick(in Tick tick)
        {
            Total++;
            onStep(this, "tick");
        }

        public void OnCommand(in Command command) => Total += command.As<int>();

        public void Save(StateWriter state)
        {
            onStep(this, "save");
            state.WriteString("İ");
            state.WriteList<long>(new[] { Total, 2 });
        }

        public void Load(ref StateReader state)
        {
            Total = state.IsEmpty || state.ReadString() != "İ" ? 0 : state.ReadList<long>()[0];
            onStep(this, "load");
        }

        public void Hash(StateWriter state) => state.Write(Total);

        protected override void Initialize() => onStep(this, "start");

        protected override void Deinitialize() => onStep(this, "stop");
    }
}
