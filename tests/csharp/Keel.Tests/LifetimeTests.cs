#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;
using static Keel.Native.NativeMethods;
using static Keel.Tests.Fixtures;

namespace Keel.Tests
{
    internal static class LifetimeTests
    {
        [Test]
        public static void DisposingTwiceDoesNothingAndLaterUseThrows()
        {
            NativeObject[] all = MakeOneOfEach();
            IEnumerable<Type> kinds = typeof(NativeObject).Assembly.GetTypes()
                .Where(type => type.IsPublic && type.BaseType == typeof(NativeObject));
            Expect.Items("", kinds.Select(type => type.Name).Except(all.Select(one => one.GetType().Name))
                );
            foreach (NativeObject one in all)
            {
                one.Dispose();
                one.Dispose();
                Expect.That(one.IsDisposed);
                Expect.That(CallEverything(one) > 0);
            }
        }

        [Test]
        public static void ViewsOfADisposedObjectThrow()
        {
            (Knowledge knowledge, ProvinceMap map, GameWorld world) = (Build(Wolf), Diamond(), Probe.InWorld());
            (Being wolf, Value value, TableColumn owner, GameClock clock) =
                (knowledge.FindBeing("Wolf"), knowledge["Wolf"], map.Provinces.FindColumn("Owner"), world.Clock);
            wolf.Has<int>();
            LiveObjects.DisposeAll();
            Action[] uses = { () => wolf.Has<int>(), () => _ = value.Kind, () => owner.Get<int>(1),
                () => map.Paths.Find(1, 2), () => _ = clock.Tick, () => world.Get<Probe>() };
            Array.ForEach(uses, use => Expect.Throws<ObjectDisposedException>(use));
        }

        [Test]
        public static void WhatIsForgottenIsFreedAndWhatIsUsedIsNot()
        {
            (TableColumn? kept, Keel.Unity.PathHandle forgotten) = (null, default);
            // Another thread's stack holds nothing once it has ended, even for a conservative collector.
            var maker = new Thread(() =>
            {
                MakeOneOfEach();
                (kept, forgotten) = (Diamond().Provinces.FindColumn("Owner"), new Keel.Unity.PathHandle(Diamond()));
            });
            maker.Start();
            maker.Join();
            for (int round = 0; round < 100 && LiveObjects.Count > 1; round++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
            Expect.Equal(
                (1, KeelStatus.StaleHandle, 0), (LiveObjects.Count, forgotten.Find(1, 2, out _), kept!.Get<int>(1)));
        }

        [Test]
        public static void AnOlderLibraryAsksForARestart()
        {
            Expect.Refused(KeelStatus.UnsupportedVersion, "restart Unity", () => KeelLibrary.Require(KEEL_VERSION - 1));
            Expect.Holds($"\"version\": \"{KeelLibrary.Version}\"", File.ReadAllText("bindings/unity/package.json"));
            Expect.Throws<ArgumentOutOfRangeException>(() => KeelLibrary.SetThreadLimit(-1));
        }

        private static NativeObject[] MakeOneOfEach()
        {
            GameWorld world = Probe.InWorld();
            return new NativeObject[]
            {
                Build(Wolf), new BeingLayout<KnowledgeTests.Component>(Build(Wolf), optional: true), new Table(),
                new GameCalendar(), new GameClock(), new UndoHistory<int>(), new CellGrid(2, 2),
                WolfMachine(), new Population(WolfMachine()), Diamond(), new WorldView(world), world, world.Runtime,
            };
        }

        // Calls each public member that reflection can, and counts those that say that the object is disposed.
        private static int CallEverything(NativeObject disposed)
        {
            object? Argument(ParameterInfo parameter) =>
                parameter.ParameterType == typeof(string) ? "x" : parameter.ParameterType.IsValueType
                    ? Activator.CreateInstance(parameter.ParameterType)
                    : null;

            int count = disposed is BeingLayout<KnowledgeTests.Component> layout
                && Expect.Throws<ObjectDisposedException>(() => layout.Read(default, default)) is not null ? 1 : 0;
            foreach (MethodInfo method in disposed.GetType().GetMethods(BindingFlags.Public | BindingFlags.Instance))
            {
                IEnumerable<Type> types = method.GetParameters().Select(parameter => parameter.ParameterType)
                    .Append(method.ReturnType);
                if (method.IsGenericMethod || types.Any(type => (type.GetElementType() ?? type).IsByRefLike))
                {
                    continue;
                }
                try
                {
                    method.Invoke(disposed, method.GetParameters().Select(Argument).ToArray());
                }
                catch (TargetInvocationException thrown) when (thrown.InnerException is InvalidOperationException or ArgumentException)
                {
                    count += thrown.InnerException is ObjectDisposedException ? 1 : 0;
                }
            }
            return count;
        }
    }
}
