#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Actions going into the rules, and the events that come out.
    public sealed unsafe partial class GameWorld
    {
        private Action<ActionRefusal>? refused;

        /// <summary>
        /// Raised after each pass for every action that was refused. Like <see cref="EventRaised"/>, a listener leaves
        /// nothing for <see cref="DrainEvents"/>.
        /// </summary>
        public event Action<ActionRefusal>? ActionRefused
        {
            add
            {
                refused += value;
                ListenForRefusals();
            }

            remove
            {
                refused -= value;
                ListenForRefusals();
            }
        }

        /// <summary>
        /// Queues a player's action for the next tick, from any thread. It is judged when it applies, and
        /// <see cref="ActionRefused"/> then says if it was refused.
        /// </summary>
        public CommandStamp SubmitAction(uint player, string action, params RuleValue[] arguments) =>
            SubmitAction(new CommandStamp(player), action, arguments);

        /// <summary>The same, with a whole stamp.</summary>
        public CommandStamp SubmitAction(CommandStamp stamp, string action, params RuleValue[] arguments)
        {
            using var arena = Arena.Create();
            var call = new RuleCall(arena, knowledge, action, arguments);
            KeelCommand command = stamp.ToNative(0);
            Check(keel_world_submit_action(
                Handle, &command, call.Text, call.Length, call.Arguments, call.Count, RuleCall.Stride, &command));
            return new CommandStamp(command);
        }

        /// <summary>
        /// The payload of the command, of the kind <see cref="Command.ActionKind"/>, that sends an action. It is for a
        /// game that carries commands to its peers itself.
        /// </summary>
        public byte[] EncodeAction(string action, params RuleValue[] arguments) =>
            Calls.List<byte>((buffer, room, needed) =>
            {
                using var arena = Arena.Create();
                var call = new RuleCall(arena, knowledge, action, arguments);
                return keel_world_encode_action(
                    Handle, call.Text, call.Length, call.Arguments, call.Count, RuleCall.Stride, buffer, room, needed);
            }, this);

        /// <summary>
        /// Calls a listener after each pass for every event that the rules emitted under a name, until the result is
        /// disposed. Like <see cref="EventRaised"/>, it leaves nothing for <see cref="DrainEvents"/>.
        /// </summary>
        /// <exception cref="KeelException">The rules declare no such event.</exception>
        public IDisposable On(string eventName, Action<RuleEvent> listener)
        {
            Calls.NotNull(listener, nameof(listener));
            EventKind kind = RuleEvent.Find(Knowledge, eventName);
            return new Subscription(this, (in GameEvent happened, ReadOnlySpan<byte> payload) =>
            {
                if (happened.Kind == kind && IsNew(happened))
                {
                    listener(ReadEvent(happened, payload));
                }
            });
        }

        /// <summary>Decodes an event of the rules that a subsystem hears, or that was drained.</summary>
        public RuleEvent ReadEvent(in GameEvent happened, ReadOnlySpan<byte> payload) =>
            new RuleEvent(happened.Tick, ReadValue(payload));

        /// <summary>Decodes an <see cref="EventKind.ActionRefused"/>, likewise.</summary>
        public ActionRefusal ReadRefusal(in GameEvent happened, ReadOnlySpan<byte> payload) =>
            new ActionRefusal(happened, ReadValue(payload));

        // The outcome of a prediction is for EventRaised, which can tell it from the event itself.
        private static bool IsNew(in GameEvent happened) =>
            happened.Certainty is Certainty.Certain or Certainty.Predicted;

        private void ListenForRefusals()
        {
            EventRaised -= RaiseRefusal;
            if (refused is not null)
            {
                EventRaised += RaiseRefusal;
            }
        }

        private void RaiseRefusal(in GameEvent happened, ReadOnlySpan<byte> payload)
        {
            if (happened.Kind == EventKind.ActionRefused && IsNew(happened))
            {
                refused?.Invoke(ReadRefusal(happened, payload));
            }
        }

        private RuleValue ReadValue(ReadOnlySpan<byte> payload)
        {
            using var arena = Arena.Create();
            int room = payload.Length / sizeof(KeelRuleValue);
            KeelRuleValue* head = arena.Zeroed<KeelRuleValue>(room);
            fixed (byte* bytes = payload)
            {
                Check(keel_rule_value_read(bytes, (nuint)payload.Length, head, (nuint)room, null));
            }
            return RuleValue.Read(ref head, Knowledge);
        }

        private sealed class Subscription : IDisposable
        {
            private readonly GameWorld world;
            private readonly GameEventListener listener;

            public Subscription(GameWorld world, GameEventListener listener)
            {
                (this.world, this.listener) = (world, listener);
                world.EventRaised += listener;
            }

            public void Dispose() => world.EventRaised -= listener;
        }
    }
}
