#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.LowLevel;
using UnityEngine.PlayerLoop;

namespace Keel.Unity
{
    /// <summary>Keel's six phases in Unity's player loop. No GameObject is involved.</summary>
    public static class KeelLoop
    {
        private static readonly Entry[] Entries =
        {
            new(typeof(BeforeFixed), Phase.BeforeFixed, typeof(FixedUpdate),
                typeof(FixedUpdate.ScriptRunBehaviourFixedUpdate), isAfter: false),
            new(typeof(OnFixed), Phase.OnFixed, typeof(FixedUpdate), typeof(FixedUpdate.ScriptRunBehaviourFixedUpdate),
                isAfter: true),
            new(typeof(AfterFixed), Phase.AfterFixed, typeof(FixedUpdate), anchor: null, isAfter: true),
            new(typeof(BeforeUpdate), Phase.BeforeUpdate, typeof(Update), typeof(Update.ScriptRunBehaviourUpdate),
                isAfter: false),
            new(typeof(OnUpdate), Phase.OnUpdate, typeof(Update), typeof(Update.ScriptRunBehaviourUpdate),
                isAfter: true),
            new(typeof(AfterUpdate), Phase.AfterUpdate, typeof(PreLateUpdate),
                typeof(PreLateUpdate.ScriptRunBehaviourLateUpdate), isAfter: true),
        };

        /// <summary>
        /// Puts the phases into the current loop, once. Keel does this at start-up; do it again if other code resets
        /// the loop.
        /// </summary>
        public static void Install()
        {
            PlayerLoopSystem loop = WithoutKeel(PlayerLoop.GetCurrentPlayerLoop());
            foreach (Entry entry in Entries)
            {
                if (!Insert(ref loop, entry))
                {
                    KeelLog.Write(KeelLogLevel.Error,
                        $"the player loop has no {entry.Parent.Name}, so {entry.Marker.Name} will not run");
                }
            }
            PlayerLoop.SetPlayerLoop(loop);
        }

        /// <summary>Takes the phases out, as for a game that opens them itself.</summary>
        public static void Remove() => PlayerLoop.SetPlayerLoop(WithoutKeel(PlayerLoop.GetCurrentPlayerLoop()));

        private static PlayerLoopSystem WithoutKeel(PlayerLoopSystem system)
        {
            system.subSystemList = system.subSystemList?
                .Where(child => child.type?.DeclaringType != typeof(KeelLoop))
                .Select(WithoutKeel)
                .ToArray();
            return system;
        }

        private static bool Insert(ref PlayerLoopSystem system, Entry entry)
        {
            PlayerLoopSystem[] children = system.subSystemList ?? Array.Empty<PlayerLoopSystem>();
            if (system.type == entry.Parent)
            {
                int anchor = entry.Anchor is null ? -1 : Array.FindIndex(children, child => child.type == entry.Anchor);
                int place = !entry.IsAfter ? Math.Max(anchor, 0) : anchor < 0 ? children.Length : anchor + 1;
                List<PlayerLoopSystem> grown = children.ToList();
                grown.Insert(place, new PlayerLoopSystem { type = entry.Marker, updateDelegate = entry.Run });
                system.subSystemList = grown.ToArray();
                return true;
            }
            for (int index = 0; index < children.Length; index++)
            {
                if (Insert(ref children[index], entry))
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>
        /// Marks the phase just before every <c>FixedUpdate</c> of a script, in the loop and in the profiler.
        /// </summary>
        public struct BeforeFixed
        {
        }

        /// <summary>Marks the phase just after them, ahead of physics.</summary>
        public struct OnFixed
        {
        }

        /// <summary>Marks the phase after physics.</summary>
        public struct AfterFixed
        {
        }

        /// <summary>Marks the phase just before every <c>Update</c> of a script.</summary>
        public struct BeforeUpdate
        {
        }

        /// <summary>Marks the phase just after them.</summary>
        public struct OnUpdate
        {
        }

        /// <summary>Marks the phase after every <c>LateUpdate</c>.</summary>
        public struct AfterUpdate
        {
        }

        private sealed class Entry
        {
            private readonly Phase phase;

            public Entry(Type marker, Phase phase, Type parent, Type? anchor, bool isAfter) =>
                (Marker, this.phase, Parent, Anchor, IsAfter) = (marker, phase, parent, anchor, isAfter);

            public Type Marker { get; }

            public Type Parent { get; }

            public Type? Anchor { get; }

            public bool IsAfter { get; }

            public void Run()
            {
                // The editor can go on running the loop after Play has ended.
                if (Application.isPlaying && GameFramework.IsRunning && GameFramework.Runtime.IsStarted)
                {
                    double seconds = phase <= Phase.AfterFixed ? Time.fixedDeltaTime : Time.deltaTime;
                    GameFramework.Runtime.RunPhase(
                        phase, new TimeSpan((long)Math.Round(seconds * TimeSpan.TicksPerSecond)));
                }
            }
        }
    }
}
