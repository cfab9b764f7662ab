#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Keel.Unity.Editor
{
    /// <summary>Notices saved files. Unity itself looks at them only when its window gets the focus.</summary>
    internal sealed class FileWatch
    {
        private readonly Func<IEnumerable<string>> roots;
        private (string Path, long Length, DateTime Written)[] taken, seen;

        public FileWatch(Func<IEnumerable<string>> roots)
        {
            this.roots = roots;
            taken = seen = Stamps();
        }

        /// <summary>
        /// Whether the files have changed, and are as the last call saw them. One that still changes may be half
        /// written.
        /// </summary>
        public bool HasChanged()
        {
            var before = seen;
            seen = Stamps();
            if (!seen.SequenceEqual(before) || seen.SequenceEqual(taken))
            {
                return false;
            }
            taken = seen;
            return true;
        }

        private static IEnumerable<FileInfo> FilesIn(string root) => Directory.Exists(root)
            ? new DirectoryInfo(root).EnumerateFiles("*", SearchOption.AllDirectories)
            : new[] { new FileInfo(root) }.Where(file => file.Exists);

        private (string Path, long Length, DateTime Written)[] Stamps()
        {
            try
            {
                return roots().SelectMany(FilesIn)
                    .Where(file => file.Extension != ".meta" && !file.Name.StartsWith('.') && !file.Name.EndsWith('~'))
                    .Select(file => (file.FullName, file.Length, file.LastWriteTimeUtc))
                    .OrderBy(stamp => stamp.FullName, StringComparer.Ordinal)
                    .ToArray();
            }
            catch (Exception exception) when (exception is IOException or UnauthorizedAccessException or FormatException)
            {
                // If that lasts, it counts as a change, and the build names the cause.
                return Array.Empty<(string, long, DateTime)>();
            }
        }
    }
}
