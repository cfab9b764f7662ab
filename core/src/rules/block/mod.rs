//! The block back end: it runs straight-line code over many rows at once, with masks for branches.
//!
//! It never has to be complete. A row that reaches something it cannot do, or a fault that is still to be reported,
//! is *left over*: nothing of it is written, and the interpreter gives it its whole turn afterwards, in order of id.
//! `compile` takes only what gives the same result in either order.

mod columns;
mod compile;
mod entries;
mod hazards;
mod in_turn;
mod kernels;
mod lanes;
mod loops;
mod plan;
mod rules;
mod sieve;
mod worker;

use std::sync::Arc;

use foldhash::HashMap;

use self::compile::Compiler;
use self::plan::{Obstacle, Plan};
use self::worker::Worker;
use super::Backend;
use super::expr::Loop;
use super::program::{Program, When};
use super::run::{Time, Vm};
use crate::knowledge::Knowledge;
use crate::syntax::Span;

/// With fewer rows than this, setting up costs more than it saves.
pub const FEWEST_ROWS: usize = 16;

/// What a plan is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Job {
    Column(usize),
    Body(usize),
    /// A rule whose rows depend on each other.
    InTurn(usize),
    /// The `where` of a rule that goes row by row.
    Sieve(usize),
    /// A loop, by its address.
    Loop(usize),
}

impl Job {
    fn of_loop(each: &Loop) -> Self {
        Self::Loop(std::ptr::from_ref(each).addr())
    }
}

/// The plans, each made when it is first needed, and the memory that they run in.
#[derive(Default)]
pub struct Blocks {
    rules: Vec<Option<Result<Arc<Plan>, Obstacle>>>,
    others: HashMap<Job, Option<Arc<Plan>>>,
    /// A run takes one of each, since what it prepares may start another.
    teams: Vec<Vec<Worker>>,
    uniforms: Vec<Vec<Option<i64>>>,
    backups: Vec<rules::Backup>,
    undo: Vec<in_turn::Undo>,
    /// How many rows make it worth sharing a run between threads, and how many each takes at least.
    pub rows_per_thread: usize,
}

impl Blocks {
    pub fn new(program: &Program) -> Self {
        Self { rules: vec![None; program.rules.len()], rows_per_thread: 1 << 15, ..Self::default() }
    }

    /// Call it when code is dropped, since other loops may get the addresses of its own.
    pub fn forget_loops(&mut self) {
        self.others.retain(|job, _| !matches!(job, Job::Loop(_)));
    }

    fn give_back(&mut self, uniforms: Vec<Option<i64>>, team: Vec<Worker>) {
        self.uniforms.push(uniforms);
        self.teams.push(team);
    }

    fn rule(
        &mut self,
        program: &Program,
        knowledge: &Knowledge,
        time: &Time,
        rule: usize,
    ) -> &Result<Arc<Plan>, Obstacle> {
        self.rules[rule].get_or_insert_with(|| Compiler::new(program, knowledge, time).rule(rule).map(Arc::new))
    }

    /// Whether a rule runs on blocks, and what keeps some of its rows or all from it.
    pub fn verdict(
        &mut self,
        program: &Program,
        knowledge: &Knowledge,
        time: &Time,
        rule: usize,
    ) -> (bool, Option<(String, Span)>) {
        let own = &program.rules[rule];
        let why = match own.when {
            _ if program.bodies[own.body].table.is_none() => "it is not `for` a table",
            When::Every(_) | When::Start | When::Load | When::Change(..) => "",
            _ => "it runs only for the rows that something has happened to",
        };
        match self.rule(program, knowledge, time, rule) {
            _ if !why.is_empty() => (false, Some((why.into(), Span::default()))),
            Ok(plan) => (true, plan.obstacle.clone().map(|obstacle| (obstacle.why, obstacle.span))),
            Err(obstacle) => (false, Some((obstacle.why.clone(), obstacle.span))),
        }
    }
}

impl Vm<'_> {
    fn uses_blocks(&self, rows: usize) -> bool {
        self.gains_by_blocks(rows) && self.trace.is_none()
    }

    fn gains_by_blocks(&self, rows: usize) -> bool {
        matches!(self.backend, Backend::Blocks | Backend::PortableBlocks) && rows >= FEWEST_ROWS
    }

    fn plan_for(
        &mut self,
        job: Job,
        compile: impl FnOnce(Compiler<'_>) -> Result<Plan, Obstacle>,
    ) -> Option<Arc<Plan>> {
        let compiler = || compile(Compiler::new(self.program, self.knowledge, self.time)).ok().map(Arc::new);
        self.scratch.blocks.others.entry(job).or_insert_with(compiler).clone()
    }
}
