using System.Collections.Generic;

namespace UnityEngine
{
    // As in Unity, some have properties that lead to another of their kind, and some keep their fields private.
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public Vector3 normalized => this;
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
        public Vector3 eulerAngles { get => default; set { } }
    }

    public struct Vector2Int
    {
        public Vector2Int(int x, int y) => (this.x, this.y) = (x, y);
        public int x { get; set; }
        public int y { get; set; }
    }

    public struct Vector3Int
    {
        public Vector3Int(int x, int y, int z) => (this.x, this.y, this.z) = (x, y, z);
        public int x { get; set; }
        public int y { get; set; }
        public int z { get; set; }
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b, float a) => (this.r, this.g, this.b, this.a) = (r, g, b, a);
    }

    public struct Color32
    {
        public byte r, g, b, a;
        public Color32(byte r, byte g, byte b, byte a) => (this.r, this.g, this.b, this.a) = (r, g, b, a);
    }

    public struct RectInt
    {
        public RectInt(int xMin, int yMin, int width, int height) =>
            (x, y, this.width, this.height) = (xMin, yMin, width, height);
        public int x { get; set; }
        public int y { get; set; }
        public int width { get; set; }
        public int height { get; set; }
    }

    public struct Bounds
    {
        public Bounds(Vector3 center, Vector3 size) => (this.center, this.size) = (center, size);
        public Vector3 center { get; set; }
        public Vector3 size { get; set; }
        public Vector3 min => new Vector3(center.x - (size.x / 2), center.y - (size.y / 2), center.z - (size.z / 2));
    }

    public struct LayerMask
    {
        public int value { get; set; }
    }

    public class TextAsset : Object
    {
        public TextAsset(string text) => bytes = System.Text.Encoding.UTF8.GetBytes(text);
        public byte[] bytes { get; }
    }

    public class GUIContent
    {
        public GUIContent(string text) => this.text = text;
        public GUIContent(string text, string tooltip) => this.text = text;
        public string text { get; set; }
    }

    public sealed class GUIStyle
    {
        public GUIStyle() { }
        public GUIStyle(GUIStyle other) { }
        public bool richText { get; set; } = true;
        public bool wordWrap { get; set; }
    }

    public sealed class GUILayoutOption { }

    public class GUILayout
    {
        // What is drawn, and what the user enters in the control with a label.
        public static readonly List<string> TestDrawn = new List<string>();
        public static readonly Dictionary<string, object> TestInput = new Dictionary<string, object>();

        public static bool Button(string text, params GUILayoutOption[] options) => TestControl(text, false);

        public static bool Button(string text, GUIStyle style, params GUILayoutOption[] options) => Button(text);
        public static int Toolbar(int selected, string[] texts, params GUILayoutOption[] options) =>
            TestChoice("Toolbar", selected, texts);
        public static void Label(GUIContent content, GUIStyle style, params GUILayoutOption[] options) =>
            TestDrawn.Add(style.richText ? "rich text" : content.text);
        public static void BeginHorizontal(params GUILayoutOption[] options) { }
        public static void EndHorizontal() { }
        public static GUILayoutOption Width(float width) => new GUILayoutOption();

        public static int TestChoice(string label, int selected, string[] texts) =>
            System.Array.IndexOf(texts, TestControl(label, selected < 0 ? "" : texts[selected]));

        public static T TestControl<T>(string label, T value)
        {
            TestDrawn.Add($"{label}: {value}");
            return TestInput.Remove(label, out object entered) ? (T)entered : value;
        }
    }
}
