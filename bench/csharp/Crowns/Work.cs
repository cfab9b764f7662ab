#nullable enable

namespace Keel.Bench.Crowns
{
    /// <summary>How much has happened in a game of Eight Crowns.</summary>
    internal sealed class Work
    {
        public int Wars, Treaties, Sieges, Buildings, Armies, Marching, Fighting;
    }
}
