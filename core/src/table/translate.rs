//! Remaps the ids of the beings or rows that a table's cells refer to.

use bytemuck::cast_slice;

use super::column::Cells;
use super::schema::{ColumnSpec, ItemType};
use super::storage::Table;

impl Table {
    /// Replaces each id of a type that `is_wanted` by what `new_id` makes of it, in cells and first values. A list
    /// or a map drops one that becomes 0.
    pub(super) fn translate_ids(&mut self, is_wanted: impl Fn(&ItemType) -> bool, mut new_id: impl FnMut(u32) -> u32) {
        let rows = self.ids().len();
        for column in &mut self.columns {
            let wanted = column.lanes_where(&is_wanted);
            if !wanted.contains(&true) {
                continue;
            }
            let first = Vec::from_iter(column.spec.first.as_chunks().0.iter().map(|&lane| i64::from_le_bytes(lane)));
            column.spec.first = cast_slice(&translated(&first, &column.spec, wanted, &mut new_id)).into();
            for index in 0..rows {
                match &mut column.cells {
                    Cells::Lists(lists) => {
                        let cell = translated(lists.lanes(index), &column.spec, wanted, &mut new_id);
                        lists.set(index, cast_slice(&cell));
                    }
                    cells if cells.lane(index) != 0 => cells.set(index, new_id(cells.lane(index) as u32).into()),
                    _ => {}
                }
            }
        }
    }
}

fn translated(cell: &[i64], spec: &ColumnSpec, wanted: [bool; 2], new_id: &mut impl FnMut(u32) -> u32) -> Vec<i64> {
    let lanes = cell.iter().zip(wanted[..spec.stride()].iter().cycle());
    let lanes = lanes.map(|(&lane, &is_id)| if is_id && lane != 0 { new_id(lane as u32).into() } else { lane });
    let lanes: Vec<i64> = lanes.collect();
    spec.kept_entries(&lanes)
}
