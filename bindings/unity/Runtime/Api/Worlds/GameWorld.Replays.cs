#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Replays. They fail as saves do.
    public sealed unsafe partial class GameWorld
    {
        /// <summary>Raised when a replay has been played to its end, and the clock is paused.</summary>
        public event Action? ReplayEnded;

        /// <summary>
        /// Raised with the replay so far when something other than <see cref="StopRecording"/>, such as a load, ends
        /// a recording.
        /// </summary>
        public event Action<byte[]>? RecordingCutShort;

        /// <summary>Whether a replay is being recorded.</summary>
        public bool IsRecording => Info.recording != 0;

        /// <summary>Whether a replay is being played.</summary>
        public bool IsReplaying => Info.replaying != 0;

        /// <summary>Loads a replay's start; the ticks that follow play it, and check its hashes.</summary>
        public void PlayReplay(ReadOnlySpan<byte> file, bool acceptLosses = false) =>
            Load(file, LoadFlags(true, acceptLosses));

        /// <summary>Plays a replay from a file.</summary>
        public void PlayReplayFile(string path, bool acceptLosses = false) =>
            LoadFile(path, LoadFlags(true, acceptLosses));

        /// <summary>Records a replay from here on, with a note for its header.</summary>
        public void StartRecording(ReadOnlySpan<byte> note = default)
        {
            fixed (byte* bytes = note)
            {
                Runtime.Await(keel_world_record(Handle, bytes, (nuint)note.Length), KEEL_STEP_RECORDED);
            }
        }

        /// <summary>
        /// Ends the recording, and gives the replay's bytes. Inside a step, use <see cref="StopRecordingToFile"/>.
        /// </summary>
        public byte[] StopRecording()
        {
            RefuseInPass("StopRecording cannot give bytes inside a step; use StopRecordingToFile");
            if (!IsRecording)
            {
                throw new KeelException(KeelStatus.WrongState, $"`{Name}` is not recording a replay");
            }
            byte[] file = Array.Empty<byte>();
            Receive(bytes => file = bytes, KEEL_STEP_RECORDED, keel_world_end_replay(Handle));
            return file;
        }

        /// <summary>Ends the recording, and writes the replay to a file. If that fails, it goes on.</summary>
        public void StopRecordingToFile(string path)
        {
            using var text = new Utf8(path, nameof(path));
            if (!Runtime.IsRepeating)
            {
                Runtime.Await(keel_world_save_recording(Handle, text.Bytes, text.Length), KEEL_STEP_RECORDED);
            }
        }

        /// <summary>Ends the playing of a replay, so that the game can be taken over from there.</summary>
        public void StopReplay()
        {
            if (IsReplaying)
            {
                Runtime.Request(keel_world_end_replay(Handle));
            }
        }
    }
}
