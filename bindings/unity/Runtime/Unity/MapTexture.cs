#nullable enable
using System;
using Unity.Collections;
using UnityEngine;

namespace Keel.Unity
{
    /// <summary>
    /// A picture of a map that was made from an image, which repaints only the provinces that have changed.
    /// </summary>
    public sealed class MapTexture : IDisposable
    {
        private const uint Unowned = 0xB0B0B0;

        private readonly ProvinceMap map;
        private readonly Func<ProvinceInfo, Color32> colorOf;
        private readonly uint[] indexes;
        private readonly uint[] changed;
        private readonly int width, height;
        private ulong revision;

        /// <summary>Makes the texture and paints it.</summary>
        /// <param name="map">The map.</param>
        /// <param name="colorOf">A province's colour; by default its owner's, or else its terrain's.</param>
        public MapTexture(ProvinceMap map, Func<ProvinceInfo, Color32>? colorOf = null)
        {
            this.map = Calls.NotNull(map, nameof(map));
            this.colorOf = colorOf ?? Political;
            (width, height) = (map.Info.Width, map.Info.Height);
            (indexes, changed) = (new uint[width * height], new uint[map.ProvinceCount]);
            map.CopyIdImage(indexes, byIndex: true, bottomUp: true);
            Texture = Create(map.Info, isLinear: false);
            Texture.GetRawTextureData<uint>().AsSpan().Clear();
            Refresh();
        }

        /// <summary>The picture. Pixels of no province are clear.</summary>
        public Texture2D Texture { get; }

        /// <summary>One of a map's colours, which are 0xRRGGBB, as an opaque one of Unity's.</summary>
        public static Color32 ToColor32(uint rgb) => new Color32((byte)(rgb >> 16), (byte)(rgb >> 8), (byte)rgb, 255);

        /// <summary>
        /// Makes a texture for a map shader of your own. A pixel's red, green and blue are the low, middle and high
        /// bytes of its province's index plus one, or zero. The caller destroys it.
        /// </summary>
        public static Texture2D CreateIndexTexture(ProvinceMap map)
        {
            // A map without an image is refused here, by name, and not by Unity for its size.
            Calls.NotNull(map, nameof(map)).GetProvinceAt(0, 0);
            Texture2D texture = Create(map.Info, isLinear: true);
            map.CopyIdImage(texture.GetRawTextureData<uint>().AsNumbers(), byIndex: true, bottomUp: true);
            texture.Apply(false, false);
            return texture;
        }

        /// <summary>
        /// Repaints the provinces that have changed since the last time, and gives their number. With none, it costs
        /// one call.
        /// </summary>
        /// <param name="all">Whether to repaint them all, as after a change of map mode.</param>
        public int Refresh(bool all = false)
        {
            ulong painted = all ? 0 : revision;
            int count = map.GetChangedProvinces(ref painted, changed);
            if (count > 0)
            {
                NativeArray<uint> pixels = Texture.GetRawTextureData<uint>();
                foreach (uint province in changed.AsSpan(0, count))
                {
                    Paint(map.GetProvince(province), pixels.AsSpan());
                }
                Texture.Apply(false, false);
            }
            // Only now, so that a colour function which throws leaves its provinces for the next time.
            revision = painted;
            return count;
        }

        /// <summary>The province at texture coordinates, as a raycast gives them, or 0.</summary>
        public uint GetProvinceAt(Vector2 uv) =>
            map.GetProvinceAt((int)Math.Floor(uv.x * width), height - 1 - (int)Math.Floor(uv.y * height));

        /// <summary>Destroys the texture.</summary>
        public void Dispose()
        {
            if (Application.isPlaying)
            {
                UnityEngine.Object.Destroy(Texture);
            }
            else
            {
                UnityEngine.Object.DestroyImmediate(Texture);
            }
        }

        private static Texture2D Create(MapInfo info, bool isLinear) =>
            new Texture2D(info.Width, info.Height, TextureFormat.RGBA32, false, isLinear)
            {
                filterMode = FilterMode.Point,
                wrapModeU = info.Wraps ? TextureWrapMode.Repeat : TextureWrapMode.Clamp,
                wrapModeV = TextureWrapMode.Clamp,
            };

        private Color32 Political(ProvinceInfo province) => ToColor32(
            province.Owner != 0 ? map.GetCountry(province.Owner).Color
            : province.Terrain != 0 && map.GetTerrain(province.Terrain) is { ColorCount: > 0 } terrain ? terrain.Color
            : Unowned);

        private void Paint(ProvinceInfo province, Span<uint> pixels)
        {
            (Color32 color, uint index) = (colorOf(province), (uint)province.Index + 1);
            uint rgba = color.r | ((uint)color.g << 8) | ((uint)color.b << 16) | ((uint)color.a << 24);
            for (int row = province.Top; row < province.Top + province.Height; row++)
            {
                int first = (height - 1 - row) * width;
                for (int column = province.Left; column < province.Left + province.Width; column++)
                {
                    int pixel = first + (column < width ? column : column - width);
                    if (indexes[pixel] == index)
                    {
                        pixels[pixel] = rgba;
                    }
                }
            }
        }
    }
}
