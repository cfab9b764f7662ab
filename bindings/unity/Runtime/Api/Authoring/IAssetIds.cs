#nullable enable
namespace Keel
{
    /// <summary>An engine's ids of assets, which stay the same when a file moves.</summary>
    public interface IAssetIds
    {
        /// <summary>
        /// The id of a file that may be new, by its path from the project's root; null or empty if it has none.
        /// </summary>
        string? GetId(string path);

        /// <summary>The path of an asset; null or empty if it is gone.</summary>
        string? GetPath(string id);
    }
}
