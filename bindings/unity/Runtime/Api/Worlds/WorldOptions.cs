#nullable enable

namespace Keel
{
    public sealed partial class WorldOptions
    {
        /// <summary>How its clock starts.</summary>
        public ClockOptions Clock { get; set; } = new();
    }
}
