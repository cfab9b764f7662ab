//! What a world can adopt.

use std::any::Any;

use crate::base::Result;
use crate::base::Shared;
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::base::events::EventQueue;
use crate::fsm::Population;
use crate::path::Atlas;
use crate::subsystem::SubsystemId;
use crate::table::Table;

/// A mutable part that saves, hashes and rolls back with the world that adopts it.
pub trait Adoptable: State + Clone + Send + Sync + 'static {
    /// What a save calls this type of part.
    const KIND: &'static str;

    /// Lends the events that the world takes over, if there are any.
    fn with_events(&self, _take: &mut dyn FnMut(&mut EventQueue)) {}

    /// Called once a frame, for what is no part of the state.
    fn next_frame(&self) {}
}

impl Adoptable for Table {
    const KIND: &'static str = "table";
}

impl Adoptable for Population {
    const KIND: &'static str = "population";
}

impl Adoptable for Atlas {
    const KIND: &'static str = "map";

    fn with_events(&self, take: &mut dyn FnMut(&mut EventQueue)) {
        take(&mut self.map.lock_events());
    }

    fn next_frame(&self) {
        Atlas::next_frame(self);
    }
}

/// A `Shared<impl Adoptable>`, whatever it holds.
pub(super) trait AnyPart: Any + Send + Sync {
    fn kind(&self) -> &'static str;
    fn write_into(&self, out: &mut StateWriter<'_>);
    fn try_on_clone(&self, input: StateReader<'_>, losses: &mut Losses) -> Result<()>;
    fn check_writable(&self) -> Result<()>;
    fn read_from(&self, input: StateReader<'_>) -> Result<()>;
    fn with_events(&self, take: &mut dyn FnMut(&mut EventQueue));
    fn begin_frame(&self);
    fn finish(&self);
}

impl<T: Adoptable> AnyPart for Shared<T> {
    fn kind(&self) -> &'static str {
        T::KIND
    }

    fn write_into(&self, out: &mut StateWriter<'_>) {
        self.read().write_state(out);
    }

    fn try_on_clone(&self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let mut clone = T::clone(&self.read());
        clone.read_state(input, losses)
    }

    fn check_writable(&self) -> Result<()> {
        self.write().map(drop)
    }

    fn read_from(&self, input: StateReader<'_>) -> Result<()> {
        self.write()?.read_state(input, &mut Losses::default())
    }

    fn with_events(&self, take: &mut dyn FnMut(&mut EventQueue)) {
        self.read().with_events(take);
    }

    fn begin_frame(&self) {
        self.read().next_frame();
    }

    fn finish(&self) {
        self.end();
    }
}

/// An adopted part, which ends when it is dropped.
pub(super) struct Part {
    pub name: String,
    pub shared: Box<dyn AnyPart>,
    /// The subsystem whose `Initialize` adopted it.
    pub adopter: SubsystemId,
}

impl Drop for Part {
    fn drop(&mut self) {
        self.shared.finish();
    }
}
