#nullable enable
using System;
using System.Collections.Generic;

namespace Keel.Unity.Editor
{
    /// <summary>What Keel's own generator publishes, under the name <c>Keel</c>.</summary>
    public sealed class KeelMetadata
    {
        /// <summary>The beings' names.</summary>
        public IReadOnlyList<string> Beings { get; internal set; } = Array.Empty<string>();

        /// <summary>The concepts' names.</summary>
        public IReadOnlyList<string> Concepts { get; internal set; } = Array.Empty<string>();

        /// <summary>The aspects' names.</summary>
        public IReadOnlyList<string> Aspects { get; internal set; } = Array.Empty<string>();
    }
}
