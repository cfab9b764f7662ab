//! Turns the runtime's steps into virtual methods, and its notices and events into signals.

use std::rc::Rc;

use godot::prelude::*;
use keel_core::base::events::{self, EventKind};
use keel_core::base::{Error, ErrorKind, Result};
use keel_core::subsystem::{Step, StepKind, SubsystemId, WorldId};
use keel_core::time::Date;
use keel_core::world::Stamp;
use keel_core::{error, refuse};

use super::host::Host;
use super::messages::{KeelCommand, KeelEvent};
use super::scripts::{HOOKS, KeelGameMode, KeelSubsystem, instantiate};
use super::world::mode_name;
use crate::bridge::{Any, files, refusal, strings, text};
use crate::time::{KeelDate, period_signal};

impl Host {
    pub(super) fn run(self: &Rc<Self>, step: &Step) {
        self.repeating.set(step.repeat);
        if step.kind.is_notice() {
            self.notify(step);
        } else if let Err(cause) = self.call_script(step) {
            // Every step that is not a notice can fail.
            _ = self.runtime.borrow_mut().fail_step(cause.message());
        }
        if matches!(step.kind, StepKind::Deinitialize | StepKind::ModeStop) {
            self.forget(step);
        }
        self.repeating.set(false);
    }

    fn forget(&self, step: &Step) {
        let instance = self.instances.borrow_mut().remove(&(step.world.0, step.subsystem.0));
        drop(instance);
    }

    fn bytes(&self) -> PackedByteArray {
        self.runtime.borrow().step_bytes().unwrap_or_default().into()
    }

    fn sentence(&self) -> String {
        String::from_utf8_lossy(self.runtime.borrow().step_bytes().unwrap_or_default()).into_owned()
    }

    fn date(&self, world: WorldId, date: Date) -> Result<Variant> {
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
                KeelEvent::wrap(event, step.tick, self.bytes()).to_variant()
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
        if step.kind as u32 >= StepKind::Initialize as u32 && !instance.has_method(hook) {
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

    /// Gives an outcome to the caller who waits for it, and returns whether there is one.
    fn settle(&self, world: WorldId, notice: u32, outcome: Result<PackedByteArray>) -> bool {
        let mut awaited = self.awaited.borrow_mut();
        let waiting =
            awaited.as_mut().filter(|one| one.world == world && one.notice as u32 == notice && one.outcome.is_none());
        waiting.map(|one| one.outcome = Some(outcome)).is_some()
    }

    fn report(&self, world: WorldId, notice: u32, cause: Error) {
        if !self.settle(world, notice, Err(cause.clone())) {
            refusal::log_error(&cause);
        }
        self.emit("failed", vslice![self.world(world), refusal::code(cause.kind()), text(cause.message())]);
    }

    /// Writes the attached file, if it has a path, and emits `signal`.
    fn store(&self, step: &Step, path: &str, signal: &str) {
        let file = self.bytes();
        if let Some(Err(cause)) = (!path.is_empty()).then(|| files::write(path, file.as_slice())) {
            return self.report(step.world, step.kind as u32, cause);
        }
        self.settle(step.world, step.kind as u32, Ok(file.clone()));
        self.emit(signal, vslice![self.world(step.world), text(path), file]);
    }

    fn notify(&self, step: &Step) {
        let world = self.world(step.world);
        let next_path =
            || self.record(step.world, |record| record.save_paths.pop_front()).flatten().unwrap_or_default();
        let done = |signal, arguments: &[Variant]| {
            self.settle(step.world, step.kind as u32, Ok(PackedByteArray::new()));
            self.emit(signal, arguments);
        };
        match step.kind {
            StepKind::Failed => {
                if step.id == StepKind::Saved as u32 {
                    next_path();
                } else if [StepKind::Initialize, StepKind::ModeStart].iter().any(|&kind| kind as u32 == step.id) {
                    self.forget(step);
                }
                self.report(
                    step.world,
                    step.id,
                    Error::new(step.error.unwrap_or(ErrorKind::HostFailed), self.sentence()),
                );
            }
            StepKind::TickEnded => {
                self.captures.set(0);
                self.announce_events(step.world);
                self.emit("tick_ended", vslice![world, step.tick as i64, step.hash as i64]);
            }
            StepKind::Saved => self.store(step, &next_path(), "saved"),
            StepKind::Recorded => {
                let path = self.record(step.world, |record| std::mem::take(&mut record.replay_path));
                self.store(step, &path.unwrap_or_default(), "recorded");
            }
            StepKind::Loaded => done("loaded", vslice![world, strings(self.sentence().lines())]),
            StepKind::SnapshotTaken => done("snapshot_taken", vslice![world, step.id]),
            StepKind::Restored => done("restored", vslice![world, step.id]),
            StepKind::ReplayEnded => done("replay_ended", vslice![world]),
            StepKind::WorldDestroyed => {
                let record = self.worlds.borrow_mut().remove(&step.world.0);
                self.emit("world_destroyed", vslice![world]);
                drop(record);
            }
            _ => {}
        }
    }

    /// Returns whether there was any.
    pub(super) fn announce_all_events(&self) -> bool {
        let worlds: Vec<_> = self.runtime.borrow().worlds().collect();
        worlds.into_iter().filter(|&id| self.announce_events(id)).count() > 0
    }

    fn announce_events(&self, id: WorldId) -> bool {
        let (events, dropped) = {
            let mut runtime = self.runtime.borrow_mut();
            let Ok(world) = runtime.world_mut(id) else { return false };
            let events =
                world.drain_events(usize::MAX, usize::MAX).map(|one| (one.event, one.tick, one.payload.into()));
            (events.collect::<Vec<(_, _, PackedByteArray)>>(), world.take_dropped_events())
        };
        if dropped > 0 {
            refusal::log_warning(format!("{dropped} events had no signal; raise the world's `event_capacity`"));
        }
        let (any, world) = (!events.is_empty(), self.world(id));
        for (event, tick, payload) in events {
            let date = || {
                let date = self.runtime.borrow().world(id)?.clock().read().calendar().to_date(event.after)?;
                self.date(id, date)
            };
            match (event.kind, period_signal(event.kind)) {
                (_, Some(signal)) => self.emit(signal, &[world.to_variant(), date().unwrap_or_default()]),
                (EventKind::TIME_CHANGED, _) => {
                    self.emit("date_set", &[world.to_variant(), date().unwrap_or_default()])
                }
                (EventKind::TIME_STATE_CHANGED, _) => self.emit("pace_changed", vslice![world]),
                (EventKind::PLAYER_JOINED, _) => self.emit("player_joined", vslice![world, event.subject]),
                (EventKind::PLAYER_LEFT, _) => self.emit("player_left", vslice![world, event.subject]),
                // Their notices have the signals.
                (EventKind::GAME_SAVED | EventKind::GAME_LOADED | EventKind::GAME_RESTORED, _) => {}
                _ => self.emit("event_raised", vslice![world, KeelEvent::wrap(event, tick, payload)]),
            }
        }
        any
    }
}
