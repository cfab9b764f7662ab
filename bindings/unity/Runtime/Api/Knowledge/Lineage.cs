#nullable enable
using System;
using System.Collections.Generic;

namespace Keel
{
    /// <summary>How a game made a knowledge of an asset, so that the editor can do it again after a change.</summary>
    internal sealed class Lineage
    {
        public Lineage(object asset, IReadOnlyList<string> paths, Func<byte[], Knowledge> build) =>
            (Asset, Paths, Build) = (asset, paths, build);

        public object Asset { get; }

        /// <summary>The files and folders that the game added on top, such as its mods.</summary>
        public IReadOnlyList<string> Paths { get; }

        /// <summary>Makes the knowledge from the asset's baked bytes.</summary>
        public Func<byte[], Knowledge> Build { get; }
    }
}
