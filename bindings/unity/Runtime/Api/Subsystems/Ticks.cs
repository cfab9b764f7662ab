#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The tick that a step belongs to.</summary>
    public readonly struct Tick
    {
        internal Tick(in KeelStep raw)
        {
            Number = (long)raw.tick;
            Date = new GameDate(raw.date);
            IsRepeat = (raw.flags & KEEL_STEP_FLAG_REPEAT) != 0;
        }

        /// <summary>Its number, from 1.</summary>
        public long Number { get; }

        /// <summary>The world's date.</summary>
        public GameDate Date { get; }

        /// <summary>
        /// Whether the self-test is running it again, so that sounds and the like should be left out.
        /// </summary>
        public bool IsRepeat { get; }
    }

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
