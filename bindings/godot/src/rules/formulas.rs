//! Formulas, statements, and whole columns of the rules' tables.

use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::refuse;
use keel_core::rules::{Value, ValueType};

use super::values::{Converter, string};
use crate::bridge::{Answer, Given, packed};
use crate::runtime::KeelWorld;

/// A value of a column as `read_column` gives it.
pub(super) fn as_float(kind: ValueType, cell: i64) -> f64 {
    if kind == ValueType::Fixed { Fixed::from_bits(cell).to_f64() } else { cell as f64 }
}

impl KeelWorld {
    pub(super) fn converter(&self) -> Converter<'_> {
        Converter::new(&self.world)
    }

    fn evaluate(&self, formula: &GString, arguments: &Given) -> Result<Value> {
        let formula = string(formula);
        self.converter().with_named(&arguments.0, |arguments| self.ask(|world| world.query(&formula, arguments)))
    }

    fn read_whole(&self, table: &StringName, column: &StringName, wants_bits: bool) -> Result<PackedInt64Array> {
        let take = |kind, cells: &[i64]| match (kind == ValueType::Fixed, wants_bits) {
            (true, false) => refuse!(WrongType, "`{column}` holds fixed point; use `read_floats` or `read_bits`"),
            (false, true) => refuse!(WrongType, "`{column}` holds no fixed point; use `read_ints`"),
            _ => Ok(cells.into()),
        };
        self.ask(|world| world.read_column(&table.to_string(), &column.to_string(), take))?
    }
}

#[godot_api(secondary)]
impl KeelWorld {
    /// Whether its knowledge has a `.rules` file. Without one, the calls about rules are refused.
    #[func]
    fn has_rules(&self) -> bool {
        self.world.with(|world| Ok(world.has_rules())).unwrap_or(false)
    }

    /// The value of a formula, such as `towns[t].tax` with the arguments `{"t": 3}`. It changes nothing.
    ///
    /// Fixed point is a `float`, a row or a being its id (0 for none), a date a [KeelDate], a list an `Array` and a map
    /// a `Dictionary`. An argument may also give a being by its name. Each text is compiled once, so pass what varies
    /// as arguments, and never paste a player's words into it.
    #[func]
    fn query(&self, formula: GString, #[opt(default = Given::default())] arguments: Given) -> Answer<Variant> {
        Ok(self.converter().export(&self.evaluate(&formula, &arguments)?)?)
    }

    /// As `query`, with the result's fixed point in the bits of [KeelFixed].
    #[func]
    fn query_bits(&self, formula: GString, #[opt(default = Given::default())] arguments: Given) -> Answer<Variant> {
        Ok(self.converter().giving_bits().export(&self.evaluate(&formula, &arguments)?)?)
    }

    /// Runs statements of the rules, and gives what they `return`, as `query` would. Like a write to a table, it belongs
    /// in the set-up or in a tick: what a player does is an action.
    #[func]
    fn execute(&self, statements: GString, #[opt(default = Given::default())] arguments: Given) -> Answer<Variant> {
        let (statements, converter) = (string(&statements), self.converter());
        let returned =
            converter.with_named(&arguments.0, |arguments| self.ask(|world| world.execute(&statements, arguments)))?;
        Ok(converter.export(&returned)?)
    }

    /// A column of numbers in a table of the rules, be it stored, derived or a stat, in the order of `KeelTable.get_rows`.
    #[func]
    fn read_floats(&self, table: StringName, column: StringName) -> Answer<PackedFloat64Array> {
        let take = |kind, cells: &[i64]| packed(cells.iter().map(|&cell| as_float(kind, cell)));
        Ok(self.ask(|world| world.read_column(&table.to_string(), &column.to_string(), take))?)
    }

    /// As `read_floats`, for integers, bools, links, beings, the hours of dates, and the ids of a machine's states.
    #[func]
    fn read_ints(&self, table: StringName, column: StringName) -> Answer<PackedInt64Array> {
        Ok(self.read_whole(&table, &column, false)?)
    }

    /// As `read_floats`, for fixed point in the bits of [KeelFixed].
    #[func]
    fn read_bits(&self, table: StringName, column: StringName) -> Answer<PackedInt64Array> {
        Ok(self.read_whole(&table, &column, true)?)
    }
}
