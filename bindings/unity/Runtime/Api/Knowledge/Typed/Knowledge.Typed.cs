#nullable enable
using System;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Keel
{
    public sealed partial class Knowledge
    {
        private readonly Schema? givenSchema;
        private SlotCache<AspectPool> pools;
        private SlotCache<ConceptMembers> concepts;

        /// <summary>The structs that stand for its aspects and concepts.</summary>
        public Schema Schema => givenSchema ?? Schema.Discovered;

        /// <summary>
        /// The beings of a concept: <c>knowledge.Of&lt;Creature&gt;().At&lt;Hero&gt;().Take&lt;Health&gt;().Max</c>.
        /// </summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ConceptView<TConcept> Of<TConcept>() where TConcept : struct, IConcept
        {
            int slot = TypeSlot<TConcept>.Index;
            return new ConceptView<TConcept>(
                concepts[slot] ?? concepts.Keep(slot, new ConceptMembers(this, typeof(TConcept))));
        }

        /// <summary>
        /// Reads every aspect of the <see cref="Schema"/> for every being now, as on a loading screen, so that no later
        /// read allocates.
        /// </summary>
        public void Preload()
        {
            foreach (AspectPool pool in SchemaPools())
            {
                for (uint being = 1; being <= BeingCount; being++)
                {
                    pool.Has(being);
                }
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal AspectPool<TAspect> Pool<TAspect>() where TAspect : struct
        {
            _ = Handle;
            int slot = TypeSlot<TAspect>.Index;
            return (AspectPool<TAspect>)(pools[slot] ?? pools.Keep(slot, new AspectPool<TAspect>(this)));
        }

        // A generic method is reached from a Type once for each aspect, and from then on by virtual calls.
        internal AspectPool[] SchemaPools() => Schema.Aspects
            .Select(aspect => ((IPoolFinder)Activator.CreateInstance(typeof(PoolFinder<>).MakeGenericType(aspect)))
                .Find(this))
            .Where(pool => pool.IsInData)
            .ToArray();

        private interface IPoolFinder
        {
            AspectPool Find(Knowledge knowledge);
        }

        private readonly struct PoolFinder<TAspect> : IPoolFinder where TAspect : struct
        {
            public AspectPool Find(Knowledge knowledge) => knowledge.Pool<TAspect>();
        }
    }
}
