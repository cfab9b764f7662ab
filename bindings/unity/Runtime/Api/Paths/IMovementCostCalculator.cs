#nullable enable

namespace Keel
{
    /// <summary>
    /// Prices steps by rules that no <see cref="PathProfile"/> can state. It bypasses the cache and the index, so
    /// prefer a profile where one will do.
    /// </summary>
    public interface IMovementCostCalculator
    {
        /// <summary>
        /// Prices one step, on the calling thread. The map can be read meanwhile, but not changed. An exception ends
        /// the search and comes out of the query.
        /// </summary>
        /// <param name="move">The step, and who takes it.</param>
        /// <param name="cost">What the request's profile charges; change it to anything but a negative number.</param>
        StepVerdict Price(in PathStep move, ref Fixed cost);
    }
}
