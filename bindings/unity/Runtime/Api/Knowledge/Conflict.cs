#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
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
