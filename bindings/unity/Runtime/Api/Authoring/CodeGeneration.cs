#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What code can be generated from knowledge.</summary>
    public enum CodeLanguage
    {
        /// <summary>A header for C and C++.</summary>
        C = (int)KEEL_LANGUAGE_C,

        /// <summary>Structs for C#.</summary>
        CSharp = (int)KEEL_LANGUAGE_CSHARP,

        /// <summary>A JSON Schema of the data files, for text editors.</summary>
        JsonSchema = (int)KEEL_LANGUAGE_JSON_SCHEMA,
    }

    /// <summary>The work of <c>keel gen</c>, for a generator.</summary>
    public static unsafe class CodeGeneration
    {
        /// <summary>Typed accessors for a knowledge. In C#, <paramref name="name"/> is their namespace.</summary>
        public static string GenerateCode(this Knowledge knowledge, CodeLanguage language, string name) =>
            Calls.Text((buffer, room, needed) =>
        {
            using var text = new Utf8(name, nameof(name));
            return keel_knowledge_generate_code(
                knowledge.Handle, (uint)language, text.Bytes, text.Length, buffer, room, needed);
        }, Calls.NotNull(knowledge, nameof(knowledge)));
    }
}
