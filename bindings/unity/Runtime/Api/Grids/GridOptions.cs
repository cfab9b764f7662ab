#nullable enable
using System.Collections.Generic;
using System.Linq;
using Keel.Native;

namespace Keel
{
    public sealed unsafe partial class GridOptions
    {
        /// <summary>
        /// For a file: the cost of each colour, as <c>#RRGGBB</c>, or of each cell or letter. If there is any entry,
        /// nothing else may be in the file.
        /// </summary>
        public IDictionary<string, Fixed> Legend { get; } = new Dictionary<string, Fixed>();

        /// <summary>A copy that has another layout.</summary>
        internal GridOptions With(GridKind layout)
        {
            var copy = (GridOptions)MemberwiseClone();
            copy.Layout = layout;
            return copy;
        }

        partial void Complete(ref KeelGridOptions raw, Arena arena)
        {
            raw.legend = arena.Text(string.Join("\n", Legend.Keys), out raw.legend_length);
            raw.legend_costs = arena.Copy<long>(Legend.Values.Select(cost => cost.Bits).ToArray(), out raw.legend_count);
        }
    }
}
