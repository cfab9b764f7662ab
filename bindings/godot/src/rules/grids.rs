//! The size and the layout of the rules' grids.

use godot::prelude::*;

use crate::bridge::{Answer, sides};
use crate::enums::grid::Layout;
use crate::runtime::KeelWorld;

#[godot_api(secondary)]
impl KeelWorld {
    /// A grid's `size` as a `Vector2i`, its `layout` as one of `KeelGrid`'s constants, and whether it has
    /// `wrap_x` and `wrap_y`. The cell at `x` and `y` is row `1 + x + y * size.x` of its table.
    #[func]
    fn get_grid(&self, grid: StringName) -> Answer<VarDictionary> {
        let shape = self.ask(|world| world.grid_shape(&grid.to_string()))?;
        let [wrap_x, wrap_y] = shape.wraps();
        Ok(vdict! {
            "size" => Vector2i::new(shape.width() as i32, shape.height() as i32),
            "layout" => Layout::of(shape.layout()).0,
            "wrap_x" => wrap_x,
            "wrap_y" => wrap_y,
        })
    }

    /// Gives a grid another size, before the first tick. The cells that it keeps stay at their `x` and `y`.
    #[func]
    fn resize_grid(&self, grid: StringName, size: Vector2i) -> Answer {
        let [width, height] = sides(size)?;
        Ok(self.ask(|world| world.resize_grid(&grid.to_string(), width, height))?)
    }
}
