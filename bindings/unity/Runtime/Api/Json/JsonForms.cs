#nullable enable
using System;
using System.Collections.Concurrent;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Keel
{
    /// <summary>How settings, metadata and undo snapshots store the types that are not plain data.</summary>
    public static class JsonForms
    {
        private static readonly ConcurrentDictionary<Type, Form> Forms = new();

        static JsonForms()
        {
            Add<Guid, string>(id => id.ToString(), Guid.Parse);
            Add<TimeSpan, string>(span => span.ToString(), text => TimeSpan.Parse(text, CultureInfo.InvariantCulture));
            Add<DateTime, string>(
                time => time.ToString("o", CultureInfo.InvariantCulture),
                text => DateTime.Parse(text, CultureInfo.InvariantCulture, DateTimeStyles.RoundtripKind));
        }

        /// <summary>
        /// Stores a <typeparamref name="T"/> as a <typeparamref name="TStored"/>, such as a string or a plain struct.
        /// Neither function gets null, and <paramref name="restore"/> may throw to refuse a value.
        /// </summary>
        public static void Add<T, TStored>(Func<T, TStored> store, Func<TStored, T> restore)
        {
            Calls.NotNull(store, nameof(store));
            Calls.NotNull(restore, nameof(restore));
            Forms[typeof(T)] = typeof(T) != typeof(TStored)
                ? new Form(typeof(TStored), value => store((T)value), stored => restore((TStored)stored))
                : throw new ArgumentException("A type cannot be stored as itself.", nameof(store));
        }

        internal static Form? Of(Type type)
        {
            // A start-up method would be too late for a tool that reads its settings from its own.
            if (type.Namespace == "UnityEngine"
                && Type.GetType("Keel.Unity.EngineValues, Keel.Unity") is { } engineValues)
            {
                RuntimeHelpers.RunClassConstructor(engineValues.TypeHandle);
            }
            return Forms.TryGetValue(type, out Form? form) ? form : null;
        }

        internal sealed class Form
        {
            public Form(Type stored, Func<object, object?> store, Func<object, object?> restore) =>
                (Stored, Store, Restore) = (stored, store, restore);

            public Type Stored { get; }

            public Func<object, object?> Store { get; }

            public Func<object, object?> Restore { get; }
        }
    }
}
