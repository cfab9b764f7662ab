//! The formulas by which generated code reaches one cell of the rules' tables, be it stored or derived.

use crate::base::names::same;
use crate::knowledge::outline::{Outline, OutlineColumn, OutlineTable};

/// Writes those formulas, whose arguments hide none of the game's names.
pub struct Formulas<'a> {
    rules: &'a Outline,
    /// The argument that is the row's id.
    pub row: String,
    /// The argument that is the cell's new value.
    pub value: String,
}

impl<'a> Formulas<'a> {
    pub fn new(rules: &'a Outline) -> Self {
        let free = |stem: &str| {
            let mut name = stem.to_owned();
            while is_global(rules, &name) || rules.tables.iter().any(|table| same(&table.name, &name)) {
                name.push('_');
            }
            name
        };
        Self { rules, row: free("row"), value: free("value") }
    }

    /// Whether it is the one-row table of the globals.
    pub fn holds_globals(&self, table: &OutlineTable) -> bool {
        self.rules.tables.first().is_some_and(|first| std::ptr::eq(first, table))
    }

    pub fn get(&self, table: &OutlineTable, column: &OutlineColumn) -> String {
        let (name, column, row) = (&table.name, &column.name, &self.row);
        if self.holds_globals(table) {
            column.clone()
        } else if is_global(self.rules, name) {
            // A global hides the table of its name everywhere but after `in`.
            format!("first({row}_of in {name} where {row}_of.id == {row}).{column}")
        } else {
            format!("{name}[{row}].{column}")
        }
    }

    pub fn set(&self, table: &OutlineTable, column: &OutlineColumn) -> String {
        format!("{} = {}", self.get(table, column), self.value)
    }
}

fn is_global(rules: &Outline, name: &str) -> bool {
    rules.tables.first().is_some_and(|globals| globals.columns.iter().any(|column| same(&column.name, name)))
}
