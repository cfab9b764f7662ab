//! Making a grid, and loading one from a file.

use std::ffi::{c_char, c_void};
use std::path::Path;

use keel_core::base::Fixed;
use keel_core::grid::{Costs, Grid, GridOptions, Layout};
use keel_core::table::Shared;
use keel_core::{error, refuse};

use super::{GRIDS, KeelGrid};
use crate::KeelFixed;
use crate::abi::{
    KeelStatus, Out, Outcome, bytes, flag, growable, guard, lines, optional_text, read_struct, slice, text,
};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};

/// Squares with 4 neighbours.
pub const KEEL_GRID_LAYOUT_SQUARE_4: u32 = 1;
/// Squares with 8 neighbours. A diagonal step needs both cells beside it open.
pub const KEEL_GRID_LAYOUT_SQUARE_8: u32 = 2;
/// Hexes whose odd rows are shifted right: Unity's, and Godot's "stacked" with a horizontal offset.
pub const KEEL_GRID_LAYOUT_HEX_ODD_ROWS: u32 = 3;
/// Hexes whose even rows are shifted right: Godot's "stacked offset" with a horizontal offset.
pub const KEEL_GRID_LAYOUT_HEX_EVEN_ROWS: u32 = 4;
/// Hexes whose odd columns are shifted down: Godot's "stacked" with a vertical offset.
pub const KEEL_GRID_LAYOUT_HEX_ODD_COLUMNS: u32 = 5;
/// Hexes whose even columns are shifted down: Godot's "stacked offset" with a vertical offset.
pub const KEEL_GRID_LAYOUT_HEX_EVEN_COLUMNS: u32 = 6;
/// Hexes in Godot's "stairs right" with a horizontal offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_STAIRS_RIGHT_ROWS: u32 = 7;
/// Hexes in Godot's "stairs down" with a horizontal offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_STAIRS_DOWN_ROWS: u32 = 8;
/// Hexes in Godot's "diamond right" with a horizontal offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_DIAMOND_RIGHT_ROWS: u32 = 9;
/// Hexes in Godot's "diamond down" with a horizontal offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_DIAMOND_DOWN_ROWS: u32 = 10;
/// Hexes in Godot's "stairs right" with a vertical offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_STAIRS_RIGHT_COLUMNS: u32 = 11;
/// Hexes in Godot's "stairs down" with a vertical offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_STAIRS_DOWN_COLUMNS: u32 = 12;
/// Hexes in Godot's "diamond right" with a vertical offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_DIAMOND_RIGHT_COLUMNS: u32 = 13;
/// Hexes in Godot's "diamond down" with a vertical offset. They cannot wrap.
pub const KEEL_GRID_LAYOUT_HEX_DIAMOND_DOWN_COLUMNS: u32 = 14;

/// How a grid is made, or read from a file.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelGridOptions {
    /// `sizeof(KeelGridOptions)`.
    pub struct_size: u32,
    /// A `KEEL_GRID_LAYOUT_*`. By default squares with 4 neighbours, or with 8 for a MovingAI map.
    pub layout: u32,
    /// Whether the right edge meets the left.
    pub wrap_x: u32,
    /// Whether the last row meets the first.
    pub wrap_y: u32,
    /// For a file: the colours as `#RRGGBB`, or the cells or letters, that it may hold, one a line; or null.
    pub legend: *const c_char,
    /// The bytes in `legend`, or `KEEL_NUL_TERMINATED`.
    pub legend_length: usize,
    /// The cost of each line of `legend`.
    pub legend_costs: *const KeelFixed,
    /// How many `legend_costs` there are.
    pub legend_count: usize,
    /// The encoding of a text file, such as `windows-1252`. With null it is UTF-8. A byte-order mark outweighs it.
    pub encoding: *const c_char,
    /// The bytes in `encoding`, or `KEEL_NUL_TERMINATED`.
    pub encoding_length: usize,
}
growable!(KeelGridOptions);

/// Makes a grid whose cells all cost 1, which the caller destroys unless a world adopts it.
/// `KEEL_ERROR_INVALID_ARGUMENT` for a size of zero, or a size or a layout that cannot wrap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_create(
    width: u32,
    height: u32,
    options: *const KeelGridOptions,
    grid: *mut KeelGrid,
) -> KeelStatus {
    create(options, grid, |options| Ok(Costs::new(options.shape(width, height)?, Fixed::ONE)))
}

/// Makes a grid from a PNG, a CSV or a MovingAI map in memory. `name` is what diagnostics call it.
/// `KEEL_ERROR_BAD_DATA` or `KEEL_ERROR_LIMIT_EXCEEDED`, with a diagnostic for the first fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_load_bytes(
    name: *const c_char,
    name_length: usize,
    data: *const c_void,
    size: usize,
    options: *const KeelGridOptions,
    diagnostics: KeelDiagnostics,
    grid: *mut KeelGrid,
) -> KeelStatus {
    create(options, grid, |options| {
        let (name, data) = (text(name, name_length, "name")?, bytes(data, size, "data")?);
        collect_diagnostics(diagnostics, |found| Ok(Costs::load(name, data, options, found)?))
    })
}

/// Like `keel_grid_load_bytes`, for a file on disk. `KEEL_ERROR_IO` if it cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_load_path(
    path: *const c_char,
    path_length: usize,
    options: *const KeelGridOptions,
    diagnostics: KeelDiagnostics,
    grid: *mut KeelGrid,
) -> KeelStatus {
    create(options, grid, |options| {
        let path = text(path, path_length, "path")?;
        collect_diagnostics(diagnostics, |found| {
            Ok(Costs::load(path, &keel_files::read(Path::new(path))?, options, found)?)
        })
    })
}

unsafe fn create(
    options: *const KeelGridOptions,
    grid: *mut KeelGrid,
    build: impl FnOnce(&GridOptions) -> Outcome<Costs>,
) -> KeelStatus {
    guard(|| {
        let (out, options) = (Out::new(grid, "grid")?, read_options(read_struct(options, "options")?)?);
        out.set(GRIDS.insert(Shared::new(Grid::new(build(&options)?)))?)
    })
}

unsafe fn read_options(options: KeelGridOptions) -> Outcome<GridOptions> {
    let keys: Vec<_> = lines(options.legend, options.legend_length, "options->legend")?.map(str::to_owned).collect();
    let costs = slice(options.legend_costs, options.legend_count, "options->legend_costs")?;
    if keys.len() != costs.len() {
        refuse!(InvalidArgument, "the legend has {} lines but {} costs", keys.len(), costs.len());
    }
    let unknown = || error!(InvalidArgument, "the layout {} is no KEEL_GRID_LAYOUT_*", options.layout);
    let layout =
        options.layout.checked_sub(1).map(|index| Layout::ALL.get(index as usize).copied().ok_or_else(unknown));
    Ok(GridOptions {
        layout: layout.transpose()?,
        wraps: [options.wrap_x, options.wrap_y].map(flag),
        legend: keys.into_iter().zip(costs.iter().copied().map(Fixed::from_bits)).collect(),
        encoding: optional_text(options.encoding, options.encoding_length, "options->encoding")?
            .unwrap_or_default()
            .parse()?,
    })
}
