#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Saves and snapshots. Outside a step a failure throws; inside one it goes to GameRuntime.Failed.
    public sealed unsafe partial class GameWorld
    {
        // Who gets the bytes of each file that was asked for, by the id of its request.
        private readonly Dictionary<ulong, Action<byte[]>> receivers = new();

        /// <summary>
        /// Raised after a save, or the start of a replay, was loaded, with the losses that were accepted.
        /// </summary>
        public event Action<IReadOnlyList<string>>? Loaded;

        /// <summary>Raised with the slot after a rollback, and with 0 after a rewind or in the self-test.</summary>
        public event Action<int>? Restored;

        private delegate int Comparison(ulong world, void* file, nuint size, byte* buffer, nuint room, nuint* needed);

        /// <summary>
        /// Whether a restore failed half way. It then runs no tick and saves nothing, until a load or a restore
        /// succeeds.
        /// </summary>
        public bool IsTorn => Info.torn != 0;

        /// <summary>Saves it, and gives the file's bytes. Inside a step, use <see cref="RequestSave"/>.</summary>
        /// <param name="note">Anything that a load menu should show, such as a screenshot.</param>
        /// <param name="snapshot">The slot of a snapshot to save in place of the present.</param>
        public byte[] Save(ReadOnlySpan<byte> note = default, int? snapshot = null)
        {
            RefuseInPass(
                "inside a step a save waits for the end of the tick; use RequestSave or SaveFile");
            byte[] file = Array.Empty<byte>();
            RequestSave(bytes => file = bytes, note, snapshot);
            return file;
        }

        /// <summary>
        /// Saves it at once, or inside a step when the tick has ended, and hands over the file's bytes.
        /// </summary>
        public void RequestSave(Action<byte[]> saved, ReadOnlySpan<byte> note = default, int? snapshot = null)
        {
            Calls.NotNull(saved, nameof(saved));
            if (Runtime.IsRepeating)
            {
                return;
            }
            fixed (byte* bytes = note)
            {
                Receive(saved, KEEL_STEP_SAVED, snapshot is int slot
                    ? keel_world_save_snapshot(Handle, Calls.Count(slot, nameof(snapshot)), bytes, (nuint)note.Length)
                    : keel_world_save(Handle, bytes, (nuint)note.Length));
            }
        }

        /// <summary>
        /// Saves it to a file, whole or not at all: after a crash there is the old file or the new one.
        /// </summary>
        public void SaveFile(string path, ReadOnlySpan<byte> note = default, int? snapshot = null)
        {
            using var text = new Utf8(path, nameof(path));
            uint slot = Calls.Count(snapshot ?? 0, nameof(snapshot));
            if (Runtime.IsRepeating)
            {
                return;
            }
            fixed (byte* bytes = note)
            {
                Runtime.Await(
                    keel_world_save_path(Handle, text.Bytes, text.Length, slot, bytes, (nuint)note.Length),
                    KEEL_STEP_SAVED);
            }
        }

        /// <summary>Loads a save. If that fails, the world is as it was.</summary>
        /// <param name="file">The save.</param>
        /// <param name="acceptLosses">Whether to load even if it names content that is gone, which then becomes
        /// none.</param>
        public void Load(ReadOnlySpan<byte> file, bool acceptLosses = false) =>
            Load(file, LoadFlags(false, acceptLosses));

        /// <summary>Loads a save from a file.</summary>
        public void LoadFile(string path, bool acceptLosses = false) => LoadFile(path, LoadFlags(false, acceptLosses));

        /// <summary>
        /// What a save or a replay names that the world now lacks, or else whatever would stop its load. Nothing
        /// changes.
        /// </summary>
        public IReadOnlyList<string> GetLosses(ReadOnlySpan<byte> file) => Compare(file, keel_world_list_losses);

        /// <summary>
        /// What the world has that a save or a replay lacks, such as provinces, columns and parts. A load leaves these
        /// as a new game has them.
        /// </summary>
        public IReadOnlyList<string> GetAdditions(ReadOnlySpan<byte> file) => Compare(file, keel_world_list_additions);

        /// <summary>
        /// The mods that are new, gone, changed or moved since a save or a replay was made; none if the data gives the
        /// same game. The file's header is enough.
        /// </summary>
        public IReadOnlyList<string> GetDataChanges(ReadOnlySpan<byte> file) =>
            Compare(file, keel_world_list_data_changes);

        /// <summary>
        /// Gives it another knowledge, whole or not at all. Beings, terrains, countries and machines follow their
        /// names, in its snapshots too. Find beings, states and events again. Call it outside steps or in a phase.
        /// </summary>
        /// <param name="knowledge">The new knowledge.</param>
        /// <param name="acceptLosses">Whether to go on even if content that is in use is gone.</param>
        /// <exception cref="BadDataException">A machine, terrain or country has errors.</exception>
        public void Reload(Knowledge knowledge, bool acceptLosses = false)
        {
            using var list = DiagnosticList.Create();
            ulong given = Calls.NotNull(knowledge, nameof(knowledge)).Handle;
            int status = keel_world_reload(Handle, given, LoadFlags(false, acceptLosses), list.Handle);
            IReadOnlyList<Diagnostic> warnings = list.Conclude(status.Keeping(this).Keeping(knowledge));
            this.knowledge = knowledge;
            TableColumn.NoteReload();
            DiagnosticList.Log(warnings);
        }

        /// <summary>What <see cref="Reload"/> would lose. Nothing changes.</summary>
        public IReadOnlyList<string> GetReloadLosses(Knowledge knowledge)
        {
            ulong given = Calls.NotNull(knowledge, nameof(knowledge)).Handle;
            return Calls.Lines(Calls.Text(
                (buffer, room, needed) =>
                    keel_world_list_reload_losses(Handle, given, buffer, room, needed).Keeping(knowledge),
                this));
        }

        /// <summary>Keeps its state in memory, in place of what the slot (1 to 4,096) held.</summary>
        public void TakeSnapshot(int slot) =>
            Runtime.Await(keel_world_snapshot(Handle, Calls.Count(slot, nameof(slot))), KEEL_STEP_SNAPSHOT_TAKEN);

        /// <summary>Rolls it back to a snapshot, waiting commands included.</summary>
        public void RestoreSnapshot(int slot) =>
            Runtime.Await(keel_world_restore(Handle, Calls.Count(slot, nameof(slot))), KEEL_STEP_RESTORED);

        /// <summary>Notes that a request has failed, so that its file will not come.</summary>
        internal void HearFailure(ulong request) => receivers.Remove(request);

        private static uint LoadFlags(bool isReplay, bool acceptLosses) =>
            (isReplay ? KEEL_LOAD_REPLAY : 0) | (acceptLosses ? KEEL_LOAD_ACCEPT_LOSSES : 0);

        private void Load(ReadOnlySpan<byte> file, uint flags)
        {
            fixed (byte* bytes = file)
            {
                Runtime.Await(keel_world_load_bytes(Handle, bytes, (nuint)file.Length, flags), KEEL_STEP_LOADED);
            }
        }

        private void LoadFile(string path, uint flags)
        {
            using var text = new Utf8(path, nameof(path));
            Runtime.Await(keel_world_load_path(Handle, text.Bytes, text.Length, flags), KEEL_STEP_LOADED);
        }

        private void RefuseInPass(string why)
        {
            if (Runtime.IsInPass)
            {
                throw new KeelException(KeelStatus.Busy, why);
            }
        }

        private string[] Compare(ReadOnlySpan<byte> file, Comparison list)
        {
            fixed (byte* pinned = file)
            {
                byte* bytes = pinned;
                nuint size = (nuint)file.Length;
                return Calls.Lines(
                    Calls.Text((buffer, room, needed) => list(Handle, bytes, size, buffer, room, needed), this));
            }
        }

        /// <summary>Checks a call that requested a file, and has the file's bytes go to the receiver.</summary>
        private void Receive(Action<byte[]> receiver, uint notice, int status)
        {
            Check(status);
            receivers[GameRuntime.LastRequest()] = receiver;
            Runtime.Await(status, notice);
        }

        private void HearSaves(in KeelStep step)
        {
            switch (step.kind)
            {
                case KEEL_STEP_SAVED or KEEL_STEP_RECORDED when receivers.Remove(step.request, out var receiver):
                    receiver(Runtime.ReadAttached(step).ToArray());
                    break;
                case KEEL_STEP_RECORDED when (step.flags & KEEL_STEP_FLAG_WRITTEN) == 0:
                    RecordingCutShort?.Invoke(Runtime.ReadAttached(step).ToArray());
                    break;
                case KEEL_STEP_LOADED:
                    Loaded?.Invoke(Calls.Lines(Encoding.UTF8.GetString(Runtime.ReadAttached(step))));
                    break;
                case KEEL_STEP_RESTORED:
                    Restored?.Invoke((int)step.id);
                    break;
                case KEEL_STEP_REPLAY_ENDED:
                    ReplayEnded?.Invoke();
                    break;
                default:
                    break;
            }
        }
    }
}
