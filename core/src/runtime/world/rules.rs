//! When a world runs its rules, and what hosts can ask of them.

use super::history::RuleInput;
use super::{Run, World};
use crate::base::{Diagnostic, Result};
use crate::rules::limits::MOST_REPORTS;
use crate::rules::{
    ACTION_COMMAND, Backend, CellWrites, Drawing, Engine, Page, Patch, RuleProfile, Time, Value, ValueType,
};
use crate::save::Stamp;
use crate::table::{Selection, Store, TableRef};
use crate::time::Tick;
use crate::{error, refuse};

/// The most writes to watched cells that wait to be taken.
const MOST_WAITING_WRITES: usize = 1 << 20;

impl World {
    /// Whether its knowledge has rules. Without them, the calls that ask about rules are refused.
    pub fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    fn engine(&mut self) -> Result<&mut Engine> {
        self.rules.as_deref_mut().ok_or_else(|| {
            error!(WrongState, "the world `{}` has no rules; its knowledge needs a `.rules` file", self.name)
        })
    }

    /// The time that rules see. While a tick's commands apply it is that tick's, although the clock has not moved yet.
    pub(crate) fn rules_time(&self) -> Time {
        let clock = self.clock.read();
        let is_ahead = self.current_tick.is_some_and(|open| open.tick > clock.tick());
        clock.next_tick().filter(|_| is_ahead).map_or_else(|| Time::of(&clock), |tick| Time::at(&clock, tick))
    }

    /// Runs `work` on the rules engine, and then collects its events and reports.
    pub(super) fn with_rules<R>(
        &mut self,
        time: Option<Tick>,
        work: impl FnOnce(&mut Engine, &Store, &Time) -> Result<R>,
    ) -> Result<R> {
        self.engine()?;
        self.note_host_writes();
        let time = self.time_at(time);
        let Some(engine) = &mut self.rules else { unreachable!("that has been refused") };
        let result = work(engine, &self.store, &time);
        self.skip_writes();
        self.collect_from_rules();
        result
    }

    fn time_at(&self, tick: Option<Tick>) -> Time {
        tick.map_or_else(|| self.rules_time(), |tick| Time::at(&self.clock.read(), tick))
    }

    /// As `with_rules`, for work that may change the game. The history gets the `input` that repeats it.
    fn change_rules<R>(
        &mut self,
        time: Option<Tick>,
        input: impl FnOnce() -> RuleInput,
        work: impl FnOnce(&mut Engine, &Store, &Time) -> Result<R>,
    ) -> Result<R> {
        if self.history.is_on() {
            self.log_input(&self.time_at(time), input());
        }
        self.with_rules(time, work)
    }

    pub(crate) fn collect_from_rules(&mut self) {
        let Some(mut engine) = self.rules.take_if(|engine| engine.has_output()) else { return };
        let (tick, is_quiet) =
            (self.now(), self.run == Run::Second || self.link.attempt.repeat || self.parent.is_some());
        if engine.has_events() {
            self.collect_events();
            engine.drain_events(|event, payload| self.sinks(tick).dispatch(event, payload));
        }
        for report in engine.drain_reports() {
            if report.code != "print" || (!is_quiet && self.reports.len() < MOST_REPORTS) {
                self.reports.push_back(report);
            }
        }
        self.rules = Some(engine);
    }

    /// Runs the `at start` rules, once the subsystems have started and the rules have their map.
    pub(crate) fn start_rules(&mut self) -> Result<()> {
        match &self.rules {
            Some(engine) if self.has_started && engine.can_run(&self.store) => {
                self.change_rules(None, || RuleInput::Start, |rules, store, time| rules.start(store, time))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn give_rules_their_map(&mut self) -> Result<()> {
        self.with_rules(None, |rules, store, time| rules.take_map(store, time))?;
        self.restart_history();
        self.start_rules()
    }

    /// What rules do before the tick's commands.
    pub(crate) fn begin_rules(&mut self) -> Result<()> {
        if self.has_rules() {
            self.change_rules(None, || RuleInput::BeginTick, |rules, store, time| rules.begin_tick(store, time))
        } else {
            Ok(())
        }
    }

    /// Applies a command of the batch if it is an action, and returns whether it is.
    pub(crate) fn apply_action(&mut self, index: usize) -> Result<bool> {
        let command = &mut self.commands.batch[index];
        if self.rules.is_none() || !Engine::is_action(command.kind, &command.bytes) {
            return Ok(false);
        }
        let (Stamp { player, sequence, .. }, bytes) = (command.stamp, std::mem::take(&mut command.bytes));
        let input = || RuleInput::Action { player, sequence, bytes: bytes.clone() };
        let applied = self
            .change_rules(None, input, |rules, store, time| rules.apply_action(store, time, player, sequence, &bytes));
        self.commands.batch[index].bytes = bytes;
        applied.map(|()| true)
    }

    /// What rules do after the tick's commands.
    pub(crate) fn run_rules(&mut self, tick: Tick) -> Result<()> {
        if self.has_rules() {
            self.change_rules(Some(tick), || RuleInput::FinishTick, |rules, store, time| rules.finish_tick(store, time))
        } else {
            Ok(())
        }
    }

    /// Completes a game that has just been loaded.
    pub(crate) fn patch_rules(&mut self, patch: &Patch) -> Result<()> {
        self.with_rules(None, |rules, store, time| rules.complete(store, time, patch))?;
        self.start_rules()
    }

    /// The next fault or print of the rules that the host has yet to be told. Any that it does not take come as steps.
    pub fn take_report(&mut self) -> Option<Diagnostic> {
        self.reports.pop_front()
    }

    /// The value of a formula. It can change nothing and roll no dice.
    pub fn query(&mut self, formula: &str, arguments: &[(&str, Value)]) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.query(store, time, formula, arguments))
    }

    /// Refuses a formula with no arguments that [`query`](Self::query) would not take.
    pub fn check_formula(&mut self, formula: &str) -> Result<()> {
        self.engine()?.check_formula(formula)
    }

    /// Runs statements, and gives what they `return`. Like a write to a table, it belongs in the set-up or in a tick.
    pub fn execute(&mut self, statements: &str, arguments: &[(&str, Value)]) -> Result<Value> {
        let input = || RuleInput::Execute {
            statements: statements.into(),
            arguments: arguments.iter().map(|(name, value)| ((*name).into(), value.clone())).collect(),
        };
        self.change_rules(None, input, |rules, store, time| rules.execute(store, time, statements, arguments))
    }

    /// Notes each write from now on that changes the stored cell which a formula names now. It lasts until a reload.
    pub fn watch(&mut self, formula: &str) -> Result<()> {
        self.with_rules(None, |rules, store, time| {
            let cell = rules.find_cell(store, time, formula, &[])?;
            rules.watch(store, time, cell, MOST_WAITING_WRITES)
        })
    }

    /// Takes the writes to the watched cells since the last call.
    pub fn take_writes(&mut self) -> Result<CellWrites> {
        self.with_rules(None, |rules, store, time| rules.take_writes(store, time))
    }

    /// Removes rows from one of its tables, all or none, after running their `on remove` rules.
    pub fn remove_rows(&mut self, table: &TableRef, rows: Selection<'_>) -> Result<()> {
        if !table.has_remove_hooks() {
            return table.remove_selected(rows);
        }
        let (name, ids) = table.plan_removal(rows)?;
        let input = || RuleInput::Remove { table: name.clone(), ids: ids.clone() };
        self.change_rules(None, input, |rules, store, time| rules.remove_rows(store, time, &name, &ids))
    }

    /// Gives `take` the type and the values of a column of numbers or ids, stored or derived, in storage order. A
    /// fixed is its bits, and a machine's state its id.
    pub fn read_column<R>(
        &mut self,
        table: &str,
        column: &str,
        take: impl FnOnce(ValueType, &[i64]) -> R,
    ) -> Result<R> {
        self.with_rules(None, |rules, store, time| rules.read_column(store, time, table, column, take))
    }

    /// Each table's `name`, its count of `rows` and its `columns`, with `global` first.
    pub fn list_tables(&mut self) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.list_tables(store, time))
    }

    /// Some rows of a table as text, for a tool: how many it `matches`, the `first` that is given, and the `rows`.
    pub fn read_page(&mut self, table: &str, page: &Page<'_>) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.read_page(store, time, table, page))
    }

    /// The texts of one row's cells, in the order of its table's columns.
    pub fn read_row(&mut self, table: &str, row: u32) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.read_row(store, time, table, row))
    }

    /// The bytes of the command, of the kind [`ACTION_COMMAND`], that sends an action.
    pub fn encode_action(&mut self, name: &str, arguments: &[Value]) -> Result<Vec<u8>> {
        self.engine()?.encode_action(name, arguments)
    }

    /// [Submits](Self::submit) an action. It is judged when it applies, and a refusal is then an event.
    pub fn submit_action(&mut self, stamp: Stamp, name: &str, arguments: &[Value]) -> Result<Stamp> {
        let bytes = self.encode_action(name, arguments)?;
        self.submit(stamp, ACTION_COMMAND, &bytes)
    }

    /// Whether an action would be allowed now, and each of its conditions. Player 0 means what it does to `submit`.
    pub fn requirements(&mut self, player: u32, name: &str, arguments: &[Value]) -> Result<Value> {
        let player = if player == 0 { self.own_player() } else { player };
        self.with_rules(None, |rules, store, time| rules.requirements(store, time, player, name, arguments))
    }

    /// The same, and what it would change.
    pub fn preview_action(&mut self, player: u32, name: &str, arguments: &[Value]) -> Result<Value> {
        let player = if player == 0 { self.own_player() } else { player };
        self.with_rules(None, |rules, store, time| rules.preview_action(store, time, player, name, arguments))
    }

    /// What statements would change, such as the call of an effect.
    pub fn preview(&mut self, statements: &str, arguments: &[(&str, Value)]) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.preview(store, time, statements, arguments))
    }

    /// A stat's base and each of its modifiers.
    pub fn breakdown(&mut self, table: &str, row: u32, stat: &str) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.breakdown(store, time, table, row, stat))
    }

    /// Each part of a rule's `where` for a row, with the values. A rule with no table ignores the row.
    pub fn why_rule(&mut self, rule: &str, row: u32) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.why_rule(store, time, rule, row))
    }

    /// Each transition that a row's machine could take, and why it would or would not.
    pub fn why_machine(&mut self, table: &str, row: u32, machine: &str) -> Result<Value> {
        self.with_rules(None, |rules, store, time| rules.why_machine(store, time, table, row, machine))
    }

    /// Replaces what names and messages become in the text of explanations. It is no part of the game's state.
    pub fn set_translations(&mut self, pairs: impl IntoIterator<Item = (String, String)>) -> Result<()> {
        self.engine().map(|rules| rules.set_translations(pairs))
    }

    /// Sets what is asked about a name or a message that has no translation. It must not call into the world.
    pub fn set_translator(&mut self, translator: Option<fn(&str) -> String>) -> Result<()> {
        self.engine().map(|rules| rules.set_translator(translator))
    }

    /// Writes where each row of a table with a `place` is to be drawn, in storage order, and returns the count of its
    /// rows. If they do not all fit, it writes none.
    pub fn positions(&mut self, table: &str, drawing: &Drawing, out: &mut [f32]) -> Result<usize> {
        self.with_rules(None, |rules, store, time| rules.positions(store, time, table, drawing, out))
    }

    /// The shape of one of the rules' grids.
    pub fn grid_shape(&mut self, grid: &str) -> Result<crate::grid::Shape> {
        self.with_rules(None, |rules, store, _| rules.grid_shape(store, grid))
    }

    /// Gives a grid another size, before the first tick. The cells that it keeps stay at their `x` and `y`.
    pub fn resize_grid(&mut self, grid: &str, width: u32, height: u32) -> Result<()> {
        if self.now() > 0 || self.snapshots.iter().next().is_some() || self.replay_state.mark().is_some() {
            refuse!(WrongState, "a grid is resized before the first tick, snapshot or recording");
        }
        self.with_rules(None, |rules, store, time| rules.resize_grid(store, time, grid, [width, height]))?;
        self.restart_history();
        Ok(())
    }

    /// Times the rules by a clock that counts nanoseconds, or stops doing so. Either clears the profile.
    pub fn time_rules(&mut self, timer: Option<fn() -> u64>) -> Result<()> {
        self.engine().map(|rules| rules.set_timer(timer))
    }

    /// What each rule has cost, in the order that they run.
    pub fn profile(&mut self) -> Result<Vec<RuleProfile>> {
        self.with_rules(None, |rules, _, time| Ok(rules.profile(time)))
    }

    /// Chooses how rules are run, for tests and benchmarks.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.engine().map(|rules| rules.set_backend(backend))
    }
}
