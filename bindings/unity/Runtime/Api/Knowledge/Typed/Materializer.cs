#nullable enable
using System;
using System.Linq;

namespace Keel
{
    /// <summary>Applies one kind of aspect to an entity.</summary>
    public delegate void AspectHandler<in TEntity, TAspect>(TEntity entity, in TAspect aspect) where TAspect : struct;

    /// <summary>
    /// Applies every aspect of a being to the game's own kind of entity, with no reflection and no boxing. Override
    /// <see cref="ApplyAspect"/> to treat all aspects alike, as an ECS does, or give each a handler with
    /// <see cref="On"/>.
    /// </summary>
    public class Materializer<TEntity>
    {
        private readonly Knowledge knowledge;
        private AspectPool[] pools;
        private SlotCache<Delegate> handlers;

        /// <summary>Makes one for the aspects of a knowledge's <see cref="Knowledge.Schema"/>.</summary>
        public Materializer(Knowledge knowledge)
        {
            this.knowledge = Calls.NotNull(knowledge, nameof(knowledge));
            pools = knowledge.SchemaPools();
        }

        /// <summary>
        /// Handles one aspect, which need not be in the schema, in place of <see cref="ApplyAspect"/>.
        /// </summary>
        public Materializer<TEntity> On<TAspect>(AspectHandler<TEntity, TAspect> handler) where TAspect : struct
        {
            if (!ReferenceEquals(
                handlers.Keep(TypeSlot<TAspect>.Index, Calls.NotNull(handler, nameof(handler))), handler))
            {
                throw new InvalidOperationException($"{typeof(TAspect).Name} has a handler already.");
            }
            pools = pools.Append(knowledge.Pool<TAspect>()).Distinct().ToArray();
            return this;
        }

        /// <summary>Applies each aspect that a being has.</summary>
        public void Apply(TEntity entity, Being being)
        {
            uint id = being.IdIn(knowledge, nameof(being));
            foreach (AspectPool pool in pools)
            {
                if (pool.Has(id))
                {
                    pool.Apply(this, entity, id);
                }
            }
        }

        /// <summary>Applies each aspect that a being has.</summary>
        public void Apply<TConcept>(TEntity entity, Being<TConcept> being) where TConcept : struct, IConcept =>
            Apply(entity, (Being)being);

        internal void Dispatch<TAspect>(TEntity entity, in TAspect aspect) where TAspect : struct
        {
            if (handlers[TypeSlot<TAspect>.Index] is AspectHandler<TEntity, TAspect> handler)
            {
                handler(entity, aspect);
            }
            else
            {
                ApplyAspect(entity, aspect);
            }
        }

        /// <summary>Applies an aspect that has no handler. By default it does nothing.</summary>
        protected virtual void ApplyAspect<TAspect>(TEntity entity, in TAspect aspect) where TAspect : struct
        {
        }
    }
}
