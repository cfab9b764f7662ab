#nullable enable
using System;
using System.Runtime.CompilerServices;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// An object in Keel's library. Dispose it to free it at once; if you forget, the garbage collector does. Disposing
    /// twice does nothing, and any other use afterwards throws <see cref="ObjectDisposedException"/>. A part of another
    /// object ends with that one, and disposing the part does nothing.
    /// </summary>
    public abstract class NativeObject : IDisposable
    {
        private ulong handle;
        private NativeObject? owner;

        private protected NativeObject(ulong handle, NativeObject? owner = null)
        {
            this.handle = handle;
            this.owner = owner;
            if (owner is null)
            {
                LiveObjects.Add(handle, this);
            }
        }

        /// <summary>Frees an object that was never disposed. None of the game's code runs.</summary>
        ~NativeObject() => Dispose(false);

        /// <summary>Whether it, or its owner, is disposed.</summary>
        public bool IsDisposed => handle == 0 || (owner?.IsDisposed ?? false);

        /// <summary>Whether it is an editor tool's, which must outlast the Play run that it was made in.</summary>
        internal virtual bool OutlastsRun => false;

        internal ulong Handle
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => handle != 0 ? handle : throw Disposed();
        }

        /// <inheritdoc/>
        public void Dispose()
        {
            Dispose(true);
            if (IsDisposed)
            {
                GC.SuppressFinalize(this);
            }
        }

        /// <summary>Checks a call that took this object's handle, and keeps its finalizer off until then.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal void Check(int status)
        {
            Calls.Check(status);
            GC.KeepAlive(this);
        }

        /// <summary>As <see cref="Check"/>, but false for a name or an id that is not there.</summary>
        internal bool Found(int status) => Calls.Unless(KEEL_ERROR_NOT_FOUND, status.Keeping(this));

        /// <summary>As <see cref="Check"/>, but false for a buffer that is too small.</summary>
        internal bool Fitted(int status) => Calls.Unless(KEEL_ERROR_BUFFER_TOO_SMALL, status.Keeping(this));

        internal void GiveTo(NativeObject newOwner)
        {
            LiveObjects.Remove(handle);
            owner = newOwner;
        }

        /// <summary>Notes that the library has ended the object.</summary>
        internal void Forget()
        {
            LiveObjects.Remove(handle);
            handle = 0;
        }

        private protected abstract int Destroy(ulong doomed);

        /// <summary>Destroys the object, unless it is a part of another.</summary>
        /// <param name="disposing">False on the finalizer's thread.</param>
        private protected virtual void Dispose(bool disposing)
        {
            ulong doomed = handle;
            if (doomed == 0 || owner is not null)
            {
                return;
            }
            int status = Destroy(doomed);
            if (disposing && status == KEEL_ERROR_BUSY)
            {
                throw Calls.Refusal(status);
            }
            Forget();
        }

        private ObjectDisposedException Disposed() => new ObjectDisposedException(GetType().Name);
    }
}
