#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Keel.Tests
{
    /// <summary>Checks, which throw with the line that made them.</summary>
    internal static class Expect
    {
        public static void That(bool holds, [CallerLineNumber] int line = 0) => Equal(true, holds, line);

        public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, actual))
            {
                throw Miss(line, expected, actual);
            }
        }

        /// <summary>Compares a list with its items written with spaces between them.</summary>
        public static void Items<T>(string expected, IEnumerable<T> actual, [CallerLineNumber] int line = 0) =>
            Equal(expected,
                string.Join(" ", actual.Select(item => Convert.ToString(item, CultureInfo.InvariantCulture))), line);

        public static void Items<T>(string expected, ReadOnlySpan<T> actual, [CallerLineNumber] int line = 0) =>
            Items(expected, actual.ToArray().AsEnumerable(), line);

        public static void Holds(string part, string? text, [CallerLineNumber] int line = 0)
        {
            if (text is null || !text.Contains(part))
            {
                throw Miss(line, $"a text with `{part}`", text);
            }
        }

        public static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T expected)
            {
                return expected;
            }
            throw Miss(line, typeof(T).Name, "no exception");
        }

        public static KeelException Refused(
            KeelStatus status, string part, Action action, [CallerLineNumber] int line = 0)
        {
            KeelException refusal = Throws<KeelException>(action, line);
            Equal((status, refusal.Message), (refusal.Status, refusal.Message), line);
            Holds(part, refusal.Message, line);
            return refusal;
        }

        /// <summary>Takes the errors that the log has, of which there must be so many, and gives their text.</summary>
        public static string Logged(int errors, [CallerLineNumber] int line = 0)
        {
            string all = string.Join("\n", Fixtures.Log);
            Equal((errors, all),
                (Fixtures.Log.RemoveAll(one => one.StartsWith("Error", StringComparison.Ordinal)), all), line);
            return all;
        }

        public static void NoAllocation(Action frame, [CallerLineNumber] int line = 0)
        {
            long Allocated(int frames)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int index = 0; index < frames; index++)
                {
                    frame();
                }
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }

            Allocated(100);
            Equal(0, Allocated(300), line);
        }

        private static InvalidOperationException Miss(int line, object? expected, object? actual) =>
            new InvalidOperationException($"line {line}: expected <{expected}>, found <{actual}>");
    }
}
