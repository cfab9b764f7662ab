#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;

namespace Keel
{
    /// <summary>A number as its digits, until the type that it is read into is known.</summary>
    internal sealed class JsonNumber
    {
        public JsonNumber(string digits) => Digits = digits;

        public string Digits { get; }
    }

    /// <summary>
    /// Reads the strict JSON that the library gives. Files, with their comments and faults, are its job.
    /// </summary>
    internal sealed class JsonReader
    {
        private static readonly Regex Number =
            new(@"\G-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?", RegexOptions.CultureInvariant);

        private readonly string text;
        private int at;

        private JsonReader(string text) => this.text = text;

        /// <summary>
        /// Null, a bool, a string, a <see cref="JsonNumber"/>, a list of these or a <see cref="JsonObject"/>.
        /// </summary>
        public static object? Read(string text)
        {
            var reader = new JsonReader(text);
            object? value = reader.Value(0);
            return text.AsSpan(reader.at).IsWhiteSpace() ? value : throw reader.Unexpected();
        }

        private object? Value(int depth)
        {
            if (depth > ObjectJson.DeepestNesting)
            {
                throw Unexpected();
            }
            if (Takes("{"))
            {
                var members = new JsonObject();
                for (bool isFirst = true; Continues("}", isFirst); isFirst = false)
                {
                    string key = Takes("\"") ? RestOfText() : throw Unexpected();
                    members[key] = Takes(":") ? Value(depth + 1) : throw Unexpected();
                }
                return members;
            }
            if (Takes("["))
            {
                var items = new List<object?>();
                while (Continues("]", items.Count == 0))
                {
                    items.Add(Value(depth + 1));
                }
                return items;
            }
            return Takes("\"") ? RestOfText() : Takes("true") ? true : Takes("false") ? false : Takes("null")
                ? null
                : Digits();
        }

        private bool Continues(string close, bool isFirst) =>
            !Takes(close) && (isFirst || Takes(",") ? true : throw Unexpected());

        private bool Takes(string token)
        {
            at = text.Length - text.AsSpan(at).TrimStart().Length;
            bool isNext = text.AsSpan(at).StartsWith(token.AsSpan(), StringComparison.Ordinal);
            at += isNext ? token.Length : 0;
            return isNext;
        }

        private JsonNumber Digits()
        {
            Match digits = Number.Match(text, at);
            at += digits.Success ? digits.Length : throw Unexpected();
            return new JsonNumber(digits.Value);
        }

        private string RestOfText()
        {
            var read = new StringBuilder();
            for (char letter = Next(); letter != '"'; letter = Next())
            {
                read.Append(letter != '\\' ? letter : Next() switch
                {
                    'b' => '\b',
                    'f' => '\f',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => (char)ushort.Parse(
                        new[] { Next(), Next(), Next(), Next() }, NumberStyles.HexNumber, CultureInfo.InvariantCulture),
                    char plain => plain,
                });
            }
            return read.ToString();
        }

        private char Next() => at < text.Length ? text[at++] : throw Unexpected();

        private FormatException Unexpected() => new($"This is not JSON, from character {at + 1} on.");
    }
}
