#nullable enable
using System;
using System.Collections.Generic;
using System.IO;

namespace Keel.Tests
{
    /// <summary>What several tests start from.</summary>
    internal static class Fixtures
    {
        public const string Wolf = @"{ 'Wolf': { '$Brain': { 'StateGroup': { 'defaultState': 'Idle', 'states': {
            'Idle': { 'transitions': [{ 'targetState': 'Hunt', 'conditions': { 'all': [{ 'signal': 'Hunger', 'op': '>', 'value': 5 }] } }] },
            'Hunt': { 'initial': 'Stalk', 'history': true, 'transitions': [{ 'targetState': 'Idle', 'event': 'Fed', 'priority': 5000 }] },
            'Stalk': { 'parent': 'Hunt', 'transitions': [
                { 'targetState': 'Pounce', 'after': 2,
                    'conditions': { 'all': [{ 'signal': 'Distance', 'op': '<', 'value': 3 }] } }] },
            'Pounce': { 'parent': 'Hunt' } } } } } }";

        public static List<string> Log { get; } = new();

        public static string Scratch { get; set; } = "";

        /// <summary>JSON written with single quotes.</summary>
        public static string Json(string text) => text.Replace('\'', '"');

        public static Knowledge Build(string json, params Type[] schema) =>
            new Pipeline(new Schema(schema)).AddJson("Base", Json(json)).Build();

        public static StateMachine WolfMachine() => StateMachine.Bake(Build(Wolf).FindBeing("Wolf"));

        /// <summary>1-2-4 costs 2, 1-3-4 costs 3.5, and 5 lies beyond a mountain.</summary>
        public static ProvinceMap Diamond() => ProvinceMap.Create(new EdgeList()
            .Connect(1, 2, 1).Connect(2, 4, 1).Connect(1, 3, Fixed.Parse("1.5"), "river").Connect(3, 4, 2)
                .Connect(4, 5, 1, "IMPASSABLE"));

        public static Knowledge SampleKnowledge() =>
            new Pipeline(Schema.Empty).AddSource("examples/data").AddSource("examples/mods/horse-lords").Build();

        public static ProvinceMap SampleMap() =>
            ProvinceMap.Load("examples/map", new MapOptions { Knowledge = SampleKnowledge() });

        public static string WriteFile(string relativePath, string text)
        {
            string path = Path.Combine(Scratch, relativePath);
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            File.WriteAllText(path, Json(text));
            return path;
        }
    }
}
