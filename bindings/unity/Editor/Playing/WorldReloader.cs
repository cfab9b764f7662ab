#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Keel.Unity.Editor
{
    /// <summary>Gives running worlds their data again when its files are saved. It needs no engine.</summary>
    internal sealed class WorldReloader
    {
        private readonly Func<object, IAsset?> find;
        private Dictionary<Lineage, (IAsset Asset, FileWatch Watch)?> watched = new();

        /// <summary>Makes one that knows a <see cref="Lineage.Asset"/> by way of <paramref name="find"/>.</summary>
        public WorldReloader(Func<object, IAsset?> find) => this.find = find;

        /// <summary>What a knowledge was baked of.</summary>
        internal interface IAsset
        {
            IEnumerable<string> Roots();

            /// <exception cref="KeelException">The data has errors.</exception>
            byte[] Bake();
        }

        /// <summary>Looks at the files, and gives the worlds that it has reloaded.</summary>
        public IReadOnlyList<GameWorld> Poll(IEnumerable<GameWorld> worlds)
        {
            var families = worlds.Where(world => world.Lineage is not null).GroupBy(world => world.Lineage!).ToArray();
            watched = families.ToDictionary(
                family => family.Key, family => watched.TryGetValue(family.Key, out var known) ? known : Watch(family.Key));
            var reloaded = new List<GameWorld>();
            foreach (IGrouping<Lineage, GameWorld> family in families)
            {
                if (watched[family.Key] is { } source && source.Watch.HasChanged())
                {
                    Reload(family, source.Asset, reloaded);
                }
            }
            return reloaded;
        }

        private static void Reload(IGrouping<Lineage, GameWorld> family, IAsset asset, List<GameWorld> reloaded)
        {
            try
            {
                Knowledge knowledge = family.Key.Build(asset.Bake());
                knowledge.Lineage = family.Key;
                // A world that would refuse goes first, so that it says why before any other has changed.
                foreach (GameWorld world in family.OrderBy(world => world.GetReloadLosses(knowledge).Count == 0))
                {
                    world.Reload(knowledge);
                    reloaded.Add(world);
                }
                KeelLog.Write(KeelLogLevel.Print, "reloaded the data and the rules");
            }
            catch (KeelException refusal)
            {
                KeelLog.Write(KeelLogLevel.Error, "the game goes on with its old data: " + refusal.Message);
            }
        }

        private (IAsset, FileWatch)? Watch(Lineage lineage) => find(lineage.Asset) is { } asset
            ? (asset, new FileWatch(() => asset.Roots().Concat(lineage.Paths)))
            : null;
    }
}
