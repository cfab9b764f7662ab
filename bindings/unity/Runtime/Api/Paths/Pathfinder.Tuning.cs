#nullable enable
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class Pathfinder
    {
        /// <summary>Counts of searches and of the cache.</summary>
        public PathStatistics Statistics
        {
            get
            {
                var raw = new KeelPathStatistics { struct_size = (uint)sizeof(KeelPathStatistics) };
                map.Check(keel_path_get_statistics(map.Handle, &raw));
                return new PathStatistics(raw);
            }
        }

        /// <summary>Replaces all of the map's path settings.</summary>
        public void Configure(PathfinderOptions options)
        {
            KeelPathOptions raw = Calls.NotNull(options, nameof(options)).ToNative();
            map.Check(keel_path_set_options(map.Handle, &raw));
        }

        /// <summary>
        /// Brings a profile's index up to date now, as on a loading screen, and says whether nothing is left to do. It
        /// never changes an answer.
        /// </summary>
        /// <param name="profile">The profile.</param>
        /// <param name="slices">Above zero, it stops after so many, each about as long as one plain search of the whole
        /// map.</param>
        public bool Prepare(PathProfile profile = default, int slices = 0)
        {
            uint done;
            map.Check(keel_path_prepare(map.Handle, profile.IdIn(map), Calls.Count(slices, nameof(slices)), &done));
            return done != 0;
        }

        /// <summary>Empties the cache of routes. Correct answers never need it.</summary>
        public void ClearCache() => map.Check(keel_path_clear_cache(map.Handle));

        /// <summary>Ages the cached routes by one frame. A world does this for a map that it adopted.</summary>
        public void NextFrame() => map.Check(keel_path_next_frame(map.Handle));
    }
}
