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
        // Files come in the order that they were asked for.
        private readonly Queue<FileOrder> saveOrders = new();
        private readonly Queue<FileOrder> replayOrders = new();

        /// <summary>
        /// Raised after a save, or the start of a replay, was loaded, with the losses that were accepted.
        /// </summary>
        public event Action<IReadOnlyList<string>>? Loaded;

        /// <summary>Raised with the slot after a rollback.</summary>
        public event Action<int>? Restored;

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
        public void RequestSave(Action<byte[]> saved, ReadOnlySpan<byte> note = default, int? snapshot = null) =>
            Order(new FileOrder(Calls.NotNull(saved, nameof(saved)), null), note, snapshot);

        /// <summary>
        /// Saves it to a file, whole or not at all: after a crash there is the old file or the new one.
        /// </summary>
        public void SaveFile(string path, ReadOnlySpan<byte> note = default, int? snapshot = null) =>
            Order(new FileOrder(null, Calls.NotNull(path, nameof(path))), note, snapshot);

        /// <summary>Loads a save. If that fails, the world is as it was.</summary>
        /// <param name="file">The save.</param>
        /// <param name="acceptLosses">Whether to load even if it names content that is gone, which then becomes
        /// none.</param>
        public void Load(ReadOnlySpan<byte> file, bool acceptLosses = false) =>
            Load(file, LoadFlags(false, acceptLosses));

        /// <summary>Loads a save from a file.</summary>
        public void LoadFile(string path, bool acceptLosses = false) => LoadFile(path, LoadFlags(false, acceptLosses));

        /// <summary>What a save or a replay names that the world now lacks. Nothing changes.</summary>
        public IReadOnlyList<string> GetLosses(ReadOnlySpan<byte> file)
        {
            fixed (byte* pinned = file)
            {
                byte* bytes = pinned;
                nuint size = (nuint)file.Length;
                return Calls.Lines(Calls.Text(
                    (buffer, room, needed) => keel_world_list_losses(Handle, bytes, size, buffer, room, needed), this));
            }
        }

        /// <summary>Keeps its state in memory, in place of what the slot (1 to 4,096) held.</summary>
        public void TakeSnapshot(int slot) =>
            Runtime.Await(keel_world_snapshot(Handle, Calls.Count(slot, nameof(slot))), this, KEEL_STEP_SNAPSHOT_TAKEN);

        /// <summary>Rolls it back to a snapshot, waiting commands included.</summary>
        public void RestoreSnapshot(int slot) =>
            Runtime.Await(keel_world_restore(Handle, Calls.Count(slot, nameof(slot))), this, KEEL_STEP_RESTORED);

        /// <summary>Notes that a file which was asked for will not come.</summary>
        internal void HearFailure(uint notice) =>
            _ = (notice == KEEL_STEP_SAVED && saveOrders.TryDequeue(out _))
                || (notice == KEEL_STEP_RECORDED && replayOrders.TryDequeue(out _));

        private static uint LoadFlags(bool isReplay, bool acceptLosses) =>
            (isReplay ? KEEL_LOAD_REPLAY : 0) | (acceptLosses ? KEEL_LOAD_ACCEPT_LOSSES : 0);

        private void Load(ReadOnlySpan<byte> file, uint flags)
        {
            fixed (byte* bytes = file)
            {
                Runtime.Await(keel_world_load_bytes(Handle, bytes, (nuint)file.Length, flags), this, KEEL_STEP_LOADED);
            }
        }

        private void LoadFile(string path, uint flags)
        {
            using var text = new Utf8(path, nameof(path));
            Runtime.Await(keel_world_load_path(Handle, text.Bytes, text.Length, flags), this, KEEL_STEP_LOADED);
        }

        private void RefuseInPass(string why)
        {
            if (Runtime.IsInPass)
            {
                throw new KeelException(KeelStatus.Busy, why);
            }
        }

        private void Order(FileOrder order, ReadOnlySpan<byte> note, int? snapshot)
        {
            if (Runtime.IsRepeating)
            {
                return;
            }
            fixed (byte* bytes = note)
            {
                Check(snapshot is int slot
                    ? keel_world_save_snapshot(Handle, Calls.Count(slot, nameof(snapshot)), bytes, (nuint)note.Length)
                    : keel_world_save(Handle, bytes, (nuint)note.Length));
            }
            Await(order, saveOrders, KEEL_STEP_SAVED);
        }

        private void Await(FileOrder order, Queue<FileOrder> orders, uint notice)
        {
            order.IsAwaited = !Runtime.IsInPass;
            orders.Enqueue(order);
            Runtime.Await(KEEL_OK, this, notice);
            if (order.Refusal is not null)
            {
                throw order.Refusal;
            }
        }

        private void HearSaves(in KeelStep step)
        {
            switch (step.kind)
            {
                case KEEL_STEP_SAVED when saveOrders.TryDequeue(out FileOrder? order):
                    Deliver(order, step);
                    break;
                case KEEL_STEP_RECORDED when replayOrders.TryDequeue(out FileOrder? order):
                    Deliver(order, step);
                    break;
                case KEEL_STEP_RECORDED:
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

        private void Deliver(FileOrder order, in KeelStep step)
        {
            if (order.Path is null)
            {
                order.Receiver?.Invoke(Runtime.ReadAttached(step).ToArray());
                return;
            }
            using var path = new Utf8(order.Path, nameof(order));
            int status = keel_step_store(Runtime.Handle, path.Bytes, path.Length);
            if (status != KEEL_OK && order.IsAwaited)
            {
                order.Refusal = Calls.Refusal(status);
                return;
            }
            Check(status);
        }

        private sealed class FileOrder
        {
            public FileOrder(Action<byte[]>? receiver, string? path) => (Receiver, Path) = (receiver, path);

            public Action<byte[]>? Receiver { get; }

            public string? Path { get; }

            public bool IsAwaited { get; set; }

            public Exception? Refusal { get; set; }
        }
    }
}
