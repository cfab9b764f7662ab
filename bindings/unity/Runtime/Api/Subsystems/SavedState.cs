#nullable enable
namespace Keel
{
    /// <summary>
    /// A subsystem with state of its own for saves and rollbacks. State in adopted tables needs none of this.
    /// </summary>
    public interface ISaved
    {
        /// <summary>Writes all of its state.</summary>
        void Save(StateWriter state);

        /// <summary>
        /// Becomes what was written; or as new, if the reader is empty because the save is older than the subsystem.
        /// </summary>
        void Load(ref StateReader state);
    }

    /// <summary>A subsystem that adds to the world's hash.</summary>
    public interface IHashed
    {
        /// <summary>Writes what the hash should cover.</summary>
        void Hash(StateWriter state);
    }
}
