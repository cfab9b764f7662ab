#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// One thing in the game's data, such as a goblin: a member of concepts, with aspects. The default is no being.
    /// </summary>
    public readonly unsafe struct Being : IEquatable<Being>
    {
        private readonly Knowledge? knowledge;

        internal Being(Knowledge knowledge, uint id)
        {
            this.knowledge = knowledge;
            Id = id;
        }

        /// <summary>Its id in its knowledge, from 1; zero for no being.</summary>
        public uint Id { get; }

        /// <summary>False for no being, which is what a dangling reference gives.</summary>
        public bool Exists => Id != 0;

        /// <summary>The knowledge that it is in.</summary>
        public Knowledge Knowledge => knowledge ?? throw NoBeing();

        /// <summary>The first spelling of its name.</summary>
        public string Name => Knowledge.NameOf(KEEL_KNOWLEDGE_NAME_BEING, Id);

        /// <summary>The object of all its aspects.</summary>
        public Value Aspects => ValueOf(0);

        /// <summary>The concepts that it belongs to.</summary>
        public IReadOnlyList<Concept> Concepts
        {
            get
            {
                (Knowledge home, uint id) = (Knowledge, Id);
                uint[] ids = Calls.List<uint>((buffer, room, needed) => keel_knowledge_list_concepts(
                    home.Handle, id, buffer, room, needed), home);
                return Array.ConvertAll(ids, home.GetConcept);
            }
        }

        /// <summary>The beings that hold a reference to it.</summary>
        public IReadOnlyList<Being> Referrers
        {
            get
            {
                (Knowledge home, uint id) = (Knowledge, Id);
                uint[] ids = Calls.List<uint>((buffer, room, needed) => keel_knowledge_list_referrers(
                    home.Handle, id, buffer, room, needed), home);
                return Array.ConvertAll(ids, home.GetBeing);
            }
        }

        /// <summary>The value at a path such as <c>Loot[2].Item</c>. It may not exist.</summary>
        public Value this[string path] => Aspects[path];

        /// <summary>Its value for a field. It may not exist.</summary>
        public Value this[Field field] => ValueOf(IdOf(field));

        /// <summary>Whether they are the same being of the same knowledge.</summary>
        public static bool operator ==(Being left, Being right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Being left, Being right) => !left.Equals(right);

        /// <summary>
        /// One of its aspects. The first call reads the struct, and later ones only look it up, without entering the
        /// library.
        /// </summary>
        /// <exception cref="KeelException">It lacks the aspect, or a value does not fit its field.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref readonly TAspect Take<TAspect>() where TAspect : struct => ref Knowledge.Pool<TAspect>().Take(Id);

        /// <summary>As <see cref="Take"/>, but false if it lacks the aspect.</summary>
        public bool TryTake<TAspect>(out TAspect aspect) where TAspect : struct
        {
            bool has = Has<TAspect>();
            aspect = has ? Take<TAspect>() : default;
            return has;
        }

        /// <summary>Whether it has an aspect.</summary>
        public bool Has<TAspect>() where TAspect : struct => Knowledge.Pool<TAspect>().Has(Id);

        /// <summary>Whether it belongs to a concept.</summary>
        public bool Is<TConcept>() where TConcept : struct, IConcept => Knowledge.Of<TConcept>().Has(this);

        /// <summary>Whether it belongs to a concept.</summary>
        public bool Is(Concept concept)
        {
            uint isMember, id = Calls.NotNull(concept, nameof(concept)).IdIn(Knowledge, nameof(concept));
            Knowledge.Check(keel_knowledge_is_member(Knowledge.Handle, Id, id, &isMember));
            return isMember != 0;
        }

        /// <summary>A field that is exactly a whole number. Like each read by field, it takes constant time.</summary>
        public long GetInt(Field field)
        {
            long value;
            Knowledge.Check(keel_knowledge_get_int(Knowledge.Handle, Id, IdOf(field), &value));
            return value;
        }

        /// <summary>A field that is any number, as the nearest double.</summary>
        public double GetFloat(Field field)
        {
            double value;
            Knowledge.Check(keel_knowledge_get_float(Knowledge.Handle, Id, IdOf(field), &value));
            return value;
        }

        /// <summary>A field that is any number in fixed point's range.</summary>
        public Fixed GetFixed(Field field)
        {
            long bits;
            Knowledge.Check(keel_knowledge_get_fixed(Knowledge.Handle, Id, IdOf(field), &bits));
            return Fixed.FromBits(bits);
        }

        /// <summary>A field that is true or false.</summary>
        public bool GetBool(Field field)
        {
            uint value;
            Knowledge.Check(keel_knowledge_get_bool(Knowledge.Handle, Id, IdOf(field), &value));
            return value != 0;
        }

        /// <summary>The being that a field's reference or text names, or no being.</summary>
        public Being GetBeing(Field field)
        {
            uint target;
            Knowledge.Check(keel_knowledge_get_ref(Knowledge.Handle, Id, IdOf(field), &target));
            return Knowledge.GetBeing(target);
        }

        /// <summary>A field that is text or an enum's value, or the name that its reference stands for.</summary>
        public string GetString(Field field)
        {
            (Knowledge home, uint id, uint fieldId) = (Knowledge, Id, IdOf(field));
            return Calls.Text((buffer, room, needed) => keel_knowledge_get_string(
                home.Handle, id, fieldId, buffer, room, needed), home);
        }

        /// <summary>Each source, file and line that shaped a field, first to last.</summary>
        public IReadOnlyList<Origin> Explain(Field field) => Origin.All(this, IdOf(field));

        /// <inheritdoc/>
        public bool Equals(Being other) => Id == other.Id && knowledge == other.knowledge;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Being other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => (int)Id;

        /// <summary>Its name.</summary>
        public override string ToString() => knowledge is null || knowledge.IsDisposed ? "(no being)" : Name;

        internal uint IdIn(Knowledge expected, string parameter) =>
            expected == Knowledge ? Id : throw new ArgumentException("The being is of another knowledge.", parameter);

        internal Value ValueOf(uint field)
        {
            uint value;
            Knowledge.Check(keel_knowledge_get_value(Knowledge.Handle, Id, field, &value));
            return value == 0 ? default : new Value(Knowledge, value);
        }

        private static InvalidOperationException NoBeing() =>
            new InvalidOperationException("This is no being: a reference dangles, or was never set.");

        private uint IdOf(Field field) => Calls.NotNull(field, nameof(field)).IdIn(Knowledge, nameof(field));
    }
}
