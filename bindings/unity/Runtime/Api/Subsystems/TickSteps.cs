#nullable enable
using System;

namespace Keel
{
    /// <summary>A subsystem that applies commands, which is the first thing that a tick does.</summary>
    public interface IOnCommand
    {
        /// <summary>Applies a command, or passes over one of another kind.</summary>
        void OnCommand(in Command command);
    }

    /// <summary>A subsystem that runs when an hour begins.</summary>
    public interface IOnHour
    {
        /// <summary>An hour began.</summary>
        void OnHour(in Tick tick);
    }

    /// <summary>A subsystem that runs when a day begins.</summary>
    public interface IOnDay
    {
        /// <summary>A day began.</summary>
        void OnDay(in Tick tick);
    }

    /// <summary>A subsystem that runs when a week begins.</summary>
    public interface IOnWeek
    {
        /// <summary>A week began.</summary>
        void OnWeek(in Tick tick);
    }

    /// <summary>A subsystem that runs when a month begins.</summary>
    public interface IOnMonth
    {
        /// <summary>A month began.</summary>
        void OnMonth(in Tick tick);
    }

    /// <summary>A subsystem that runs when a year begins.</summary>
    public interface IOnYear
    {
        /// <summary>A year began.</summary>
        void OnYear(in Tick tick);
    }

    /// <summary>A subsystem that runs in every tick, after the calendar's steps.</summary>
    public interface IOnTick
    {
        /// <summary>Does a tick's work.</summary>
        void OnTick(in Tick tick);
    }

    /// <summary>
    /// A subsystem that hears the events in its <see cref="SubscribesAttribute"/>, at the end of the tick that raised
    /// them.
    /// </summary>
    public interface IOnEvent
    {
        /// <summary>Hears an event. The payload is valid only during the call.</summary>
        void OnEvent(in GameEvent happened, ReadOnlySpan<byte> payload);
    }
}
