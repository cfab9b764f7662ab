#nullable enable
using System;
using System.Text;

namespace Keel
{
    /// <summary>A file in memory, for where data has no path: an Android build, a pack or a download.</summary>
    public readonly struct DataFile
    {
        /// <summary>Names some bytes. The name's extension tells how to read them, and diagnostics show it.</summary>
        public DataFile(string name, ReadOnlyMemory<byte> bytes)
        {
            Name = Calls.NotNull(name, nameof(name));
            Bytes = bytes;
        }

        /// <summary>Names a text.</summary>
        public DataFile(string name, string text)
            : this(name, Encoding.UTF8.GetBytes(Calls.NotNull(text, nameof(text))))
        {
        }

        /// <summary>Its name or relative path.</summary>
        public string Name { get; }

        /// <summary>Its content.</summary>
        public ReadOnlyMemory<byte> Bytes { get; }
    }
}
