using System;
using System.Reflection;
using UnityEngine;

namespace UnityEditor
{
    [AttributeUsage(AttributeTargets.Class, Inherited = false, AllowMultiple = true)]
    public sealed class CustomPropertyDrawer : Attribute
    {
        public CustomPropertyDrawer(Type type) { }
    }

    public abstract class PropertyDrawer
    {
        public virtual void OnGUI(Rect position, SerializedProperty property, GUIContent label) { }
    }

    // It finds only the fields that Unity's rules serialize.
    public class SerializedProperty
    {
        private object owner;
        private FieldInfo field;

        public string displayName { get; private set; }
        public long longValue { get => (long)field.GetValue(owner); set => field.SetValue(owner, value); }

        public static SerializedProperty TestOf(string name, object boxed) =>
            new SerializedProperty { displayName = name, owner = boxed };

        public SerializedProperty FindPropertyRelative(string relativePropertyPath)
        {
            FieldInfo found = owner.GetType()
                .GetField(relativePropertyPath, BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            bool isSerialized = owner.GetType().IsSerializable && found is { IsInitOnly: false }
                && (found.IsPublic || found.IsDefined(typeof(SerializeField)));
            return isSerialized ? new SerializedProperty { owner = owner, field = found } : null;
        }
    }

    public sealed class EditorGUI
    {
        private static bool changed;

        public static GUIContent BeginProperty(Rect totalPosition, GUIContent label, SerializedProperty property) =>
            label;
        public static void EndProperty() { }
        public static void BeginChangeCheck() => changed = false;
        public static bool EndChangeCheck() => changed;

        public static string DelayedTextField(Rect position, GUIContent label, string text)
        {
            changed |= GUILayout.TestInput.ContainsKey(label.text);
            return GUILayout.TestControl(label.text, text);
        }
    }
}
