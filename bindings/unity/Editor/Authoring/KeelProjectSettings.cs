#nullable enable

namespace Keel.Unity.Editor
{
    /// <summary>Paths start at the project, and an empty one means that the file is not made.</summary>
    [ToolSettings("Keel")]
    internal sealed class KeelProjectSettings
    {
        public string? data = "";
        public string? codeFile = "";
        public string? codeName = "Game";
        public string? schemaFile = "";
    }
}
