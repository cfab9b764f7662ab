//! Runs a program on the tables of a world's store.

mod access;
mod set_up;

use std::sync::Arc;

use super::expr::Op;
use super::host::{Formulas, Words};
use super::program::Program;
use super::run::{Data, Heap, Output, Scratch, Time};
use crate::base::events::Event;
use crate::base::{Diagnostic, Result};
use crate::knowledge::Knowledge;
use crate::table::Store;
pub(crate) use set_up::Reloaded;
pub(super) use set_up::declare;

/// The name that a world must adopt its map under, for rules that `use map`.
pub const MAP_PART: &str = "map";

/// How rules are run. It never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Row by row, with no cache and no index: the definition of the language.
    Plain,
    /// Row by row.
    Rows,
    /// On blocks wherever it can, with the instructions that every processor has, and on threads even for few rows.
    PortableBlocks,
    /// On blocks wherever it can.
    #[default]
    Blocks,
}

/// A world's rules. The game's state is all in the store, and this holds only what can be worked out again.
pub(crate) struct Engine {
    pub(super) program: Arc<Program>,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) backend: Backend,
    /// How many levels deep its deepest code goes.
    pub(super) depth: u32,
    pub(super) data: Data,
    prior: Data,
    heap: Heap,
    stack: Vec<i64>,
    pub(super) scratch: Scratch,
    pub(super) out: Output,
    pub(super) formulas: Formulas,
    pub(super) words: Words,
    pub(super) access: access::Access,
}

impl Engine {
    fn unbound(program: Arc<Program>, knowledge: &Arc<Knowledge>) -> Self {
        let (heap, stack, out, formulas, words, access) = Default::default();
        let (data, prior, scratch) = (Data::new(&program), Data::new(&program), Scratch::new(&program));
        Self {
            depth: program.bodies.iter().map(|body| body.effects.depth).max().unwrap_or(0),
            program,
            knowledge: Arc::clone(knowledge),
            backend: Backend::default(),
            data,
            prior,
            heap,
            stack,
            scratch,
            out,
            formulas,
            words,
            access,
        }
    }

    /// An engine for a copy of this one's store, with empty caches.
    pub fn for_copy(&self) -> Self {
        let mut copy = Self::unbound(Arc::clone(&self.program), &self.knowledge);
        copy.data.places.clone_from(&self.data.places);
        copy.access = self.access.for_copy();
        copy
    }

    /// Takes over another's translations and back end, and stays quiet about the faults that it has reported.
    pub fn copy_settings(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        self.out.reported.extend(other.out.reported.iter().filter(|&&span| Formulas::is_in_a_file(span)));
        self.scratch.watch = None;
        self.set_timer(None);
        if self.backend != other.backend {
            self.set_backend(other.backend);
        }
    }

    /// What comes before a tick's actions.
    pub fn begin_tick(&mut self, store: &Store, time: &Time) -> Result<()> {
        let has_work = self.program.tables.iter().any(|table| table.applied.is_some());
        let is_needed = (has_work && !self.is_at_rest(store, time)) || self.scratch.watch.is_some();
        if is_needed { self.change(store, time, |vm| vm.begin_tick()) } else { Ok(()) }
    }

    /// What comes after them.
    pub fn finish_tick(&mut self, store: &Store, time: &Time) -> Result<()> {
        if !self.is_at_rest(store, time) || self.scratch.has_periodic_work(&self.program, time) {
            self.access.rests_until = self.change(store, time, |vm| {
                vm.finish_tick();
                vm.next_work()
            })?;
        }
        Ok(())
    }

    /// Removes a host's choice of rows as `remove` does, with the hooks.
    pub fn remove_rows(&mut self, store: &Store, time: &Time, table: &str, ids: &[u32]) -> Result<()> {
        let table = self.find_table(table)?;
        self.change(store, time, |vm| {
            for &row in ids {
                vm.begin_stage("");
                vm.copy_prior_for(&Op::Remove(table));
                vm.remove(table, row.into());
            }
        })
    }

    pub fn has_events(&self) -> bool {
        !self.out.events.is_empty()
    }

    pub fn has_output(&self) -> bool {
        self.has_events() || !self.out.notes.is_empty()
    }

    /// Takes the events that have been emitted, with their payloads.
    pub fn drain_events(&mut self, mut take: impl FnMut(Event, &[u8])) {
        self.out.events.drain(..).for_each(|(event, payload)| take(event, &self.out.payloads[payload]));
        self.out.payloads.clear();
    }

    /// Takes the faults and the prints.
    pub fn drain_reports(&mut self) -> impl Iterator<Item = Diagnostic> {
        self.out.notes.drain(..).map(|note| {
            let place = self.formulas.place(note.span).unwrap_or_else(|| self.knowledge.span_place(note.span));
            if !note.is_fault {
                return Diagnostic::warning("print", place, note.message);
            }
            let running = if note.running.is_empty() { String::new() } else { format!("in `{}`, ", note.running) };
            let row = if note.row == 0 { String::new() } else { format!("for row {}, ", note.row) };
            Diagnostic::warning("rule-fault", place, format!("{} ({running}{row}at tick {})", note.message, note.tick))
        })
    }

    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
        self.scratch.blocks.rows_per_thread = if backend == Backend::PortableBlocks { 256 } else { 1 << 15 };
        self.access.forget();
    }
}
