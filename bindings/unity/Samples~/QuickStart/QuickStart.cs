#nullable enable
using System;
using Keel;
using Keel.Unity;
using UnityEngine;

namespace KeelQuickStart
{
    /// <summary>Opens the baked data and makes a world, which the player loop runs from then on.</summary>
    public sealed class QuickStart : MonoBehaviour
    {
        private Knowledge? knowledge;
        private GameWorld? world;

        private void Start()
        {
            knowledge = Resources.Load<KeelData>("QuickStart").OpenKnowledge();
            world = GameFramework.Runtime.Worlds.Create("Quick start", new WorldOptions { Knowledge = knowledge });
            world.StartSubsystem<Healing>();
        }

        private void OnDestroy()
        {
            world?.Dispose();
            knowledge?.Dispose();
        }
    }

    /// <summary>A concept. Every creature gets health.</summary>
    [GameConcept(typeof(Health))]
    public struct Creature : IConcept
    {
    }

    /// <summary>An aspect, which the data must fit.</summary>
    [GameAspect]
    public struct Health
    {
        /// <summary>The most hit points.</summary>
        [DataField(Min = 1, Default = 10)]
        public int Max;
    }

    /// <summary>A being. <c>keel gen csharp</c> can write these for you.</summary>
    public struct Hero : IBelongTo<Creature>
    {
    }

    /// <summary>A subsystem, which is found automatically. Without the attribute, it would start in every
    /// world.</summary>
    [SubsystemOptions(Start = StartMode.OnDemand)]
    public sealed class Healing : WorldSubsystem, IOnDay
    {
        private int hitPoints;

        /// <inheritdoc/>
        public void OnDay(in Tick tick)
        {
            int max = World.Knowledge.Of<Creature>().At<Hero>().Take<Health>().Max;
            hitPoints = Math.Min(hitPoints + 5, max);
            Debug.Log($"{World.Clock.Calendar.Format(tick.Date)}: the hero has {hitPoints} of {max} hit points");
        }
    }
}
