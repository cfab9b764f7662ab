#nullable enable
using System;
using System.Globalization;
using System.Reflection;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    internal sealed partial class Shape
    {
        private static readonly ValueKind[] NumberKinds = { ValueKind.Int, ValueKind.Float, ValueKind.Fixed };
        private static readonly ValueKind[] TextKinds = { ValueKind.String, ValueKind.Reference };

        private static Shape? Scalar(Type type) => type.IsEnum ? Choice(type) : Type.GetTypeCode(type) switch
        {
            TypeCode.Boolean =>
                new Shape(value => Expect(value, "true or false", ValueKind.Bool).as_int != 0, Declared("bool")),
            TypeCode.SByte => Whole(type, sbyte.MinValue, sbyte.MaxValue),
            TypeCode.Byte => Whole(type, 0, byte.MaxValue),
            TypeCode.Int16 => Whole(type, short.MinValue, short.MaxValue),
            TypeCode.UInt16 => Whole(type, 0, ushort.MaxValue),
            TypeCode.Int32 => Whole(type, int.MinValue, int.MaxValue),
            TypeCode.UInt32 => Whole(type, 0, uint.MaxValue),
            TypeCode.Int64 => Whole(type, long.MinValue, long.MaxValue),
            TypeCode.UInt64 => Whole(type, 0, long.MaxValue),
            TypeCode.Single =>
                new Shape(value => (float)Expect(value, "a number", NumberKinds).as_float, Declared("float")),
            TypeCode.Double => new Shape(value => Expect(value, "a number", NumberKinds).as_float, Declared("float")),
            TypeCode.String => new Shape(ReadText, Declared("string"), () => ""),
            _ when type == typeof(Fixed) => new Shape(value => ReadFixed(value), Declared("fixed")),
            _ when type == typeof(Value) => new Shape(value => value, Declared("any")),
            _ when type == typeof(Being) => new Shape(value => ReadBeing(value), Declared("ref")),
            _ when typeof(IBeingOfConcept).IsAssignableFrom(type) =>
                Member((IBeingOfConcept)Activator.CreateInstance(type)),
            _ => null,
        };

        private static Shape Whole(Type type, long min, long max) => new Shape(
            value => value.Info is { is_whole: not 0, as_int: long whole } && whole >= min && whole <= max
                ? Convert.ChangeType(whole, type, CultureInfo.InvariantCulture)
                : throw Misfit(value, $"a whole number that fits {type.Name}"),
            () => new JsonObject { ["type"] = "int", ["min"] = min, ["max"] = max });

        private static Shape Member(IBeingOfConcept prototype) => new Shape(
            value => prototype.With(ReadBeing(value)),
            () => new JsonObject { ["type"] = "ref", ["concept"] = DataNames.Of(prototype.Concept) });

        private static Shape Choice(Type type)
        {
            FieldInfo[] choices = type.GetFields(BindingFlags.Public | BindingFlags.Static);
            string[] names = Array.ConvertAll(choices, DataNames.Of);
            object Read(Value value)
            {
                string text = ReadText(value);
                int index =
                    Array.FindIndex(names, name => string.Equals(name, text, StringComparison.OrdinalIgnoreCase));
                return index >= 0
                    ? choices[index].GetValue(null)
                    : throw Misfit(value, "one of " + string.Join(", ", names));
            }
            return new Shape(Read, () => new JsonObject { ["type"] = "enum", ["values"] = names });
        }

        private static string ReadText(Value value)
        {
            Expect(value, "text", TextKinds);
            return value.Part(KEEL_VALUE_TEXT_CONTENT);
        }

        private static Being ReadBeing(Value value) =>
            value.Knowledge.GetBeing(Expect(value, "a reference", TextKinds).as_being);

        private static Fixed ReadFixed(Value value)
        {
            KeelValueInfo info = Expect(value, "a number", NumberKinds);
            bool isTooLarge = info.as_fixed == 0 && Math.Abs(info.as_float) > 1;
            return isTooLarge ? throw Misfit(value, "in fixed point's range") : Fixed.FromBits(info.as_fixed);
        }
    }
}
