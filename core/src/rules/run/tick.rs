//! The rules' share of a tick, and running one rule.

use foldhash::{HashMap, HashSet};

use super::legs::Moving;
use super::nearest::{Goals, Question};
use super::routes::{Kept, Search};
use super::totals::Gifts;
use super::{Cause, Flow, Spent, Time, Vm, Watch};
use crate::fsm::{Change, RowScratch};
use crate::rules::Backend;
use crate::rules::analysis::{Effects, Use};
use crate::rules::block::Blocks;
use crate::rules::expr::Op;
use crate::rules::program::{CLOCK, Program, Rows, TimerKind, When};
use crate::syntax::tree::Unit;

/// What one rule has cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Profile {
    pub runs: u64,
    pub rows: u64,
    /// Of those rows, how many the interpreter took one by one.
    pub rows_one_by_one: u64,
    pub nanoseconds: u64,
}

/// What the interpreter keeps between runs, none of which is the game's state.
#[derive(Default)]
pub struct Scratch {
    pub blocks: Blocks,
    /// By rule, then by machine, then by mover.
    pub profiles: Vec<Profile>,
    /// The host's clock, in nanoseconds, while rules are timed.
    pub timer: Option<fn() -> u64>,
    /// A run that changes the game takes it, so that previews and queries go unwatched.
    pub watch: Option<Box<Watch>>,
    pub routes: Vec<Kept>,
    pub(super) goals: HashMap<Question, Goals>,
    /// By table of hexes or provinces, where each is drawn.
    pub centres: Vec<Vec<[f32; 2]>>,
    #[expect(clippy::vec_box, reason = "each is large, and every query takes one out and puts it back")]
    pub(super) searches: Vec<Box<Search>>,
    pub moving: Vec<Moving>,
    /// By mover, the rows that got stuck and that arrived in this tick.
    pub(super) ended: Vec<[Vec<u32>; 2]>,
    /// By machine, the transitions of this tick.
    pub(super) changes: Vec<Vec<Change>>,
    pub(super) agents: RowScratch,
    pub(super) seen: HashSet<(usize, i64)>,
    /// The rows that are being removed, those among them that a cascade reached, and those whose hooks have run.
    pub(super) doomed: Vec<(usize, i64)>,
    pub(super) cascaded: HashSet<(usize, usize, i64)>,
    pub(super) hooked: HashSet<(usize, i64)>,
    pub spare_ids: Vec<Vec<u32>>,
    /// By rule, the sum of its triggers' versions when it last looked.
    looked_at: Vec<u64>,
    /// The `every` rules that may be due, by the bits of a tick's boundaries.
    due: Vec<Vec<usize>>,
    /// The `on` rules.
    reacting: Vec<usize>,
    pub(super) gifts: Gifts,
}

impl Scratch {
    pub fn new(program: &Program) -> Self {
        let listed = |is_wanted: &dyn Fn(When) -> bool| {
            program.order.iter().copied().filter(|&rule| is_wanted(program.rules[rule].when)).collect()
        };
        // Ticks come first among the units, and begin always.
        let due =
            |bits: u32| listed(&|when| matches!(when, When::Every(it) if (bits << 1 | 1) >> it.unit as u32 & 1 != 0));
        Self {
            blocks: Blocks::new(program),
            profiles: vec![Profile::default(); program.rules.len() + program.machines.len() + program.movers.len()],
            routes: program.routes.iter().map(|_| Kept::default()).collect(),
            ended: vec![Default::default(); program.movers.len()],
            moving: program.movers.iter().map(|_| Moving::default()).collect(),
            centres: vec![Vec::new(); program.tables.len()],
            changes: vec![Vec::new(); program.machines.len()],
            looked_at: vec![0; program.rules.len()],
            due: (0..1 << Unit::Year as u32).map(due).collect(),
            reacting: listed(&|when| !matches!(when, When::Every(_) | When::Start | When::Load)),
            ..Self::default()
        }
    }

    /// Whether a tick is the time of any `every` rule, machine or mover.
    pub fn has_periodic_work(&self, program: &Program, time: &Time) -> bool {
        let rules = self.due[time.boundaries.bits() as usize].iter().map(|&rule| program.rules[rule].when);
        let periods = rules.filter_map(|when| if let When::Every(period) = when { Some(period) } else { None });
        let mut periods =
            periods.chain(program.machines.iter().map(|it| it.period)).chain(program.movers.iter().map(|it| it.period));
        periods.any(|period| time.begins(period))
    }
}

impl<'a> Vm<'a> {
    /// Begins work of Keel's own, which faults are reported under.
    pub fn begin_stage(&mut self, name: &'a str) {
        (self.running, self.flow, self.spent) = (name, Flow::Go, Spent::default());
        self.data.tidy();
        self.begin_turn(0);
    }

    /// What comes before a tick's actions. Doing it twice changes nothing.
    pub fn begin_tick(&mut self) {
        self.begin_stage("");
        for (index, timer) in
            self.program.timers.iter().enumerate().filter(|(_, timer)| matches!(timer.kind, TimerKind::Lapse))
        {
            while let Some(id) = self.data.take_due(self.program, index, self.time.tick) {
                let applied = self
                    .program
                    .tables
                    .iter()
                    .filter_map(|table| table.applied)
                    .find(|applied| applied.table == timer.table);
                applied.into_iter().for_each(|applied| self.lapse(applied, id.into()));
            }
        }
    }

    /// What comes after them, in order.
    pub fn finish_tick(&mut self) {
        let (program, time) = (self.program, self.time);
        let (due, reacting) = (std::mem::take(&mut self.scratch.due), std::mem::take(&mut self.scratch.reacting));
        self.run_timers();
        for &rule in &due[time.boundaries.bits() as usize] {
            if matches!(program.rules[rule].when, When::Every(period) if time.begins(period)) {
                self.run_rule(rule, None);
            }
        }
        for (index, machine) in program.machines.iter().enumerate() {
            self.scratch.changes[index].clear();
            if time.begins(machine.period) {
                self.profiled(program.rules.len() + index, |vm| {
                    vm.step_machine(index);
                    [vm.data.tables[machine.table].ids().len(), 0]
                });
            }
        }
        for (index, mover) in program.movers.iter().enumerate() {
            self.scratch.ended[index].iter_mut().for_each(Vec::clear);
            if time.begins(mover.period) {
                self.profiled(program.rules.len() + program.machines.len() + index, |vm| {
                    vm.step_movers(index);
                    [vm.data.tables[mover.table].ids().len(), 0]
                });
            }
        }
        reacting.iter().for_each(|&rule| self.react(rule));
        self.record.counts.clear();
        (self.scratch.due, self.scratch.reacting) = (due, reacting);
    }

    /// After a tick: the first in which a timer or an `on change` may have work, if nothing is written meanwhile.
    pub fn next_work(&self) -> i64 {
        let has_looked = |&rule: &usize| {
            !self.program.rules[rule].triggers.contains(&CLOCK)
                && self.scratch.looked_at[rule] == self.version_of_triggers(rule)
        };
        if self.backend != Backend::Plain && self.scratch.reacting.iter().all(has_looked) {
            self.data.first_due()
        } else {
            0
        }
    }

    fn version_of_triggers(&self, rule: usize) -> u64 {
        self.program.rules[rule].triggers.iter().map(|&column| self.data.versions[column]).sum()
    }

    /// Runs the calls that are due, and then closes the choices whose time is up.
    fn run_timers(&mut self) {
        let program = self.program;
        for (index, timer) in
            program.timers.iter().enumerate().filter(|(_, timer)| !matches!(timer.kind, TimerKind::Lapse))
        {
            while let Some(id) = self.data.take_due(program, index, self.time.tick) {
                let TimerKind::Choice(choice) = timer.kind else {
                    self.run_call(id.into());
                    continue;
                };
                let first = &program.bodies[program.actions[program.choices[choice].options[0].0].effect];
                self.begin_run(first, first.key.number() as u64);
                self.begin_turn(id);
                self.copy_prior_for(&Op::Ask(choice));
                self.begin_cause(|| Cause::Deadline(choice));
                self.decide(choice, id.into(), false);
                // A limit may have cut that short, and the choice is over all the same.
                self.flow = Flow::Go;
                self.remove(timer.table, id.into());
                self.end_cause();
            }
        }
    }

    /// Runs an `on` rule for what has happened.
    fn react(&mut self, index: usize) {
        let (rule, mut rows) = (&self.program.rules[index], self.scratch.spare_ids.pop().unwrap_or_default());
        rows.clear();
        match rule.when {
            When::Enter(machine, state) | When::Exit(machine, state) => {
                let (own, enters) = (&self.program.machines[machine].machine, matches!(rule.when, When::Enter(..)));
                let is_it =
                    |change: &&Change| if enters { own.enters(change, state) } else { own.exits(change, state) };
                rows.extend(self.scratch.changes[machine].iter().filter(is_it).map(|change| change.agent));
            }
            When::Arrive(mover) => rows.extend_from_slice(&self.scratch.ended[mover][1]),
            When::Stuck(mover) => rows.extend_from_slice(&self.scratch.ended[mover][0]),
            _ => {
                let version = self.version_of_triggers(index);
                if std::mem::replace(&mut self.scratch.looked_at[index], version) != version
                    || self.backend == Backend::Plain
                {
                    self.run_rule(index, None);
                }
            }
        }
        if !rows.is_empty() {
            rows.sort_unstable();
            rows.dedup();
            self.run_rule(index, Some(&rows));
        }
        self.scratch.spare_ids.push(rows);
    }

    /// Keeps what a run's `prior` will read.
    pub fn copy_prior(&mut self, effects: &Effects) {
        if effects.uses_prior {
            let columns =
                effects.accesses.iter().filter(|access| access.kind == Use::Prior).map(|access| access.column as usize);
            self.prior.copy_from(self.program, self.data, columns);
        }
    }

    /// The same for the run of an action or a choice.
    pub fn copy_prior_for(&mut self, op: &Op) {
        if self.program.uses_prior {
            let node = crate::rules::expr::Expr::new(op.clone(), [], Default::default());
            self.copy_prior(&crate::rules::analysis::effects_of(self.program, &node));
        }
    }

    /// Runs a rule for some rows, ascending, or else for all.
    pub fn run_rule(&mut self, index: usize, rows: Option<&[u32]>) {
        self.profiled(index, |vm| vm.give_turns(index, rows));
    }

    /// Counts some work in a profile. It returns its rows, and how many of them went one by one.
    fn profiled(&mut self, index: usize, work: impl FnOnce(&mut Self) -> [usize; 2]) {
        let began = self.scratch.timer.map(|now| now());
        self.begin_cause(|| Cause::Job(index));
        let [rows, one_by_one] = work(self);
        self.end_cause();
        let profile = &mut self.scratch.profiles[index];
        (profile.runs, profile.rows) = (profile.runs + 1, profile.rows + rows as u64);
        profile.rows_one_by_one += one_by_one as u64;
        profile.nanoseconds += self.scratch.timer.zip(began).map_or(0, |(now, began)| now().saturating_sub(began));
    }

    fn give_turns(&mut self, index: usize, rows: Option<&[u32]>) -> [usize; 2] {
        let rule = &self.program.rules[index];
        let body = &self.program.bodies[rule.body];
        self.begin_run(body, rule.dice);
        self.copy_prior(&body.effects);
        let count = rows.map(<[u32]>::len).or(body.table.map(|table| self.data.tables[table].ids().len())).unwrap_or(1);
        let one_by_one = match (body.table, rows) {
            (None, _) => {
                self.run_for(body, 0);
                1
            }
            (Some(table), Some(rows)) => rows.iter().take_while(|&&row| self.turn(rule.body, table, row)).count(),
            (Some(table), None) => self
                .run_on_blocks(index)
                .or_else(|| self.run_in_turn(index, table).then_some(count))
                .or_else(|| self.run_sieved(index, table))
                .unwrap_or_else(|| {
                    (0..self.data.order(table).ids.len())
                        .all(|at| self.turn(rule.body, table, self.data.orders[table].ids[at]));
                    count
                }),
        };
        [count, one_by_one]
    }

    /// Gives a row its turn, unless it is gone. Returns whether the run goes on.
    #[inline]
    pub fn turn(&mut self, body: usize, table: usize, row: u32) -> bool {
        if self.data.index_of(table, row.into()).is_some() {
            self.begin_turn(row);
            self.run_for(&self.program.bodies[body], row.into());
        }
        self.flow == Flow::Go
    }

    /// Gives the rows that the host has added what a spawn would have: the first values that it has left at zero,
    /// and the hooks. `known` has, by table, the last id that rules have seen.
    pub fn greet_new_rows(&mut self) {
        let program = self.program;
        for (table, own) in program.tables.iter().enumerate().filter(|(_, table)| table.takes_hosts_rows()) {
            let (known, last) = (self.record.last_ids[table], self.data.tables[table].last_id());
            for row in (known..last).map(|before| i64::from(before) + 1) {
                if self.alive(table, row) != 0 {
                    self.begin_stage(&own.name);
                    self.name_country(table, row);
                    self.copy_prior_for(&Op::Spawn(table, [].into()));
                    let is_zero = |vm: &Self, column: usize| {
                        vm.data.read(column, row) == 0 || program.columns[column].is_hidden()
                    };
                    self.begin_row(table, row, is_zero);
                }
            }
        }
    }

    /// Gives a country of the map its being.
    pub fn name_country(&mut self, table: usize, row: i64) {
        let own = &self.program.tables[table];
        if let (Rows::Map(_), Some(column), Some(map)) = (own.rows, own.being, self.map) {
            let being = map.country_tag(row as u16).ok().and(map.country_being(row as u16).ok()).unwrap_or_default();
            self.set(column, row, being.0.into(), Default::default());
        }
    }
}
