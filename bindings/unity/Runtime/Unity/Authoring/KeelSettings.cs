#nullable enable
using System;
using UnityEngine;

namespace Keel.Unity
{
    /// <summary>Tools' settings in the running game.</summary>
    public static class KeelSettings
    {
        internal const string ResourceFolder = "Keel/Settings";

        /// <summary>Set by the editor, which reads the file itself so that Play mode needs no build step.</summary>
        internal static Func<Type, object>? LoadInEditor { get; set; }

        /// <summary>A fresh copy of settings that are declared with <see cref="SettingsDelivery.Runtime"/>.</summary>
        public static T Load<T>() where T : class, new()
        {
            var declared = ToolSettingsAttribute.Of(typeof(T));
            if (declared.Delivery != SettingsDelivery.Runtime)
            {
                // In the editor too, or the fault would first show in a build.
                throw new InvalidOperationException(
                    $"{typeof(T).Name} is not in a build. Declare it with Delivery = SettingsDelivery.Runtime.");
            }
            if (Application.isEditor && LoadInEditor is not null)
            {
                return (T)LoadInEditor(typeof(T));
            }
            TextAsset delivered = Resources.Load<TextAsset>($"{ResourceFolder}/{declared.Name}");
            return delivered != null
                ? DeliveredSettings.Read<T>(delivered.bytes)
                : throw new InvalidOperationException(
                    $"The build lacks the settings `{declared.Name}`, so Keel's generators did not run before it.");
        }
    }
}
