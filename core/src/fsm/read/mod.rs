//! From a being's aspect to a machine.

mod faults;
mod lint;
mod parse;

use faults::Faults;
pub(super) use parse::STATE_KEYS;

use super::Machine;
use super::definition::Definition;
use super::hierarchy::Hierarchy;
use crate::base::{BeingId, Diagnostics, Result};
use crate::knowledge::{Knowledge, Value};
use crate::{error, refuse};

/// The aspect that makes a being a machine.
pub const ASPECT: &str = "StateGroup";

impl Machine {
    /// Bakes a being's `StateGroup`. Every warning and error goes to `diagnostics`.
    pub fn bake(knowledge: &Knowledge, being: BeingId, diagnostics: &mut Diagnostics) -> Result<Self> {
        let name = knowledge.being_name(being).ok_or_else(|| error!(NotFound, "there is no being {}", being.0))?;
        let Some(group) = knowledge.aspect(being, ASPECT) else {
            refuse!(NotFound, "being `{name}` is no state machine: it has no `{ASPECT}`");
        };
        let mut faults = Faults::default();
        let read = read(name, group, &mut faults);
        let found = faults.finish();
        let verdict = found.refuse_on_error();
        diagnostics.extend(found);
        let (mut definition, tree) = verdict.map(|()| read.expect("a machine without errors has been read"))?;
        definition.former_names = knowledge.former_names(being).map(str::to_owned).collect();
        Ok(Self::new(definition, tree))
    }

    /// [`bake`](Self::bake), for a being given by name.
    pub fn bake_named(knowledge: &Knowledge, being: &str, diagnostics: &mut Diagnostics) -> Result<Self> {
        Self::bake(knowledge, knowledge.require_being(being)?, diagnostics)
    }
}

/// Adds to `diagnostics` what baking each machine of a knowledge would. An inherited fault is listed once.
pub fn check_machines(knowledge: &Knowledge, diagnostics: &mut Diagnostics) {
    let mut faults = Faults::default();
    for (being, group) in knowledge.beings_with(ASPECT) {
        read(knowledge.being_name(being).unwrap_or_default(), group, &mut faults);
    }
    diagnostics.extend(faults.finish());
}

/// `None` if there was an error.
fn read(name: &str, group: Value<'_>, faults: &mut Faults) -> Option<(Definition, Hierarchy)> {
    let errors_before = faults.errors();
    let (definition, sites) = parse::parse(name, group, faults)?;
    lint::check_shape(&definition, &sites, faults)?;
    // Warnings about the whole machine would mostly echo its errors.
    (faults.errors() == errors_before).then_some(())?;
    let tree = Hierarchy::new(&definition);
    lint::warn_of_idle_exit_values(&definition, &tree, &sites, faults);
    lint::warn_of_endless_reentry(&definition, &tree, &sites, faults);
    lint::warn_of_unreachable_states(&definition, &tree, &sites, faults);
    Some((definition, tree))
}
