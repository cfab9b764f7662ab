#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A command that is being applied.</summary>
    public readonly ref struct Command
    {
        /// <summary>The kind of the commands that carry actions of the rules.</summary>
        public const uint ActionKind = KEEL_COMMAND_ACTION;

        internal Command(in KeelStep step, ReadOnlySpan<byte> payload)
        {
            Kind = step.id;
            Stamp = new CommandStamp(step.subject, (long)step.tick, step.sequence);
            IsEarly = (step.flags & KEEL_STEP_FLAG_EARLY) != 0;
            Payload = payload;
        }

        /// <summary>The game's own number for its kind.</summary>
        public uint Kind { get; }

        /// <summary>Who gave it, and for when.</summary>
        public CommandStamp Stamp { get; }

        /// <summary>Whether it is applied ahead of its tick, by <see cref="GameWorld.ApplyCommands"/>.</summary>
        public bool IsEarly { get; }

        /// <summary>Its bytes, which are valid only during the step.</summary>
        public ReadOnlySpan<byte> Payload { get; }

        /// <summary>Its bytes as the struct that was submitted.</summary>
        public T As<T>() where T : unmanaged => Plain.From<T>(Payload);
    }
}
