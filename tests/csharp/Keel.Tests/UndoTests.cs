#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Keel.Tests
{
    internal static class UndoTests
    {
        [Test]
        public static void UndoAndRedoGiveFreshCopies()
        {
            using var history = new UndoHistory<List<string>>(maxSteps: 2);
            var model = new List<string>();
            foreach (string word in new[] { "a", "b", "c", "d" })
            {
                model.Add(word);
                history.Push(model);
                history.Push(model);
            }
            history.Undo().Clear();
            Expect.Items("a b c", history.CopyCurrent());
            Expect.Items("a b", history.Undo());
            Expect.Equal((false, 2), (history.CanUndo, history.RedoCount));
            Expect.Refused(KeelStatus.WrongState, "nothing to undo", () => history.Undo());
            Expect.Items("a b c", history.Redo());
            history.Push(new List<string> { "z" });
            Expect.Equal((2, false), (history.UndoCount, history.CanRedo));
            history.Clear();
            Expect.Refused(KeelStatus.WrongState, "empty", () => history.CopyCurrent());
            Expect.Refused(
                KeelStatus.LimitExceeded, "does not fit", () => new UndoHistory<string>(maxBytes: 4).Push("long"));
            Expect.Throws<ArgumentOutOfRangeException>(() => _ = new UndoHistory<int>(maxSteps: 0));
            history.Dispose();
            Expect.Throws<ObjectDisposedException>(() => history.Push(model));
        }

        [Test]
        public static void EveryKindOfPlainDataComesBackExactly()
        {
            const string Odd = "\"\\\n\0 é😀";
            double[] numbers = { 0.1 + 0.2, double.MaxValue, double.Epsilon, double.NaN, double.NegativeInfinity };
            var graph = new Graph
            {
                Title = Odd,
                Numbers = numbers,
                Passing = 5,
                Targets = AttributeTargets.Class | AttributeTargets.Enum,
                Id = Guid.NewGuid(),
                Price = 1.10m,
            };
            graph.Nodes.AddRange(new Node?[] { new Speech("Hi") { Next = new Choice { Letter = 'y' } }, null });
            (graph.Names[-7], graph.Tags, graph.Hidden) = (null, new HashSet<long> { long.MinValue }, 4);

            Graph copy = Copy(graph);
            Expect.Equal((Odd, graph.Targets, graph.Id, 1.10m, 0, 4),
                (copy.Title, copy.Targets, copy.Id, copy.Price, copy.Passing, copy.Hidden));
            Expect.That(
                copy.Numbers.SequenceEqual(numbers) && copy.Tags!.SetEquals(graph.Tags) && copy.Names[-7] is null);
            Expect.That(copy.Nodes[0] is Speech { Line: "Hi", Next: Choice { Letter: 'y' } } && copy.Nodes[1] is null);
        }

        [Test]
        public static void UnitysValueTypesHaveTheSharedForm()
        {
            static void Check<T>(T value, string form)
            {
                Expect.Equal(Fixtures.Json(form), ObjectJson.Write(value, typeof(T)));
                Expect.Equal(value, Copy(value));
            }

            Check(new Vector2(0.1f, 2), "{'x':0.1,'y':2}");
            Check(new Vector2Int(int.MaxValue, -1), "{'x':2147483647,'y':-1}");
            Check(new Vector3(1, 2, 3), "{'x':1,'y':2,'z':3}");
            Check(new Vector3Int(1, 2, 3), "{'x':1,'y':2,'z':3}");
            Check(new Vector4(1, 2, 3, 4), "{'x':1,'y':2,'z':3,'w':4}");
            Check(new Quaternion(1, 2, 3, 4), "{'x':1,'y':2,'z':3,'w':4}");
            Check(new Color(1, 0.5f, 0, 0.25f), "{'r':1,'g':0.5,'b':0,'a':0.25}");
            Check(new Color32(255, 51, 0, 255), "{'r':1,'g':0.2,'b':0,'a':1}");
            Check(new Rect(1, 2, 3, 4), "{'x':1,'y':2,'width':3,'height':4}");
            Check(new RectInt(1, 2, 3, 4), "{'x':1,'y':2,'width':3,'height':4}");
            Check(new Bounds(new Vector3(1, 2, 3), new Vector3(2, 2, 4)),
                "{'x':0,'y':1,'z':1,'width':2,'height':2,'depth':4}");
            Check(new LayerMask { value = 6 }, "6");
            Expect.Equal(new Color(1, 0, 0, 1), ObjectJson.Read("{\"r\":1}", typeof(Color)));
        }

        [Test]
        public static void WhatCouldNotComeBackIsRefused()
        {
            var ring = new Choice();
            ring.Next = ring;
            Expect.Refused(KeelStatus.LimitExceeded, "Choice.Next", () => Copy(ring));
            Expect.Holds("Holder`1.Held is a TextAsset", Expect.Throws<NotSupportedException>(
                () => Copy(new Holder<TextAsset> { Held = new TextAsset("") })).Message);
            Expect.Throws<NotSupportedException>(() => Copy(new Holder<object> { Held = 1 }));
            Expect.Throws<NotSupportedException>(() => Copy(new Holder<Stack<int>> { Held = new() }));
            Expect.Throws<NotSupportedException>(() => Copy(new int[1, 1]));
            Expect.Throws<NotSupportedException>(() => Copy(new Dictionary<Vector2Int, int> { [default] = 1 }));
            Expect.Throws<NotSupportedException>(() => Copy(new Version(1, 2)));
            JsonForms.Add<Uri, string>(address => address.OriginalString, text => new Uri(text, UriKind.Relative));
            Expect.Equal("a/b", Copy(new Uri("a/b", UriKind.Relative)).OriginalString);
        }

        private static T Copy<T>(T model)
        {
            using var history = new UndoHistory<T>();
            history.Push(model);
            return history.CopyCurrent();
        }

        private sealed class Graph
        {
            public readonly List<Node?> Nodes = new();
            public IReadOnlyList<double> Numbers = Array.Empty<double>();
            public ISet<long>? Tags;
            public AttributeTargets Targets;
            public Guid? Id;
            public decimal Price;

            [NonSerialized]
            public int Passing;

            [SerializeField]
            internal int Hidden;

            public string Title { get; set; } = "";

            public Dictionary<int, string?> Names { get; } = new();

            public Graph Itself => this;
        }

        private abstract class Node
        {
            public Node? Next;
        }

        private sealed class Speech : Node
        {
            public Speech(string line) => Line = line;

            public string Line { get; }
        }

        private sealed class Choice : Node
        {
            public char Letter;
        }

        private sealed class Holder<T>
        {
            public T? Held;
        }
    }
}
