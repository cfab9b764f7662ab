using System.Collections.Generic;
using System.Runtime.InteropServices;
using Unity.Collections;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Rect
    {
        public Rect(float x, float y, float width, float height) =>
            (this.x, this.y, this.width, this.height) = (x, y, width, height);
        public float x { get; set; }
        public float y { get; set; }
        public float width { get; set; }
        public float height { get; set; }
    }

    public enum TextureFormat { RGBA32 = 4 }
    public enum FilterMode { Point, Bilinear, Trilinear }
    public enum TextureWrapMode { Repeat, Clamp }
    public enum ScaleMode { StretchToFill, ScaleAndCrop, ScaleToFit }

    public class Texture : Object
    {
        public FilterMode filterMode { get; set; }
        public TextureWrapMode wrapModeU { get; set; }
        public TextureWrapMode wrapModeV { get; set; }
    }

    public sealed unsafe class Texture2D : Texture
    {
        private readonly void* pixels;
        private readonly int size;

        public Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain, bool linear)
        {
            size = width * height * 4;
            pixels = (void*)Marshal.AllocHGlobal(size);
        }

        public int TestUploads { get; private set; }
        public NativeArray<T> GetRawTextureData<T>() where T : struct =>
            new NativeArray<T>(pixels, size / Marshal.SizeOf<T>());
        public void Apply(bool updateMipmaps, bool makeNoLongerReadable) => TestUploads++;
    }

    public static class Screen
    {
        public static int width => 1280;
        public static int height => 720;
    }

    public static class GUI
    {
        public static readonly List<string> TestLabels = new List<string>();
        public static void Label(Rect position, string text) => TestLabels.Add(text);
        public static void DrawTexture(Rect position, Texture image, ScaleMode scaleMode) => TestTexture = image;
        public static bool Button(Rect position, string text) => text == TestPressed;
        public static int Toolbar(Rect position, int selected, string[] texts) =>
            System.Array.IndexOf(texts, TestPressed) is int index && index >= 0 ? index : selected;
        public static string TextField(Rect position, string text) => text;
        public static string TestPressed;
        public static Texture TestTexture;
    }

    public enum EventType { MouseDown = 0, MouseDrag = 3, Repaint = 7 }

    public sealed class Event
    {
        public static Event current { get; set; } = new Event();
        public EventType type { get; set; } = EventType.Repaint;
        public Vector2 mousePosition { get; set; }
        public int button { get; set; }
    }
}
