#nullable enable
using Keel.Native;

namespace Keel
{
    /// <summary>Figures about a map's edges.</summary>
    public readonly struct MapStatistics
    {
        internal MapStatistics(in KeelMapStatistics raw)
        {
            ProvinceCount = (int)raw.provinces;
            EdgeCount = (int)raw.edges;
            ClosedEdgeCount = (int)raw.closed_edges;
            ImpassableEdgeCount = (int)raw.impassable_edges;
            PairCount = (int)raw.pairs;
            IsolatedCount = (int)raw.isolated;
            FewestNeighbors = (int)raw.fewest_neighbours;
            MostNeighbors = (int)raw.most_neighbours;
            RegionCount = (int)raw.regions;
        }

        /// <summary>Provinces.</summary>
        public int ProvinceCount { get; }

        /// <summary>One-way edges.</summary>
        public int EdgeCount { get; }

        /// <summary>Edges that are closed.</summary>
        public int ClosedEdgeCount { get; }

        /// <summary>Edges that are impassable.</summary>
        public int ImpassableEdgeCount { get; }

        /// <summary>Pairs of provinces with an edge between them.</summary>
        public int PairCount { get; }

        /// <summary>Provinces that no edge leaves or enters.</summary>
        public int IsolatedCount { get; }

        /// <summary>The fewest neighbours that a province has.</summary>
        public int FewestNeighbors { get; }

        /// <summary>The most neighbours that a province has.</summary>
        public int MostNeighbors { get; }

        /// <summary>Regions that passable edges connect.</summary>
        public int RegionCount { get; }
    }
}
