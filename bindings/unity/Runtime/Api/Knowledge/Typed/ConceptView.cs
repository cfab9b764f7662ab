#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Keel
{
    /// <summary>The beings of one concept, in order of id.</summary>
    public readonly struct ConceptView<TConcept> : IReadOnlyList<Being<TConcept>> where TConcept : struct, IConcept
    {
        private readonly ConceptMembers members;

        internal ConceptView(ConceptMembers members) => this.members = members;

        /// <summary>How many beings there are.</summary>
        public int Count => members.Ids.Length;

        /// <summary>Their ids, ascending.</summary>
        public ReadOnlySpan<uint> Ids => members.Ids;

        /// <summary>The being at a position, from 0.</summary>
        public Being<TConcept> this[int index] => Member(members.Ids[index]);

        /// <summary>The being that a marker type stands for. One outside the concept does not compile.</summary>
        /// <exception cref="KeelException">A mod has removed it, or taken it out of the concept.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Being<TConcept> At<TBeing>() where TBeing : struct, IBelongTo<TConcept>
        {
            uint known = members.Marked(TypeSlot<TBeing>.Index);
            return Member(known != 0 ? known : members.Mark(TypeSlot<TBeing>.Index, typeof(TBeing)));
        }

        /// <summary>The member with a name.</summary>
        public Being<TConcept> At(string name) => At(members.Knowledge.FindBeing(name));

        /// <summary>The member with an id, as a table's column holds it.</summary>
        public Being<TConcept> At(uint id) => At(members.Knowledge.GetBeing(id));

        /// <summary>A being as a member.</summary>
        public Being<TConcept> At(Being being) => Member(members.Require(being));

        /// <summary>As <see cref="At(string)"/>, but false if there is no such being or it is no member.</summary>
        public bool TryAt(string name, out Being<TConcept> being)
        {
            being = members.Knowledge.TryFindBeing(name, out Being found) && Has(found) ? Member(found.Id) : default;
            return being.Exists;
        }

        /// <summary>
        /// As <see cref="At{TBeing}"/>, but false if a mod has removed it or taken it out of the concept.
        /// </summary>
        public bool TryAt<TBeing>(out Being<TConcept> being) where TBeing : struct, IBelongTo<TConcept>
        {
            bool isMember = members.Marked(TypeSlot<TBeing>.Index) != 0 || TryAt(DataNames.Of(typeof(TBeing)), out _);
            being = isMember ? At<TBeing>() : default;
            return isMember;
        }

        /// <summary>Whether a being is a member.</summary>
        public bool Has(Being being) => members.Has(being);

        /// <summary>Goes through the members without allocating.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<Being<TConcept>> IEnumerable<Being<TConcept>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Being<TConcept> Member(uint id) => new Being<TConcept>(new Being(members.Knowledge, id));

        /// <summary>Goes through the members.</summary>
        public struct Enumerator : IEnumerator<Being<TConcept>>
        {
            private readonly ConceptView<TConcept> view;
            private int taken;

            internal Enumerator(ConceptView<TConcept> view)
            {
                this.view = view;
                taken = 0;
            }

            /// <inheritdoc/>
            public readonly Being<TConcept> Current => view[taken - 1];

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => ++taken <= view.Count;

            /// <inheritdoc/>
            public void Reset() => taken = 0;

            /// <inheritdoc/>
            public readonly void Dispose()
            {
            }
        }
    }
}
