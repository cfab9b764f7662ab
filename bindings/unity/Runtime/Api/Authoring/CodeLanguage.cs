#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>What code can be generated from knowledge.</summary>
    public enum CodeLanguage : uint
    {
        /// <summary>A header for C and C++.</summary>
        C = KEEL_LANGUAGE_C,

        /// <summary>Structs for C#.</summary>
        CSharp = KEEL_LANGUAGE_CSHARP,

        /// <summary>A JSON Schema of the data files, for text editors.</summary>
        JsonSchema = KEEL_LANGUAGE_JSON_SCHEMA,
    }
}
