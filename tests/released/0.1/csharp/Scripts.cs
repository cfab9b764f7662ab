#nullable enable
using Keel;
using Keel.Unity;
using Unity.Collections;
using Unity.Jobs;
using UnityEngine;

namespace Released
{
    /// <summary>A Unity script written for Keel 0.1. It is compiled, not run.</summary>
    public sealed class Campaign : MonoBehaviour
    {
        private MapTexture? picture;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterAssembliesLoaded)]
        private static void Configure() => KeelSession.Configuring += runtime => runtime.Add<Hunting>();

        private void Start()
        {
            KeelData data = Resources.Load<KeelData>("Game");
            Knowledge knowledge = data.OpenKnowledge();
            ProvinceMap map = data.LoadMap(new MapOptions { Knowledge = knowledge });
            GameFramework.Runtime.Worlds.Create("Campaign", setUp: world => world.Adopt("Map", map));
            picture = new MapTexture(map);
            Debug.Log(KeelSettings.Load<TagSettings>().Tags.Count);
        }

        private void LateUpdate() => picture?.Refresh();
    }

    /// <summary>A job that steps agents and finds a route.</summary>
    public struct Think : IJob
    {
        public MachineHandle Machine;
        public PathHandle Paths;
        public NativeArray<uint> States, Provinces;
        public NativeArray<float> Signals;

        public void Execute()
        {
            if (Machine.Step(0, States.Length, States, Signals) == KeelStatus.Ok)
            {
                Paths.Find(1, 4, out _, Provinces);
            }
        }
    }
}
