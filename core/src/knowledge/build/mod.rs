//! The build: load, merge, inherit, link and validate.
//!
//! Only the input decides how work is split into jobs, so the number of threads changes no byte of the result.

mod ancestry;
mod assemble;
mod batch;
mod beings;
mod cells;
mod columns;
mod conflicts;
mod drafts;
mod emit;
pub(super) mod faults;
mod header;
mod inherit;
mod items;
mod json;
mod key_case;
mod keys;
mod manifest;
mod merge;
mod misspellings;
mod operators;
mod order;
mod register;
mod sheet;
mod targets;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::assemble::Assembler;
use self::beings::BeingTable;
use self::drafts::Drafts;
use self::emit::{Emitter, Output};
use self::faults::Faults;
pub(super) use self::header::names_beings;
pub(crate) use self::json::is_json_schema;
pub(crate) use self::manifest::declared_encoding;
use self::merge::{Merger, Scratch};
use self::targets::Targets;
use super::flat::role;
use super::index::GROUP;
use super::inputs::Inputs;
use super::{Form, Knowledge, limits, schema};
use crate::base::{Diagnostic, Diagnostics, Error, Place, Result, threads};
use crate::refuse;

/// Small enough that a job's output is still in cache when it is assembled.
const BEINGS_PER_PIECE: usize = 512;

/// Counts the values that a build makes, on all its threads.
struct Budget {
    spent: AtomicUsize,
    limit: usize,
}

impl Budget {
    /// A thread charges the budget only after this much work, since a shared counter is slow.
    const UNCOUNTED: usize = 1 << 16;

    /// Charges a thread's `work` once enough has built up. Returns false if the budget is spent.
    #[inline]
    fn allows(&self, work: &mut usize) -> bool {
        if *work >= Self::UNCOUNTED {
            self.spent.fetch_add(std::mem::take(work), Ordering::Relaxed);
        }
        self.spent.load(Ordering::Relaxed) <= self.limit
    }

    /// Charges some work, and fails if the budget is spent.
    fn require(&self, work: usize) -> Result<()> {
        if self.spent.fetch_add(work, Ordering::Relaxed) + work > self.limit {
            refuse!(LimitExceeded, "inheritance and defaults make more than the limit of {} values", self.limit);
        }
        Ok(())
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

/// Builds as much as it can. The result is valid only if `diagnostics` has no error.
pub(super) fn run(
    inputs: &Inputs<'_>,
    diagnostics: &mut Diagnostics,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<Knowledge> {
    stages(inputs, limits::SPARE_VALUES, diagnostics, progress).inspect_err(|refusal: &Error| {
        diagnostics.push(Diagnostic::error("limit", Place::default(), refusal.message()));
    })
}

fn stages(
    inputs: &Inputs<'_>,
    spare_values: usize,
    diagnostics: &mut Diagnostics,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<Knowledge> {
    let mut faults = Faults::default();
    let mut drafts = Drafts::new(inputs, diagnostics)?;
    let limit = (spare_values + drafts.input_bytes).min(limits::VALUES);
    let budget = Budget { spent: AtomicUsize::new(0), limit };

    drafts.load(&[role::JSON, role::LOADED, role::KEPT], &mut faults, &|percent| progress(percent / 2));
    drafts.settle_declared_spellings(&mut faults);
    let host_end = drafts.host_end();
    if host_end > 1 {
        settle_schema(&mut drafts, host_end, &budget, &mut Faults::default());
    }
    let host_types = std::mem::take(&mut drafts.root_type);
    settle_schema(&mut drafts, u32::MAX, &budget, &mut faults);
    drafts.hold_to(&host_types, &mut faults);
    drafts.load(&role::SHEETS, &mut faults, &|_| {});
    drafts.refuse_stray_renames(&mut faults);
    let targets = Targets::settle(&mut drafts, &mut faults);
    drafts.settle_spellings(&mut faults);
    drafts.find_path_keys();
    drafts.warn_of_path_aspects(&mut faults);
    drafts.warn_of_misspellings(&mut faults);
    drafts.respell();

    let mut being_table = BeingTable::gather(&drafts, targets, &mut faults);
    conflicts::warn_of_shared_names(&drafts, &being_table, &mut faults);
    being_table.trace(&mut drafts, &budget, &mut faults)?;
    being_table.admit(&mut drafts, &mut faults);
    conflicts::record(&mut drafts, &being_table);
    resolve_parents(&mut drafts, &mut being_table, &budget, &mut faults)?;
    progress(60);
    let assembler =
        emit_beings(&mut drafts, &being_table, &budget, &mut faults, &|percent| progress(60 + percent * 2 / 5))?;

    let names = (0..being_table.beings.len())
        .filter(|&it| being_table.exists[it])
        .map(|it| being_table.name(drafts.flat(), it));
    faults.report(&drafts.knowledge, names, diagnostics);
    let mut knowledge = drafts.into_knowledge();
    assembler.finish(&mut knowledge.flat);
    Ok(knowledge)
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

/// Resolves the values of each being that has children, in topological order.
fn resolve_parents(
    drafts: &mut Drafts<'_>,
    being_table: &mut BeingTable,
    budget: &Budget,
    faults: &mut Faults,
) -> Result<()> {
    let mut scratch = Scratch::default();
    scratch.history = std::mem::take(&mut drafts.knowledge.flat.history);
    for group in std::mem::take(&mut being_table.parents_first).chunks(GROUP) {
        being_table.prefetch_inherited(drafts, group.iter().copied());
        for &being in group {
            let root = Merger::new(drafts, &mut scratch).being(being_table, being, budget);
            being_table.beings[being].resolved =
                scratch.freeze(root, &mut drafts.arenas[usize::from(drafts::FROZEN)]).data;
            being_table.beings[being].is_resolved = true;
            budget.require(std::mem::take(&mut scratch.work))?;
        }
    }
    drafts.knowledge.flat.history = scratch.history;
    faults.absorb(scratch.faults);
    Ok(())
}

fn emit_beings(
    drafts: &mut Drafts<'_>,
    being_table: &BeingTable,
    budget: &Budget,
    faults: &mut Faults,
    progress: &dyn Fn(u32),
) -> Result<Assembler> {
    let shared_history = drafts.knowledge.flat.history.len() as u32;
    let lanes = if threads::count() > 1 { threads::count() * 4 } else { 1 };
    let mut pieces: Vec<(Scratch, Output)> = std::iter::repeat_with(Default::default).take(lanes).collect();
    let mut assembler = Assembler::new(drafts);
    let count = being_table.beings.len();
    let (scratch, output) = &mut pieces[0];
    Emitter::new(drafts, scratch, output, budget).check_defaults(&drafts.root_type);
    faults.absorb(std::mem::take(&mut output.faults));

    for wave in (0..count).step_by(lanes * BEINGS_PER_PIECE) {
        let pieces = &mut pieces[..(count - wave).div_ceil(BEINGS_PER_PIECE).min(lanes)];
        threads::for_each(pieces, |lane, (scratch, output)| {
            scratch.history_base = shared_history;
            let first = wave + lane * BEINGS_PER_PIECE;
            emit_piece(drafts, being_table, first..count.min(first + BEINGS_PER_PIECE), budget, scratch, output);
        });
        for (scratch, output) in pieces {
            budget.require(std::mem::take(&mut scratch.work) + std::mem::take(&mut output.work))?;
            faults.absorb(std::mem::take(&mut scratch.faults));
            faults.absorb(std::mem::take(&mut output.faults));
            assembler.append(&mut drafts.knowledge.flat, output, &mut scratch.history, shared_history);
        }
        progress((wave * 100 / count) as u32);
    }
    budget.require(0).map(|()| assembler)
}

fn emit_piece(
    drafts: &Drafts<'_>,
    being_table: &BeingTable,
    beings: Range<usize>,
    budget: &Budget,
    scratch: &mut Scratch,
    output: &mut Output,
) {
    for index in beings.clone() {
        if index.is_multiple_of(GROUP) {
            being_table.prefetch_inherited(drafts, index..beings.end.min(index + GROUP));
        }
        let being = &being_table.beings[index];
        if being_table.exists[index] && budget.allows(&mut scratch.work) {
            let root = match being.is_resolved {
                true => being_table.root(drafts, index, being.resolved),
                false => Merger::new(drafts, scratch).being(being_table, index, budget),
            };
            Emitter::new(drafts, scratch, output, budget).being(root, being.id, being_table.name(drafts.flat(), index));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{ErrorKind, NamedBytes};
    use crate::knowledge::Pipeline;

    #[test]
    fn data_that_multiplies_is_refused_however_it_does() {
        let many =
            |pattern: &str| (0..300).map(|it| pattern.replace('#', &it.to_string())).collect::<Vec<_>>().join(",");
        let heirs = many(r#""B#": {"$inherits": "P"}"#);
        let list = |items: &str| format!(r#"{{"type": "list", "default": [{}], "items": {items}}}"#, many("{}"));
        let nested_defaults = (0..5).fold("{}".to_owned(), |inner, _| format!(r#"{{"L": {}}}"#, list(&inner)));
        for json in [
            format!(r#"{{"P": {{"$U": {{"L": [{}]}}}}, {heirs}}}"#, many("#")),
            format!(r#"{{"P": {{{}}}, {heirs}}}"#, many(r#""$C#": {}"#)),
            format!(r#"{{"P": {{"$U": {{{}}}}}, "X": {{"$inherits": [{}]}}}}"#, many(r#""A#": 1"#), many(r#""P""#)),
            format!(r#"{{"$aspects": {{"A": {nested_defaults}}}}}"#),
        ] {
            let mut pipeline = Pipeline::new();
            pipeline.add_source("s", vec![NamedBytes::new("a.json", json)]);
            let refusal =
                stages(&pipeline.inputs(&mut Diagnostics::default()), 10_000, &mut Diagnostics::default(), &|_| {})
                    .unwrap_err();
            assert!(
                refusal.kind() == ErrorKind::LimitExceeded && refusal.message().contains("inheritance and defaults")
            );
        }
    }
}
