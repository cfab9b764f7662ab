#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The six points of the engine's frame, which run whether the game is paused or not.</summary>
    public enum Phase : uint
    {
        /// <summary>Ahead of the engine's fixed update.</summary>
        BeforeFixed = KEEL_STEP_BEFORE_FIXED,

        /// <summary>The engine's fixed update.</summary>
        OnFixed = KEEL_STEP_ON_FIXED,

        /// <summary>After the engine's fixed update.</summary>
        AfterFixed = KEEL_STEP_AFTER_FIXED,

        /// <summary>Ahead of the engine's update.</summary>
        BeforeUpdate = KEEL_STEP_BEFORE_UPDATE,

        /// <summary>The engine's update. Worlds run their due ticks first.</summary>
        OnUpdate = KEEL_STEP_ON_UPDATE,

        /// <summary>After the engine's update.</summary>
        AfterUpdate = KEEL_STEP_AFTER_UPDATE,
    }
}
