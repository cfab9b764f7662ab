//! Values and tables as CSV, in which a game's text stays text.

use keel_core::base::{Result, names};
use keel_core::error;
use keel_core::rules::{self, Value};

use super::game::Game;
use crate::console::Console;

/// Escapes a text cell. Text that a spreadsheet would run as a formula gets a leading `'`.
pub fn text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let text = format!("{guard}{}", crate::console::printable(text));
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

impl Game {
    pub fn cell(&self, value: &Value) -> String {
        if matches!(value, Value::Int(_) | Value::Fixed(_)) { self.show(value) } else { text(&self.show(value)) }
    }

    /// Prints each row of a table in order of id, with all the columns that rules can name.
    pub fn print_table(&mut self, name: &str, console: &mut Console) -> Result<()> {
        let (table, columns) = self.find_table(name)?;
        console.line(format_args!("id{}", columns.iter().map(|name| format!(",{}", text(name))).collect::<String>()));
        let is_global = table == "global";
        let rows = if is_global { "[1]".into() } else { format!("each(x in {table}: x.id)") };
        let formula = |column| if is_global { column } else { format!("{table}[keel_row].{column}") };
        let formulas: Vec<_> = columns.into_iter().map(formula).collect();
        let Value::List(ids) = self.world().query(&rows, &[])? else { unreachable!("the formula is a list") };
        for id in ids {
            let (mut line, arguments) = (self.cell(&id), [("keel_row", id)]);
            for formula in &formulas {
                let value = self.world().query(formula, &arguments)?;
                line.extend([",", &self.cell(&value)]);
            }
            console.line(line);
        }
        Ok(())
    }

    /// The table's name as the rules spell it, and the names of its columns.
    pub fn find_table(&self, name: &str) -> Result<(String, Vec<String>)> {
        let tables = rules::outline(self.knowledge())?.tables;
        let hint = || names::hint(name, tables.iter().map(|table| &*table.name));
        let table = tables.iter().find(|table| names::same(&table.name, name));
        let table = table.ok_or_else(|| error!(NotFound, "--table: there is no table `{name}`{}", hint()))?;
        Ok((table.name.clone(), table.columns.iter().map(|column| column.name.clone()).collect()))
    }
}
