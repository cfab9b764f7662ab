#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What a load menu shows of a save or a replay, read without loading it.</summary>
    public sealed unsafe class SaveHeader
    {
        private SaveHeader(byte* file, nuint size)
        {
            FillCall<byte> Part(uint which, nuint index = 0) => (buffer, room, needed) =>
                keel_save_get_text(file, size, which, index, buffer, room, needed);

            var info = new KeelSaveInfo { struct_size = (uint)sizeof(KeelSaveInfo) };
            Calls.Check(keel_save_get_info(file, size, &info));
            (IsReplay, FormatVersion, Hash) = (info.replay != 0, (int)info.format_version, info.hash);
            (Tick, LastTick, HashedTick) = ((long)info.tick, (long)info.last_tick, (long)info.hashed_tick);
            (WorldName, DateText) = (Calls.Text(Part(KEEL_SAVE_TEXT_WORLD)), Calls.Text(Part(KEEL_SAVE_TEXT_DATE)));
            (Year, Month, Day, Hour) = (info.year, info.month, info.day, info.hour);
            Note = Calls.List<byte>((buffer, room, needed) => keel_save_get_note(file, size, buffer, room, needed));
            Sources = Enumerable.Range(0, (int)info.mod_count)
                .Select(index => (Calls.Text(Part(KEEL_SAVE_TEXT_MOD_NAME, (nuint)index)),
                    Calls.Text(Part(KEEL_SAVE_TEXT_MOD_VERSION, (nuint)index))))
                .ToArray();
        }

        /// <summary>Whether it is a replay.</summary>
        public bool IsReplay { get; }

        /// <summary>The version of the file format.</summary>
        public int FormatVersion { get; }

        /// <summary>The name of the world.</summary>
        public string WorldName { get; }

        /// <summary>The date, as the world's calendar wrote it.</summary>
        public string DateText { get; }

        /// <summary>The date's year, counted through zero whatever the eras.</summary>
        public int Year { get; }

        /// <summary>Its month, from 1.</summary>
        public int Month { get; }

        /// <summary>Its day of the month, from 1.</summary>
        public int Day { get; }

        /// <summary>Its hour of the day, from 0.</summary>
        public int Hour { get; }

        /// <summary>The tick of the saved state, which is where a replay starts.</summary>
        public long Tick { get; }

        /// <summary>The tick that a replay ends at. A save has its own.</summary>
        public long LastTick { get; }

        /// <summary>The last tick that was hashed before the saved state.</summary>
        public long HashedTick { get; }

        /// <summary>The world's hash at the end of that tick.</summary>
        public ulong Hash { get; }

        /// <summary>The game's note.</summary>
        public ReadOnlyMemory<byte> Note { get; }

        /// <summary>The sources of the world's knowledge, in load order.</summary>
        public IReadOnlyList<(string Name, string Version)> Sources { get; }

        /// <summary>Reads the header from a file's bytes, which need not go on past it.</summary>
        public static SaveHeader Read(ReadOnlySpan<byte> file)
        {
            fixed (byte* bytes = file)
            {
                return new SaveHeader(bytes, (nuint)file.Length);
            }
        }

        /// <summary>Reads only as much of a file as its header takes.</summary>
        public static SaveHeader ReadFile(string path)
        {
            using var text = new Utf8(path, nameof(path));
            byte* bytes = text.Bytes;
            nuint length = text.Length;
            return Read(
                Calls.List<byte>((buffer, room, needed) => keel_save_read_header(bytes, length, buffer, room, needed)));
        }
    }
}
