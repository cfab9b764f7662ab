#nullable enable
using System;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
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
}
