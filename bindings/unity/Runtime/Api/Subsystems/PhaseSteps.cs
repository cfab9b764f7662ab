#nullable enable
using System;

namespace Keel
{
    /// <summary>A subsystem that runs in <see cref="Phase.BeforeFixed"/>.</summary>
    public interface IBeforeFixed
    {
        /// <summary>Runs, so long after the last time.</summary>
        void BeforeFixed(TimeSpan elapsed);
    }

    /// <summary>A subsystem that runs in <see cref="Phase.OnFixed"/>.</summary>
    public interface IOnFixed
    {
        /// <summary>Runs, so long after the last time.</summary>
        void OnFixed(TimeSpan elapsed);
    }

    /// <summary>A subsystem that runs in <see cref="Phase.AfterFixed"/>.</summary>
    public interface IAfterFixed
    {
        /// <summary>Runs, so long after the last time.</summary>
        void AfterFixed(TimeSpan elapsed);
    }

    /// <summary>A subsystem that runs in <see cref="Phase.BeforeUpdate"/>.</summary>
    public interface IBeforeUpdate
    {
        /// <summary>Runs, so long after the last time.</summary>
        void BeforeUpdate(TimeSpan elapsed);
    }

    /// <summary>A subsystem that runs in <see cref="Phase.OnUpdate"/>.</summary>
    public interface IOnUpdate
    {
        /// <summary>Runs, so long after the last time.</summary>
        void OnUpdate(TimeSpan elapsed);
    }

    /// <summary>A subsystem that runs in <see cref="Phase.AfterUpdate"/>.</summary>
    public interface IAfterUpdate
    {
        /// <summary>Runs, so long after the last time.</summary>
        void AfterUpdate(TimeSpan elapsed);
    }
}
