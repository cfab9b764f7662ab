#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Keel.Unity;
using UnityEditor;
using UnityEngine;
using UnityEngine.LowLevel;

namespace Keel.Tests
{
    internal static class UnityLoopTests
    {
        private const string Default =
            "EarlyUpdate FixedUpdate ScriptRunBehaviourFixedUpdate PhysicsFixedUpdate Physics2DFixedUpdate " +
            "Update ScriptRunBehaviourUpdate PreLateUpdate ScriptRunBehaviourLateUpdate";

        [Test]
        public static void PhasesGoAroundUnitysOwnAndOtherPackagesStay()
        {
            using var unity = new FakeUnity(isEditor: false);
            PlayerLoopSystem loop = PlayerLoop.GetCurrentPlayerLoop();
            loop.subSystemList[0].subSystemList = new[] { new PlayerLoopSystem { type = typeof(string) } };
            PlayerLoop.SetPlayerLoop(loop);
            KeelLoop.Install();
            KeelLoop.Install();
            Expect.Items(
                "EarlyUpdate String FixedUpdate BeforeFixed ScriptRunBehaviourFixedUpdate OnFixed " +
                "PhysicsFixedUpdate Physics2DFixedUpdate AfterFixed Update BeforeUpdate ScriptRunBehaviourUpdate " +
                "OnUpdate PreLateUpdate ScriptRunBehaviourLateUpdate AfterUpdate",
                Systems());
            Expect.Equal(9, Systems()
                .Count(system => system.updateFunction == (IntPtr)1 && system.loopConditionFunction == (IntPtr)2));
            KeelLoop.Remove();
            Expect.Items(Default.Replace("EarlyUpdate", "EarlyUpdate String"), Systems());
        }

        [Test]
        public static void ALoopThatLacksItsAnchorsStillGetsThePhasesThatItCan()
        {
            using var unity = new FakeUnity(isEditor: false);
            PlayerLoop.SetPlayerLoop(new PlayerLoopSystem
            {
                subSystemList =
                new[] { new PlayerLoopSystem { type = typeof(UnityEngine.PlayerLoop.Update) } }
            });
            KeelLoop.Install();
            Expect.Items("Update BeforeUpdate OnUpdate", Systems());
            Expect.Holds("no FixedUpdate", Expect.Logged(4));
        }

        [Test]
        public static void EachPlayWithoutADomainReloadStartsAfresh()
        {
            using var unity = new FakeUnity(isEditor: true);
            var ofATool = new Table();
            for (int run = 0; run < 3; run++)
            {
                var steps = new List<string>();
                FakeUnity.Play(() => KeelSession.Configuring += runtime =>
                    runtime.Add(() => new Probe((_, step) => steps.Add(step))));
                (GameWorld world, var forgotten) = (GameFramework.Runtime.Worlds.Create("Test"), new Table());
                PlayerLoop.TestRunFrame();
                Expect.Equal((6L, 1), (world.Clock.Tick, Application.TestQuitListeners));

                Application.TestQuit();
                Expect.That(steps.Last() == "stop" && !forgotten.IsDisposed);
                FakeUnity.StopPlaying();
                Expect.That(forgotten.IsDisposed && !ofATool.IsDisposed && !GameFramework.IsRunning);
                Expect.Items(Default, Systems());
            }
            EditorApplication.TestQuit();
            Expect.That(ofATool.IsDisposed);
            Expect.Items("", Debug.TestConsole);
        }

        [Test]
        public static void ADomainReloadFreesEverythingFirst()
        {
            using var unity = new FakeUnity(isEditor: true);
            var steps = new List<string>();
            Table ofATool = new(), shared = new();
            FakeUnity.Play();
            GameFramework.Runtime.Add(() => new Probe((_, step) => steps.Add($"{step}{shared.RowCount}")))
                .Worlds.Create("Test");
            AssemblyReloadEvents.TestBeforeReload();
            Expect.Items("start0 stop0", steps);
            Expect.Equal((0, true), (LiveObjects.Count, ofATool.IsDisposed));
            Expect.Items(Default, Systems());

            FakeUnity.LoadDomain();
            Expect.Holds("enter Play mode again", Debug.TestConsole.Single());
        }

        [Test]
        public static void APlayerLogsFailuresAndLeavesScriptsTheirObjectsOnQuitting()
        {
            using var unity = new FakeUnity(isEditor: false);
            FakeUnity.Play(() => KeelSession.StartsAutomatically = false);
            PlayerLoop.TestRunFrame();
            Expect.That(!GameFramework.IsRunning);
            GameWorld world = GameFramework.Start(runtime => runtime.Add(() => new Probe(
                (probe, _) => _ = probe.Total == 1 ? throw new FormatException("boom") : ""))).Worlds.Create("Test");
            PlayerLoop.TestRunFrame();
            Expect.Equal((6L, "exception: boom"), (world.Clock.Tick, Debug.TestConsole[1]));
            Expect.Holds("error: Keel: `Probe` failed", Debug.TestConsole[0]);

            Application.TestIsPlaying = false;
            PlayerLoop.TestRunFrame();
            Expect.Equal(6, world.Clock.Tick);
            var ofAScript = new Table();
            Application.TestQuit();
            Expect.That(!GameFramework.IsRunning);
            // OnDestroy comes now.
            Expect.Equal(0, ofAScript.RowCount);
        }

        [Test]
        public static void AFrameOfTheLoopAllocatesNothing()
        {
            using var unity = new FakeUnity(isEditor: false);
            FakeUnity.Play();
            GameWorld world = GameFramework.Runtime.Add(() => new Probe((_, _) => { })).Worlds.Create("Test");
            Expect.NoAllocation(() =>
            {
                PlayerLoop.TestRunFrame();
                GameFramework.MainWorld!.Get<Probe>();
            });
            Expect.Equal(2400, world.Get<Probe>().Total);
        }

        [Test]
        public static void ThePackagesOwnTestsPass()
        {
            using var unity = new FakeUnity(isEditor: true);
            FakeUnity.Play();
            MethodInfo[] tests = new[] { "Keel.Unity.Tests", "Keel.Unity.Editor.Tests" }
                .SelectMany(name => Assembly.Load(name).GetExportedTypes()).SelectMany(type => type.GetMethods())
                .Where(method => method.GetCustomAttributes(false)
                    .Any(attribute => attribute.GetType().Name is "TestAttribute" or "UnityTestAttribute"))
                .ToArray();
            foreach (MethodInfo test in tests)
            {
                var frames = test.Invoke(Activator.CreateInstance(test.DeclaringType), null) as IEnumerator;
                while (frames?.MoveNext() ?? false)
                {
                    PlayerLoop.TestRunFrame();
                }
            }
            Expect.That(tests.Length >= 6);
        }

        private static IEnumerable<PlayerLoopSystem> Systems() => Below(PlayerLoop.GetCurrentPlayerLoop());

        private static IEnumerable<PlayerLoopSystem> Below(PlayerLoopSystem system) =>
            (system.subSystemList ?? Array.Empty<PlayerLoopSystem>()).SelectMany(child => Below(child).Prepend(child));
    }
}
