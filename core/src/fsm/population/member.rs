//! One machine of a population, and its step.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::memory::Memory;
use crate::base::tracked::Tracked;
use crate::base::{Result, threads};
use crate::fsm::{Agents, Change, Explanation, Machine, Signal, SignalList, WordsMut};
use crate::table::{ColumnId, ColumnType, Table};

/// With fewer agents than this, waking a thread costs more than it saves.
const FEWEST_FOR_A_THREAD: usize = 32_768;
const MOST_SHARES: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub machine: Arc<Machine>,
    pub memory: Memory,
    /// The column of each of the machine's signals.
    columns: Vec<ColumnId>,
    /// The changes of the last step, a list for each thread's share of the agents.
    changes: Vec<Vec<Change>>,
    recorded: RecordedChanges,
}

/// The changes in the form that the state holds, and whether that copy is up to date. It is made only for a hash or a
/// snapshot.
#[derive(Debug, Default)]
struct RecordedChanges(Mutex<(Tracked<u32>, bool)>);

impl Clone for RecordedChanges {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The agents that one thread steps.
struct AgentChunk<'a> {
    start: usize,
    states: &'a mut [u32],
    timers: &'a mut [u32],
    history: &'a mut [u32],
    changes: &'a mut Vec<Change>,
    outcome: Result<()>,
}

impl Member {
    /// Adds to the table the signal columns that it lacks.
    pub fn new(machine: Arc<Machine>, memory: Memory, table: &mut Table) -> Result<Self> {
        machine.check_formulas()?;
        let columns = machine.signals().map(|signal| table.add_column(signal, ColumnType::Signal));
        let columns = columns
            .collect::<Result<_>>()
            .map_err(|fault| fault.within(format!("the signals of `{}`", machine.name())))?;
        Ok(Self { machine, memory, columns, changes: vec![Vec::new()], recorded: RecordedChanges::default() })
    }

    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change> + Clone {
        all_of(&self.changes)
    }

    /// The words of the changes, for the state.
    pub fn recorded_changes(&self) -> impl Deref<Target = Tracked<u32>> {
        MutexGuard::map(self.recorded.0.lock(), |(words, is_current)| {
            if !std::mem::replace(is_current, true) {
                words.copy_pieces(self.changes.iter().map(|share| bytemuck::cast_slice(share)));
                // Make NaN scores canonical: they are hashed, and CPUs differ in the NaN that they produce.
                let changes: &mut [Change] = bytemuck::cast_slice_mut(words.edit());
                changes.iter_mut().filter(|change| change.score.is_nan()).for_each(|change| change.score = f64::NAN);
            }
            words
        })
    }

    pub fn copy_changes(&self, copy: &mut Vec<Change>) {
        copy.clear();
        self.changes.iter().for_each(|share| copy.extend_from_slice(share));
    }

    pub fn set_changes(&mut self, changes: impl IntoIterator<Item = Change>) {
        self.recorded.0.get_mut().1 = false;
        self.changes.iter_mut().for_each(Vec::clear);
        self.changes[0].extend(changes);
    }

    /// A dry run, which fails if an agent could not finish the step.
    pub fn dry_run(&mut self, table: &Table, elapsed: u32) -> Result<()> {
        if !self.machine.runs_to_completion() {
            return Ok(());
        }
        let (Memory { states, timers, history, masks }, mut signals) = (&mut self.memory, SignalList::new());
        push_signals(&mut signals, &self.columns, table, 0)?;
        let agents = Agents {
            count: states.len(),
            states: WordsMut::new(states.unlogged(), 1),
            signals: &signals,
            timers: WordsMut::new(timers.words.unlogged(), timers.width),
            history: WordsMut::new(history.words.unlogged(), history.width),
            ..masks.agents(0)
        };
        self.machine.dry_run(&agents, elapsed, |index| format!("agent {}", table.ids()[index])).map(drop)
    }

    /// A step that [`dry_run`](Self::dry_run) has allowed.
    pub fn step(&mut self, table: &Table, elapsed: u32) -> Result<()> {
        let Self { machine, memory: Memory { states, timers, history, masks }, columns, changes, recorded } = self;
        recorded.0.get_mut().1 = false;
        let share_count = match states.len() / FEWEST_FOR_A_THREAD {
            0 | 1 => 1,
            most => most.min(threads::count()).min(MOST_SHARES),
        };
        let length = states.len().div_ceil(share_count).max(1);
        changes.resize_with(share_count, Vec::new);
        changes.iter_mut().for_each(Vec::clear);

        let (mut rest_of_timers, mut rest_of_history) = (timers.words.edit(), history.words.unlogged());
        let mut shares = SmallVec::<[AgentChunk<'_>; MOST_SHARES]>::new();
        for ((start, states), changes) in
            (0..).step_by(length).zip(states.unlogged().chunks_mut(length)).zip(&mut *changes)
        {
            let timers = rest_of_timers.split_off_mut(..states.len() * timers.width).unwrap_or_default();
            let history = rest_of_history.split_off_mut(..states.len() * history.width).unwrap_or_default();
            // Room for everyone, so that no later step allocates however many agents move.
            changes.reserve(states.len());
            shares.push(AgentChunk { start, states, timers, history, changes, outcome: Ok(()) });
        }
        let step = |share: &mut AgentChunk<'_>| {
            let mut signals = SignalList::new();
            push_signals(&mut signals, columns, table, share.start)?;
            let agents = Agents {
                count: share.states.len(),
                states: WordsMut::new(share.states, 1),
                signals: &signals,
                timers: WordsMut::new(share.timers, machine.timer_count()),
                history: WordsMut::new(share.history, machine.history_count()),
                ..masks.agents(share.start)
            };
            let ids = &table.ids()[share.start..];
            let mut keep = |changes: &mut [Change]| {
                changes.iter_mut().for_each(|change| change.agent = ids[change.agent as usize]);
                share.changes.extend_from_slice(changes);
            };
            machine.step_started(&agents, elapsed, Some(&mut keep)).map(drop)
        };
        threads::for_each(&mut shares, |_, share| share.outcome = step(share));
        masks.lapse_events();
        let outcome = shares.drain(..).try_for_each(|share| share.outcome);
        drop(shares);
        let moved = all_of(changes);
        if moved.len() > 0 && machine.runs_to_completion() {
            // Mark the whole array as changed, since the log has room for one write per agent and an agent may have
            // made several.
            history.words.edit();
            states.edit();
        } else if moved.len() > 0 {
            history.words.edit();
            states.log_written(moved.map(|change| (table.index_of(change.agent).unwrap_or(0), change.from, change.to)));
        }
        outcome
    }

    pub fn explain(&self, table: &Table, index: usize, elapsed: u32) -> Result<Explanation<'_>> {
        let memory = &self.memory;
        let (mut state, mut timers) = ([memory.states[index]], memory.timers.of(index).to_vec());
        let (mut history, mut signals) = (memory.history.of(index).to_vec(), SignalList::new());
        push_signals(&mut signals, &self.columns, table, index)?;
        let agent = Agents {
            count: 1,
            states: WordsMut::new(&mut state, 1),
            signals: &signals,
            timers: WordsMut::new(&mut timers, memory.timers.width),
            history: WordsMut::new(&mut history, memory.history.width),
            ..memory.masks.agents(index)
        };
        self.machine.explain(&agent, 0, elapsed)
    }
}

fn all_of(shares: &[Vec<Change>]) -> impl ExactSizeIterator<Item = Change> + Clone {
    let mut all = shares.iter().flatten();
    (0..shares.iter().map(Vec::len).sum()).map(move |_: usize| all.next().copied().unwrap_or_default())
}

fn push_signals<'a>(signals: &mut SignalList<'a>, columns: &[ColumnId], table: &'a Table, start: usize) -> Result<()> {
    columns
        .iter()
        .try_for_each(|&column| table.signals(column).map(|values| signals.push(Signal::new(&values[start..]))))
}
