#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>How a subsystem stands.</summary>
    public enum SubsystemState : uint
    {
        /// <summary>It has not started yet, or has stopped.</summary>
        Stopped = KEEL_SUBSYSTEM_STOPPED,

        /// <summary>It has been initialised, and gets its steps.</summary>
        Running = KEEL_SUBSYSTEM_RUNNING,

        /// <summary>It failed to initialise, or a dependency did.</summary>
        Failed = KEEL_SUBSYSTEM_FAILED,
    }
}
