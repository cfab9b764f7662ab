use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use keel_core::base::{Diagnostics, Result};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::Knowledge;
use keel_core::table::{Part, Values};
use keel_core::{error, refuse};

use super::machine::{KeelMachine, bake, state_id, state_name};
use crate::bridge::driver::{self, Calls};
use crate::bridge::enums::script_enum;
use crate::bridge::{Answer, Any, Emitter, nanoseconds, narrow, refusal, required, strings, text};
use crate::knowledge::{KeelKnowledge, Sources, to_variant, warnings_about};
use crate::runtime::KeelRuntime;

/// The id of the only agent.
const AGENT: u32 = 1;

/// Stops an endless chain of signal handlers that each change the state again.
const MOST_MOVES: u32 = 1000;

script_enum!(KeelStateMachine.Stepping: i64 {
    /// It steps in each physics frame.
    STEP_PHYSICS = 0 => 0,
    /// It steps in each process frame.
    STEP_IDLE = 1 => 1,
    /// It steps only when `step` is called.
    STEP_MANUAL = 2 => 2,
});

script_enum!(KeelStateMachine.TimerUnit: i64 {
    /// `after` counts steps.
    TIMER_STEPS = 0 => 0,
    /// `after` counts milliseconds.
    TIMER_MILLISECONDS = 1 => 1,
});

thread_local! {
    /// The machines that nodes are running, by their sources and then their being, so that a hundred enemies
    /// read the files once.
    static SHARED: RefCell<BTreeMap<Vec<String>, Weak<Baked>>> = const { RefCell::new(BTreeMap::new()) };
}

/// A machine, and the knowledge that holds its states' own keys.
struct Baked {
    machine: Arc<Machine>,
    knowledge: Arc<Knowledge>,
}

/// A state machine for one character, with signals for the states that it enters and leaves.
///
/// Name a `being` that has a `StateGroup`, feed it with `set_signal_value` and `send_event`, and connect `state_entered`.
/// The first states are entered at the first step, so a parent can connect in its `_ready`. For hundreds of
/// characters, or for state that a world saves, use [KeelPopulation].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct KeelStateMachine {
    /// The folders or files of data. If there are none, the knowledge is that of the first [KeelRuntime] in the tree.
    #[export(dir)]
    #[var(set)]
    sources: PackedStringArray,
    /// The being whose `StateGroup` it runs. Changing this or `sources` starts afresh.
    #[export]
    #[var(set)]
    being: StringName,
    /// When it steps by itself.
    #[export]
    stepping: Stepping,
    /// What the `after` of a transition counts, when it steps by itself.
    #[export]
    timer_unit: TimerUnit,
    population: Option<Population>,
    /// None for a machine that was given to `set_machine`.
    baked: Option<Rc<Baked>>,
    /// The state that the signals last announced, or 0.
    announced: u32,
    /// Signals that wait for a handler to return, so that they are emitted in order.
    pending: VecDeque<(&'static str, Vec<Variant>)>,
    /// The moves since the outermost one that is still emitting began.
    moves: u32,
    /// Set when automatic stepping has failed, to the id of the runtime's knowledge at the time. It is retried and
    /// logged only once that changes, rather than in every frame.
    stalled: Option<Option<InstanceId>>,
    spare_nanoseconds: u64,
    driven: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for KeelStateMachine {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE && !self.driven && !Engine::singleton().is_editor_hint() {
            self.driven = true;
            let calls = Calls {
                method: "_keel_frame",
                ready: None,
                physics: Stepping::STEP_PHYSICS.0,
                idle: Stepping::STEP_IDLE.0,
            };
            let priorities = [self.base().get_physics_process_priority(), self.base().get_process_priority()];
            driver::attach(&mut self.base_mut(), calls, priorities);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = Vec::new();
        if self.being.is_empty() {
            warnings.push("Set Being to the name of a being that has a StateGroup.".into());
        } else if !self.sources.is_empty()
            && let Some(knowledge) = warnings_about(&self.sources, false, &mut warnings)
        {
            let mut diagnostics = Diagnostics::default();
            let baked = Machine::bake_named(&knowledge, &self.being.to_string(), &mut diagnostics);
            let baked = baked.and_then(|machine| alone(Arc::new(machine)));
            warnings.extend(baked.err().filter(|_| diagnostics.error_count() == 0).map(|error| error.to_string()));
            warnings.extend(diagnostics.as_slice().iter().take(5).map(ToString::to_string));
        }
        strings(warnings)
    }
}

#[godot_api]
impl KeelStateMachine {
    /// A state was left. Inner states are left first.
    #[signal]
    fn state_exited(state: StringName);

    /// A state was entered. Outer states are entered first.
    #[signal]
    fn state_entered(state: StringName);

    /// The current state changed, after the exits and entries on the way. At the start `from` is empty.
    #[signal]
    fn state_changed(from: StringName, to: StringName);

    #[func]
    fn set_sources(&mut self, sources: PackedStringArray) {
        self.sources = sources;
        self.start_afresh(None);
    }

    #[func]
    fn set_being(&mut self, being: StringName) {
        self.being = being;
        self.start_afresh(None);
    }

    /// Starts afresh with a machine that is baked already, in place of `sources` and `being`.
    #[func]
    fn set_machine(&mut self, machine: Option<Gd<KeelMachine>>) -> Answer {
        self.start_afresh(Some(alone(Arc::clone(&required(machine)?.bind().machine))?));
        Ok(())
    }

    /// The machine that it runs.
    #[func]
    fn get_machine(&mut self) -> Answer<Gd<KeelMachine>> {
        Ok(Gd::from_object(KeelMachine { machine: self.running()?.1 }))
    }

    /// Sets one of the machine's signals: a number, or a bool for 1 and 0. It keeps the value until it is set again.
    #[func]
    fn set_signal_value(&mut self, name: StringName, value: Any) -> Answer {
        let number = value.as_float().or_else(|| value.0.try_to::<bool>().ok().map(f64::from));
        let number = number.ok_or_else(|| value.mismatch("a signal", "a number or a bool"))?;
        let (population, _) = self.running()?;
        let column = population.find_signal(&name.to_string())?;
        Ok(population.table_mut(0).write(column, None, Values::F64(&[number]))?)
    }

    /// The value of one of the machine's signals.
    #[func]
    fn get_signal_value(&mut self, name: StringName) -> Answer<f64> {
        let (population, _) = self.running()?;
        Ok(population.table(0).signals(population.find_signal(&name.to_string())?)?[0].into())
    }

    /// Sends an event, which counts in the next step only. With `runToCompletion`, events count in the order sent.
    #[func]
    fn send_event(&mut self, event: StringName) -> Answer {
        let (population, _) = self.running()?;
        Ok(population.send_event(population.find_event(&event.to_string())?, None)?)
    }

    /// Allows or forbids a state as a target.
    #[func]
    fn set_viable(&mut self, state: Any, viable: bool) -> Answer {
        let (population, machine) = self.running()?;
        Ok(population.set_viable(0, state_id(&machine, &state)?, None, viable)?)
    }

    /// The name of the current state.
    #[func]
    fn get_state_name(&mut self) -> Answer<StringName> {
        let (population, machine) = self.running()?;
        Ok(state_name(&machine, population.state_of(0, AGENT)?)?)
    }

    /// The value of one of the game's own keys in the current state, or else in the nearest state around it that has
    /// the key, or else `default`. In a handler, pass its `state`: the machine may have gone further by then.
    #[func]
    fn get_state_value(
        &mut self,
        key: String,
        #[opt(default = Any::default())] default: Any,
        #[opt(default = Any::default())] state: Any,
    ) -> Answer<Variant> {
        let (population, machine) = self.running()?;
        let state = if state.0.is_nil() { population.state_of(0, AGENT)? } else { state_id(&machine, &state)? };
        let Some(baked) = &self.baked else {
            refuse!(
                WrongState,
                "after `set_machine` the node has no knowledge; call `get_state_value` of the KeelMachine"
            );
        };
        Ok(machine.state_value(&baked.knowledge, state, &key)?.map_or(default.0, to_variant))
    }

    /// Whether a state is the current one, or an ancestor of it.
    #[func]
    fn is_in_state(&mut self, state: Any) -> Answer<bool> {
        let (population, machine) = self.running()?;
        Ok(machine.is_active(population.state_of(0, AGENT)?, state_id(&machine, &state)?)?)
    }

    /// What the next step would do and why, as text.
    #[func]
    fn explain(&mut self, #[opt(default = 1)] elapsed: i64) -> Answer<GString> {
        Ok(text(self.running()?.0.explain(0, AGENT, narrow(elapsed, "the elapsed units")?)?.to_string()))
    }

    /// Takes at most one transition, after adding `elapsed` to the timers. With `runToCompletion` it takes all that are due.
    #[func(gd_self)]
    fn step(this: Gd<Self>, #[opt(default = 1)] elapsed: i64) -> Answer {
        let elapsed = narrow(elapsed, "the elapsed units")?;
        Self::travel(this, |population, _| {
            population.step(elapsed)?;
            Ok(population.changes(0)?.map(|change| (change.to, change.transition)).collect())
        })
    }

    /// Goes to a state now, with the signals of the way there.
    #[func(gd_self)]
    fn set_state(this: Gd<Self>, state: Any) -> Answer {
        Self::travel(this, |population, machine| {
            population.set_state(0, state_id(machine, &state)?, None)?;
            Ok(vec![(population.state_of(0, AGENT)?, 0)])
        })
    }

    #[func(gd_self)]
    fn _keel_frame(mut this: Gd<Self>, callback: i64, delta: f64) {
        let elapsed = {
            let mut own = this.bind_mut();
            if own.stepping.0 != callback || own.is_stalled() {
                return;
            }
            if let Err(error) = own.running() {
                own.stalled = Some(own.knowledge_at_hand());
                return refusal::log_error(error.within(own.base().get_name()));
            }
            let total = own.spare_nanoseconds.saturating_add(nanoseconds(delta).unwrap_or(0));
            own.spare_nanoseconds = total % 1_000_000;
            if own.timer_unit == TimerUnit::TIMER_MILLISECONDS { (total / 1_000_000).min(u32::MAX.into()) } else { 1 }
        };
        if let Err(refused) = Self::step(this, elapsed as i64) {
            refusal::log_error(refused.0);
        }
    }
}

fn alone(machine: Arc<Machine>) -> Result<Population> {
    let mut population = Population::new([machine])?;
    population.spawn(1)?;
    Ok(population)
}

impl KeelStateMachine {
    fn start_afresh(&mut self, population: Option<Population>) {
        (self.population, self.baked, self.announced, self.stalled) = (population, None, 0, None);
        self.base_mut().update_configuration_warnings();
    }

    fn knowledge_at_hand(&self) -> Option<InstanceId> {
        self.sources.is_empty().then(|| KeelRuntime::knowledge_near(&self.base()))?.as_ref().map(Gd::instance_id)
    }

    fn is_stalled(&self) -> bool {
        self.population.is_none() && self.stalled.is_some_and(|then| then == self.knowledge_at_hand())
    }

    fn running(&mut self) -> Result<(&mut Population, Arc<Machine>)> {
        let population = match self.population.take() {
            Some(population) => population,
            None => {
                let baked = self.find_machine()?;
                alone(Arc::clone(&self.baked.insert(baked).machine))?
            }
        };
        let population = self.population.insert(population);
        let machine = Arc::clone(population.machine(0)?);
        Ok((population, machine))
    }

    fn find_machine(&self) -> Result<Rc<Baked>> {
        let being = self.being.to_string();
        if being.is_empty() {
            refuse!(WrongState, "this state machine has no `being`");
        }
        let bake_from = |knowledge: Arc<Knowledge>| {
            let machine = bake(&knowledge, knowledge.require_being(&being)?)?;
            Ok(Rc::new(Baked { machine, knowledge }))
        };
        if self.sources.is_empty() {
            let knowledge = KeelRuntime::knowledge_near(&self.base());
            let missing =
                || error!(WrongState, "this state machine has no `sources`, and no KeelRuntime has knowledge");
            return bake_from(knowledge.ok_or_else(missing)?.bind().shared());
        }
        let key: Vec<_> = self.sources.as_slice().iter().map(GString::to_string).chain([being.clone()]).collect();
        if let Some(known) = SHARED.with_borrow(|shared| shared.get(&key)?.upgrade()) {
            return Ok(known);
        }
        let baked =
            bake_from(KeelKnowledge::build(&Sources::of_paths(self.sources.as_slice())?, false)?.bind().shared())?;
        SHARED.with_borrow_mut(|shared| shared.insert(key, Rc::downgrade(&baked)));
        Ok(baked)
    }

    /// Runs `change`, which returns each state that it reached with the transition (0 for a jump), and emits the signals.
    fn travel(mut this: Gd<Self>, change: impl FnOnce(&mut Population, &Machine) -> Result<Vec<(u32, u32)>>) -> Answer {
        {
            let mut own = this.bind_mut();
            if own.moves >= MOST_MOVES {
                refuse!(LimitExceeded, "signal handlers have changed the state {MOST_MOVES} times in a row");
            }
            let (population, machine) = own.running()?;
            let before = population.state_of(0, AGENT)?;
            let taken = change(population, &machine)?;
            if own.announced == 0 {
                own.announce(&machine, before, 0)?;
            }
            for (state, transition) in taken {
                own.announce(&machine, state, transition)?;
            }
            own.moves += 1;
            if own.moves > 1 {
                return Ok(());
            }
        }
        let emitter = Emitter(this.instance_id());
        while this.is_instance_valid() {
            let next = this.bind_mut().pending.pop_front();
            let Some((signal, arguments)) = next else {
                this.bind_mut().moves = 0;
                break;
            };
            emitter.emit(signal, &arguments);
        }
        Ok(())
    }

    fn announce(&mut self, machine: &Machine, to: u32, transition: u32) -> Result<()> {
        let from = std::mem::replace(&mut self.announced, to);
        let name = |state| state_name(machine, state).unwrap_or_default().to_variant();
        let route = machine.route(from, to, transition)?;
        self.pending.extend(route.exits().map(|state| ("state_exited", vec![name(state)])));
        self.pending.extend(route.entries().map(|state| ("state_entered", vec![name(state)])));
        self.pending.push_back(("state_changed", vec![name(from), name(to)]));
        Ok(())
    }
}
