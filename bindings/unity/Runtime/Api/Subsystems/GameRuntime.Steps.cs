#nullable enable
using System;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Turns each step into a call of a subsystem.
    public sealed partial class GameRuntime
    {
        private readonly StateWriter writer = new();

        private void Initialize(uint id, Roster roster, GameWorld? world)
        {
            Registration registration = registrations[id];
            GameSubsystem subsystem = registration.Create();
            subsystem.Attach(this, world, registration.Name);
            subsystem.RunInitialize();
            roster.Enter(id, subsystem);
            LogChange(subsystem, "started", world);
        }

        private static void Deinitialize(uint id, Roster roster, GameWorld? world)
        {
            GameSubsystem subsystem = roster[id];
            try
            {
                subsystem.RunDeinitialize();
            }
            finally
            {
                roster.Leave(id);
            }
            LogChange(subsystem, "stopped", world);
        }

        private static void LogChange(GameSubsystem subsystem, string change, GameWorld? world) =>
            KeelLog.Write(KeelLogLevel.Detail, world is null
                ? $"`{subsystem.Name}` {change}"
                : $"`{subsystem.Name}` {change} in `{world.Name}`");

        private void Give(in KeelStep step, GameSubsystem to)
        {
            var elapsed = new TimeSpan((long)(step.elapsed / 100));
            switch (step.kind)
            {
                case KEEL_STEP_BEFORE_FIXED: ((IBeforeFixed)to).BeforeFixed(elapsed); break;
                case KEEL_STEP_ON_FIXED: ((IOnFixed)to).OnFixed(elapsed); break;
                case KEEL_STEP_AFTER_FIXED: ((IAfterFixed)to).AfterFixed(elapsed); break;
                case KEEL_STEP_BEFORE_UPDATE: ((IBeforeUpdate)to).BeforeUpdate(elapsed); break;
                case KEEL_STEP_ON_UPDATE: ((IOnUpdate)to).OnUpdate(elapsed); break;
                case KEEL_STEP_AFTER_UPDATE: ((IAfterUpdate)to).AfterUpdate(elapsed); break;
                case KEEL_STEP_COMMAND: ((IOnCommand)to).OnCommand(new Command(step, ReadAttached(step))); break;
                case KEEL_STEP_HOUR: ((IOnHour)to).OnHour(new Tick(step)); break;
                case KEEL_STEP_DAY: ((IOnDay)to).OnDay(new Tick(step)); break;
                case KEEL_STEP_WEEK: ((IOnWeek)to).OnWeek(new Tick(step)); break;
                case KEEL_STEP_MONTH: ((IOnMonth)to).OnMonth(new Tick(step)); break;
                case KEEL_STEP_YEAR: ((IOnYear)to).OnYear(new Tick(step)); break;
                case KEEL_STEP_TICK: ((IOnTick)to).OnTick(new Tick(step)); break;
                case KEEL_STEP_EVENT:
                    var happened = new GameEvent(
                        (EventKind)step.id, step.subject, step.before, step.after, (long)step.tick, (uint)step.size);
                    ((IOnEvent)to).OnEvent(happened, ReadAttached(step));
                    break;
                case KEEL_STEP_HASH:
                    ((IHashed)to).Hash(writer.Cleared());
                    writer.GiveTo(this);
                    break;
                case KEEL_STEP_SAVE:
                    ((ISaved)to).Save(writer.Cleared());
                    writer.GiveTo(this);
                    break;
                case KEEL_STEP_LOAD:
                    var reader = new StateReader(ReadAttached(step));
                    ((ISaved)to).Load(ref reader);
                    reader.CheckEmpty();
                    break;
                default: break;
            }
        }
    }
}
