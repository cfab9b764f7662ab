//! The core's runtime with the script objects that belong to it, kept apart from the node so that scripts can run
//! while nothing is bound.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::classes::Script;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::runtime::{RequestId, Runtime, StepKind, SubsystemId, WorldId, WorldOptions};
use keel_core::{error, refuse};

use super::KeelRuntime;
use super::scripts::HOOKS;
use super::subsystem::declaration;
use super::world::{KeelWorld, WorldRef};
use crate::bridge::{Any, Emitter};
use crate::knowledge::KeelKnowledge;

const MOST_CAPTURES: u32 = 10_000;

/// What the host keeps for a world.
#[derive(Default)]
pub struct WorldRecord {
    pub object: Option<Gd<KeelWorld>>,
    pub parts: Vec<(String, Gd<RefCounted>)>,
    /// The scripts of the modes that were asked for, by the names that the core has for them.
    pub modes: Vec<Gd<Script>>,
}

/// The end of a request, which a caller outside a pass waits for.
pub struct Awaited {
    pub request: RequestId,
    pub notice: StepKind,
    pub outcome: Option<Result<PackedByteArray>>,
}

/// No cell stays borrowed while a script runs, or while a script object is dropped.
#[derive(Default)]
pub struct Host {
    pub runtime: RefCell<Runtime>,
    pub node: Cell<Option<InstanceId>>,
    pub scripts: RefCell<BTreeMap<u32, Gd<Script>>>,
    /// By world and subsystem. A world's game mode is its subsystem 0.
    pub instances: RefCell<BTreeMap<(u32, u32), Gd<RefCounted>>>,
    pub worlds: RefCell<BTreeMap<u32, WorldRecord>>,
    pub awaited: RefCell<Option<Awaited>>,
    /// The script object whose step is running.
    pub running: Cell<Option<InstanceId>>,
    /// Whether the self-test is running a tick again.
    pub repeating: Cell<bool>,
    pub hooks: OnceCell<[StringName; HOOKS.len()]>,
    /// The saves, loads and snapshots that were asked for since the pass or its last tick began.
    pub captures: Cell<u32>,
    pulling: Cell<bool>,
    /// A fork has no node, so its events wait to be taken.
    pub is_fork: bool,
}

impl Host {
    pub fn of_fork(runtime: Runtime) -> Self {
        Self { runtime: runtime.into(), is_fork: true, ..Self::default() }
    }

    pub fn node(&self) -> Option<Gd<KeelRuntime>> {
        Gd::try_from_instance_id(self.node.get()?).ok()
    }

    pub fn emit(&self, signal: &str, arguments: &[Variant]) {
        if let Some(node) = self.node.get() {
            Emitter(node).emit(signal, arguments);
        }
    }

    pub fn world(&self, id: WorldId) -> Option<Gd<KeelWorld>> {
        self.worlds.borrow().get(&id.0)?.object.clone()
    }

    pub fn record<T>(&self, id: WorldId, work: impl FnOnce(&mut WorldRecord) -> T) -> Option<T> {
        self.worlds.borrow_mut().get_mut(&id.0).map(work)
    }

    pub fn is_pulling(&self) -> bool {
        self.pulling.get()
    }

    /// Runs the steps that wait, unless that is going on further up the stack. Returns how `awaited` ended, if it did.
    pub fn pull(self: &Rc<Self>, awaited: Option<(RequestId, StepKind)>) -> Option<Result<PackedByteArray>> {
        if self.pulling.replace(true) {
            return None;
        }
        self.awaited.replace(awaited.map(|(request, notice)| Awaited { request, notice, outcome: None }));
        let steps = || std::iter::from_fn(|| self.runtime.borrow_mut().next_step()).for_each(|step| self.run(&step));
        steps();
        // Handlers may ask for more. Events that they raise wait, so that answering one with itself cannot hang a frame.
        if self.announce_all_events() {
            steps();
        }
        self.pulling.set(false);
        self.captures.set(0);
        self.awaited.take()?.outcome
    }

    /// Asks something of the runtime, and has it served.
    pub fn request(self: &Rc<Self>, ask: impl FnOnce(&mut Runtime) -> Result<()>) -> Result<()> {
        ask(&mut self.runtime.borrow_mut())?;
        self.pull(None);
        Ok(())
    }

    /// Opens a pass and runs it.
    pub fn pass(self: &Rc<Self>, open: impl FnOnce(&mut Runtime) -> Result<()>) -> Result<()> {
        if self.is_pulling() {
            refuse!(
                Busy,
                "ticks and phases cannot be run from a subsystem or a signal of the runtime; use `call_deferred`"
            );
        }
        self.request(open)
    }

    /// Ends a chain of handlers that each ask for another save, load or snapshot.
    pub fn count_capture(&self) -> Result<()> {
        if self.captures.get() >= MOST_CAPTURES {
            refuse!(LimitExceeded, "{MOST_CAPTURES} saves, loads and snapshots were asked for without a tick between");
        }
        self.captures.update(|count| count + u32::from(self.is_pulling()));
        Ok(())
    }

    pub fn stop(self: &Rc<Self>) {
        self.runtime.borrow_mut().stop();
        self.pull(None);
    }

    pub fn add_subsystem(&self, script: &Gd<Script>) -> Result<SubsystemId> {
        let options = declaration(script)?;
        let id = self.runtime.borrow_mut().add_subsystem(options)?;
        self.scripts.borrow_mut().insert(id.0, script.clone());
        Ok(id)
    }

    /// A subsystem by its name or its script.
    pub fn subsystem_id(&self, subsystem: &Any) -> Result<SubsystemId> {
        let runtime = self.runtime.borrow();
        let Ok(script) = subsystem.0.try_to::<Gd<Script>>() else {
            let name = subsystem.as_text().ok_or_else(|| subsystem.mismatch("a subsystem", "a name or a script"))?;
            return runtime.subsystems().find(&name);
        };
        let id = self.scripts.borrow().iter().rfind(|(_, other)| **other == script).map(|(&id, _)| SubsystemId(id));
        id.filter(|&id| runtime.subsystems().get(id).is_ok())
            .ok_or_else(|| error!(NotFound, "`{}` is not one of the subsystems", script.get_path()))
    }

    /// The instance in a world, or else the global one.
    pub fn instance<T: Inherits<RefCounted>>(&self, world: WorldId, id: SubsystemId) -> Option<Gd<T>> {
        let instances = self.instances.borrow();
        instances.get(&(world.0, id.0)).or(instances.get(&(WorldId::NONE.0, id.0)))?.clone().try_cast().ok()
    }

    /// Creates a world. Its subsystems start at the next pull.
    pub fn create_world(
        self: &Rc<Self>,
        options: WorldOptions,
        knowledge: Option<Gd<KeelKnowledge>>,
    ) -> Result<Gd<KeelWorld>> {
        let id = self.runtime.borrow_mut().create_world(options)?;
        let object = KeelWorld::wrap(WorldRef { host: Rc::downgrade(self), id }, knowledge)?;
        self.worlds.borrow_mut().insert(id.0, WorldRecord { object: Some(object.clone()), ..WorldRecord::default() });
        Ok(object)
    }

    pub fn fail(host: &Weak<Self>, who: InstanceId, reason: &GString) -> Result<()> {
        let host = host.upgrade().filter(|host| host.running.get() == Some(who));
        let host = host.ok_or_else(|| error!(WrongState, "`fail` is for a method that the runtime is calling"))?;
        host.runtime.borrow_mut().fail_step(&reason.to_string())
    }
}
