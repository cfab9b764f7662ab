#nullable enable
using System;
using UnityEngine;

namespace Keel.Unity
{
    /// <summary>
    /// Unity's value types, in the JSON form that Godot's have too. <see cref="JsonForms"/> finds it by name.
    /// </summary>
    internal static class EngineValues
    {
        static EngineValues()
        {
            JsonForms.Add<Vector2, Two<float>>(v => new() { x = v.x, y = v.y }, s => new Vector2(s.x, s.y));
            JsonForms.Add<Vector2Int, Two<int>>(v => new() { x = v.x, y = v.y }, s => new Vector2Int(s.x, s.y));
            JsonForms.Add<Vector3, Three<float>>(
                v => new() { x = v.x, y = v.y, z = v.z }, s => new Vector3(s.x, s.y, s.z));
            JsonForms.Add<Vector3Int, Three<int>>(
                v => new() { x = v.x, y = v.y, z = v.z }, s => new Vector3Int(s.x, s.y, s.z));
            JsonForms.Add<Vector4, Four>(
                v => new() { x = v.x, y = v.y, z = v.z, w = v.w }, s => new Vector4(s.x, s.y, s.z, s.w));
            JsonForms.Add<Quaternion, Four>(
                v => new() { x = v.x, y = v.y, z = v.z, w = v.w }, s => new Quaternion(s.x, s.y, s.z, s.w));
            JsonForms.Add<Color, Colour>(
                v => new() { r = v.r, g = v.g, b = v.b, a = v.a }, s => new Color(s.r, s.g, s.b, s.a));
            JsonForms.Add<Color32, Colour>(
                v => new() { r = v.r / 255f, g = v.g / 255f, b = v.b / 255f, a = v.a / 255f },
                s => new Color32(ToByte(s.r), ToByte(s.g), ToByte(s.b), ToByte(s.a)));
            JsonForms.Add<Rect, Rectangle<float>>(
                v => new() { x = v.x, y = v.y, width = v.width, height = v.height }, s =>
                    new Rect(s.x, s.y, s.width, s.height));
            JsonForms.Add<RectInt, Rectangle<int>>(
                v => new() { x = v.x, y = v.y, width = v.width, height = v.height }, s =>
                    new RectInt(s.x, s.y, s.width, s.height));
            JsonForms.Add<Bounds, Box>(ToBox, ToBounds);
            JsonForms.Add<LayerMask, int>(mask => mask.value, bits => new LayerMask { value = bits });
        }

        private static Box ToBox(Bounds bounds)
        {
            (Vector3 min, Vector3 size) = (bounds.min, bounds.size);
            return new Box { x = min.x, y = min.y, z = min.z, width = size.x, height = size.y, depth = size.z };
        }

        private static Bounds ToBounds(Box box) => new(
            new Vector3(box.x + (box.width / 2), box.y + (box.height / 2), box.z + (box.depth / 2)),
            new Vector3(box.width, box.height, box.depth));

        private static byte ToByte(float share) => (byte)Math.Round(Math.Clamp(share, 0, 1) * 255);

        private struct Two<T>
        {
            public T x, y;
        }

        private struct Three<T>
        {
            public T x, y, z;
        }

        private struct Four
        {
            public float x, y, z, w;
        }

        private sealed class Colour
        {
            public float r, g, b, a = 1;
        }

        private struct Rectangle<T>
        {
            public T x, y, width, height;
        }

        private struct Box
        {
            public float x, y, z, width, height, depth;
        }
    }
}
