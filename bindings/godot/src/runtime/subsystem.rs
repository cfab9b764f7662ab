#![allow(unused_variables, dead_code, reason = "a virtual method is declared here, and only a script's is called")]

use std::rc::Weak;

use godot::classes::Script;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::base::events::EventKind;
use keel_core::refuse;
use keel_core::runtime::{self, StepKind, Steps, SubsystemOptions};

use super::KeelRuntime;
use super::command::KeelCommand;
use super::event::KeelEvent;
use super::host::Host;
use super::scripts::{HOOKS, instantiate, script_name};
use super::world::KeelWorld;
use crate::bridge::enums::script_enum;
use crate::bridge::{Answer, narrow};
use crate::enums::subsystem::StartMode;
use crate::time::KeelDate;

script_enum!(KeelSubsystem.Scope: runtime::Scope {
    /// One in each world.
    SCOPE_WORLD = 0 => runtime::Scope::World,
    /// One in the runtime. It gets phases, and no ticks.
    SCOPE_GLOBAL = 1 => runtime::Scope::Global,
});

/// A part of a game's rules. Extend it, and list the script in `KeelRuntime.subsystems`.
///
/// Each world gets an instance, which is called for just the methods that the script has. Declare its name,
/// dependencies and the like in `_init`, and set it up in `_initialize`. Subsystems run with their dependencies first
/// and otherwise by name. A game that must be deterministic changes its state only in the methods of a tick, from
/// `_on_command` to `_on_event`, and from the phases only by commands. Do not `await` in any of them. With `--verbose`,
/// each start and stop is logged.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelSubsystem {
    /// The name that dependencies and saves know it by. By default it is the script's `class_name`, or else its
    /// file's name in PascalCase.
    #[var]
    subsystem_name: GString,
    /// Whether each world has one, or the runtime.
    #[var]
    scope: Scope,
    /// When it starts.
    #[var]
    start_mode: StartMode,
    /// The names of the subsystems that must be running before it.
    #[var]
    dependencies: PackedStringArray,
    /// The kinds of [KeelEvent] that `_on_event` is called for.
    #[var]
    subscriptions: PackedInt64Array,
    /// Its world, from `_initialize` on. A global subsystem has none.
    #[var(no_set)]
    pub(super) world: Option<Gd<KeelWorld>>,
    pub(super) host: Weak<Host>,
    base: Base<RefCounted>,
}

#[godot_api]
impl KeelSubsystem {
    /// The node that runs it, or null once that is being freed.
    #[func]
    fn get_runtime(&self) -> Option<Gd<KeelRuntime>> {
        self.host.upgrade()?.node()
    }

    /// Says that the method that is running has failed. That is logged and signalled, and the frame goes on. After
    /// `_initialize` the subsystem does not run; after `_save` or `_load` the whole save or load fails.
    #[func]
    fn fail(&self, reason: GString) -> Answer {
        Ok(Host::fail(&self.host, self.base().instance_id(), &reason)?)
    }

    /// Sets it up. Its dependencies are running.
    #[func(virtual)]
    fn initialize(&self) {}

    /// Shuts it down. Its dependencies are still running.
    #[func(virtual)]
    fn deinitialize(&self) {}

    /// Before every node's `_physics_process`. Like the other phases, it runs whether or not the clock is paused.
    #[func(virtual)]
    fn before_fixed(&self, delta: f64) {}

    /// In the physics frame, at the runtime's own priority.
    #[func(virtual)]
    fn on_fixed(&self, delta: f64) {}

    /// After every node's `_physics_process`.
    #[func(virtual)]
    fn after_fixed(&self, delta: f64) {}

    /// Before every node's `_process`.
    #[func(virtual)]
    fn before_update(&self, delta: f64) {}

    /// In the process frame, at the runtime's own priority.
    #[func(virtual)]
    fn on_update(&self, delta: f64) {}

    /// After every node's `_process`.
    #[func(virtual)]
    fn after_update(&self, delta: f64) {}

    /// Applies a command, at the start of its tick.
    #[func(virtual)]
    fn on_command(&self, command: Gd<KeelCommand>) {}

    /// An hour began.
    #[func(virtual)]
    fn on_hour(&self, date: Gd<KeelDate>) {}

    /// A day began.
    #[func(virtual)]
    fn on_day(&self, date: Gd<KeelDate>) {}

    /// A week began.
    #[func(virtual)]
    fn on_week(&self, date: Gd<KeelDate>) {}

    /// A month began.
    #[func(virtual)]
    fn on_month(&self, date: Gd<KeelDate>) {}

    /// A year began.
    #[func(virtual)]
    fn on_year(&self, date: Gd<KeelDate>) {}

    /// Does a tick's work, after its commands and the periods that begin with it.
    #[func(virtual)]
    fn on_tick(&self, tick: i64) {}

    /// Hears one of its `subscriptions`, at the end of the tick that raised it.
    #[func(virtual)]
    fn on_event(&self, event: Gd<KeelEvent>) {}

    /// Returns bytes for the world's hash to cover. State in adopted tables is covered already.
    #[func(virtual)]
    fn hash(&self) -> PackedByteArray {
        PackedByteArray::new()
    }

    /// Returns its own state, as `var_to_bytes` gives it. A script error makes it return no bytes, so that fails the save.
    #[func(virtual)]
    fn save(&self) -> PackedByteArray {
        PackedByteArray::new()
    }

    /// Becomes what `_save` gave, or with no bytes as new, and returns true. Otherwise, as after a script error, the
    /// load fails and the world is put back.
    #[func(virtual)]
    fn load(&self, state: PackedByteArray) -> bool {
        false
    }
}

/// What a script declares, read from an instance that is then dropped.
pub fn declaration(script: &Gd<Script>) -> Result<SubsystemOptions> {
    let sample = instantiate::<KeelSubsystem>(script)?;
    let kinds: Vec<_> = HOOKS.into_iter().filter(|(_, hook)| sample.has_method(*hook)).map(|(kind, _)| kind).collect();
    let own = sample.bind();
    let name = if own.subsystem_name.is_empty() { script_name(script) } else { own.subsystem_name.to_string() };
    if name.is_empty() {
        refuse!(InvalidArgument, "a subsystem whose script has no file must set `subsystem_name` in its `_init`");
    }
    if kinds.contains(&StepKind::Save) != kinds.contains(&StepKind::Load) {
        refuse!(InvalidArgument, "`{name}` must have both `_save` and `_load`, or neither");
    }
    if kinds.contains(&StepKind::Event) == own.subscriptions.is_empty() {
        refuse!(InvalidArgument, "`{name}` must have both `_on_event` and `subscriptions`, or neither");
    }
    Ok(SubsystemOptions {
        name,
        scope: own.scope.get()?,
        start: own.start_mode.get()?,
        dependencies: own.dependencies.as_slice().iter().map(GString::to_string).collect(),
        steps: Steps::of(&kinds),
        events: own
            .subscriptions
            .as_slice()
            .iter()
            .map(|&kind| narrow(kind, "a kind of event").map(EventKind))
            .collect::<Result<_>>()?,
    })
}
