#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Keel
{
    /// <summary>Writes the JSON by which schemas and loaded beings reach the library, whatever the culture.</summary>
    internal static class Json
    {
        private const int DeepestNesting = 128;

        public static string Write(object? value)
        {
            var json = new StringBuilder();
            Write(json, value, 0);
            return json.ToString();
        }

        private static void Write(StringBuilder json, object? value, int depth)
        {
            if (depth > DeepestNesting)
            {
                throw new KeelException(
                    KeelStatus.LimitExceeded, $"a value is nested more than {DeepestNesting} deep, or holds itself");
            }
            switch (value)
            {
                case JsonObject fields:
                    WriteEach(json, "{}", fields.Entries,
                        entry => Write(json.Append(Quote(entry.Key)).Append(':'), entry.Value, depth + 1));
                    break;
                case IDictionary map:
                    WriteEach(json, "{}", map.Keys.Cast<object>(), key =>
                        Write(json.Append(Quote(Convert.ToString(key, CultureInfo.InvariantCulture))).Append(':'),
                            map[key], depth + 1));
                    break;
                case IEnumerable items and not string:
                    WriteEach(json, "[]", items.Cast<object?>(), item => Write(json, item, depth + 1));
                    break;
                default:
                    json.Append(Scalar(value));
                    break;
            }
        }

        private static void WriteEach<T>(StringBuilder json, string brackets, IEnumerable<T> items, Action<T> write)
        {
            json.Append(brackets[0]);
            string separator = "";
            foreach (T item in items)
            {
                json.Append(separator);
                write(item);
                separator = ",";
            }
            json.Append(brackets[1]);
        }

        private static string Scalar(object? value) => value switch
        {
            null => "null",
            bool flag => flag ? "true" : "false",
            string or char or Enum => Quote(value.ToString()),
            Fixed number => number.ToString(),
            float number when float.IsFinite(number) => number.ToString("R", CultureInfo.InvariantCulture),
            double number when double.IsFinite(number) => number.ToString("R", CultureInfo.InvariantCulture),
            sbyte or byte or short or ushort or int or uint or long or ulong or decimal =>
                Convert.ToString(value, CultureInfo.InvariantCulture),
            _ => throw new ArgumentException($"Data cannot hold this {value.GetType().Name}.", nameof(value)),
        };

        private static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char letter in text)
            {
                _ = letter is < ' ' or '"' or '\\'
                    ? quoted.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture))
                    : quoted.Append(letter);
            }
            return quoted.Append('"').ToString();
        }
    }
}
