#nullable enable
using System;
using System.Diagnostics;
using System.Text;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // The library never calls C#: this part pulls its steps, and reports those that fail.
    public sealed unsafe partial class GameRuntime
    {
        private byte[] attached = new byte[256];
        private volatile bool isPulling;
        private bool isDisposing;

        // What a step threw, until the library's report of it comes round.
        private Exception? thrown;

        // The notice that a call outside a pass is waiting for, and why it will not come.
        private (ulong Request, uint Notice, KeelException? Refusal, Exception? Cause) awaited;

        internal bool IsInPass => isPulling;

        /// <summary>Whether a tick is running again, whose files and modes its first run asked for.</summary>
        internal bool IsRepeating { get; private set; }

        /// <summary>The id of the last request that this thread made.</summary>
        internal static ulong LastRequest()
        {
            ulong request;
            Calls.Check(keel_last_request(&request));
            return request;
        }

        /// <summary>
        /// Checks a call that queued a request or opened a pass, and serves it unless a pass is running.
        /// </summary>
        internal void Request(int status)
        {
            Check(status);
            Serve();
        }

        /// <summary>
        /// As <see cref="Request"/>, but outside a pass it throws if the request ends in a failure and not in its
        /// notice.
        /// </summary>
        internal void Await(int status, uint notice)
        {
            Check(status);
            if (isPulling)
            {
                return;
            }
            awaited = (LastRequest(), notice, null, null);
            try
            {
                Serve();
                if (awaited.Refusal is KeelException refusal)
                {
                    throw refusal;
                }
            }
            finally
            {
                awaited = default;
            }
        }

        /// <summary>Makes requests wait as they do in a step, or lets them go, and says how it was before.</summary>
        internal bool Hold(bool isHeld)
        {
            bool wasHeld = isPulling;
            isPulling = isHeld;
            return wasHeld;
        }

        internal void Serve()
        {
            if (isPulling)
            {
                return;
            }
            Pull();
            if (isDisposing)
            {
                base.Dispose(true);
            }
            else
            {
                Worlds.RaiseEvents();
            }
        }

        /// <summary>Reports what a listener threw, which the library has no step for.</summary>
        internal void ReportListener(Exception exception, GameWorld? world) =>
            Report(new Failure(
                KeelStatus.HostFailed, $"a listener failed: {exception.Message}", exception, null, world, 0));

        internal ReadOnlySpan<byte> ReadAttached(in KeelStep step)
        {
            if (step.size == 0)
            {
                return default;
            }
            // A save's bytes are many, and are not worth keeping room for.
            const int MostKept = 1 << 20;
            byte[] room = attached;
            Calls.Reserve(ref room, (nuint)step.size);
            attached = room.Length <= MostKept || step.kind == KEEL_STEP_LOAD ? room : attached;
            fixed (byte* first = room)
            {
                Check(keel_step_read(Handle, first, (nuint)room.Length, null));
            }
            return room.AsSpan(0, (int)step.size);
        }

        private void Pull()
        {
            var step = new KeelStep { struct_size = (uint)sizeof(KeelStep) };
            (ulong handle, bool isClosed) = (Handle, false);
            isPulling = true;
            try
            {
                Check(keel_runtime_next(handle, &step));
                while (step.kind != KEEL_STEP_NONE)
                {
                    GameWorld? world = step.world == 0 ? null : Worlds.ByHandle(step.world);
                    IsRepeating = (step.flags & KEEL_STEP_FLAG_REPEAT) != 0 && step.kind < KEEL_STEP_FAILED;
                    try
                    {
                        Run(step, world);
                    }
                    catch (Exception exception)
                    {
                        Fail(step, world, exception);
                    }
                    Check(keel_runtime_next(handle, &step));
                }
                isClosed = true;
            }
            finally
            {
                (isPulling, IsRepeating) = (false, false);
                if (!isClosed)
                {
                    // The thread is being aborted, as by a domain reload, or the library has refused.
                    _ = keel_runtime_abort(handle);
                }
            }
        }

        private void Fail(in KeelStep step, GameWorld? world, Exception exception)
        {
            // A save whose receiver throws has not been kept.
            if (step.kind is >= KEEL_STEP_FAILED and not KEEL_STEP_SAVED)
            {
                ReportListener(exception, world);
                return;
            }
            thrown = exception;
            using var reason = new Utf8($"{exception.GetType().Name}: {exception.Message}", nameof(exception));
            Check(keel_step_fail(Handle, reason.Bytes, reason.Length));
        }

        private void Run(in KeelStep step, GameWorld? world)
        {
            Roster roster = world?.Roster ?? globals;
            if (step.kind == KEEL_STEP_FAILED)
            {
                HearFailure(step, world);
            }
            else if (step.subsystem == 0)
            {
                world?.Hear(step);
            }
            else if (step.kind == KEEL_STEP_INITIALIZE)
            {
                Initialize(step.subsystem, roster, world);
            }
            else if (step.kind == KEEL_STEP_DEINITIALIZE)
            {
                Deinitialize(step.subsystem, roster, world);
            }
            else if (MeasuresTime)
            {
                (GameSubsystem subsystem, long start) = (roster[step.subsystem], Stopwatch.GetTimestamp());
                Give(step, subsystem);
                subsystem.StopwatchTicks += Stopwatch.GetTimestamp() - start;
            }
            else
            {
                Give(step, roster[step.subsystem]);
            }
        }

        private void HearFailure(in KeelStep step, GameWorld? world)
        {
            string? subsystem = registrations.TryGetValue(step.subsystem, out Registration? known) ? known.Name : null;
            var failure = new Failure((KeelStatus)step.status, Encoding.UTF8.GetString(ReadAttached(step)), thrown,
                subsystem, world, (long)step.tick);
            thrown = null;
            if (step.id is KEEL_STEP_SAVED or KEEL_STEP_RECORDED)
            {
                world?.HearFailure(step.request);
            }
            awaited.Cause ??= failure.Exception;
            if (step.request == awaited.Request && step.id == awaited.Notice)
            {
                awaited.Refusal = new KeelException(failure.Status, failure.Message, awaited.Cause);
                return;
            }
            Report(failure);
        }

        private void Report(Failure failure)
        {
            KeelLog.Write(KeelLogLevel.Error, failure.Message, failure.Exception);
            try
            {
                Failed?.Invoke(failure);
            }
            catch (Exception exception)
            {
                KeelLog.Write(KeelLogLevel.Error, "a listener of Failed failed", exception);
            }
        }
    }
}
