#nullable enable
using System;
using UnityEditor;

namespace Keel.Unity.Editor
{
    /// <summary>One row of the settings page. What has no control of its own is edited as JSON.</summary>
    internal static class SettingField
    {
        /// <summary>
        /// Null unless the user has changed the value. The function throws if what they typed does not fit.
        /// </summary>
        public static Func<object?>? Draw(string label, Type type, object? value)
        {
            object? edited = value switch
            {
                bool flag => EditorGUILayout.Toggle(label, flag),
                int whole => EditorGUILayout.DelayedIntField(label, whole),
                float number => EditorGUILayout.DelayedFloatField(label, number),
                string text => EditorGUILayout.DelayedTextField(label, text),
                Enum choice when !type.IsDefined(typeof(FlagsAttribute), false) =>
                    EditorGUILayout.EnumPopup(label, choice),
                _ => null,
            };
            if (edited is not null)
            {
                return edited.Equals(value) ? null : () => edited;
            }
            string json = ObjectJson.Write(value, type), typed = EditorGUILayout.DelayedTextField(label, json);
            return typed == json ? null : () => ObjectJson.Read(typed, type);
        }
    }
}
