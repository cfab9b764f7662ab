#nullable enable
using System;
using System.Collections;
using NUnit.Framework;
using Unity.Collections;
using UnityEngine.TestTools;

namespace Keel.Unity.Tests
{
    /// <summary>Whether Keel works in Play mode. Run them in a player too, to try its scripting back end.</summary>
    public sealed class PlayTests
    {
        /// <summary>The player loop gives a subsystem each phase once a frame.</summary>
        [UnityTest]
        public IEnumerator TheLoopRunsEachPhaseOnce()
        {
            GameFramework.Runtime.Add(() => new FrameCounter());
            yield return null;
            int before = GameFramework.Get<FrameCounter>().Frames;
            yield return null;
            int frames = GameFramework.Get<FrameCounter>().Frames - before;
            GameFramework.Runtime.Remove<FrameCounter>();
            Assert.AreEqual(1, frames);
        }

        /// <summary>The library can call back into C#, and survives an exception there.</summary>
        [Test]
        public void ACostCalculatorIsCalled()
        {
            using var map = ProvinceMap.Create(new EdgeList().Connect(1, 2).Connect(2, 3));
            var route = new Route();
            Assert.Throws<InvalidOperationException>(
                () => map.Paths.Find(new PathRequest(1, 3), new Toll(null), route));
            map.Paths.Find(new PathRequest(1, 3), new Toll(4), route);
            Assert.AreEqual((Fixed)8, route.Cost);
        }

        /// <summary>A job's handle finds a route into a native array.</summary>
        [Test]
        public void AJobHandleFindsARoute()
        {
            using var map = ProvinceMap.Create(new EdgeList().Connect(1, 2).Connect(2, 3));
            using var provinces = new NativeArray<uint>(3, Allocator.TempJob);
            Assert.AreEqual(KeelStatus.Ok, new PathHandle(map).Find(1, 3, out _, provinces));
            Assert.AreEqual(2u, provinces[1]);
        }

        private sealed class FrameCounter : GlobalSubsystem, IOnUpdate
        {
            public int Frames { get; private set; }

            public void OnUpdate(TimeSpan elapsed) => Frames++;
        }

        private sealed class Toll : IMovementCostCalculator
        {
            private readonly Fixed? toll;

            public Toll(Fixed? toll) => this.toll = toll;

            public StepVerdict Price(in PathStep move, ref Fixed cost)
            {
                cost = toll ?? throw new InvalidOperationException("No toll is set.");
                return StepVerdict.Allow;
            }
        }
    }
}
