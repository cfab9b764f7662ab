//! Turns the runtime's notices and its worlds' events into signals.

use godot::prelude::*;
use keel_core::base::events::EventKind;
use keel_core::base::{Error, ErrorKind, Result};
use keel_core::runtime::{Certainty, Step, StepKind, WorldId};

use super::event::KeelEvent;
use super::host::Host;
use crate::bridge::{files, refusal, strings, text};
use crate::rules::{RuleEvent, log_report};
use crate::time::period_signal;

impl Host {
    /// Gives an outcome to the caller who waits for it, and returns whether there is one.
    fn settle(&self, step: &Step, notice: u32, outcome: Result<PackedByteArray>) -> bool {
        let mut awaited = self.awaited.borrow_mut();
        let waiting = awaited.as_mut().filter(|one| one.request == step.request && one.notice as u32 == notice);
        waiting.map(|one| one.outcome = Some(outcome)).is_some()
    }

    /// Writes the attached file, if its request gave a path, and emits `signal`. A failure comes as the next step.
    fn store(&self, step: &Step, signal: &str) {
        let (file, path) = (self.bytes(), self.runtime.borrow().step_path().map(String::from));
        let written = path.as_ref().map_or(Ok(()), |path| files::write(path, file.as_slice()));
        if self.runtime.borrow_mut().file_written(written.clone()).and(written).is_ok() {
            self.settle(step, step.kind as u32, Ok(file.clone()));
            self.emit(signal, vslice![self.world(step.world), text(path.unwrap_or_default()), file]);
        }
    }

    pub(super) fn notify(&self, step: &Step) {
        let world = self.world(step.world);
        match step.kind {
            StepKind::Failed => {
                if [StepKind::Initialize, StepKind::ModeStart].iter().any(|&kind| kind as u32 == step.id) {
                    self.forget(step);
                }
                let cause = Error::new(step.error.unwrap_or(ErrorKind::HostFailed), self.sentence());
                if !self.settle(step, step.id, Err(cause.clone())) {
                    refusal::log_error(&cause);
                }
                self.emit("failed", vslice![world, refusal::code(cause.kind()), text(cause.message())]);
            }
            StepKind::TickEnded => {
                self.captures.set(0);
                self.announce_events(step.world);
                self.emit("tick_ended", vslice![world, step.tick as i64, step.hash as i64]);
            }
            StepKind::Saved => self.store(step, "saved"),
            StepKind::Recorded => self.store(step, "recorded"),
            StepKind::Loaded => self.emit("loaded", vslice![world, strings(self.sentence().lines())]),
            StepKind::SnapshotTaken => self.emit("snapshot_taken", vslice![world, step.id]),
            StepKind::Restored => self.emit("snapshot_restored", vslice![world, step.id]),
            StepKind::ReplayEnded => self.emit("replay_ended", vslice![world]),
            StepKind::Log => {
                let report = self.runtime.borrow().step_report().cloned();
                report.iter().for_each(log_report);
            }
            StepKind::WorldDestroyed => {
                let record = self.worlds.borrow_mut().remove(&step.world.0);
                self.emit("world_destroyed", vslice![world]);
                drop(record);
            }
            _ => {}
        }
    }

    /// The name and the arguments of an event of the rules, or the details of a refused action.
    pub(super) fn decode(&self, id: WorldId, kind: EventKind, payload: &PackedByteArray) -> Option<RuleEvent> {
        let world = self.world(id)?;
        let world = world.bind();
        let knowledge = world.knowledge.as_ref()?.bind();
        knowledge.rule_events().decode(kind, payload.as_slice(), &world.world)
    }

    /// Returns whether there was any.
    pub(super) fn announce_all_events(&self) -> bool {
        let worlds: Vec<_> = self.runtime.borrow().worlds().collect();
        worlds.into_iter().filter(|&id| self.announce_events(id)).count() > 0
    }

    fn announce_events(&self, id: WorldId) -> bool {
        if self.is_fork {
            return false;
        }
        let (events, dropped) = {
            let mut runtime = self.runtime.borrow_mut();
            let Ok(world) = runtime.world_mut(id) else { return false };
            let events = world
                .drain_events(usize::MAX, usize::MAX)
                .map(|one| (one.event, one.tick, one.payload.into(), one.certainty));
            (events.collect::<Vec<(_, _, PackedByteArray, _)>>(), world.take_dropped_events())
        };
        if dropped > 0 {
            refusal::log_warning(format!("{dropped} events had no signal; raise the world's `event_capacity`"));
        }
        let (any, world) = (!events.is_empty(), self.world(id));
        for (event, tick, payload, certainty) in events {
            let date = || {
                let date = self.runtime.borrow().world(id)?.clock().read().calendar().to_date(event.after)?;
                self.date(id, date)
            };
            match (event.kind, period_signal(event.kind)) {
                // These signals have no certainty to show, so each comes once.
                (EventKind::TIME_CHANGED | EventKind::TIME_STATE_CHANGED, _) | (_, Some(_))
                    if matches!(certainty, Certainty::Confirmed | Certainty::Cancelled) => {}
                (_, Some(signal)) => self.emit(signal, &[world.to_variant(), date().unwrap_or_default()]),
                (EventKind::TIME_CHANGED, _) => {
                    self.emit("date_set", &[world.to_variant(), date().unwrap_or_default()])
                }
                (EventKind::TIME_STATE_CHANGED, _) => self.emit("pace_changed", vslice![world]),
                (EventKind::PLAYER_JOINED, _) => self.emit("player_joined", vslice![world, event.subject]),
                (EventKind::PLAYER_LEFT, _) => self.emit("player_left", vslice![world, event.subject]),
                // Their notices have the signals.
                (EventKind::GAME_SAVED | EventKind::GAME_LOADED | EventKind::GAME_RESTORED, _) => {}
                (kind, _) => {
                    let of_rules = self.decode(id, kind, &payload);
                    let is_new = matches!(certainty, Certainty::Certain | Certainty::Predicted);
                    match of_rules.as_ref().filter(|_| is_new) {
                        Some(refusal) if kind == EventKind::ACTION_REFUSED => {
                            let mut details = refusal.arguments.clone();
                            details.set("sequence", event.after);
                            self.emit("action_refused", vslice![world, event.subject, details]);
                        }
                        Some(known) => self.emit("rule_event", vslice![world, known.name, known.arguments]),
                        None => {}
                    }
                    let mut event = KeelEvent::wrap(event, tick, payload, of_rules);
                    event.bind_mut().certainty = certainty as i64;
                    self.emit("event_raised", vslice![world, event]);
                }
            }
        }
        any
    }
}
