//! Tables and values as text, for the debugger's tab and tools like it.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::rules::{Page, Value};
use keel_core::runtime::World;

use super::values::string;
use crate::bridge::{Answer, narrow};
use crate::runtime::KeelWorld;

/// The letters that are kept of a formula's value.
const LONGEST_TEXT: usize = 2000;

fn shown(world: &World, value: &Value) -> Value {
    let clock = world.clock().read();
    let text = world.knowledge().map(|knowledge| value.shown(knowledge, clock.calendar()).to_string());
    let mut text = text.unwrap_or_default();
    if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
        text.replace_range(end.., "…");
    }
    text.into()
}

/// The values that a map has under these keys.
fn entries<'a>(map: &'a mut Value, keys: &'a [&str]) -> impl Iterator<Item = &'a mut Value> {
    let pairs = if let Value::Map(pairs) = map { &mut pairs[..] } else { &mut [] };
    pairs
        .iter_mut()
        .filter(|pair| matches!(&pair.0, Value::Text(key) if keys.contains(&&**key)))
        .map(|pair| &mut pair.1)
}

#[godot_api(secondary)]
impl KeelWorld {
    /// For a debugging tool: each table's `name`, its count of `rows`, and its `columns`. Each of those has a `name`, a
    /// `type` and a `kind`, which is `stored`, `derived`, `stat` or `machine`.
    #[func]
    fn list_tables(&self) -> Answer<Array<VarDictionary>> {
        let Value::List(tables) = self.ask(World::list_tables)? else { return Ok(Array::new()) };
        Ok(tables.iter().map(|table| self.converter().dictionary(table)).collect::<Result<_>>()?)
    }

    /// Some rows of a table as text: how many the filter `matches`, the `first` that is given, and the `rows`, each with
    /// its `id` and `cells`. The filter is a condition as after `where`. The order is a column, with a `-` before it
    /// for the highest first.
    #[func]
    fn read_page(
        &self,
        table: StringName,
        #[opt(default = "")] filter: GString,
        #[opt(default = "")] order: GString,
        #[opt(default = 0)] first: i64,
        #[opt(default = 100)] count: i64,
    ) -> Answer<VarDictionary> {
        let (first, count) = (narrow::<u32>(first, "a first row")?, narrow::<u32>(count, "a count of rows")?);
        let (filter, order) = (&string(&filter), &string(&order));
        let page = Page { filter, order, first: first as usize, count: count as usize };
        self.explain(|world| world.read_page(&table.to_string(), &page))
    }

    /// Internal. The texts of one row's cells.
    #[func]
    fn _read_row(&self, table: String, row: i64) -> Answer<Variant> {
        Ok(self.converter().export(&self.ask(|world| world.read_row(&table, narrow(row, "a row")?))?)?)
    }

    /// Internal. A formula's value as `text`, and as a `number` if it is one or a bool.
    #[func]
    fn _show_formula(&self, formula: String) -> Answer<VarDictionary> {
        self.explain(|world| {
            let value = world.query(&formula, &[])?;
            let text = shown(world, &value);
            let is_number = matches!(value, Value::Int(_) | Value::Fixed(_) | Value::Bool(_));
            Ok(Value::record([("text", text), ("number", if is_number { value } else { Value::Nothing })]))
        })
    }

    /// Internal. As `explain_cell`, with each write's `before` and `after` as text.
    #[func]
    fn _show_writes(&self, cell: String) -> Answer<VarDictionary> {
        self.explain(|world| {
            let mut history = world.explain_cell(&cell, &[])?;
            for writes in entries(&mut history, &["writes"]) {
                let Value::List(writes) = writes else { continue };
                for value in writes.iter_mut().flat_map(|write| entries(write, &["before", "after"])) {
                    *value = if *value == Value::Nothing { "(no row)".into() } else { shown(world, value) };
                }
            }
            Ok(history)
        })
    }

    /// Internal. What `keep_history` was last given.
    #[func]
    fn _get_history_length(&self) -> Answer<i64> {
        Ok(self.world.with(|world| Ok(world.history_length() as i64))?)
    }
}
