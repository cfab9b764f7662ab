use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::{BeingId, Diagnostics, Result};
use keel_core::fsm::{Formula, Machine, Route, check_machines};
use keel_core::knowledge::Knowledge;

use crate::bridge::{Answer, Any, ints, narrow, required, strings, text};
use crate::knowledge::{KeelDiagnostic, KeelKnowledge, log_diagnostics, to_variant, wrap_diagnostics};

/// A being's `StateGroup`, baked for stepping. It never changes, and holds no agent.
///
/// Run it for a crowd with [KeelPopulation], or for one character with [KeelStateMachine].
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelMachine {
    pub(super) machine: Arc<Machine>,
}

/// Bakes, and logs the diagnostics.
pub(super) fn bake(knowledge: &Knowledge, being: BeingId) -> Result<Arc<Machine>> {
    let mut diagnostics = Diagnostics::default();
    let baked = Machine::bake(knowledge, being, &mut diagnostics);
    log_diagnostics(&diagnostics);
    baked.map(Arc::new)
}

pub(super) fn state_id(machine: &Machine, state: &Any) -> Result<u32> {
    state.id("a state", |name| machine.find_state(name))
}

pub(super) fn state_name(machine: &Machine, state: u32) -> Result<StringName> {
    Ok((&text(machine.state_name(state)?)).into())
}

impl KeelMachine {
    fn route(&self, from: &Any, to: &Any, transition: i64) -> Result<Route<'_>> {
        let (from, to) = (state_id(&self.machine, from)?, state_id(&self.machine, to)?);
        self.machine.route(from, to, narrow(transition, "a transition")?)
    }
}

#[godot_api]
impl KeelMachine {
    /// Bakes a being's machine. Returns null, and logs why, if it has errors.
    #[func]
    fn from_knowledge(knowledge: Option<Gd<KeelKnowledge>>, being: Any) -> Answer<Gd<Self>> {
        let knowledge = required(knowledge)?;
        let being = knowledge.bind().being(&being)?;
        let knowledge = knowledge.bind().shared();
        Ok(Gd::from_object(Self { machine: bake(&knowledge, being)? }))
    }

    /// The warnings and errors of every machine in a knowledge.
    #[func]
    fn check(knowledge: Option<Gd<KeelKnowledge>>) -> Answer<Array<Gd<KeelDiagnostic>>> {
        let mut diagnostics = Diagnostics::default();
        check_machines(&required(knowledge)?.bind().shared(), &mut diagnostics);
        Ok(wrap_diagnostics(&diagnostics))
    }

    /// The name of the being that it was baked from.
    #[func]
    fn get_being_name(&self) -> StringName {
        (&text(self.machine.name())).into()
    }

    /// Its `groupId`, or else the being's name.
    #[func]
    fn get_group_id(&self) -> StringName {
        (&text(self.machine.group_id())).into()
    }

    /// The names of the states. A state's id is its index here plus one.
    #[func]
    fn get_state_names(&self) -> PackedStringArray {
        strings(self.machine.states())
    }

    /// The names of the signals that its conditions and influences read.
    #[func]
    fn get_signal_names(&self) -> PackedStringArray {
        strings(self.machine.signals())
    }

    /// The names of the events that its transitions wait for.
    #[func]
    fn get_event_names(&self) -> PackedStringArray {
        strings(self.machine.events())
    }

    /// The `when` formulas of its transitions, each on one line. Only rules can step a machine that has any.
    #[func]
    fn get_formulas(&self) -> PackedStringArray {
        strings(self.machine.formulas().iter().map(Formula::line))
    }

    /// A copy in which each of `get_formulas` is a signal of that name, so that a tool or a test can run it
    /// without rules. Any number but 0 is true.
    #[func]
    fn with_formulas_as_signals(&self) -> Gd<Self> {
        Gd::from_object(Self { machine: Arc::new(self.machine.with_formulas_as_signals()) })
    }

    /// Whether it has `runToCompletion`: events queue, transitions chain, and timers carry their overshoot.
    #[func]
    fn runs_to_completion(&self) -> bool {
        self.machine.runs_to_completion()
    }

    /// The value of one of the game's own keys in a state, or else in the nearest state around it that has the key,
    /// or else `default`. The machine is found in `knowledge` by name.
    #[func]
    fn get_state_value(
        &self,
        knowledge: Option<Gd<KeelKnowledge>>,
        state: Any,
        key: String,
        #[opt(default = Any::default())] default: Any,
    ) -> Answer<Variant> {
        let (knowledge, state) = (required(knowledge)?.bind().shared(), state_id(&self.machine, &state)?);
        Ok(self.machine.state_value(&knowledge, state, &key)?.map_or(default.0, to_variant))
    }

    /// The id of a state, which is the same in every process, or 0.
    #[func]
    fn find_state(&self, name: StringName) -> i64 {
        self.machine.find_state(&name.to_string()).unwrap_or(0).into()
    }

    /// The name of a state.
    #[func]
    fn get_state_name(&self, state: Any) -> Answer<StringName> {
        Ok(state_name(&self.machine, state_id(&self.machine, &state)?)?)
    }

    /// The state around a state, or 0.
    #[func]
    fn get_parent_state(&self, state: Any) -> Answer<i64> {
        Ok(self.machine.state_info(state_id(&self.machine, &state)?)?.parent.into())
    }

    /// The child that entering a state goes on to, or 0.
    #[func]
    fn get_initial_state(&self, state: Any) -> Answer<i64> {
        Ok(self.machine.state_info(state_id(&self.machine, &state)?)?.initial.into())
    }

    /// Whether entering a state goes on to the child that was last active.
    #[func]
    fn has_history(&self, state: Any) -> Answer<bool> {
        Ok(self.machine.state_info(state_id(&self.machine, &state)?)?.history)
    }

    /// The state that a new agent is in.
    #[func]
    fn get_start_state(&self) -> i64 {
        self.machine.start_state().into()
    }

    /// The states that a change leaves, innermost first. `to` is 0 for an agent that ends. The `transition`, from
    /// [KeelStateChanges], matters only if it has `reenter`.
    #[func]
    fn get_exited_states(&self, from: Any, to: Any, #[opt(default = 0)] transition: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.route(&from, &to, transition)?.exits()))
    }

    /// The states that a change enters, outermost first. `from` is 0 for an agent that starts.
    #[func]
    fn get_entered_states(&self, from: Any, to: Any, #[opt(default = 0)] transition: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.route(&from, &to, transition)?.entries()))
    }

    /// The machine as a Mermaid state diagram.
    #[func]
    fn to_mermaid(&self) -> GString {
        text(self.machine.to_mermaid())
    }
}
