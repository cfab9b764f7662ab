//! The `when` formulas of transitions. A machine keeps their text, and something else must compute them.

use super::Machine;
use super::definition::{Condition, ConditionList, Definition, Operator, Transition};
use super::number::Number;
use crate::base::{Place, Result};
use crate::refuse;

/// A formula that one or more transitions wait for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// As it is written.
    pub text: String,
    /// Where the data first gives it.
    pub place: Place,
}

impl Formula {
    /// The text on one line. It also names the formula's signal in [`Machine::with_formulas_as_signals`].
    pub fn line(&self) -> String {
        let lines = self.text.split(char::is_control).map(str::trim).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }
}

impl Machine {
    /// The distinct `when` formulas, in the order of their ids.
    pub fn formulas(&self) -> &[Formula] {
        &self.definition.formulas
    }

    /// A copy that reads each formula from a signal named by its [line](Formula::line), where any number but 0
    /// is true. It lets a tool run the machine without rules.
    pub fn with_formulas_as_signals(&self) -> Self {
        let mut definition = self.definition.clone();
        if !definition.reads_formulas {
            let names = &mut definition.signal_names;
            let signals: Vec<_> = self.formulas().iter().map(|formula| names.intern(&formula.line()).0 + 1).collect();
            definition.read_formulas_from(&signals);
        }
        Self::new(definition, self.tree.clone())
    }

    /// Refuses a machine with formulas that nothing computes.
    #[inline]
    pub(super) fn check_formulas(&self) -> Result<()> {
        if let Some(formula) = self.formulas().first().filter(|_| !self.definition.reads_formulas) {
            let (name, place, line) = (self.name(), &formula.place, formula.line());
            refuse!(
                InvalidArgument,
                "{place}: machine `{name}` waits for `{line}`, and only rules can compute a `when`: give the machine \
                 to a table in a .rules file, or use `conditions` on signals"
            );
        }
        Ok(())
    }

    /// Splits a transition's conditions into the one that stands for its formula, if any, and those that were written.
    pub(super) fn split_conditions<'a>(&self, transition: &'a Transition) -> (&'a [Condition], &'a [Condition]) {
        transition.conditions.split_at(usize::from(transition.when != 0 && self.definition.reads_formulas))
    }
}

impl Definition {
    /// For each transition with a formula, prepends the condition that the formula's signal is not 0.
    pub(super) fn read_formulas_from(&mut self, signals: &[u32]) {
        self.reads_formulas = true;
        for transition in self.transitions.iter_mut().filter(|transition| transition.when != 0) {
            let condition = Condition {
                list: ConditionList::All,
                signal: signals[transition.when as usize - 1],
                operator: Operator::NotEqual,
                value: 0.0,
                exit_value: None,
                written: [Number::Int(0); 2],
            };
            transition.conditions.insert(0, condition);
        }
    }
}
