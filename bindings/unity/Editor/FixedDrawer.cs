#nullable enable
using UnityEditor;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>Shows a <see cref="Fixed"/> in the inspector as a decimal, which never passes through a float.</summary>
    [CustomPropertyDrawer(typeof(Fixed))]
    internal sealed class FixedDrawer : PropertyDrawer
    {
        public override void OnGUI(Rect position, SerializedProperty property, GUIContent label)
        {
            SerializedProperty bits = property.FindPropertyRelative("bits");
            label = EditorGUI.BeginProperty(position, label, property);
            EditorGUI.BeginChangeCheck();
            string typed = EditorGUI.DelayedTextField(position, label, Fixed.FromBits(bits.longValue).ToString());
            if (EditorGUI.EndChangeCheck())
            {
                try
                {
                    bits.longValue = Fixed.Parse(typed.Trim()).Bits;
                }
                catch (KeelException refusal)
                {
                    Debug.LogWarning($"Keel: {property.displayName} keeps its value: {refusal.Message}");
                }
            }
            EditorGUI.EndProperty();
        }
    }
}
