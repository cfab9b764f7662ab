#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// Undo and redo for a plain object, which Unity's own undo cannot hold. Push the model when it opens and after
    /// each edit. Each push stores JSON, so what comes back is always a fresh copy.
    /// </summary>
    public sealed unsafe class UndoHistory<T> : NativeObject
    {
        /// <summary>Makes an empty history, which forgets its oldest snapshots beyond so many steps or bytes.</summary>
        public UndoHistory(int maxSteps = 100, int maxBytes = 64 << 20)
            : base(Create(maxSteps, maxBytes))
        {
        }

        /// <summary>How many steps can be undone.</summary>
        public int UndoCount => (int)Info.undo_count;

        /// <summary>How many steps can be redone.</summary>
        public int RedoCount => (int)Info.redo_count;

        /// <summary>Whether <see cref="Undo"/> would work.</summary>
        public bool CanUndo => UndoCount > 0;

        /// <summary>Whether <see cref="Redo"/> would work.</summary>
        public bool CanRedo => RedoCount > 0;

        internal override bool OutlastsRun => true;

        private KeelUndoInfo Info
        {
            get
            {
                var info = new KeelUndoInfo { struct_size = (uint)sizeof(KeelUndoInfo) };
                Check(keel_undo_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>
        /// Records the model as it is now, and forgets what could be redone. An unchanged model adds nothing.
        /// </summary>
        public void Push(T model)
        {
            using var json = new Utf8(ObjectJson.Write(model, typeof(T)), nameof(model));
            Check(keel_undo_push(Handle, json.Bytes, json.Length));
        }

        /// <summary>Steps back, and gives a copy of the model as it was.</summary>
        public T Undo()
        {
            Check(keel_undo_step_back(Handle));
            return CopyCurrent();
        }

        /// <summary>Steps forward again, and gives a copy of the model.</summary>
        public T Redo()
        {
            Check(keel_undo_step_forward(Handle));
            return CopyCurrent();
        }

        /// <summary>A copy of the current snapshot, to abandon an edit with.</summary>
        public T CopyCurrent() =>
            (T)ObjectJson.Read(Calls.Text(
                (buffer, room, needed) => keel_undo_get_snapshot(Handle, buffer, room, needed), this), typeof(T))!;

        /// <summary>Forgets every snapshot.</summary>
        public void Clear() => Check(keel_undo_clear(Handle));

        private protected override int Destroy(ulong doomed) => keel_undo_destroy(doomed);

        private static ulong Create(int maxSteps, int maxBytes)
        {
            if (maxSteps < 1 || maxBytes < 1)
            {
                throw new System.ArgumentOutOfRangeException(
                    maxSteps < 1 ? nameof(maxSteps) : nameof(maxBytes), "It must be positive.");
            }
            KeelLibrary.Require();
            var options = new KeelUndoOptions
            {
                struct_size = (uint)sizeof(KeelUndoOptions),
                max_steps = (uint)maxSteps,
                max_bytes = (ulong)maxBytes,
            };
            ulong handle;
            Calls.Check(keel_undo_create(&options, &handle));
            return handle;
        }
    }
}
