#nullable enable
using Keel;
using Keel.Unity;
using UnityEngine;

namespace Released
{
    /// <summary>A Unity script written for Keel 0.2. It is compiled, not run.</summary>
    public sealed class Colony : MonoBehaviour
    {
        private readonly Vector3[] positions = new Vector3[100];
        private GameWorld? world;

        private void Start()
        {
            KeelData data = Resources.Load<KeelData>("Game");
            var options = new WorldOptions { Knowledge = data.OpenKnowledge() };
            world = GameFramework.Runtime.Worlds.Create("Colony", options);
            world.On("Built", built => Debug.Log(built.Tick));
        }

        private void LateUpdate() => world?.ReadPositions<Vector3>("folk", positions, new Drawing { YOffset = 2 });
    }
}
