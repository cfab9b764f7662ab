//! The plain interpreter, which defines what rules mean, and all that runs around it in a tick.

mod actions;
mod cache;
mod collections;
mod data;
mod derived;
mod dice;
mod eval;
mod heap;
mod lazy_costs;
mod legs;
mod links;
mod loops;
mod machines;
mod memo;
mod modifiers;
mod movers;
mod nearest;
mod places;
mod routes;
mod rows;
mod text;
mod tick;
mod time;
mod totals;
mod watch;
mod ways;

use std::ops::Range;

use foldhash::HashSet;

pub use actions::{Judging, Requirement};
pub use collections::entry;
pub use data::{Data, lane};
pub use dice::{Dice, draw};
pub use heap::Heap;
pub use loops::Tally;
pub use modifiers::{Origin, SEVERAL};
pub use tick::{Profile, Scratch};
pub use time::Time;
pub use watch::{Cause, Watch, WatchedCell, Write};

use super::arithmetic::Outcome;
use super::limits::{MOST_EMITS, MOST_RANGE_STEPS, MOST_REPORTS, MOST_STEPS};
use super::program::{Body, Program};
use super::record::Record;
use super::{Backend, Value};
use crate::base::events::Event;
use crate::knowledge::Knowledge;
use crate::map::{Map, ProvinceField};
use crate::syntax::Span;

/// Whether the statements go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Go,
    Return,
    /// A `require` has failed.
    Refuse,
    /// A limit has ended the run.
    Stop,
}

/// A fault or a print, before its place has been worked out.
#[derive(Clone, Debug)]
pub struct Note {
    pub is_fault: bool,
    pub span: Span,
    pub message: String,
    /// The rule, action or function that was running.
    pub running: String,
    pub row: u32,
    pub tick: i64,
}

/// What a run leaves for the world.
#[derive(Debug, Default)]
pub struct Output {
    /// Each with its payload in `payloads`.
    pub events: Vec<(Event, Range<usize>)>,
    pub payloads: Vec<u8>,
    pub notes: Vec<Note>,
    /// The places whose fault has been reported.
    pub reported: HashSet<Span>,
    /// Each write to a field of the map: the province's id and the value.
    pub map_writes: Vec<(ProvinceField, u32, i64)>,
    /// The table and id of each row that was removed, for the host's own links.
    pub removed: Vec<(usize, u32)>,
}

/// One thing that a traced run did.
#[derive(Clone, Debug)]
pub enum TraceEntry {
    Write { column: usize, row: i64, before: Value, after: Value },
    Spawn { table: usize, row: i64 },
    Remove { table: usize, row: i64 },
    Apply { table: usize, row: i64, being: i64, ticks: i64 },
    Lift { table: usize, row: i64, being: i64 },
    Schedule { body: usize, ticks: i64, arguments: Vec<Value> },
    Emit { event: usize, arguments: Vec<Value> },
}

/// What a run has used of its limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    steps: u64,
    range_steps: u64,
    emits: u64,
}

/// The interpreter, while it has the world's tables.
pub struct Vm<'a> {
    pub program: &'a Program,
    pub knowledge: &'a Knowledge,
    pub map: Option<&'a Map>,
    pub time: &'a Time,
    pub backend: Backend,
    pub data: &'a mut Data,
    /// What `prior` reads. The two change places while it does.
    pub prior: &'a mut Data,
    pub record: &'a mut Record,
    pub heap: &'a mut Heap,
    pub out: &'a mut Output,
    pub scratch: &'a mut Scratch,
    pub stack: Vec<i64>,
    /// Where the frame of the running body starts in the stack, and where the next may.
    pub base: usize,
    pub top: usize,
    pub flow: Flow,
    pub returned: i64,
    pub dice: Dice,
    pub spent: Spent,
    pub running: &'a str,
    /// How many rows this turn has removed. While none, no local needs a look.
    pub removals: u64,
    pub is_in_prior: bool,
    /// While it is counted, a new fault is not reported, and what it touches is not cached.
    pub held_faults: Option<u32>,
    pub judging: Judging,
    /// While it is there, every write takes the interpreter's slowest path, where a preview or a watch sees it.
    pub trace: Option<Vec<TraceEntry>>,
    pub watch: Option<Box<Watch>>,
}

impl<'a> Vm<'a> {
    /// Begins a rule, an action, a call or a host's formula.
    pub fn begin_run(&mut self, body: &'a Body, dice: u64) {
        (self.running, self.flow, self.spent) = (&body.key.name, Flow::Go, Spent::default());
        self.dice = Dice::new(self.record.seed, dice, self.time.tick);
        self.data.tidy();
        self.begin_turn(0);
    }

    #[inline]
    pub fn begin_turn(&mut self, row: u32) {
        (self.dice.row, self.dice.draws, self.dice.calls) = (row, 0, 0);
        (self.removals, self.spent.steps) = (0, 0);
        self.heap.clear();
    }

    /// Makes room on the stack, and returns where it starts.
    #[inline]
    pub fn reserve(&mut self, slots: usize) -> usize {
        self.top += slots;
        if self.top > self.stack.len() {
            self.stack.resize(self.top, 0);
        }
        self.top - slots
    }

    /// Runs a body in a frame that has been reserved and filled, and frees it.
    #[inline]
    pub fn enter(&mut self, body: &Body, base: usize) -> i64 {
        let (outer, mark) = (std::mem::replace(&mut self.base, base), self.heap.mark());
        let mut value = self.operand(&body.expr);
        if self.flow == Flow::Return {
            (self.flow, value) = (Flow::Go, self.returned);
        }
        (self.base, self.top) = (outer, base);
        if !body.result.is_on_heap() {
            self.heap.go_back(mark);
        }
        value
    }

    /// Runs a body with `self` and no other argument.
    #[inline]
    pub fn run_for(&mut self, body: &Body, row: i64) -> i64 {
        let base = self.reserve(body.slots);
        self.stack[base] = row;
        self.enter(body, base)
    }

    /// Reserves a body's frame, with `self` and copies of the arguments that lie on the stack from `arguments` on.
    pub fn frame(&mut self, body: &Body, slots: usize, row: i64, arguments: usize) -> usize {
        let base = self.reserve(slots);
        self.stack[base] = row;
        for (index, parameter) in body.parameters.iter().enumerate() {
            let value = self.stack[arguments + index];
            self.stack[base + 1 + index] = if parameter.ty.is_on_heap() { self.copy(value, body.span) } else { value };
        }
        base
    }

    #[inline(always)]
    pub fn checked(&mut self, outcome: Outcome, span: Span) -> i64 {
        outcome.unwrap_or_else(|undefined| {
            self.fault(span, &undefined.message());
            undefined.value()
        })
    }

    /// Reports a fault, once for each place.
    #[cold]
    #[inline(never)]
    pub fn fault(&mut self, span: Span, message: &dyn std::fmt::Display) {
        if self.flow == Flow::Stop || self.out.reported.contains(&span) {
            return;
        } else if let Some(held) = &mut self.held_faults {
            return *held = held.wrapping_add(1);
        }
        self.out.reported.insert(span);
        self.note(true, span, message.to_string());
    }

    pub fn note(&mut self, is_fault: bool, span: Span, message: String) {
        // Faults are few, since each place has only one.
        if is_fault || self.out.notes.len() < MOST_REPORTS {
            self.out.notes.push(Note {
                is_fault,
                span,
                message,
                running: self.running.into(),
                row: self.dice.row,
                tick: self.time.tick,
            });
        }
    }

    /// Ends the run, which keeps its writes.
    #[cold]
    pub fn stop(&mut self, span: Span, limit: &dyn std::fmt::Display) -> i64 {
        self.fault(span, &format_args!("this passes a limit, which ends the run: {limit}"));
        self.flow = Flow::Stop;
        0
    }

    /// Counts steps of a loop, and returns whether it may go on.
    #[inline]
    pub fn step(&mut self, count: u64, span: Span) -> bool {
        self.spent.steps += count;
        if self.spent.steps > MOST_STEPS {
            self.stop(span, &format_args!("the loops of one row's turn take at most {MOST_STEPS} steps"));
        }
        self.flow == Flow::Go
    }

    pub fn has_steps_left(&self, count: u64) -> bool {
        self.spent.steps + count <= MOST_STEPS
    }

    #[inline]
    fn range_step(&mut self, span: Span) {
        self.spent.range_steps += 1;
        if self.spent.range_steps > MOST_RANGE_STEPS {
            self.stop(span, &format_args!("one run takes at most {MOST_RANGE_STEPS} steps of `range`"));
        }
    }

    fn count_emit(&mut self, span: Span) -> bool {
        self.spent.emits += 1;
        if self.spent.emits > MOST_EMITS {
            self.stop(span, &format_args!("one run emits at most {MOST_EMITS} events"));
        }
        self.flow == Flow::Go
    }

    fn traced(&mut self, entry: impl FnOnce(&mut Self) -> TraceEntry) {
        if self.trace.as_ref().is_some_and(|trace| trace.len() < MOST_REPORTS) && self.watch.is_none() {
            let entry = entry(self);
            self.trace.iter_mut().for_each(|trace| trace.push(entry.clone()));
        }
    }
}
