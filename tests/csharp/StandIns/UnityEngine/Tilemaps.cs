using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public struct BoundsInt
    {
        public BoundsInt(Vector3Int position, Vector3Int size) => (this.position, this.size) = (position, size);
        public Vector3Int position { get; set; }
        public Vector3Int size { get; set; }
    }

    public class GridLayout : Object
    {
        public enum CellLayout { Rectangle, Hexagon, Isometric, IsometricZAsY }
        public CellLayout cellLayout => TestLayout;
        public CellLayout TestLayout { get; set; }
    }

    public sealed class Grid : GridLayout { }
}

namespace UnityEngine.Tilemaps
{
    public abstract class TileBase : ScriptableObject { }
    public class Tile : TileBase { }

    public sealed class Tilemap : GridLayout
    {
        private readonly Dictionary<(int X, int Y), TileBase> tiles = new Dictionary<(int, int), TileBase>();

        public BoundsInt cellBounds
        {
            get
            {
                var least = new Vector3Int(tiles.Keys.Min(at => at.X), tiles.Keys.Min(at => at.Y), 0);
                return new BoundsInt(least, new Vector3Int(
                    tiles.Keys.Max(at => at.X) - least.x + 1, tiles.Keys.Max(at => at.Y) - least.y + 1, 1));
            }
        }

        public TileBase GetTile(Vector3Int position) => tiles.GetValueOrDefault((position.x, position.y));

        public TileBase[] GetTilesBlock(BoundsInt bounds) => Enumerable.Range(bounds.position.y, bounds.size.y)
            .SelectMany(y => Enumerable.Range(bounds.position.x, bounds.size.x).Select(x => tiles.GetValueOrDefault((x, y))))
            .ToArray();

        public void SetTiles(Vector3Int[] positionArray, TileBase[] tileArray)
        {
            for (int index = 0; index < positionArray.Length; index++)
            {
                tiles[(positionArray[index].x, positionArray[index].y)] = tileArray[index];
            }
        }
    }
}
