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
                Runtime.Await(keel_world_record(Handle, bytes, (nuint)note.Length), this, KEEL_STEP_RECORDED);
            }
        }

        /// <summary>
        /// Ends the recording, and gives the replay's bytes. Inside a step, use <see cref="StopRecordingToFile"/>.
        /// </summary>
        public byte[] StopRecording()
        {
            RefuseInPass("StopRecording cannot give bytes inside a step; use StopRecordingToFile");
            byte[] file = Array.Empty<byte>();
            EndRecording(new FileOrder(bytes => file = bytes, null));
            return file;
        }

        /// <summary>Ends the recording, and writes the replay to a file.</summary>
        public void StopRecordingToFile(string path) =>
            EndRecording(new FileOrder(null, Calls.NotNull(path, nameof(path))));

        /// <summary>Ends the playing of a replay, so that the game can be taken over from there.</summary>
        public void StopReplay()
        {
            if (IsReplaying)
            {
                Runtime.Request(keel_world_end_replay(Handle));
            }
        }

        private void EndRecording(FileOrder order)
        {
            if (Runtime.IsRepeating)
            {
                return;
            }
            if (!IsRecording || replayOrders.Count > 0)
            {
                throw new KeelException(KeelStatus.WrongState, $"`{Name}` is not recording a replay");
            }
            Check(keel_world_end_replay(Handle));
            Await(order, replayOrders, KEEL_STEP_RECORDED);
        }
    }
}
