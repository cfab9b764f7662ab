#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// A game state or a player state: plain data that is saved but not hashed. A replicator polls the revision, reads
    /// the bytes, and writes both on the other side.
    /// </summary>
    public readonly unsafe struct ReplicatedState
    {
        private readonly GameWorld world;
        private readonly uint player;

        internal ReplicatedState(GameWorld world, uint player)
        {
            this.world = world;
            this.player = player;
        }

        /// <summary>Who may change it.</summary>
        public Authority Authority => (Authority)Replication.authority;

        /// <summary>Starts at zero and rises with every change, a load's too.</summary>
        public ulong Revision => Replication.revision;

        private KeelReplication Replication
        {
            get
            {
                var raw = new KeelReplication { struct_size = (uint)sizeof(KeelReplication) };
                world.Check(keel_world_get_state(world.Handle, player, &raw, null, (nuint)0, null));
                return raw;
            }
        }

        /// <summary>It as the struct that was written, or the default if nothing has been.</summary>
        public T Read<T>() where T : unmanaged
        {
            T value = default;
            nuint size;
            world.Fitted(keel_world_get_state(world.Handle, player, null, &value, (nuint)sizeof(T), &size));
            return size == 0 || size == (nuint)sizeof(T)
                ? value
                : throw new KeelException(
                    KeelStatus.WrongType, $"the state has {size} bytes, and {typeof(T).Name} has {sizeof(T)}");
        }

        /// <summary>Its bytes.</summary>
        public byte[] ReadBytes()
        {
            (GameWorld home, uint id) = (world, player);
            return Calls.List<byte>(
                (buffer, room, needed) => keel_world_get_state(home.Handle, id, null, buffer, room, needed), home);
        }

        /// <summary>Replaces it with a struct, and perhaps gives it another authority.</summary>
        /// <exception cref="NotSupportedException">The struct has padding, whose bytes would be saved too.</exception>
        public void Write<T>(T value, Authority? authority = null) where T : unmanaged =>
            WriteBytes(Plain.BytesOf(new ReadOnlySpan<T>(&value, 1)), authority);

        /// <summary>Replaces it with up to 256 MiB.</summary>
        /// <param name="bytes">The new content.</param>
        /// <param name="authority">Another authority, if any.</param>
        /// <param name="revision">The revision that a replicator received; zero lets Keel count.</param>
        public void WriteBytes(ReadOnlySpan<byte> bytes, Authority? authority = null, ulong revision = 0)
        {
            var raw = new KeelReplication
            {
                struct_size = (uint)sizeof(KeelReplication),
                authority = (uint)(authority ?? 0),
                revision = revision,
            };
            fixed (byte* first = bytes)
            {
                world.Check(keel_world_set_state(world.Handle, player, &raw, first, (nuint)bytes.Length));
            }
        }
    }
}
