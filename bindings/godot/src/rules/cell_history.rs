//! Who wrote a cell.

use godot::prelude::*;

use super::values::string;
use crate::bridge::{Answer, Given};
use crate::runtime::KeelWorld;

#[godot_api(secondary)]
impl KeelWorld {
    /// Each write that has changed a stored cell, such as `countries[3].gold`, in the ticks that `keep_history` keeps.
    /// It has the `text`, the `writes` after the tick `since`, and how many older ones were `omitted`. Each write has
    /// its `text` and `tick`; the `kind` and `name` of its cause, and what that ran `via`; its `file`, `line` and `mod`;
    /// and the values `before` and `after`, which are null while the row is not there.
    #[func]
    fn explain_cell(
        &self,
        formula: GString,
        #[opt(default = Given::default())] arguments: Given,
    ) -> Answer<VarDictionary> {
        let (formula, converter) = (string(&formula), self.converter());
        let found = converter
            .with_named(&arguments.0, |arguments| self.ask(|world| world.explain_cell(&formula, arguments)))?;
        Ok(converter.dictionary(&found)?)
    }
}
