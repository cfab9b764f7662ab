//! Where movers are between two ticks, written straight into a host's buffer.

use crate::base::Result;
use crate::base::cpu::with_wide_vectors;
use crate::rules::arithmetic::float;
use crate::rules::engine::Engine;
use crate::rules::run::{Time, Vm};
use crate::table::{Cells, Store};
use crate::{error, refuse};

/// So many rows are eased at a time.
const CHUNK: usize = 256;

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
            let count = vm.data.tables[vm.program.movers[mover].table].ids().len();
            if count <= out.len() / drawing.stride {
                vm.begin_stage("");
                vm.draw_movers(mover, drawing, out);
            }
            count
        })
    }
}

impl Vm<'_> {
    fn draw_movers(&mut self, number: usize, drawing: &Drawing, out: &mut [f32]) {
        let (mover, moving) = (&self.program.movers[number], self.legs(number));
        let places = self.program.routes[mover.route].places;
        self.derive_all(mover.speed);
        self.find_centres(places);
        let (centres, table) = (&self.scratch.centres[places], &self.data.tables[places]);
        let Cells::Wide(progress) = self.data.cells(mover.progress) else { unreachable!("the column is a fixed") };
        // It is drawn where its speed is taking it, so that it glides through the ticks between its moves.
        let ahead = self.time.share_of(mover.period, drawing.share.clamp(0.0, 1.0));
        let (legs, speeds, mut shares) = (&moving.legs, &self.data.caches[mover.speed].values, [0.0; CHUNK]);
        let (is_grid, wraps) = self.shape(places).map_or((false, false), |shape| (true, shape.wraps() != [false; 2]));
        let centre = |id: u32| {
            centres.get(if is_grid { (id as usize).wrapping_sub(1) } else { table.index_of(id).unwrap_or(usize::MAX) })
        };
        let (Drawing { stride, offsets, scale, origin, .. }, count) = (*drawing, legs.costs.len());
        for (first, out) in (0..count).step_by(CHUNK).zip(out.chunks_mut(CHUNK.saturating_mul(stride))) {
            let rows = progress[first..].iter().zip(&speeds[first..]).zip(&legs.costs[first..]);
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (share, ((&progress, &speed), &cost)) in shares.iter_mut().zip(rows) {
                        let paid = float(progress) as f32 + float(speed.max(0)) as f32 * ahead;
                        *share = (paid / (float(cost) as f32 + 0.5)).clamp(0.0, 1.0);
                    }
                },
            );
            let rows = legs.places[first..].iter().zip(&legs.nexts[first..]).zip(&shares);
            for (floats, ((&place, &next), &share)) in out.chunks_exact_mut(stride).zip(rows) {
                let from = centre(place).copied().unwrap_or_default();
                let to = centre(if next == 0 { place } else { next }).copied().unwrap_or(from);
                // A step across the edge of a grid that wraps is not drawn across the whole grid.
                let is_across = wraps && (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) > 1.9;
                for axis in 0..2 {
                    let eased = from[axis] + (to[axis] - from[axis]) * if is_across { 0.0 } else { share };
                    floats[offsets[axis]] = eased * scale[axis] + origin[axis];
                }
            }
        }
        self.scratch.moving[number] = moving;
    }

    fn find_centres(&mut self, places: usize) {
        let (shape, centres) = (self.shape(places), &mut self.scratch.centres[places]);
        if centres.is_empty() {
            let of_grid =
                shape.into_iter().flat_map(|shape| (0..shape.cell_count() as u32).map(move |cell| shape.centre(cell)));
            let of_map = self
                .map
                .and_then(|map| map.centres())
                .filter(|_| shape.is_none())
                .into_iter()
                .flatten()
                .map(|centre| [centre.x, centre.y]);
            centres.extend(of_grid.chain(of_map).map(|centre| centre.map(|part| part.to_f32())));
        }
    }
}
