#nullable enable
using System;

namespace Keel
{
    /// <summary>Settings in the running game.</summary>
    public static class DeliveredSettings
    {
        /// <summary>Reads the copy that <see cref="ToolProject.Generate"/> made.</summary>
        /// <exception cref="BadDataException">The bytes are damaged.</exception>
        public static T Read<T>(ReadOnlyMemory<byte> json) where T : class, new()
        {
            using var file = new SettingsFile(typeof(T), "", null);
            return (T)file.Read(json);
        }
    }
}
