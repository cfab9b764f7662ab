//! Where movers are between two ticks, written straight into a host's buffer.

use crate::base::Result;
use crate::base::cpu::with_wide_vectors;
use crate::refuse;
use crate::rules::arithmetic::float;
use crate::rules::engine::Engine;
use crate::rules::program::{HOST, Rows};
use crate::rules::run::{Time, Vm};
use crate::table::{Cells, Store};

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
    /// Writes the position of each row of a table that moves or has a `place`, in storage order, and returns their
    /// count. If there is no room for all, it writes none. A row with no place is at the origin.
    pub fn positions(
        &mut self,
        store: &Store,
        time: &Time,
        table: &str,
        drawing: &Drawing,
        out: &mut [f32],
    ) -> Result<usize> {
        let (index, program) = (self.find_table(table)?, &*self.program);
        let mover = program.tables[index].mover;
        let has_places = |places: &usize| matches!(program.tables[*places].rows, Rows::Grid(_) | Rows::Map(0));
        let place = program.tables[index].names.find("place", HOST).filter(|&it| program.columns[it].has_cells());
        let Some((place, places)) = place.and_then(|it| Some((it, program.columns[it].ty.table().filter(has_places)?)))
        else {
            refuse!(
                WrongType,
                "the rows of `{table}` do not move, and have no stored link `place` to a cell or a province"
            );
        };
        if drawing.offsets.iter().any(|&offset| offset >= drawing.stride) {
            refuse!(InvalidArgument, "the offsets of x and y must be below the stride of {}", drawing.stride);
        }
        self.enter(store, time, |vm| {
            let count = vm.data.tables[index].ids().len();
            if count <= out.len() / drawing.stride {
                vm.begin_stage("");
                match mover {
                    Some(mover) => vm.draw_movers(mover, drawing, out),
                    None => vm.draw_standing(place, places, drawing, out),
                }
            }
            count
        })
    }
}

/// The `x` and the `y` of each of some rows.
type Points = [[f32; CHUNK]; 2];

/// The centres of some squares, given their ids. Working them out is quicker than looking them up.
#[inline(always)]
fn square_centres(width: u32, ids: &[u32], [xs, ys]: &mut Points) {
    let (per_width, width) = (1.0 / f64::from(width), width as i32);
    for ((&id, x), y) in ids.iter().zip(xs).zip(ys) {
        // The sum's low bits are the nearest whole number, which no cast would give with vector instructions.
        let row = ((f64::from(id as i32) - 0.5) * per_width - 0.5 + (3u64 << 51) as f64).to_bits() as i32;
        let column = (id as i32).wrapping_sub(1).wrapping_sub(row.wrapping_mul(width));
        (*x, *y) = if id == 0 { (0.0, 0.0) } else { (column as f32 + 0.5, row as f32 + 0.5) };
    }
}

impl Vm<'_> {
    fn draw_movers(&mut self, number: usize, drawing: &Drawing, out: &mut [f32]) {
        let (mover, moving) = (&self.program.movers[number], self.legs(number));
        let places = self.program.routes[mover.route].places;
        self.derive_all(mover.speed);
        let squares = self.shape(places).filter(|shape| !shape.layout().is_hex());
        if squares.is_none() {
            self.find_centres(places);
        }
        let (centres, table) = (&self.scratch.centres[places], &self.data.tables[places]);
        let Cells::Wide(progress) = self.data.cells(mover.progress) else { unreachable!("the column is a fixed") };
        // It is drawn where its speed is taking it, so that it glides through the ticks between its moves.
        let ahead = f64::from(self.time.share_of(mover.period, drawing.share.clamp(0.0, 1.0)));
        // A step across the edge of a grid that wraps is not drawn across the whole grid.
        let longest = if self.shape(places).is_some_and(|shape| shape.wraps() != [false; 2]) { 1.9 } else { f32::MAX };
        let (legs, speeds) = (&moving.legs, &self.data.caches[mover.speed].values);
        let Drawing { stride, offsets: [x, y], scale, origin, .. } = *drawing;
        let (mut from, mut to) = ([[0.0; CHUNK]; 2], [[0.0; CHUNK]; 2]);
        for (first, out) in (0..legs.costs.len()).step_by(CHUNK).zip(out.chunks_mut(CHUNK.saturating_mul(stride))) {
            let count = CHUNK.min(legs.costs.len() - first);
            let (progress, speeds) = (&progress[first..][..count], &speeds[first..][..count]);
            let (nexts, costs) = (&legs.nexts[first..][..count], &legs.costs[first..][..count]);
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (ids, points) in [(&legs.places[first..][..count], &mut from), (nexts, &mut to)] {
                        if let Some(shape) = squares {
                            square_centres(shape.width(), ids, points);
                            continue;
                        }
                        for (at, &id) in ids.iter().enumerate() {
                            let centre = table.index_of(id).and_then(|index| centres.get(index));
                            [points[0][at], points[1][at]] = centre.copied().unwrap_or_default();
                        }
                    }
                    for at in 0..count {
                        let paid = float(progress[at]) + float(speeds[at].max(0)) * ahead;
                        let share = (paid as f32 / (float(costs[at]) as f32 + 0.5)).clamp(0.0, 1.0);
                        let step = [to[0][at] - from[0][at], to[1][at] - from[1][at]];
                        let is_still = (nexts[at] == 0) | (step[0].abs() > longest) | (step[1].abs() > longest);
                        let share = if is_still { 0.0 } else { share };
                        from[0][at] = (from[0][at] + step[0] * share) * scale[0] + origin[0];
                        from[1][at] = (from[1][at] + step[1] * share) * scale[1] + origin[1];
                    }
                },
            );
            for (floats, point) in out.chunks_exact_mut(stride).zip(from[0][..count].iter().zip(&from[1])) {
                (floats[x], floats[y]) = (*point.0, *point.1);
            }
        }
        self.scratch.moving[number] = moving;
    }

    fn draw_standing(&mut self, place: usize, places: usize, drawing: &Drawing, out: &mut [f32]) {
        self.find_centres(places);
        for (floats, row) in out.chunks_exact_mut(drawing.stride).zip(0..self.data.table_of(place).ids().len()) {
            let index = self.data.index_of(places, self.data.cells(place).lane(row));
            let centre = index.and_then(|index| self.scratch.centres[places].get(index)).copied().unwrap_or_default();
            for axis in 0..2 {
                floats[drawing.offsets[axis]] = centre[axis] * drawing.scale[axis] + drawing.origin[axis];
            }
        }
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
