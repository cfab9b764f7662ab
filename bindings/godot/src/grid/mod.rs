//! Tile and hex grids: making one, its cells and its costs.

mod queries;
mod tiles;

use std::cell::RefCell;

use godot::prelude::*;
use keel_core::base::{Diagnostics, Fixed, Result};
use keel_core::grid::{Costs, Grid, GridOptions, Scratch};
use keel_core::table::{ReadGuard, Shared};

use crate::bridge::{Answer, Any, Given, Options, files, fixed, floats, ints, living, narrow, packed};
use crate::enums::grid::Layout;
use crate::table::KeelRowChanges;

const SHAPE_OPTIONS: [&str; 3] = ["layout", "wrap_x", "wrap_y"];

/// Square or hexagonal cells, each with the cost of entering it, and exact shortest paths over them.
///
/// The cell at `(x, y)` has the id `y * width + x + 1`, and 0 is none. Where a call takes a cell, a `Vector2i` does as
/// well as an id. [KeelTiles] fills a grid from a `TileMapLayer`, and writes it back.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelGrid {
    /// The width and the height.
    #[var(no_set)]
    size: Vector2i,
    /// The form of the cells.
    #[var(no_set)]
    layout: Layout,
    grid: Shared<Grid>,
    scratch: RefCell<Scratch>,
}

fn read_options(given: &Options) -> Result<GridOptions> {
    let entry = |(key, cost): (Any, Any)| {
        let key = match key.0.get_type() {
            VariantType::COLOR => crate::map::colour(key.0.to()).to_string(),
            VariantType::INT => key.0.to_string(),
            _ => key.as_text().ok_or_else(|| key.mismatch("a legend's key", "a Color, an int or a string"))?,
        };
        Ok((key, fixed(cost.as_float().ok_or_else(|| cost.mismatch("a legend's cost", "a number"))?)?))
    };
    let legend =
        given.any("legend").map(|legend| legend.entries().ok_or_else(|| legend.mismatch("a legend", "a Dictionary")));
    Ok(GridOptions {
        layout: given.int("layout")?.map(|layout| Layout(layout).get()).transpose()?,
        wraps: [given.flag("wrap_x")?.unwrap_or(false), given.flag("wrap_y")?.unwrap_or(false)],
        legend: legend.transpose()?.into_iter().flatten().map(entry).collect::<Result<_>>()?,
        encoding: given.text("encoding")?.unwrap_or_default().parse()?,
    })
}

/// The cell that an id or a `Vector2i` names.
fn cell(grid: &Grid, given: &Any) -> Result<u32> {
    match given.0.get_type() {
        VariantType::INT => grid.cell(narrow(given.0.to(), "a cell")?),
        VariantType::VECTOR2I => {
            let (at, shape) = (given.0.to::<Vector2i>(), grid.shape());
            let outside =
                || keel_core::error!(NotFound, "{at} is outside the grid of {} x {}", shape.width(), shape.height());
            shape.cell(at.x.into(), at.y.into()).ok_or_else(outside)
        }
        _ => Err(given.mismatch("a cell", "an id or a Vector2i")),
    }
}

/// The ids of one cell, or of any array of them.
fn cell_ids(grid: &Grid, given: &Any) -> Result<Vec<u32>> {
    let items = if given.0.get_type() == VariantType::VECTOR2I { Some(vec![given.clone()]) } else { given.items() };
    items.map_or_else(|| given.ids("the cells"), |items| items.iter().map(|item| Ok(cell(grid, item)? + 1)).collect())
}

/// As [`cell_ids`], where null stands for all.
fn chosen_ids(grid: &Grid, given: &Any) -> Result<Option<Vec<u32>>> {
    (!given.0.is_nil()).then(|| cell_ids(grid, given)).transpose()
}

fn ids(cells: &[u32]) -> PackedInt64Array {
    packed(cells.iter().map(|&cell| i64::from(cell) + 1))
}

impl KeelGrid {
    fn wrap(costs: Costs) -> Gd<Self> {
        Self::share(Shared::new(Grid::new(costs)))
    }

    pub fn share(grid: Shared<Grid>) -> Gd<Self> {
        let shape = *grid.read().shape();
        let (size, layout) = (Vector2i::new(shape.width() as i32, shape.height() as i32), Layout::of(shape.layout()));
        Gd::from_object(Self { size, layout, grid, scratch: RefCell::default() })
    }

    pub fn part(&self) -> Result<&Shared<Grid>> {
        living(&self.grid, "grid")
    }

    fn grid(&self) -> Result<ReadGuard<'_, Grid>> {
        Ok(self.part()?.read())
    }

    fn parse(name: &str, bytes: &[u8], options: &Given) -> Result<Gd<Self>> {
        let options = read_options(&Options::new(options, &[&SHAPE_OPTIONS[..], &["legend", "encoding"]].concat())?)?;
        Costs::load(name, bytes, &options, &mut Diagnostics::default()).map(Self::wrap)
    }
}

#[godot_api]
impl KeelGrid {
    /// The cost of a cell that cannot be entered, though it can be left; and the cost where there is no way.
    #[constant]
    const BLOCKED: i64 = -1;

    /// A grid whose cells all cost 1. The options are `layout`, which is `LAYOUT_SQUARE_4` by default, `wrap_x` and
    /// `wrap_y`.
    #[func]
    fn create(size: Vector2i, #[opt(default = Given::default())] options: Given) -> Answer<Gd<Self>> {
        let options = read_options(&Options::new(&options, &SHAPE_OPTIONS)?)?;
        let shape = options.shape(narrow(size.x.into(), "a width")?, narrow(size.y.into(), "a height")?)?;
        Ok(Self::wrap(Costs::new(shape, Fixed::ONE)))
    }

    /// Loads a PNG, a CSV or a MovingAI map. Beside those of `create`, the options are `encoding`, and `legend`: a
    /// dictionary from each `Color`, cell or letter of the file to its cost.
    #[func]
    fn load(path: GString, #[opt(default = Given::default())] options: Given) -> Answer<Gd<Self>> {
        let path = files::complete(&path.to_string())?;
        let grid = Self::parse(&path, &files::read(&path)?, &options)?;
        crate::export::check_shipped(&path, [path.clone()]);
        Ok(grid)
    }

    /// As `load`, for a file in memory.
    #[func]
    fn from_data(bytes: PackedByteArray, #[opt(default = Given::default())] options: Given) -> Answer<Gd<Self>> {
        Ok(Self::parse("the grid", bytes.as_slice(), &options)?)
    }

    /// The id of the cell at a column and a row, or 0 outside. An axis that wraps has no outside.
    #[func]
    fn get_cell(&self, coords: Vector2i) -> Answer<i64> {
        Ok(self.grid()?.shape().cell(coords.x.into(), coords.y.into()).map_or(0, |cell| i64::from(cell) + 1))
    }

    /// The column and the row of a cell.
    #[func]
    fn get_coords(&self, cell: Any) -> Answer<Vector2i> {
        let grid = self.grid()?;
        let (x, y) = grid.shape().xy(self::cell(&grid, &cell)?);
        Ok(Vector2i::new(x as i32, y as i32))
    }

    /// Where to draw some cells, or all. Neighbours in line are 1 apart, and the first square is at `(0.5, 0.5)`.
    #[func]
    fn get_centers(&self, #[opt(default = Any::default())] cells: Any) -> Answer<PackedVector2Array> {
        let grid = self.grid()?;
        let ids = chosen_ids(&grid, &cells)?;
        let centre = |cell| Vector2::from_array(grid.shape().centre(cell).map(Fixed::to_f32));
        Ok(packed(grid.cells(ids.as_deref())?.map(centre)))
    }

    /// The cost of entering a cell, or `BLOCKED`.
    #[func]
    fn get_cost(&self, cell: Any) -> Answer<f64> {
        let grid = self.grid()?;
        Ok(grid.costs().cells()[self::cell(&grid, &cell)? as usize].to_f64())
    }

    /// `get_cost` for some cells, or for all.
    #[func]
    fn get_costs(&self, #[opt(default = Any::default())] cells: Any) -> Answer<PackedFloat64Array> {
        let grid = self.grid()?;
        let ids = chosen_ids(&grid, &cells)?;
        Ok(floats(grid.cells(ids.as_deref())?.map(|cell| grid.costs().cells()[cell as usize])))
    }

    /// Sets the cost of entering a cell. A negative one blocks it.
    #[func]
    fn set_cost(&self, cell: Any, cost: f64) -> Answer {
        let mut grid = self.part()?.write()?;
        let id = self::cell(&grid, &cell)? + 1;
        Ok(grid.set_costs(Some(&[id]), &[fixed(cost)?])?)
    }

    /// Sets the costs of some cells, or of all for null, from one number or from an array with one for each.
    #[func]
    fn set_costs(&self, cells: Any, costs: Any) -> Answer {
        let mut grid = self.part()?.write()?;
        let ids = chosen_ids(&grid, &cells)?;
        let costs = costs.one_for_each(grid.cells(ids.as_deref())?.len(), "the costs", fixed)?;
        Ok(grid.set_costs(ids.as_deref(), &costs)?)
    }

    /// The cells whose cost was changed since an earlier answer's `revision`. Loads and rollbacks count.
    #[func]
    fn get_changes(&self, #[opt(default = 0)] since: i64) -> Answer<Gd<KeelRowChanges>> {
        Ok(Gd::from_object(KeelRowChanges::of(self.grid()?.changes(since as u64, &mut Vec::new()))))
    }

    /// The cells next to one, blocked or not, ascending.
    #[func]
    fn get_neighbors(&self, cell: Any) -> Answer<PackedInt64Array> {
        let grid = self.grid()?;
        Ok(ids(&grid.shape().sorted_neighbours(self::cell(&grid, &cell)?)))
    }

    /// The distance as the crow flies, or in steps on hexes.
    #[func]
    fn get_distance(&self, from: Any, to: Any) -> Answer<f64> {
        let grid = self.grid()?;
        Ok(grid.shape().distance(cell(&grid, &from)?, cell(&grid, &to)?).to_f64())
    }

    /// The cells whose distance from one is at most `radius`, ascending.
    #[func]
    fn get_cells_within(&self, cell: Any, radius: f64) -> Answer<PackedInt64Array> {
        let grid = self.grid()?;
        Ok(ints(grid.shape().within(self::cell(&grid, &cell)?, fixed(radius)?).map(|cell| cell + 1)))
    }
}
