#nullable enable
using System;
using System.Collections.Generic;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>An aspect, or a field inside one, such as <c>Health.Max</c>.</summary>
    public sealed unsafe class Field
    {
        internal Field(Knowledge knowledge, uint id) => (Knowledge, Id) = (knowledge, id);

        /// <summary>The knowledge that it is in.</summary>
        public Knowledge Knowledge { get; }

        /// <summary>Its id in that knowledge, from 1.</summary>
        public uint Id { get; }

        /// <summary>The last name of its path.</summary>
        public string Name => Knowledge.NameOf(KEEL_KNOWLEDGE_NAME_FIELD, Id);

        /// <summary>Its dotted path.</summary>
        public string Path => Knowledge.NameOf(KEEL_KNOWLEDGE_NAME_FIELD_PATH, Id);

        /// <summary>The field that holds it; null for an aspect.</summary>
        public Field? Parent => Info.parent is uint parent and not 0 ? Knowledge.GetField(parent) : null;

        /// <summary>What all its values can be read as, if there is such a kind.</summary>
        public ValueKind Kind => (ValueKind)Info.kind;

        /// <summary>Whether a schema declares it. If not, its kind is inferred.</summary>
        public bool IsDeclared => Info.declared != 0;

        /// <summary>The fields directly inside it.</summary>
        public IReadOnlyList<Field> Fields => Array.ConvertAll(
            Calls.List<uint>((buffer, room, needed) => keel_knowledge_list_fields(
                Knowledge.Handle, Id, buffer, room, needed), Knowledge),
            Knowledge.GetField);

        private KeelFieldInfo Info
        {
            get
            {
                var info = new KeelFieldInfo { struct_size = (uint)sizeof(KeelFieldInfo) };
                Knowledge.Check(keel_knowledge_get_field_info(Knowledge.Handle, Id, &info));
                return info;
            }
        }

        /// <summary>Reads it for many beings in one call, and gives their number.</summary>
        /// <param name="concept">Whose members to read, in order of id; null for every being.</param>
        /// <param name="values">Where the values go. A uint also takes a reference, as its being's id.</param>
        /// <param name="present">Gets whether each being has the field. If it is left out, they all must.</param>
        public int Read(Concept? concept, Numbers values, Span<bool> present = default)
        {
            nuint count;
            uint conceptId = concept?.IdIn(Knowledge, nameof(concept)) ?? 0;
            fixed (byte* first = values)
            fixed (bool* flags = present)
            {
                KeelArray cells = values.Describe(first), marks = Element<byte>.Describe((byte*)flags, present.Length);
                Knowledge.Check(keel_knowledge_read_column(
                    Knowledge.Handle, conceptId, Id, &cells, flags is null ? null : &marks, &count));
            }
            return (int)count;
        }

        /// <summary>Its dotted path.</summary>
        public override string ToString() => Path;

        internal uint IdIn(Knowledge expected, string parameter) =>
            expected == Knowledge ? Id : throw new ArgumentException("The field is of another knowledge.", parameter);
    }
}
