//! Which rows of a column have changed.

use godot::prelude::*;
use keel_core::table::RowChanges;

use super::KeelTable;
use crate::bridge::{Answer, ints, narrow};

/// The rows of one column of a [KeelTable], or the cells of a [KeelGrid], that differ since a revision.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelRowChanges {
    /// The revision to ask with next time.
    #[var(no_set)]
    revision: i64,
    /// Whether the revision was 0 or too old, so that `changed` has every row and any other is gone.
    #[var(no_set)]
    everything: bool,
    /// The rows that were added or whose cell differs, ascending.
    #[var(no_set)]
    changed: PackedInt64Array,
    /// The rows that were removed, ascending.
    #[var(no_set)]
    removed: PackedInt64Array,
}

impl KeelRowChanges {
    pub fn of(changes: RowChanges<'_>) -> Self {
        Self {
            revision: changes.revision as i64,
            everything: changes.everything,
            changed: ints(changes.changed.iter().copied()),
            removed: ints(changes.removed.iter().copied()),
        }
    }
}

#[godot_api(secondary)]
impl KeelTable {
    /// What differs in a column since an earlier answer's `revision`, through loads and rollbacks too. The first
    /// question makes the table keep a copy of that column.
    #[func]
    fn get_changes(&self, column: StringName, #[opt(default = 0)] since: i64) -> Answer<Gd<KeelRowChanges>> {
        let (column, since) = (self.column(&column)?, narrow(since, "a revision")?);
        let changes = self.table()?.read_with(|reader| reader.changes(column.id, since, KeelRowChanges::of))??;
        Ok(Gd::from_object(changes))
    }
}
