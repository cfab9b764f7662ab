using System;
using System.Linq;
using UnityEngine.PlayerLoop;

namespace UnityEngine.PlayerLoop
{
    public struct EarlyUpdate { }

    public struct FixedUpdate
    {
        public struct ScriptRunBehaviourFixedUpdate { }
        public struct PhysicsFixedUpdate { }
        public struct Physics2DFixedUpdate { }
    }

    public struct Update
    {
        public struct ScriptRunBehaviourUpdate { }
    }

    public struct PreLateUpdate
    {
        public struct ScriptRunBehaviourLateUpdate { }
    }
}

namespace UnityEngine.LowLevel
{
    public struct PlayerLoopSystem
    {
        public Type type;
        public PlayerLoopSystem[] subSystemList;
        public UpdateFunction updateDelegate;
        public IntPtr updateFunction;
        public IntPtr loopConditionFunction;

        public delegate void UpdateFunction();

        public override string ToString() => type.Name;
    }

    // As in Unity: the getters give copies, the root has no type, and a leaf's list is null.
    public class PlayerLoop
    {
        private static PlayerLoopSystem current = GetDefaultPlayerLoop();

        public static PlayerLoopSystem GetCurrentPlayerLoop() => Copy(current);

        public static void SetPlayerLoop(PlayerLoopSystem loop) => current = Copy(loop);

        public static PlayerLoopSystem GetDefaultPlayerLoop() => new PlayerLoopSystem
        {
            subSystemList = new[] { typeof(EarlyUpdate), typeof(FixedUpdate), typeof(Update),
                typeof(PreLateUpdate) }.Select(Native).ToArray(),
        };

        public static void TestRunFrame() => Run(current);

        private static PlayerLoopSystem Native(Type type) => new PlayerLoopSystem
        {
            type = type,
            subSystemList = type.GetNestedTypes().Length > 0
                ? type.GetNestedTypes().OrderBy(inner => inner.MetadataToken).Select(Native).ToArray()
                : null,
            updateFunction = (IntPtr)1,
            loopConditionFunction = (IntPtr)2,
        };

        private static PlayerLoopSystem Copy(PlayerLoopSystem system)
        {
            system.subSystemList = system.subSystemList?.Select(Copy).ToArray();
            return system;
        }

        private static void Run(PlayerLoopSystem system)
        {
            system.updateDelegate?.Invoke();
            foreach (PlayerLoopSystem child in system.subSystemList ?? Array.Empty<PlayerLoopSystem>())
            {
                Run(child);
            }
        }
    }
}
