#nullable enable
using System;
using NUnit.Framework;

namespace Keel.Unity.Tests
{
    /// <summary>Whether Keel's library loads and works in this editor.</summary>
    public sealed class LibraryTests
    {
        private const string Data = @"{
            ""Wolf"": { ""$Creature"": { ""Health"": { ""Max"": 30 } },
                ""StateGroup"": { ""defaultState"": ""Rest"", ""states"": { ""Hunt"": {}, ""Rest"": { ""transitions"": [
                    { ""targetState"": ""Hunt"", ""conditions"": { ""all"": [{ ""signal"": ""Hunger"", ""op"": "">"",
                        ""value"": 5 }] } }] } } } } }";

        /// <summary>Data is built and read.</summary>
        [Test]
        public void DataBuilds()
        {
            using Knowledge knowledge = new Pipeline(Schema.Empty).AddJson("Test", Data).Build();
            Assert.AreEqual(30, knowledge["Wolf.Health.Max"].As<int>());
        }

        /// <summary>A state machine follows its signal.</summary>
        [Test]
        public void AMachineSteps()
        {
            using Knowledge knowledge = new Pipeline(Schema.Empty).AddJson("Test", Data).Build();
            using var machine = StateMachine.Bake(knowledge.FindBeing("Wolf"));
            using var wolves = new Population(machine);
            uint wolf = wolves.Spawn();
            wolves.Agents.FindColumn("Hunger").Set(wolf, 9f);
            wolves.Step();
            Assert.AreEqual("Hunt", machine.GetStateName(wolves.GetState(wolf)));
        }

        /// <summary>An object that is gone throws, and does not crash the editor.</summary>
        [Test]
        public void UseAfterDisposeThrows()
        {
            var table = new Table();
            table.Dispose();
            Assert.Throws<ObjectDisposedException>(() => table.AddRows());
        }
    }
}
