//! Copying between a `TileMapLayer` and a grid or a column.

mod target;
mod tile_set;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use godot::classes::{TileMapLayer, TileSet};
use godot::prelude::*;
use keel_core::base::{Fixed, Result, names};
use keel_core::grid::{Costs, Shape};
use keel_core::{error, refuse};

use super::{KeelGrid, SHAPE_OPTIONS, read_options};
use crate::bridge::{Answer, Any, Given, Options, narrow, required};
use crate::table::KeelTable;
use target::Target;
use tile_set::{Tile, atlas_tiles, hex_layout};

/// Ties a `TileMapLayer` to the costs of a [KeelGrid], or to a column of a [KeelTable] that has a row for each cell.
///
/// A tile stands for the value in one of the tile set's custom data layers: a cost, or a column's number, bool or name
/// of a being. `read` takes the tiles' values in, and `write` draws the cells that have changed.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelTiles {
    /// The grid, or null for a column.
    #[var(no_set)]
    grid: Option<Gd<KeelGrid>>,
    /// Where the first cell is in the layer.
    #[var(no_set)]
    origin: Vector2i,
    layer: Gd<TileMapLayer>,
    data: String,
    target: Target,
    shape: Shape,
    /// The value of a cell with no tile.
    empty: i64,
    revision: Cell<u64>,
    /// Each cell's value when it was last read or written, or nothing before that.
    shown: RefCell<Vec<i64>>,
}

fn tile_set(layer: &Gd<TileMapLayer>) -> Result<Gd<TileSet>> {
    if !layer.is_instance_valid() {
        refuse!(WrongState, "the TileMapLayer has been freed");
    }
    layer.get_tile_set().ok_or_else(|| error!(WrongState, "the TileMapLayer has no tile set"))
}

fn origin(options: &Options) -> Result<Vector2i> {
    let read = |origin: &Any| origin.0.try_to().map_err(|_| origin.mismatch("the option `origin`", "a Vector2i"));
    options.any("origin").map_or(Ok(Vector2i::ZERO), read)
}

impl KeelTiles {
    fn new(
        layer: Gd<TileMapLayer>,
        data: &GString,
        target: Target,
        origin: Vector2i,
        options: &Options,
    ) -> Result<Self> {
        let (shape, empty) = (target.shape()?, target.value(options.any("empty").unwrap_or(&Any::default()))?);
        let grid = if let Target::Grid(grid) = &target { Some(grid.clone()) } else { None };
        if grid.is_some() {
            let wanted = hex_layout(&tile_set(&layer)?, origin)?;
            if wanted != Some(shape.layout()).filter(|layout| layout.is_hex()) {
                let wanted = wanted.map_or("squares".to_owned(), |layout| format!("{layout:?}"));
                refuse!(
                    InvalidArgument,
                    "the grid's layout is {:?}, but from {origin} the tiles are {wanted}",
                    shape.layout()
                );
            }
        }
        let (data, revision, shown) = (data.to_string(), Cell::new(0), RefCell::default());
        let tiles = Self { grid, origin, layer, data, target, shape, empty, revision, shown };
        tiles.data_layer().map(|_| tiles)
    }

    fn data_layer(&self) -> Result<i32> {
        let tiles = tile_set(&self.layer)?;
        let name = |index| tiles.get_custom_data_layer_name(index).to_string();
        let all: Vec<String> = (0..tiles.get_custom_data_layers_count()).map(name).collect();
        let hint = || names::hint(&self.data, all.iter().map(String::as_str));
        let missing = || error!(NotFound, "the tile set has no custom data layer `{}`{}", self.data, hint());
        all.iter().position(|name| *name == self.data).map(|index| index as i32).ok_or_else(missing)
    }

    fn coords(&self, cell: u32) -> Vector2i {
        let (x, y) = self.shape.xy(cell);
        Vector2i::new(self.origin.x.wrapping_add(x as i32), self.origin.y.wrapping_add(y as i32))
    }

    /// The value of the tile at a place, if there is one.
    fn tile_value(&self, coords: Vector2i, data_layer: i32) -> Result<Option<i64>> {
        match self.layer.get_cell_tile_data(coords) {
            Some(tile) => self.target.value(&Any(tile.get_custom_data_by_layer_id(data_layer))).map(Some),
            None if self.layer.get_cell_source_id(coords) == -1 => Ok(None),
            None => refuse!(InvalidArgument, "it is from no atlas, so it has no custom data"),
        }
    }

    fn read_all(&self) -> Result<()> {
        let data_layer = self.data_layer()?;
        let value = |coords| match self.tile_value(coords, data_layer) {
            Ok(value) => Ok(value.unwrap_or(self.empty)),
            Err(cause) => Err(cause.within(format_args!("the tile at {coords}"))),
        };
        let values =
            (0..self.shape.cell_count() as u32).map(|cell| value(self.coords(cell))).collect::<Result<Vec<_>>>()?;
        self.target.write(&values)?;
        self.shown.replace(values);
        Ok(())
    }

    /// The first tile for each value.
    fn palette(&self, data_layer: i32) -> Result<HashMap<i64, Tile>> {
        let valued = atlas_tiles(&tile_set(&self.layer)?).into_iter().rev().filter_map(|(tile, data)| {
            Some((self.target.value(&Any(data.get_custom_data_by_layer_id(data_layer))).ok()?, tile))
        });
        Ok(valued.collect())
    }

    /// The tiles to set or erase so that the layer shows the changes, which then count as shown.
    fn take_changes(&self) -> Result<Vec<(Vector2i, Option<Tile>)>> {
        let (data_layer, (revision, ids, values)) = (self.data_layer()?, self.target.changes(self.revision.get())?);
        let palette = std::cell::LazyCell::new(|| self.palette(data_layer));
        let changes =
            ids.iter().map(|id| id - 1).zip(values).filter(|&(cell, _)| (cell as usize) < self.shape.cell_count());
        let (mut shown, mut edits) = (self.shown.borrow_mut(), Vec::new());
        for (cell, value) in changes.clone().filter(|&(cell, value)| shown.get(cell as usize) != Some(&value)) {
            let (coords, tile) = (self.coords(cell), palette.as_ref().map_err(Clone::clone)?.get(&value).copied());
            let present = self.tile_value(coords, data_layer);
            if present == Ok(Some(value)) {
                continue;
            } else if tile.is_none() && value != self.empty {
                refuse!(
                    NotFound,
                    "no tile has {} as its `{}`, which the cell at {coords} needs",
                    self.target.show(value),
                    self.data
                );
            }
            edits.extend((tile.is_some() || present != Ok(None)).then_some((coords, tile)));
        }
        shown.resize(self.shape.cell_count(), 0);
        changes.for_each(|(cell, value)| shown[cell as usize] = value);
        self.revision.set(revision);
        Ok(edits)
    }
}

#[godot_api]
impl KeelTiles {
    /// Makes a grid that covers a layer's tiles, with their costs from the custom data `data`. Hexes take the tile set's
    /// layout. The options are those of `KeelGrid.create`, and `empty`: the cost where there is no tile, which is
    /// `KeelGrid.BLOCKED` by default.
    #[func]
    fn create_grid(
        layer: Option<Gd<TileMapLayer>>,
        data: GString,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer<Gd<Self>> {
        let (layer, options) = (required(layer)?, Options::new(&options, &[&SHAPE_OPTIONS[..], &["empty"]].concat())?);
        let (used, mut plan) = (layer.get_used_rect(), read_options(&options)?);
        plan.layout = plan.layout.or(hex_layout(&tile_set(&layer)?, used.position)?);
        let shape =
            plan.shape(used.size.x as u32, used.size.y as u32).map_err(|cause| cause.within("the layer's tiles"))?;
        let grid = Target::Grid(KeelGrid::wrap(Costs::new(shape, Fixed::ONE)));
        let tiles = Self::new(layer, &data, grid, used.position, &options)?;
        tiles.read_all()?;
        Ok(Gd::from_object(tiles))
    }

    /// Ties a layer to a grid, and copies nothing yet. The options are `origin` and `empty`.
    #[func]
    fn of_grid(
        layer: Option<Gd<TileMapLayer>>,
        data: GString,
        grid: Option<Gd<KeelGrid>>,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer<Gd<Self>> {
        let options = Options::new(&options, &["origin", "empty"])?;
        Ok(Gd::from_object(Self::new(
            required(layer)?,
            &data,
            Target::Grid(required(grid)?),
            origin(&options)?,
            &options,
        )?))
    }

    /// The same for a column of a table whose row for `(x, y)` has the id `y * width + x + 1`. By default `empty` is zero.
    #[func]
    fn of_column(
        layer: Option<Gd<TileMapLayer>>,
        data: GString,
        table: Option<Gd<KeelTable>>,
        column: StringName,
        width: i64,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer<Gd<Self>> {
        let (table, options) = (required(table)?, Options::new(&options, &["origin", "empty"])?);
        let column = table.bind().column(&column)?;
        let target = Target::Column { table, column, width: narrow(width, "a width")? };
        Ok(Gd::from_object(Self::new(required(layer)?, &data, target, origin(&options)?, &options)?))
    }

    /// Sets every cell from its tile. If one tile's value does not fit, none is taken.
    #[func]
    fn read(&self) -> Answer {
        Ok(self.read_all()?)
    }

    /// Gives each cell that has changed the first tile that has its value, and returns how many it set. A tile that has
    /// the right value stays. If no tile has a cell's value, nothing is written, unless it is `empty`, which erases.
    #[func]
    fn write(&self) -> Answer<i64> {
        let (edits, mut layer) = (self.take_changes()?, self.layer.clone());
        for &(coords, tile) in &edits {
            match tile {
                Some((source, place, alternative)) => {
                    layer
                        .set_cell_ex(coords)
                        .source_id(source)
                        .atlas_coords(place)
                        .alternative_tile(alternative)
                        .done();
                }
                None => layer.erase_cell(coords),
            }
        }
        Ok(edits.len() as i64)
    }

    /// The id of the cell at a place of the layer, or 0 outside.
    #[func]
    fn get_cell(&self, map_coords: Vector2i) -> i64 {
        let [x, y] = [(map_coords.x, self.origin.x), (map_coords.y, self.origin.y)]
            .map(|(at, from)| i64::from(at) - i64::from(from));
        self.shape.cell(x, y).map_or(0, |cell| i64::from(cell) + 1)
    }

    /// The centres of some cells, such as a path's, in the layer's local coordinates.
    #[func]
    fn get_positions(&self, cells: Any) -> Answer<PackedVector2Array> {
        tile_set(&self.layer)?;
        let position = |id: u32| match id.checked_sub(1).filter(|&cell| (cell as usize) < self.shape.cell_count()) {
            Some(cell) => Ok(self.layer.map_to_local(self.coords(cell))),
            None => Err(error!(NotFound, "there is no cell {id}")),
        };
        Ok(cells.ids("the cells")?.into_iter().map(position).collect::<Result<_>>()?)
    }
}
