//! The build: load, merge, inherit, link and validate.
//!
//! Work is cut into pieces by the input alone, so the number of threads changes no byte of the result.

mod assemble;
mod batch;
mod cells;
mod conflicts;
mod drafts;
mod emit;
pub(super) mod faults;
mod json;
mod keys;
mod manifest;
mod merge;
mod operators;
mod roster;
mod sheet;

use std::sync::atomic::{AtomicUsize, Ordering};

use self::assemble::Assembler;
use self::drafts::Drafts;
use self::emit::{Emitter, Output};
use self::faults::Faults;
use self::merge::{Merger, Scratch};
use self::roster::Roster;
use super::flat::{Node, role, tag};
use super::{Form, Knowledge, Pipeline, limits, schema};
use crate::base::{Diagnostic, Diagnostics, Error, Place, Result, threads};
use crate::error;

/// Small enough that a piece's output is still in cache when it is assembled.
const BEINGS_PER_PIECE: usize = 512;

/// Counts the values that a build makes, on all its threads.
struct Budget {
    spent: AtomicUsize,
    limit: usize,
}

impl Budget {
    /// Whether the build may go on.
    fn spend(&self, values: usize) -> bool {
        self.spent.fetch_add(values, Ordering::Relaxed) + values <= self.limit
    }

    fn check(&self) -> Result<()> {
        let refusal =
            || error!(LimitExceeded, "inheritance and defaults make more than the limit of {} values", self.limit);
        self.spend(0).then_some(()).ok_or_else(refusal)
    }
}

/// `A -> B -> A`, shortened if it is long.
fn describe_cycle<'a>(members: impl Iterator<Item = &'a str>) -> String {
    const MOST_NAMED: usize = 20;
    let mut names: Vec<&str> = members.take(MOST_NAMED + 1).collect();
    if let Some(unnamed) = names.get_mut(MOST_NAMED) {
        *unnamed = "...";
    }
    names.extend(names.first().copied());
    names.join(" -> ")
}

/// Builds as much as it can. The result is sound only if `diagnostics` has no error.
pub(super) fn run(
    pipeline: &Pipeline,
    diagnostics: &mut Diagnostics,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<Knowledge> {
    stages(pipeline, diagnostics, progress).inspect_err(|refusal: &Error| {
        diagnostics.push(Diagnostic::error("limit", Place::default(), refusal.message()));
    })
}

fn stages(pipeline: &Pipeline, diagnostics: &mut Diagnostics, progress: &(dyn Fn(u32) + Sync)) -> Result<Knowledge> {
    let mut faults = Faults::default();
    let mut drafts = Drafts::new(pipeline, diagnostics)?;
    let limit = (limits::SPARE_VALUES + drafts.input_bytes).min(limits::VALUES);
    let budget = Budget { spent: AtomicUsize::new(0), limit };

    drafts.load(&[role::JSON, role::LOADED], &mut faults, &|percent| progress(percent / 2));
    let host_end = drafts.host_end();
    if host_end > 1 {
        settle_schema(&mut drafts, host_end, &budget, &mut Faults::default());
    }
    let host_types = std::mem::take(&mut drafts.root_type);
    settle_schema(&mut drafts, u32::MAX, &budget, &mut faults);
    drafts.hold_to(&host_types, &mut faults);
    drafts.load(&[role::SHEET], &mut faults, &|_| {});
    drafts.respell();

    let mut roster = Roster::gather(&drafts, &mut faults);
    roster.admit(&mut drafts, &budget, &mut faults)?;
    conflicts::record(&mut drafts, &roster);
    resolve_parents(&mut drafts, &mut roster, &budget, &mut faults)?;
    progress(60);
    emit_beings(&mut drafts, &roster, &budget, &mut faults, &|percent| progress(60 + percent * 2 / 5))?;

    faults.report(&drafts.knowledge, roster.names.iter(), diagnostics);
    Ok(drafts.knowledge)
}

/// Merges the declarations before a position, makes them the first nodes of the knowledge, and reads them as types.
fn settle_schema(drafts: &mut Drafts<'_>, end: u32, budget: &Budget, faults: &mut Faults) {
    let (mut scratch, mut output) = (Scratch::default(), Output::default());
    let root = Merger::new(drafts, &mut scratch).declarations(end);
    Emitter::new(drafts, &scratch, &mut output, budget).copy(root);
    faults.absorb(scratch.faults);
    drafts.arenas[0].clone_from(&output.nodes);
    let flat = &mut drafts.knowledge.flat;
    (flat.nodes, flat.history) = (output.nodes, scratch.history);
    let schema = schema::compile(&drafts.knowledge, faults);
    drafts.root_type.form = Form::Struct(schema.aspects);
    drafts.declared_concepts = schema.concepts;
}

/// Works out, parents first, the values that each parent passes on.
fn resolve_parents(drafts: &mut Drafts<'_>, roster: &mut Roster, budget: &Budget, faults: &mut Faults) -> Result<()> {
    let mut scratch = Scratch::default();
    scratch.history = std::mem::take(&mut drafts.knowledge.flat.history);
    for being in std::mem::take(&mut roster.parents_first) {
        let root = Merger::new(drafts, &mut scratch).being(roster, being, budget);
        let frozen = scratch.freeze(root, &mut drafts.arenas[usize::from(drafts::FROZEN)]);
        roster.beings[being].resolved = Some(frozen);
        budget.check()?;
    }
    drafts.knowledge.flat.history = scratch.history;
    faults.absorb(scratch.faults);
    Ok(())
}

fn emit_beings(
    drafts: &mut Drafts<'_>,
    roster: &Roster,
    budget: &Budget,
    faults: &mut Faults,
    progress: &dyn Fn(u32),
) -> Result<()> {
    let shared_history = drafts.knowledge.flat.history.len() as u32;
    let lanes = if threads::count() > 1 { threads::count() * 4 } else { 1 };
    let mut pieces: Vec<(Scratch, Output)> = std::iter::repeat_with(Default::default).take(lanes).collect();
    let mut assembler = Assembler::new(drafts);
    let count = roster.beings.len();
    let (scratch, output) = &mut pieces[0];
    Emitter::new(drafts, scratch, output, budget).check_defaults(&drafts.root_type);
    faults.absorb(std::mem::take(&mut output.faults));

    for wave in (0..count).step_by(lanes * BEINGS_PER_PIECE) {
        let pieces = &mut pieces[..(count - wave).div_ceil(BEINGS_PER_PIECE).min(lanes)];
        threads::for_each(pieces, |lane, (scratch, output)| {
            scratch.history_base = shared_history;
            let first = wave + lane * BEINGS_PER_PIECE;
            for index in (first..count.min(first + BEINGS_PER_PIECE)).take_while(|_| budget.spend(0)) {
                let being = &roster.beings[index];
                if being.exists() {
                    let root: Node =
                        being.resolved.unwrap_or_else(|| Merger::new(drafts, scratch).being(roster, index, budget));
                    debug_assert_eq!(root.tag, tag::OBJECT);
                    Emitter::new(drafts, scratch, output, budget).being(root, being.id, roster.names.get(index as u32));
                }
            }
        });
        budget.check()?;
        for (scratch, output) in pieces {
            faults.absorb(std::mem::take(&mut scratch.faults));
            faults.absorb(std::mem::take(&mut output.faults));
            assembler.append(&mut drafts.knowledge.flat, output, &mut scratch.history, shared_history);
        }
        progress((wave * 100 / count) as u32);
    }
    assembler.finish(&mut drafts.knowledge.flat);
    Ok(())
}
