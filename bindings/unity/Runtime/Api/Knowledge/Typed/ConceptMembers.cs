#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Keel
{
    /// <summary>What a <see cref="ConceptView{TConcept}"/> remembers.</summary>
    internal sealed class ConceptMembers
    {
        private readonly string name;
        private uint[] marked = Array.Empty<uint>();

        public ConceptMembers(Knowledge knowledge, Type concept)
        {
            (Knowledge, name) = (knowledge, DataNames.Of(concept));
            Ids = knowledge.TryFindConcept(name, out Concept? found) ? found.MemberIds() : Array.Empty<uint>();
        }

        public Knowledge Knowledge { get; }

        public uint[] Ids { get; }

        public bool Has(Being being) =>
            being.Exists && Array.BinarySearch(Ids, being.IdIn(Knowledge, nameof(being))) >= 0;

        public uint Require(Being being) =>
            Has(being)
                ? being.Id
                : throw new KeelException(KeelStatus.NotFound, $"`{being}` does not belong to `{name}`");

        /// <summary>The id of a marker type's being, or 0 if it has not been looked up.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public uint Marked(int slot)
        {
            uint[] known = marked;
            return (uint)slot < (uint)known.Length ? known[slot] : 0;
        }

        // Threads that race here can only lose an entry, which is then looked up again.
        public uint Mark(int slot, Type marker)
        {
            uint[] known = marked;
            Array.Resize(ref known, slot < known.Length ? known.Length : slot * 2 + 1);
            known[slot] = Require(Knowledge.FindBeing(DataNames.Of(marker)));
            Volatile.Write(ref marked, known);
            return known[slot];
        }
    }
}
