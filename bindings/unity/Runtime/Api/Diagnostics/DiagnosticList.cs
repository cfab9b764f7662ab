#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The list that a call which reads data files fills.</summary>
    internal readonly unsafe ref struct DiagnosticList
    {
        public readonly ulong Handle;

        private DiagnosticList(ulong handle) => Handle = handle;

        public static DiagnosticList Create()
        {
            KeelLibrary.Require();
            ulong handle;
            Calls.Check(keel_diagnostics_create(&handle));
            return new DiagnosticList(handle);
        }

        /// <summary>
        /// The warnings of a call that worked. Errors in the data throw <see cref="BadDataException"/>.
        /// </summary>
        public IReadOnlyList<Diagnostic> Conclude(int status)
        {
            Exception? refusal = status == KEEL_OK ? null : Calls.Refusal(status);
            nuint count;
            Calls.Check(keel_diagnostics_get_count(Handle, &count));
            var all = new Diagnostic[count];
            for (nuint index = 0; index < count; index++)
            {
                all[index] = new Diagnostic(Handle, index);
            }
            if (refusal is KeelException
                && (status == KEEL_ERROR_BAD_DATA || all.Any(one => one.Severity == Severity.Error)))
            {
                throw new BadDataException((KeelStatus)status, refusal.Message, all);
            }
            return refusal is null ? all : throw refusal;
        }

        public static void Log(IEnumerable<Diagnostic> warnings)
        {
            foreach (Diagnostic warning in warnings)
            {
                KeelLog.Write(KeelLogLevel.Warning, warning.ToString());
            }
        }

        public static T Logged<T>(T result, IEnumerable<Diagnostic> warnings)
        {
            Log(warnings);
            return result;
        }

        public void Dispose() => _ = keel_diagnostics_destroy(Handle);
    }
}
