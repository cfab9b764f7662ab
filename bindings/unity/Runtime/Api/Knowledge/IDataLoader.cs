#nullable enable
using System.Collections.Generic;

namespace Keel
{
    /// <summary>
    /// Reads a format of the game's own, such as YAML. Its beings are merged, inherited and checked like any others.
    /// </summary>
    public interface IDataLoader
    {
        /// <summary>The extensions of its files, such as <c>yaml</c>.</summary>
        IEnumerable<string> Extensions { get; }

        /// <summary>
        /// Adds a file's beings to the result. Whatever it throws becomes an error in that file; a
        /// <see cref="DataLoaderException"/> also gives the line.
        /// </summary>
        void Load(DataFile file, LoadResult result);
    }
}
