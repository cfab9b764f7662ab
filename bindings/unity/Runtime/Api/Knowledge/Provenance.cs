#nullable enable
using System;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What happened to a value.</summary>
    public enum OriginAction : uint
    {
        /// <summary>A value was given.</summary>
        Set = KEEL_ORIGIN_SET,

        /// <summary>The schema's default was taken.</summary>
        Default = KEEL_ORIGIN_DEFAULT,

        /// <summary><c>$mul</c>.</summary>
        Multiply = KEEL_ORIGIN_MUL,

        /// <summary><c>$add</c>.</summary>
        Add = KEEL_ORIGIN_ADD,

        /// <summary><c>$remove</c>.</summary>
        Remove = KEEL_ORIGIN_REMOVE,

        /// <summary><c>$append</c>, or a list under the <c>fieldPatch</c> policy.</summary>
        Append = KEEL_ORIGIN_APPEND,

        /// <summary><c>null</c>.</summary>
        Unset = KEEL_ORIGIN_UNSET,
    }

    /// <summary>How a being differs between two knowledges.</summary>
    public enum BeingChangeKind : uint
    {
        /// <summary>Only the new one has it.</summary>
        Added = KEEL_BEING_ADDED,

        /// <summary>Only the old one has it.</summary>
        Removed = KEEL_BEING_REMOVED,

        /// <summary>Its name, concepts or values differ.</summary>
        Changed = KEEL_BEING_CHANGED,
    }

    /// <summary>A being that differs between two knowledges.</summary>
    public readonly struct BeingChange
    {
        internal BeingChange(BeingChangeKind kind, Being old, Being current) => (Kind, Old, New) = (kind, old, current);

        /// <summary>How it differs.</summary>
        public BeingChangeKind Kind { get; }

        /// <summary>It in the old knowledge, or no being.</summary>
        public Being Old { get; }

        /// <summary>It in the new knowledge, or no being.</summary>
        public Being New { get; }
    }

    /// <summary>A place in the data.</summary>
    public sealed class DataPlace
    {
        internal DataPlace(Func<uint, string> text, uint line, uint column)
        {
            (Source, File, Being) =
                (text(KEEL_ORIGIN_TEXT_SOURCE), text(KEEL_ORIGIN_TEXT_FILE), text(KEEL_ORIGIN_TEXT_BEING));
            (Line, Column) = ((int)line, (int)column);
        }

        /// <summary>The name of the source; nothing for a schema in code.</summary>
        public string Source { get; }

        /// <summary>The file.</summary>
        public string File { get; }

        /// <summary>The being in whose text it stands: an ancestor if the value is inherited.</summary>
        public string Being { get; }

        /// <summary>The line, from 1; zero if it is unknown.</summary>
        public int Line { get; }

        /// <summary>The column in characters, from 1; zero if it is unknown.</summary>
        public int Column { get; }

        /// <summary><c>FILE:LINE:COLUMN</c>.</summary>
        public override string ToString() => $"{File}:{Line}:{Column}";
    }

    /// <summary>One thing that happened to a value.</summary>
    public sealed unsafe class Origin
    {
        private Origin(KeelOrigin raw, Func<uint, string> text) =>
            (Action, Place, Result) =
                ((OriginAction)raw.action, new DataPlace(text, raw.line, raw.column), text(KEEL_ORIGIN_TEXT_SUBJECT));

        /// <summary>What happened.</summary>
        public OriginAction Action { get; }

        /// <summary>Where it is written.</summary>
        public DataPlace Place { get; }

        /// <summary>The value after it, in short.</summary>
        public string Result { get; }

        internal static Origin[] All(Being being, uint field)
        {
            Knowledge home = being.Knowledge;
            KeelOrigin[] all = Calls.List<KeelOrigin>(
                (buffer, room, needed) =>
                    keel_knowledge_list_origins(
                        home.Handle, being.Id, field, buffer, room, (nuint)sizeof(KeelOrigin), needed),
                home);
            string Text(int index, uint which) => Calls.Text(
                (buffer, room, needed) =>
                    keel_knowledge_get_origin_text(
                        home.Handle, being.Id, field, (nuint)index, which, buffer, room, needed),
                home);
            return all.Select((raw, index) => new Origin(raw, which => Text(index, which))).ToArray();
        }
    }

    /// <summary>A value that one mod wrote and a later one threw away, without depending on it.</summary>
    public sealed unsafe class Conflict
    {
        internal Conflict(Knowledge home, uint index)
        {
            string Text(uint ofWinner, uint which) => Calls.Text(
                (buffer, room, needed) =>
                    keel_knowledge_get_conflict_text(home.Handle, (nuint)index, ofWinner, which, buffer, room, needed),
                        home);

            var raw = new KeelConflict { struct_size = (uint)sizeof(KeelConflict) };
            home.Check(keel_knowledge_get_conflict(home.Handle, (nuint)index, &raw));
            Field = Text(1, KEEL_ORIGIN_TEXT_SUBJECT);
            Loser = new DataPlace(which => Text(0, which), raw.loser_line, raw.loser_column);
            Winner = new DataPlace(which => Text(1, which), raw.winner_line, raw.winner_column);
        }

        /// <summary>The dotted path of the field.</summary>
        public string Field { get; }

        /// <summary>The earlier mod's value.</summary>
        public DataPlace Loser { get; }

        /// <summary>The later mod's value.</summary>
        public DataPlace Winner { get; }
    }
}
