//! Turns the runtime's steps into virtual methods.

use std::rc::Rc;

use godot::global::print_verbose;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::base::events::{self, EventKind};
use keel_core::runtime::{Stamp, Step, StepKind, SubsystemId, WorldId};
use keel_core::time::Date;
use keel_core::{error, refuse};

use super::command::KeelCommand;
use super::event::KeelEvent;
use super::game_mode::KeelGameMode;
use super::host::Host;
use super::players::mode_name;
use super::scripts::{HOOKS, instantiate};
use super::subsystem::KeelSubsystem;
use crate::bridge::{Any, text};
use crate::time::KeelDate;

impl Host {
    pub(super) fn run(self: &Rc<Self>, step: &Step) {
        self.repeating.set(step.repeat && !step.kind.is_notice());
        if step.kind.is_notice() {
            self.notify(step);
        } else if let Err(cause) = self.call_script(step) {
            // Every step that is not a notice can fail.
            _ = self.runtime.borrow_mut().fail_step(cause.message());
        } else if matches!(step.kind, StepKind::Initialize | StepKind::Deinitialize) {
            self.log_start_or_stop(step);
        }
        if matches!(step.kind, StepKind::Deinitialize | StepKind::ModeStop) {
            self.forget(step);
        }
        self.repeating.set(false);
    }

    /// Only with `--verbose`, as the engine does for its own parts. A start that then fails is logged as an error.
    fn log_start_or_stop(&self, step: &Step) {
        let name = self.runtime.borrow().subsystems().get(step.subsystem).map(|one| one.options.name.clone());
        let verb = if step.kind == StepKind::Initialize { "starts" } else { "stops" };
        let place = self.world(step.world).map(|world| format!(" in `{}`", world.bind().name)).unwrap_or_default();
        print_verbose(vslice![text(format!("Keel: `{}` {verb}{place}", name.unwrap_or_default()))]);
    }

    pub(super) fn forget(&self, step: &Step) {
        let instance = self.instances.borrow_mut().remove(&(step.world.0, step.subsystem.0));
        drop(instance);
    }

    pub(super) fn bytes(&self) -> PackedByteArray {
        self.runtime.borrow().step_bytes().unwrap_or_default().into()
    }

    pub(super) fn sentence(&self) -> String {
        String::from_utf8_lossy(self.runtime.borrow().step_bytes().unwrap_or_default()).into_owned()
    }

    pub(super) fn date(&self, world: WorldId, date: Date) -> Result<Variant> {
        Ok(KeelDate::wrap(self.runtime.borrow().world(world)?.clock().read().calendar(), date).to_variant())
    }

    fn create_instance(self: &Rc<Self>, step: &Step) -> Result<()> {
        let (world, host, lost) =
            (self.world(step.world), Rc::downgrade(self), || error!(NotFound, "it has no script"));
        let instance = if step.subsystem == SubsystemId::NONE {
            let (name, modes) =
                (self.sentence(), self.record(step.world, |record| record.modes.clone()).unwrap_or_default());
            let (_, script) =
                modes.iter().enumerate().find(|(index, script)| mode_name(*index, script) == name).ok_or_else(lost)?;
            let mut mode = instantiate::<KeelGameMode>(script)?;
            mode.bind_mut().world = world;
            mode.bind_mut().host = host;
            mode.upcast()
        } else {
            let script = self.scripts.borrow().get(&step.subsystem.0).cloned();
            let mut subsystem = instantiate::<KeelSubsystem>(&script.ok_or_else(lost)?)?;
            subsystem.bind_mut().world = world;
            subsystem.bind_mut().host = host;
            subsystem.upcast()
        };
        let replaced = self.instances.borrow_mut().insert((step.world.0, step.subsystem.0), instance);
        drop(replaced);
        Ok(())
    }

    fn argument(&self, step: &Step) -> Result<Option<Variant>> {
        use StepKind::*;
        Ok(Some(match step.kind {
            BeforeFixed | OnFixed | AfterFixed | BeforeUpdate | OnUpdate | AfterUpdate => {
                (step.elapsed as f64 / 1e9).to_variant()
            }
            Hour | Day | Week | Month | Year => self.date(step.world, step.date)?,
            Tick => (step.tick as i64).to_variant(),
            PlayerJoin | PlayerLeave => step.subject.to_variant(),
            Load => self.bytes().to_variant(),
            Command => {
                let stamp = Stamp { tick: step.tick, player: step.subject, sequence: step.sequence };
                KeelCommand::wrap(stamp, step.id, self.bytes()).to_variant()
            }
            Event => {
                let event = events::Event {
                    kind: EventKind(step.id),
                    subject: step.subject,
                    before: step.before,
                    after: step.after,
                };
                let payload = self.bytes();
                let of_rules = self.decode(step.world, event.kind, &payload);
                KeelEvent::wrap(event, step.tick, payload, of_rules).to_variant()
            }
            _ => return Ok(None),
        }))
    }

    fn call_script(self: &Rc<Self>, step: &Step) -> Result<()> {
        if matches!(step.kind, StepKind::Initialize | StepKind::ModeStart) {
            self.create_instance(step)?;
        }
        let instance = self.instances.borrow().get(&(step.world.0, step.subsystem.0)).cloned();
        let (Some(mut instance), Some(index)) = (instance, HOOKS.iter().position(|hook| hook.0 == step.kind)) else {
            return Ok(());
        };
        let hook = &self.hooks.get_or_init(|| HOOKS.map(|(_, name)| name.into()))[index];
        // The other steps come only to those that have their methods.
        let is_unasked =
            step.subsystem == SubsystemId::NONE || matches!(step.kind, StepKind::Initialize | StepKind::Deinitialize);
        if is_unasked && !instance.has_method(hook) {
            return Ok(());
        }
        let argument = self.argument(step)?;
        self.running.set(Some(instance.instance_id()));
        let returned = instance.try_call(hook, argument.as_slice());
        self.running.set(None);
        let returned =
            returned.map_err(|_| error!(WrongType, "`{hook}` does not take the arguments that its help gives"))?;
        match step.kind {
            StepKind::Save | StepKind::Hash => match Any(returned).as_bytes() {
                Some(state) if state.is_empty() && step.kind == StepKind::Save => {
                    refuse!(HostFailed, "`_save` returned no bytes")
                }
                Some(bytes) => self.runtime.borrow_mut().write_step(bytes.as_slice()),
                None => refuse!(WrongType, "`{hook}` did not return a PackedByteArray"),
            },
            StepKind::Load if !returned.try_to().unwrap_or(false) => refuse!(HostFailed, "`_load` did not return true"),
            _ => Ok(()),
        }
    }
}
