//! The subsystems that are running, in one world or among the globals.

use super::{Registry, StartMode, Step, StepKind, Steps, SubsystemId};
use crate::base::events::EventKind;
use crate::base::names;

/// The status of a subsystem, in the runtime or in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has not started yet, or has stopped.
    Stopped,
    /// It has been initialised, and gets its steps.
    Running,
    /// Its `Initialize` failed, or that of a dependency did.
    Failed,
}

/// A running subsystem.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub id: SubsystemId,
    pub name: String,
    pub steps: Steps,
    pub on_demand: bool,
    events: Vec<EventKind>,
    /// What it wrote in its last `Save` step, or is to read in its next `Load`.
    pub state: Vec<u8>,
    /// What it wrote in its last `Hash` step.
    pub contribution: Vec<u8>,
}

impl Instance {
    #[inline]
    pub fn wants(&self, step: &Step) -> bool {
        match step.kind {
            StepKind::Event => self.events.binary_search(&EventKind(step.id)).is_ok(),
            kind => self.steps.has(kind),
        }
    }

    /// Whether it wants any step in which a deterministic game may change or be hashed.
    pub fn takes_part_in_ticks(&self) -> bool {
        use StepKind::*;
        !self.events.is_empty()
            || [Command, Hour, Day, Week, Month, Year, Tick, Hash].into_iter().any(|kind| self.steps.has(kind))
    }
}

/// The subsystems of the runtime, or of one world.
#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    /// In start order. It changes only between broadcasts.
    pub running: Vec<Instance>,
    failed: Vec<SubsystemId>,
}

impl Roster {
    pub fn status(&self, id: SubsystemId) -> Status {
        if self.running.iter().any(|instance| instance.id == id) {
            Status::Running
        } else if self.failed.contains(&id) {
            Status::Failed
        } else {
            Status::Stopped
        }
    }

    pub fn named(&self, name: &str) -> Option<&Instance> {
        self.running.iter().find(|instance| names::same(&instance.name, name))
    }

    pub fn wanting(&self, kind: StepKind) -> impl Iterator<Item = &Instance> + Clone {
        self.running.iter().filter(move |instance| instance.steps.has(kind))
    }

    pub fn enter(&mut self, id: SubsystemId, registry: &Registry) {
        let Ok(subsystem) = registry.get(id) else { return };
        let options = &subsystem.options;
        let earlier = |other: &Instance| registry.get(other.id).is_ok_and(|other| other.rank < subsystem.rank);
        let instance = Instance {
            id,
            name: options.name.clone(),
            steps: options.steps,
            on_demand: options.start == StartMode::OnDemand,
            events: options.events.clone(),
            state: Vec::new(),
            contribution: Vec::new(),
        };
        self.running.insert(self.running.partition_point(earlier), instance);
        self.failed.retain(|&other| other != id);
    }

    pub fn fail(&mut self, id: SubsystemId) {
        self.leave(id);
        self.failed.push(id);
    }

    /// Clears the failures, so that those subsystems can start again. Returns the running ones.
    pub fn forget_failures(&mut self) -> &[Instance] {
        self.failed.clear();
        &self.running
    }

    pub fn leave(&mut self, id: SubsystemId) {
        self.running.retain(|instance| instance.id != id);
        self.failed.retain(|&other| other != id);
    }
}
