#nullable enable
using System;
using System.Linq;
using System.Reflection;

namespace Keel
{
    internal sealed partial class Shape
    {
        private static Shape Struct(Type type)
        {
            if (!type.IsValueType || Type.GetTypeCode(type) != TypeCode.Object || type.IsPrimitive)
            {
                throw new NotSupportedException(
                    $"Data cannot be read as {type.Name}. Use a number, bool, string, enum, Fixed, Being, Value, " +
                    "array, List, Dictionary by string, or a struct of those.");
            }
            if (typeof(IValueReader).IsAssignableFrom(type))
            {
                return new Shape(value => ReadItself(type, value), Declared("any"), () => ReadItself(type, default));
            }
            Slot[] slots = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                .Where(field => field.IsPublic || DataNames.Declared(field) != field)
                .Select(field => new Slot(field))
                .ToArray();
            if (type.GetCustomAttribute<GameAspectAttribute>() is { IsBare: true })
            {
                return slots.Length == 1
                    ? new Shape(value => Fill(type, slots, _ => value), slots[0].Declare)
                    : throw new NotSupportedException(
                        $"{type.Name} is a bare aspect, so it must have exactly one field.");
            }
            object Read(Value value)
            {
                Expect(value, "an object", ValueKind.Object);
                return Fill(type, slots, value.Member);
            }
            return new Shape(Read, () => DeclareStruct(slots), () => Fill(type, slots, _ => default));
        }

        private static IValueReader ReadItself(Type type, Value value)
        {
            var boxed = (IValueReader)Activator.CreateInstance(type);
            boxed.Read(value);
            return boxed;
        }

        private static object Fill(Type type, Slot[] slots, Func<string, Value> find)
        {
            object boxed = Activator.CreateInstance(type);
            foreach (Slot slot in slots)
            {
                slot.Field.SetValue(boxed, slot.Shape.ReadOrEmpty(find(slot.Name)));
            }
            return boxed;
        }

        private static JsonObject DeclareStruct(Slot[] slots)
        {
            var declaration = new JsonObject { ["type"] = "struct" };
            JsonObject fields = declaration.Child("fields");
            Array.ForEach(slots, slot => fields[slot.Name] = slot.Declare());
            return declaration;
        }

        /// <summary>Null stands for the type's default.</summary>
        public object? ReadOrEmpty(Value value) => value.Exists ? Read(value) : MakeEmpty?.Invoke();

        private sealed class Slot
        {
            public Slot(FieldInfo field) => (Field, Name, Shape) = (field, DataNames.Of(field), Of(field.FieldType));

            public FieldInfo Field { get; }

            public string Name { get; }

            public Shape Shape { get; }

            public JsonObject Declare()
            {
                JsonObject declaration = Shape.Declare();
                DataFieldAttribute? given = DataNames.Declared(Field).GetCustomAttribute<DataFieldAttribute>();
                object? fallback = given?.Default is Enum choice
                    && choice.GetType().GetField(choice.ToString()) is FieldInfo named
                    ? DataNames.Of(named)
                    : given?.Default;
                var settings = new[] { ("default", fallback), ("min", given?.Min), ("max", given?.Max),
                    ("description", given?.Description), ("cosmetic", given is { Cosmetic: true } ? true : null) };
                foreach ((string key, object? setting) in settings.Where(one => one.Item2 is not null))
                {
                    declaration[key] = setting;
                }
                return declaration;
            }
        }
    }
}
