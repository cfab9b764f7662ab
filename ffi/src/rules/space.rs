//! Grids, and where movers are drawn.

use std::ffi::c_char;

use keel_core::refuse;
use keel_core::rules::Drawing;

use super::with_rules;
use crate::abi::{KeelStatus, Out, OutStruct, flag, growable, read_struct, require_room, slice_mut, text};
use crate::grid::KeelGridInfo;
use crate::runtime::KeelWorld;

/// How positions are laid out among floats. Every other float is left as it is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelDrawing {
    /// `sizeof(KeelDrawing)`.
    pub struct_size: u32,
    /// The floats from one row to the next; 2 by default.
    pub stride: u32,
    /// Where x lies among a row's floats.
    pub x_offset: u32,
    /// Where y lies among them. If both are zero, it is 1.
    pub y_offset: u32,
    /// Zero.
    pub reserved: u32,
    /// Whether `progress` is given.
    pub has_progress: u32,
    /// How far real time has come towards the next tick, from 0 to 1; by default as the world's clock says.
    pub progress: f64,
    /// What x is multiplied by; 1 by default.
    pub x_scale: f64,
    /// What y is multiplied by; 1 by default.
    pub y_scale: f64,
    /// What is then added to x.
    pub x_origin: f64,
    /// What is then added to y.
    pub y_origin: f64,
}
growable!(KeelDrawing: reserved);

/// The shape of one of the rules' grids, whose cells are the rows of its table. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_grid(
    world: KeelWorld,
    grid: *const c_char,
    grid_length: usize,
    info: *mut KeelGridInfo,
) -> KeelStatus {
    with_rules(world, |world| {
        OutStruct::new(info, "info")?.set(KeelGridInfo::of(&world.grid_shape(text(grid, grid_length, "grid")?)?))
    })
}

/// Gives a grid another size. The cells that it keeps stay at their `x` and `y`. `KEEL_ERROR_WRONG_STATE` after the
/// first tick, snapshot or recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_resize_grid(
    world: KeelWorld,
    grid: *const c_char,
    grid_length: usize,
    width: u32,
    height: u32,
) -> KeelStatus {
    with_rules(world, |world| Ok(world.resize_grid(text(grid, grid_length, "grid")?, width, height)?))
}

/// Writes where each row of a table with a `place` is to be drawn, in storage order and eased between ticks. `drawing` may
/// be null. `capacity` and `needed` count floats, of which a row takes its stride. `KEEL_ERROR_WRONG_TYPE` if the
/// table's rows have no place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_read_positions(
    world: KeelWorld,
    table: *const c_char,
    table_length: usize,
    drawing: *const KeelDrawing,
    buffer: *mut f32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (given, usual) = (read_struct(drawing, "drawing")?, Drawing::default());
        let offsets = [given.x_offset as usize, given.y_offset as usize];
        let drawing = Drawing {
            share: if flag(given.has_progress) {
                given.progress as f32
            } else {
                world.clock().read().progress().to_f32()
            },
            stride: if given.stride == 0 { usual.stride } else { given.stride as usize },
            offsets: if offsets == [0; 2] { usual.offsets } else { offsets },
            scale: [given.x_scale, given.y_scale].map(|scale| if scale == 0.0 { 1.0 } else { scale as f32 }),
            origin: [given.x_origin as f32, given.y_origin as f32],
        };
        if ![[drawing.share; 2], drawing.scale, drawing.origin].as_flattened().iter().all(|number| number.is_finite()) {
            refuse!(InvalidArgument, "the progress, the scale and the origin of `drawing` must be finite");
        }
        let floats = slice_mut(buffer, capacity, "buffer")?;
        let rows = world.positions(text(table, table_length, "table")?, &drawing, floats)?;
        require_room(rows.saturating_mul(drawing.stride), capacity, &Out::optional(needed))
    })
}
