#nullable enable
using System;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The native library as a whole.</summary>
    public static class KeelLibrary
    {
        private static bool isChecked;

        /// <summary>The version of the library that is loaded.</summary>
        public static Version Version => ToVersion(keel_version());

        /// <summary>
        /// Caps the threads that one call uses, for the whole process. 1 stops Keel's own threads, and 0, the default,
        /// means one per core. The number never changes a result.
        /// </summary>
        public static void SetThreadLimit(int limit) =>
            Calls.Check(keel_threads_set_limit(Calls.Count(limit, nameof(limit))));

        /// <summary>
        /// Throws if the library is older than this assembly. Whatever makes an object calls it first.
        /// </summary>
        internal static void Require()
        {
            if (!isChecked)
            {
                Require(keel_version());
                isChecked = true;
            }
        }

        internal static void Require(uint loaded)
        {
            if (loaded < KEEL_VERSION)
            {
                throw new KeelException(
                    KeelStatus.UnsupportedVersion,
                    $"Keel's C# is version {ToVersion(KEEL_VERSION)}, but the loaded library is {ToVersion(loaded)}. " +
                    "If you have just updated the package, restart Unity: it never unloads a native library.");
            }
        }

        private static Version ToVersion(uint number) =>
            new Version((int)(number / 1_000_000), (int)(number / 1000 % 1000), (int)(number % 1000));
    }
}
