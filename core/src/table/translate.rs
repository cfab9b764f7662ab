//! Remaps the ids of the beings or rows that a table's cells refer to.

use std::collections::BTreeSet;

use bytemuck::cast_slice;

use super::column::{Cells, ColumnId};
use super::schema::{ColumnSpec, ItemType, Target};
use super::storage::Table;
use crate::base::BeingId;
use crate::knowledge::Knowledge;

impl Table {
    /// Replaces each id of a type that `is_wanted` by what `new_id` makes of it, in cells and first values. A list
    /// or a map drops one that becomes 0.
    pub(super) fn translate_ids(&mut self, is_wanted: impl Fn(&ItemType) -> bool, mut new_id: impl FnMut(u32) -> u32) {
        for index in 0..self.columns.len() {
            let wanted = self.columns[index].lanes_where(&is_wanted);
            self.translate_column(index, wanted, &mut new_id);
        }
    }

    /// Each being that a column holds and that lacks the column's concept: the column, the lane and the being.
    pub(super) fn non_members(&self, knowledge: &Knowledge) -> Vec<(ColumnId, usize, BeingId)> {
        let mut found = BTreeSet::new();
        // A row that stands for a being goes along with it, which the rules see to.
        for (id, _, spec) in self.specs().filter(|(_, name, _)| !(self.has_fixed_rows && *name == "being")) {
            for (lane, item) in spec.lane_types().enumerate() {
                let Target::Concept(concept) = &item.target else { continue };
                let concept = knowledge.find_concept(concept).unwrap_or_default();
                self.scan_ids(id, [lane == 0, lane == 1], |being| {
                    let is_named = being <= knowledge.being_count();
                    is_named && !knowledge.is_member(BeingId(being), concept) && found.insert((id.0, lane, being))
                });
            }
        }
        found.into_iter().map(|(id, lane, being)| (ColumnId(id), lane, BeingId(being))).collect()
    }

    /// Takes those beings out of their columns.
    pub(super) fn drop_beings(&mut self, beings: &[(ColumnId, usize, BeingId)]) {
        for group in beings.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (id, lane, _) = group[0];
            let kept = |being| if group.binary_search_by_key(&being, |it| it.2.0).is_ok() { 0 } else { being };
            self.translate_column(id.0 as usize - 1, [lane == 0, lane == 1], kept);
        }
    }

    fn translate_column(&mut self, index: usize, wanted: [bool; 2], mut new_id: impl FnMut(u32) -> u32) {
        let (rows, column) = (self.ids().len(), &mut self.columns[index]);
        if wanted.contains(&true) {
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
