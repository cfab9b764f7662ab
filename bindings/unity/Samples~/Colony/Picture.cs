#nullable enable
using System;
using Keel;

namespace Colony
{
    /// <summary>Paints the colony into RGBA pixels, with the bottom row first as a Unity texture has them.</summary>
    public sealed class Picture
    {
        /// <summary>The side of a tile, in pixels.</summary>
        public const int Tile = 6;

        // A colour for each value of the columns in seasons/pictures.rules, as 0xAABBGGRR.
        private static readonly uint[] TileColours =
        {
            0xFF5AB87C, 0xFF56B276, 0xFF60BE86, 0xFF488E56, 0xFFD89A4A, 0xFFCC8E3E, 0xFF34642A, 0xFF3A7436,
            0xFF356B5F, 0xFF4F48A8, 0xFF4F38E8, 0xFF504A48, 0xFF1E8CF0,
        };

        private static readonly uint[] CreatureColours = { 0xFFE0F0FA, 0xFF302828, 0xFF305080 };

        private readonly GameWorld world;
        private readonly Drawing drawing = new() { XScale = Tile, YScale = Tile };
        private readonly int[] floors, things;
        private readonly uint[] land;
        private float[] positions = Array.Empty<float>();
        private int[] kinds = Array.Empty<int>();

        /// <summary>Makes a picture as large as the world's grid.</summary>
        public Picture(GameWorld world)
        {
            GridInfo grid = world.GetGrid("tiles");
            (this.world, Width, Height) = (world, grid.Width * Tile, grid.Height * Tile);
            (floors, things) = (world.ReadColumn<int>("tiles", "floor_picture"), new int[grid.Width * grid.Height]);
            land = new uint[Width * Height];
        }

        /// <summary>In pixels.</summary>
        public int Width { get; }

        /// <summary>In pixels.</summary>
        public int Height { get; }

        /// <summary>Reads the tiles again. A few times a second is enough.</summary>
        public void RefreshLand()
        {
            world.ReadColumn<int>("tiles", "thing_picture", things);
            for (int cell = 0; cell < things.Length; cell++)
            {
                int x = cell * Tile % Width, y = cell * Tile / Width * Tile;
                Fill(land, x, y, Tile, TileColours[floors[cell]]);
                if (things[cell] >= 0)
                {
                    Fill(land, x, y, Tile - 1, TileColours[things[cell]]);
                }
            }
        }

        /// <summary>Paints the land, and the creatures where they are between two ticks.</summary>
        public void Paint(Span<uint> pixels)
        {
            int count = (int)world.Query("size(folk)");
            if (count > kinds.Length)
            {
                (positions, kinds) = (new float[4 * count], new int[2 * count]);
            }
            world.ReadPositions<float>("folk", positions, drawing);
            world.ReadColumn<int>("folk", "picture", kinds);
            land.CopyTo(pixels);
            for (int row = 0; row < count; row++)
            {
                Fill(pixels, (int)positions[2 * row] - 1, (int)positions[(2 * row) + 1] - 1, 2, CreatureColours[kinds[row]]);
            }
        }

        private void Fill(Span<uint> pixels, int left, int top, int side, uint colour)
        {
            for (int y = top; y < top + side; y++)
            {
                pixels.Slice(((Height - 1 - y) * Width) + left, side).Fill(colour);
            }
        }
    }
}
