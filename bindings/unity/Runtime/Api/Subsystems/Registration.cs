#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>A subsystem as a runtime knows it.</summary>
    internal sealed unsafe class Registration
    {
        private static readonly (Type Interface, uint Step)[] Wants =
        {
            (typeof(IBeforeFixed), KEEL_WANT_BEFORE_FIXED),
            (typeof(IOnFixed), KEEL_WANT_ON_FIXED),
            (typeof(IAfterFixed), KEEL_WANT_AFTER_FIXED),
            (typeof(IBeforeUpdate), KEEL_WANT_BEFORE_UPDATE),
            (typeof(IOnUpdate), KEEL_WANT_ON_UPDATE),
            (typeof(IAfterUpdate), KEEL_WANT_AFTER_UPDATE),
            (typeof(IOnCommand), KEEL_WANT_COMMAND),
            (typeof(IOnHour), KEEL_WANT_HOUR),
            (typeof(IOnDay), KEEL_WANT_DAY),
            (typeof(IOnWeek), KEEL_WANT_WEEK),
            (typeof(IOnMonth), KEEL_WANT_MONTH),
            (typeof(IOnYear), KEEL_WANT_YEAR),
            (typeof(IOnTick), KEEL_WANT_TICK),
            (typeof(IHashed), KEEL_WANT_HASH),
            (typeof(ISaved), KEEL_WANT_SAVE),
        };

        public Registration(Type type, Func<GameSubsystem> create) =>
            (Type, Create, Name) = (type, create, NameOf(type));

        public Type Type { get; }

        public string Name { get; }

        public Func<GameSubsystem> Create { get; }

        public bool IsRemoved { get; set; }

        public static string NameOf(Type type) =>
            type.GetCustomAttribute<SubsystemOptionsAttribute>()?.Name ?? type.Name;

        public static GameSubsystem Construct(Type type)
        {
            try
            {
                return (GameSubsystem)Activator.CreateInstance(type, nonPublic: true);
            }
            catch (TargetInvocationException wrapper) when (wrapper.InnerException is not null)
            {
                System.Runtime.ExceptionServices.ExceptionDispatchInfo.Capture(wrapper.InnerException).Throw();
                throw;
            }
        }

        public uint AddTo(GameRuntime runtime)
        {
            uint[] events = Type.GetCustomAttributes<SubscribesAttribute>().SelectMany(one => one.Kinds)
                .Select(kind => (uint)kind).ToArray();
            if (typeof(IOnEvent).IsAssignableFrom(Type) != (events.Length > 0))
            {
                throw new ArgumentException($"{Type.Name} needs both IOnEvent and [Subscribes(...)], or neither.");
            }
            IEnumerable<string> needs = Type.GetCustomAttributes<DependsOnAttribute>()
                .SelectMany(one => one.Subsystems).Select(NameOf).Distinct();
            var options = new KeelSubsystemOptions
            {
                struct_size = (uint)sizeof(KeelSubsystemOptions),
                global = Calls.Flag(typeof(GlobalSubsystem).IsAssignableFrom(Type)),
                start = (uint)(Type.GetCustomAttribute<SubsystemOptionsAttribute>()?.Start ?? StartMode.Automatic),
                steps = Wants.Where(want => want.Interface.IsAssignableFrom(Type))
                    .Aggregate(0u, (all, want) => all | want.Step),
            };
            using var arena = Arena.Create();
            options.dependencies = arena.Text(string.Join("\n", needs), out options.dependencies_length);
            options.events = arena.Copy<uint>(events, out options.event_count);
            uint id;
            runtime.Check(
                keel_subsystem_add(runtime.Handle, arena.Text(Name, out nuint length), length, &options, &id));
            return id;
        }
    }
}
