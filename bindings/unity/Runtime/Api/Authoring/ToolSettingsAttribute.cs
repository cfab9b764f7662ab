#nullable enable
using System;
using System.Reflection;

namespace Keel
{
    /// <summary>Who reads a type of settings.</summary>
    public enum SettingsDelivery
    {
        /// <summary>Editor tools and generators alone. They are not in the build.</summary>
        BuildOnly,

        /// <summary>The running game too, from a copy that the build makes.</summary>
        Runtime,
    }

    /// <summary>Makes a plain class a tool's settings. A new instance of it holds the defaults.</summary>
    [AttributeUsage(AttributeTargets.Class, Inherited = false)]
    public sealed class ToolSettingsAttribute : Attribute
    {
        /// <summary>Names the tool, and with it the file.</summary>
        public ToolSettingsAttribute(string name) => Name = name;

        /// <summary>The tool's name.</summary>
        public string Name { get; }

        /// <summary>Where the file lives.</summary>
        public SettingsLocation Location { get; set; }

        /// <summary>Who reads it.</summary>
        public SettingsDelivery Delivery { get; set; }

        /// <summary>The folder in which an asset starts.</summary>
        public string AssetFolder { get; set; } = "Assets/Settings";

        internal static ToolSettingsAttribute Of(Type type) => type.GetCustomAttribute<ToolSettingsAttribute>()
            ?? throw new ArgumentException($"{type.Name} needs [ToolSettings(\"Name\")] to be settings.");
    }
}
