using System;
using System.Collections.Generic;
using UnityEngine;

namespace UnityEditor
{
    public enum SettingsScope { User, Project }

    public enum MessageType { None, Info, Warning, Error }

    [AttributeUsage(AttributeTargets.Method)]
    public class SettingsProviderAttribute : Attribute { }

    public class SettingsProvider
    {
        public SettingsProvider(string path, SettingsScope scopes, IEnumerable<string> keywords = null) =>
            settingsPath = path;
        public string settingsPath { get; }
        public virtual void OnGUI(string searchContext) { }
        public virtual void OnDeactivate() { }
        public void Repaint() { }
    }

    public class EditorWindow : ScriptableObject
    {
        public static T GetWindow<T>(string title) where T : EditorWindow => CreateInstance<T>();
        public void Repaint() { }
    }

    public sealed class EditorStyles
    {
        public static GUIStyle label { get; } = new GUIStyle();
        public static GUIStyle boldLabel { get; } = new GUIStyle();
    }

    public sealed class EditorGUILayout
    {
        public static void Space() { }
        public static void HelpBox(string message, MessageType type) => GUILayout.TestControl(type.ToString(), message);
        public static void LabelField(string label, string label2, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, label2);
        public static void LabelField(string label, string label2, GUIStyle style, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, label2);
        public static bool Toggle(string label, bool value, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, value);
        public static int DelayedIntField(string label, int value, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, value);
        public static float DelayedFloatField(string label, float value, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, value);
        public static string DelayedTextField(string label, string text, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, text);
        public static Enum EnumPopup(string label, Enum selected, params GUILayoutOption[] options) =>
            GUILayout.TestControl(label, selected);
        public static int Popup(
            string label, int selectedIndex, string[] displayedOptions, params GUILayoutOption[] options) =>
            GUILayout.TestChoice(label, selectedIndex, displayedOptions);
        public static Vector2 BeginScrollView(Vector2 scrollPosition, params GUILayoutOption[] options) =>
            scrollPosition;
        public static void EndScrollView() { }
    }
}
