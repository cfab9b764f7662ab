//! Copies the numbers of widely used fields into dense columns, for fast reads.

use crate::knowledge::flat::{Column, Flat, Slot, Span, tag};

/// A field gets a column if at least one in this many beings has it, between the first and the last that do.
const SPARSEST: u32 = 4;

/// One arrangement of keys, shared by all the beings that have it.
pub struct Shape {
    /// Where its table of offsets starts.
    pub table: u32,
    /// The fields that a column can hold, with their offsets.
    pub cells: Vec<Slot>,
}

/// How many beings have a field or a shape, and the ids of the first and the last.
#[derive(Clone, Copy)]
struct Occurrences {
    count: u32,
    first: u32,
    last: u32,
}

impl Occurrences {
    const NONE: Self = Self { count: 0, first: u32::MAX, last: 0 };

    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        };
    }
}

pub fn fill(flat: &mut Flat, shapes: &[Shape], shape_of: &[u32]) {
    let mut of_shapes = vec![Occurrences::NONE; shapes.len()];
    for (being, &shape) in (1..).zip(shape_of) {
        of_shapes[shape as usize].add(Occurrences { count: 1, first: being, last: being });
    }
    let mut of_fields = vec![Occurrences::NONE; flat.fields.len()];
    for (shape, spread) in shapes.iter().zip(of_shapes) {
        shape.cells.iter().for_each(|cell| of_fields[cell.id as usize - 1].add(spread));
    }
    let mut end = 0;
    let mut column = |Occurrences { count, first, last }| {
        let len = if count > 0 && (last - first) / SPARSEST < count { last - first + 1 } else { 0 };
        end += len;
        Column { first, cells: Span { start: end - len, len } }
    };
    flat.columns = of_fields.into_iter().map(&mut column).collect();
    (flat.cell_data, flat.cell_tags) = (vec![0; end as usize], vec![tag::NULL; end as usize]);
    for ((being, &shape), body) in (1..).zip(shape_of).zip(&flat.bodies) {
        for cell in &shapes[shape as usize].cells {
            let (column, node) = (flat.columns[cell.id as usize - 1], &flat.nodes[(body.root + cell.value) as usize]);
            if column.cells.len > 0 {
                let index = (column.cells.start + (being - column.first)) as usize;
                (flat.cell_data[index], flat.cell_tags[index]) = (node.data, node.tag);
            }
        }
    }
}
