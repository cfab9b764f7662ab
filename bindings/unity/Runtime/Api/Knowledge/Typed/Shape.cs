#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// How values are read as one C# type, and how a schema declares it. It is worked out once for each type.
    /// </summary>
    internal sealed partial class Shape
    {
        private static readonly Dictionary<Type, Shape> Known = new();
        private static readonly HashSet<Type> UnderWay = new();

        private readonly Func<Value, object?> read;
        private readonly Func<JsonObject> declare;

        private Shape(Func<Value, object?> read, Func<JsonObject> declare, Func<object>? makeEmpty = null)
        {
            this.read = read;
            this.declare = declare;
            MakeEmpty = makeEmpty;
        }

        /// <summary>Makes what stands for a missing value, where the type's default would be null.</summary>
        private Func<object>? MakeEmpty { get; }

        public static Shape Of(Type type)
        {
            lock (Known)
            {
                if (Known.TryGetValue(type, out Shape? shape))
                {
                    return shape;
                }
                if (!UnderWay.Add(type))
                {
                    // A type that holds lists of itself, which no schema can spell out.
                    return new Shape(value => Of(type).Read(value), Declared("any"));
                }
                try
                {
                    return Known[type] = Scalar(type) ?? Container(type) ?? Struct(type);
                }
                finally
                {
                    UnderWay.Remove(type);
                }
            }
        }

        public object? Read(Value value) => read(value);

        public JsonObject Declare() => declare();

        private static Func<JsonObject> Declared(string name) => () => new JsonObject { ["type"] = name };

        private static KeelException Misfit(Value value, string wanted)
        {
            const int LongestQuote = 60;
            string json = value.ToString(), what = value.Key.Length > 0 ? $"`{value.Key}`" : "an item";
            string quote = json.Length > LongestQuote ? json.Substring(0, LongestQuote) + "..." : json;
            return new KeelException(KeelStatus.WrongType, $"{what} is {quote}, which is not {wanted}");
        }

        private static KeelValueInfo Expect(Value value, string wanted, params ValueKind[] kinds)
        {
            KeelValueInfo info = value.Info;
            return Array.IndexOf(kinds, (ValueKind)info.kind) >= 0 ? info : throw Misfit(value, wanted);
        }

        private static Shape? Container(Type type)
        {
            Type? generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            Type[] arguments = type.GetGenericArguments();
            if (generic == typeof(Nullable<>))
            {
                Shape inner = Of(arguments[0]);
                return new Shape(value => value.Info.kind == KEEL_VALUE_NULL ? null : inner.Read(value), inner.declare);
            }
            if (generic == typeof(Dictionary<,>) && arguments[0] == typeof(string))
            {
                return Map(type, Of(arguments[1]));
            }
            if (generic == typeof(ValueDictionary<>))
            {
                return Entries((IValueDictionary)Activator.CreateInstance(type), arguments[0]);
            }
            if (type.IsArray && type.GetArrayRank() == 1)
            {
                return List(type.GetElementType(), items => items);
            }
            if (generic == typeof(IReadOnlyList<>))
            {
                return List(arguments[0], items => items);
            }
            return generic == typeof(List<>) ? List(arguments[0], items => CopyToList(type, items)) : null;
        }

        private static IList CopyToList(Type type, Array items)
        {
            var list = (IList)Activator.CreateInstance(type);
            foreach (object? item in items)
            {
                list.Add(item);
            }
            return list;
        }

        private static Array ReadItems(Value value, string wanted, ValueKind kind, Type itemType, Shape item)
        {
            var items = Array.CreateInstance(itemType, (int)Expect(value, wanted, kind).item_count);
            int index = 0;
            foreach (Value one in value.Items)
            {
                items.SetValue(item.Read(one), index++);
            }
            return items;
        }

        private static Shape Entries(IValueDictionary empty, Type itemType)
        {
            Shape item = Of(itemType);
            object Read(Value value) => empty.With(
                value.Items.Select(one => one.Key).ToArray(),
                ReadItems(value, "an object", ValueKind.Object, itemType, item));
            return new Shape(Read, () => new JsonObject { ["type"] = "map", ["values"] = item.Declare() });
        }

        private static Shape List(Type itemType, Func<Array, object> finish)
        {
            Shape item = Of(itemType);
            object Read(Value value) => finish(ReadItems(value, "a list", ValueKind.List, itemType, item));
            return new Shape(Read, () => new JsonObject { ["type"] = "list", ["items"] = item.Declare() },
                () => finish(Array.CreateInstance(itemType, 0)));
        }

        private static Shape Map(Type type, Shape item)
        {
            object Read(Value value)
            {
                Expect(value, "an object", ValueKind.Object);
                var map = (IDictionary)Activator.CreateInstance(type);
                foreach (Value one in value.Items)
                {
                    map[one.Key] = item.Read(one);
                }
                return map;
            }
            return new Shape(Read, () => new JsonObject { ["type"] = "map", ["values"] = item.Declare() },
                () => Activator.CreateInstance(type));
        }
    }
}
