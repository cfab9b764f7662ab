#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// The resolved game database, which a <see cref="Pipeline"/> builds. It never changes, so any number of threads
    /// read it at once.
    /// </summary>
    public sealed unsafe partial class Knowledge : NativeObject
    {
        private readonly KeelKnowledgeInfo info;

        // One object for each id, so that they compare equal however they were found.
        private readonly ConcurrentDictionary<uint, Concept> conceptsById = new();
        private readonly ConcurrentDictionary<uint, Field> fieldsById = new();

        internal Knowledge(ulong handle, Schema? schema)
            : base(handle)
        {
            var read = new KeelKnowledgeInfo { struct_size = (uint)sizeof(KeelKnowledgeInfo) };
            Check(keel_knowledge_get_info(handle, &read));
            info = read;
            givenSchema = schema;
        }

        /// <summary>How many beings there are. Their ids run from 1 to this.</summary>
        public int BeingCount => (int)info.being_count;

        /// <summary>Every being, in order of id.</summary>
        public IEnumerable<Being> Beings => Ids(info.being_count).Select(id => new Being(this, id));

        /// <summary>Every concept that is declared or has a member.</summary>
        public IReadOnlyList<Concept> Concepts => Ids(info.concept_count).Select(GetConcept).ToArray();

        /// <summary>Every aspect.</summary>
        public IReadOnlyList<Field> Aspects => GetField(0).Fields;

        /// <summary>The base game and the mods, in the order that they applied.</summary>
        public IReadOnlyList<(string Name, string Version)> Sources =>
            Ids(info.source_count).Select(id =>
                (NameOf(KEEL_KNOWLEDGE_NAME_SOURCE, id), NameOf(KEEL_KNOWLEDGE_NAME_SOURCE_VERSION, id))).ToArray();

        /// <summary>The values that one mod wrote and a later one threw away, without depending on it.</summary>
        public IReadOnlyList<Conflict> Conflicts =>
            Ids(info.conflict_count).Select(id => new Conflict(this, id - 1)).ToArray();

        /// <summary>A hash of all beings, their concepts and values, for players to compare before a match.</summary>
        public ulong ContentHash
        {
            get
            {
                ulong hash;
                Check(keel_knowledge_get_hash(Handle, &hash));
                return hash;
            }
        }

        /// <summary>How to make it again, if it came from an asset in the editor.</summary>
        internal Lineage? Lineage { get; set; }

        /// <summary>
        /// The value at a path that starts with a being, such as <c>Goblin.Loot[2].Item</c>. It may not exist.
        /// </summary>
        public Value this[string path] => FindValue(0, path);

        /// <summary>Opens the bytes that <see cref="Bake"/> or <c>keel bake</c> wrote, without parsing.</summary>
        /// <param name="baked">The bytes, which are copied.</param>
        /// <param name="schema">The aspects that materializers apply; by default
        /// <see cref="Schema.Discovered"/>.</param>
        public static Knowledge Open(ReadOnlySpan<byte> baked, Schema? schema = null)
        {
            KeelLibrary.Require();
            ulong handle;
            fixed (byte* bytes = baked)
            {
                Calls.Check(keel_knowledge_open_bytes(bytes, (nuint)baked.Length, &handle));
            }
            return new Knowledge(handle, schema);
        }

        /// <summary>As <see cref="Open"/>, from a file.</summary>
        public static Knowledge OpenFile(string path, Schema? schema = null)
        {
            KeelLibrary.Require();
            using var text = new Utf8(path, nameof(path));
            ulong handle;
            Calls.Check(keel_knowledge_open_path(text.Bytes, text.Length, &handle));
            return new Knowledge(handle, schema);
        }

        /// <summary>All of it as bytes, to ship in a build.</summary>
        public byte[] Bake() =>
            Calls.List<byte>((buffer, room, needed) => keel_knowledge_bake(Handle, buffer, room, needed), this);

        /// <summary>The being with an id, as a table's column holds it. Zero gives no being.</summary>
        public Being GetBeing(uint id) => id <= info.being_count
            ? (id == 0 ? default : new Being(this, id))
            : throw new KeelException(KeelStatus.NotFound, $"there is no being with the id {id}");

        /// <summary>The being with a name, in any letter case, or else the one that was renamed from it.</summary>
        public Being FindBeing(string name) =>
            TryFindBeing(name, out Being being) ? being : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindBeing"/>, but false if there is none.</summary>
        public bool TryFindBeing(string name, out Being being)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            being = Found(keel_knowledge_find_being(Handle, text.Bytes, text.Length, &id))
                ? new Being(this, id)
                : default;
            return being.Exists;
        }

        /// <summary>The concept with a name, given without its <c>$</c>.</summary>
        public Concept FindConcept(string name) =>
            TryFindConcept(name, out Concept? concept) ? concept : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindConcept"/>, but false if there is none.</summary>
        public bool TryFindConcept(string name, [NotNullWhen(true)] out Concept? concept)
        {
            using var text = new Utf8(name, nameof(name));
            uint id;
            concept = Found(keel_knowledge_find_concept(Handle, text.Bytes, text.Length, &id))
                ? GetConcept(id)
                : null;
            return concept is not null;
        }

        /// <summary>
        /// The aspect or field at a dotted path, such as <c>Health.Max</c>. Find it once, and keep it.
        /// </summary>
        public Field FindField(string path) =>
            TryFindField(path, out Field? field) ? field : throw Calls.Refusal(KEEL_ERROR_NOT_FOUND);

        /// <summary>As <see cref="FindField"/>, but false if no being has it and no schema declares it.</summary>
        public bool TryFindField(string path, [NotNullWhen(true)] out Field? field)
        {
            using var text = new Utf8(path, nameof(path));
            uint id;
            field = Found(keel_knowledge_find_field(Handle, 0, text.Bytes, text.Length, &id))
                ? GetField(id)
                : null;
            return field is not null;
        }

        /// <summary>
        /// The beings that differ from those of an older build: the added and changed, then the removed. One that is
        /// not listed may still have a new id.
        /// </summary>
        public IReadOnlyList<BeingChange> GetChangesSince(Knowledge old)
        {
            Calls.NotNull(old, nameof(old));
            KeelBeingChange[] changes = Calls.List<KeelBeingChange>(
                (buffer, room, needed) =>
                    keel_knowledge_list_changes(
                        Handle, old.Handle, buffer, room, (nuint)sizeof(KeelBeingChange), needed).Keeping(old),
                this);
            return Array.ConvertAll(
                changes, one =>
                    new BeingChange((BeingChangeKind)one.kind, old.GetBeing(one.old_being), GetBeing(one.new_being)));
        }

        internal Concept GetConcept(uint id) => conceptsById.GetOrAdd(id, (key, home) => new Concept(home, key), this);

        internal Field GetField(uint id) => fieldsById.GetOrAdd(id, (key, home) => new Field(home, key), this);

        internal string NameOf(uint which, uint id) =>
            Calls.Text(
                (buffer, room, needed) => keel_knowledge_get_name(Handle, which, id, buffer, room, needed), this);

        internal Value FindValue(uint from, string path)
        {
            using var text = new Utf8(path, nameof(path));
            uint id;
            return Found(keel_knowledge_find_value(Handle, from, text.Bytes, text.Length, &id))
                ? new Value(this, id)
                : Value.Missing(path);
        }

        private protected override int Destroy(ulong doomed) => keel_knowledge_destroy(doomed);

        private static IEnumerable<uint> Ids(uint count) => Enumerable.Range(1, (int)count).Select(id => (uint)id);
    }
}
