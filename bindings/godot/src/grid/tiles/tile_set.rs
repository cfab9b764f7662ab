//! What Keel reads of a `TileSet`: its layout, and each tile's custom data.

use godot::classes::tile_set::{TileLayout, TileOffsetAxis, TileShape};
use godot::classes::{TileData, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::grid::Layout;
use keel_core::refuse;

/// A tile's source, its place in the atlas and its alternative.
pub type Tile = (i32, Vector2i, i32);

/// The layout of a grid of hexes whose first cell is at `origin`, or `None` for squares.
pub fn hex_layout(tiles: &Gd<TileSet>, origin: Vector2i) -> Result<Option<Layout>> {
    let (shape, layout) = (tiles.get_tile_shape(), tiles.get_tile_layout());
    if shape == TileShape::ISOMETRIC && !matches!(layout, TileLayout::DIAMOND_DOWN | TileLayout::DIAMOND_RIGHT) {
        refuse!(InvalidArgument, "isometric tiles form a grid of squares only in a diamond layout; set `tile_layout`");
    } else if matches!(shape, TileShape::SQUARE | TileShape::ISOMETRIC) {
        return Ok(None);
    }
    let in_columns = tiles.get_tile_offset_axis() == TileOffsetAxis::VERTICAL;
    let starts_odd = (if in_columns { origin.x } else { origin.y }) & 1 == 1;
    let pair = match layout {
        TileLayout::STAIRS_RIGHT => [Layout::HexStairsRightRows, Layout::HexStairsRightColumns],
        TileLayout::STAIRS_DOWN => [Layout::HexStairsDownRows, Layout::HexStairsDownColumns],
        TileLayout::DIAMOND_RIGHT => [Layout::HexDiamondRightRows, Layout::HexDiamondRightColumns],
        TileLayout::DIAMOND_DOWN => [Layout::HexDiamondDownRows, Layout::HexDiamondDownColumns],
        _ if (layout == TileLayout::STACKED) != starts_odd => [Layout::HexOddRows, Layout::HexOddColumns],
        _ => [Layout::HexEvenRows, Layout::HexEvenColumns],
    };
    Ok(Some(pair[usize::from(in_columns)]))
}

/// The tiles of every atlas, in the order of the tile set.
pub fn atlas_tiles(tiles: &Gd<TileSet>) -> Vec<(Tile, Gd<TileData>)> {
    let mut found = Vec::new();
    for source in (0..tiles.get_source_count()).map(|index| tiles.get_source_id(index)) {
        let Some(Ok(atlas)) = tiles.get_source(source).map(Gd::try_cast::<TileSetAtlasSource>) else { continue };
        for place in (0..atlas.get_tiles_count()).map(|index| atlas.get_tile_id(index)) {
            for index in 0..atlas.get_alternative_tiles_count(place) {
                let alternative = atlas.get_alternative_tile_id(place, index);
                found.extend(atlas.get_tile_data(place, alternative).map(|data| ((source, place, alternative), data)));
            }
        }
    }
    found
}
