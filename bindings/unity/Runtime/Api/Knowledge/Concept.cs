#nullable enable
using System;
using System.Collections.Generic;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A kind that beings belong to, such as Creature.</summary>
    public sealed unsafe class Concept
    {
        internal Concept(Knowledge knowledge, uint id) => (Knowledge, Id) = (knowledge, id);

        /// <summary>The knowledge that it is in.</summary>
        public Knowledge Knowledge { get; }

        /// <summary>Its id in that knowledge, from 1.</summary>
        public uint Id { get; }

        /// <summary>Its name, without the <c>$</c>.</summary>
        public string Name => Knowledge.NameOf(KEEL_KNOWLEDGE_NAME_CONCEPT, Id);

        /// <summary>Its beings, in order of id.</summary>
        public IReadOnlyList<Being> Members => Array.ConvertAll(MemberIds(), Knowledge.GetBeing);

        /// <summary>Its name.</summary>
        public override string ToString() => Name;

        internal uint[] MemberIds() => Calls.List<uint>(
            (buffer, room, needed) =>
                keel_knowledge_list_members(Knowledge.Handle, Id, buffer, room, needed), Knowledge);

        internal uint IdIn(Knowledge expected, string parameter) =>
            expected == Knowledge ? Id : throw new ArgumentException("The concept is of another knowledge.", parameter);
    }
}
