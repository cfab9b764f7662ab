//! Where movers are between two ticks, written straight into a host's buffer.

use crate::base::Result;
use crate::rules::engine::Engine;
use crate::rules::program::Mover;
use crate::rules::run::{Time, Vm};
use crate::table::Store;
use crate::{error, refuse};

/// How positions are laid out in a buffer of floats. Every other float of it is left as it is.
#[derive(Clone, Copy, Debug)]
pub struct Drawing {
    /// How far real time has come towards the next tick, from 0 to 1.
    pub share: f32,
    /// The floats from one row to the next.
    pub stride: usize,
    /// Where `x` and `y` lie among a row's floats.
    pub offsets: [usize; 2],
    /// What a position is multiplied by.
    pub scale: [f32; 2],
    /// What is then added.
    pub origin: [f32; 2],
}

impl Default for Drawing {
    fn default() -> Self {
        Self { share: 0.0, stride: 2, offsets: [0, 1], scale: [1.0; 2], origin: [0.0; 2] }
    }
}

impl Engine {
    /// Writes the position of each row of a table that moves, in the order that its rows lie in, and returns their
    /// count. If there is no room for all, it writes none. A row with no place is at the origin.
    pub fn positions(
        &mut self,
        store: &Store,
        time: &Time,
        table: &str,
        drawing: &Drawing,
        out: &mut [f32],
    ) -> Result<usize> {
        let mover = self.program.tables[self.find_table(table)?]
            .mover
            .ok_or_else(|| error!(WrongType, "the rows of `{table}` do not move"))?;
        if drawing.offsets.iter().any(|&offset| offset >= drawing.stride) {
            refuse!(InvalidArgument, "the offsets of x and y must be below the stride of {}", drawing.stride);
        }
        self.enter(store, time, |vm| {
            let mover = &vm.program.movers[mover];
            let count = vm.data.tables[mover.table].ids().len();
            if count <= out.len() / drawing.stride {
                vm.begin_stage("");
                vm.draw_movers(mover, drawing, out);
            }
            count
        })
    }
}

impl Vm<'_> {
    fn draw_movers(&mut self, mover: &Mover, drawing: &Drawing, out: &mut [f32]) {
        let places = self.program.routes[mover.route].places;
        let (shape, centres) = (self.shape(places), self.map.and_then(|map| map.centres()).unwrap_or_default());
        let centre = |place: usize| match shape {
            Some(shape) => shape.centre(place as u32).map(|part| part.to_f32()),
            None => centres.get(place).map_or([0.0; 2], |centre| [centre.x.to_f32(), centre.y.to_f32()]),
        };
        // It is drawn where its speed is taking it, so that it glides through the ticks between its moves.
        let ahead = self.time.share_of(mover.period, drawing.share.clamp(0.0, 1.0));
        self.derive_all(mover.speed);
        let mut known = None;
        for (index, floats) in
            out.chunks_exact_mut(drawing.stride).take(self.data.tables[mover.table].ids().len()).enumerate()
        {
            let [from, to] =
                [mover.place, mover.next].map(|column| self.data.index_of(places, self.data.cells(column).lane(index)));
            let mut position = from.map_or([0.0; 2], centre);
            if let Some((from, to)) = from.zip(to) {
                self.costs_of_row(mover, index, &mut known);
                let cost = known
                    .as_ref()
                    .and_then(|known| self.step_cost(&known.1, from as u32, to as u32))
                    .map_or(f32::INFINITY, |cost| cost.to_bits() as f32);
                let speed = self.data.caches[mover.speed].values[index].max(0) as f32;
                let share = ((self.data.cells(mover.progress).lane(index) as f32 + speed * ahead) / cost).min(1.0);
                let step = [0, 1].map(|axis| centre(to)[axis] - position[axis]);
                // A step across the edge of a grid that wraps is not drawn across the whole grid.
                if shape.is_none() || step[0].abs().max(step[1].abs()) < 1.9 {
                    position = [0, 1].map(|axis| position[axis] + step[axis] * share);
                }
            }
            (0..2).for_each(|axis| {
                floats[drawing.offsets[axis]] = position[axis] * drawing.scale[axis] + drawing.origin[axis]
            });
        }
    }
}
