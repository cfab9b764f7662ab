//! The words that each row keeps: its state, timers, history and pending events.

use super::RowMachine;
use crate::base::Result;
use crate::base::codec::Losses;
use crate::error;
use crate::fsm::events::EventFormat;
use crate::fsm::migrate::{Layout, Migration, MigrationLosses};
use crate::fsm::{Agents, Words, WordsMut};

/// How many words of each kind a row has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    timers: usize,
    history: usize,
    events: EventFormat,
}

impl Shape {
    pub fn of(layout: &Layout<'_>) -> Self {
        Self { timers: layout.timer_count(), history: layout.history_count(), events: layout.event_format() }
    }

    /// The bits that each of the kernels' words of events takes in a row's word. Ids are short, so four share one.
    fn event_bits(self) -> usize {
        if self.events.is_queue { 16 } else { 32 }
    }

    fn events_in_word(self) -> usize {
        64 / self.event_bits()
    }

    fn first_event_word(self) -> usize {
        1 + self.timers + self.history
    }

    pub fn words(self) -> usize {
        self.first_event_word() + self.events.words().div_ceil(self.events_in_word())
    }

    fn names(self) -> Vec<String> {
        let counts =
            [("timer", self.timers), ("history", self.history), ("events", self.words() - self.first_event_word())];
        let numbered = counts.into_iter().flat_map(|(name, count)| (1..=count).map(move |at| format!("{name}{at}")));
        ["state".to_owned()].into_iter().chain(numbered).collect()
    }
}

/// Some rows' memory in the form that the kernels use.
#[derive(Debug, Default)]
pub(super) struct Block {
    states: Vec<u32>,
    timers: Vec<u32>,
    history: Vec<u32>,
    /// Empty while no row has an event.
    events: Vec<u32>,
}

impl Block {
    pub fn load<'a>(&mut self, shape: Shape, count: usize, column: impl Fn(usize) -> &'a [i64]) {
        let arrays = [
            (&mut self.states, 0, 1),
            (&mut self.timers, 1, shape.timers),
            (&mut self.history, 1 + shape.timers, shape.history),
        ];
        for (array, first, width) in arrays {
            array.resize(count * width, 0);
            if width == 1 {
                array.iter_mut().zip(column(first)).for_each(|(own, &value)| *own = value as u32);
                continue;
            }
            for word in 0..width {
                array
                    .chunks_exact_mut(width)
                    .zip(column(first + word))
                    .for_each(|(row, &value)| row[word] = value as u32);
            }
        }
        self.events.clear();
        let (first, width, bits) = (shape.first_event_word(), shape.events.words(), shape.event_bits());
        for word in (first..shape.words()).filter(|&word| column(word).iter().fold(0, |any, value| any | value) != 0) {
            self.events.resize(count * width, 0);
            for (row, &value) in self.events.chunks_exact_mut(width).zip(column(word)) {
                let parts = row[(word - first) * shape.events_in_word()..].iter_mut().zip((0..64).step_by(bits));
                parts.for_each(|(part, shift)| *part = (value as u64 >> shift & ((1 << bits) - 1)) as u32);
            }
        }
    }

    /// Writes one word of each row.
    pub fn store(&self, shape: Shape, word: usize, column: &mut [i64]) {
        let (array, width, at) = match word.checked_sub(shape.first_event_word()) {
            Some(_) if self.events.is_empty() => return column.fill(0),
            Some(at) => {
                for (value, row) in column.iter_mut().zip(self.events.chunks_exact(shape.events.words())) {
                    let parts = row[at * shape.events_in_word()..].iter().zip((0..64).step_by(shape.event_bits()));
                    *value = parts.fold(0, |all, (&part, shift)| all | i64::from(part) << shift);
                }
                return;
            }
            None if word == 0 => (&self.states, 1, 0),
            None if word <= shape.timers => (&self.timers, shape.timers, word - 1),
            None => (&self.history, shape.history, word - 1 - shape.timers),
        };
        if width == 1 {
            return column.iter_mut().zip(array).for_each(|(value, &own)| *value = own.into());
        }
        column.iter_mut().zip(array.chunks_exact(width)).for_each(|(value, row)| *value = row[at].into());
    }

    pub fn clear_events(&mut self) {
        self.events.clear();
    }

    pub fn agents(&mut self, shape: Shape) -> Agents<'_> {
        Agents {
            count: self.states.len(),
            states: WordsMut::new(&mut self.states, 1),
            timers: WordsMut::new(&mut self.timers, shape.timers),
            history: WordsMut::new(&mut self.history, shape.history),
            events: (!self.events.is_empty()).then(|| Words::new(&self.events, shape.events.words())),
            ..Agents::default()
        }
    }
}

/// Migrates rows from an earlier version of their machine to this one.
pub struct RowMigration<'a> {
    machine: &'a RowMachine,
    old: Layout<'a>,
}

impl RowMachine {
    /// The name and first value of each word that a row keeps. The first is `state`, the id of its current state.
    pub fn words(&self) -> Vec<(String, i64)> {
        let values = [self.machine.start_state().into()].into_iter().chain(std::iter::repeat(0));
        self.shape.names().into_iter().zip(values).collect()
    }

    /// Records an event in one row's words, for its next step. It is refused if the row's queue is full.
    pub fn send(&self, words: &mut [i64], event: u32) -> Result<()> {
        self.machine.event_name(event)?;
        let (shape, bits) = (self.shape, self.shape.event_bits());
        let words = &mut words[shape.first_event_word()..shape.words()];
        let (bit, value) = if shape.events.is_queue {
            let mut places = (0..shape.events.words() * bits).step_by(bits);
            let free = places.find(|&bit| words[bit / 64] >> (bit % 64) & ((1 << bits) - 1) == 0);
            (free.ok_or_else(|| self.machine.full_queue(event))?, event)
        } else {
            (event as usize - 1, 1)
        };
        words[bit / 64] |= i64::from(value) << (bit % 64);
        Ok(())
    }

    /// The text that gives the words their meaning. Save it beside them: while it is the same, they need no migration.
    pub fn layout(&self) -> String {
        serde_json::to_string(&self.machine.layout()).expect("names and numbers are valid JSON")
    }

    /// The migration from a machine that had this [`layout`](Self::layout).
    pub fn migration(&self, layout: &str) -> Result<RowMigration<'_>> {
        let old: Layout<'_> = serde_json::from_str(layout)
            .map_err(|fault| error!(Corrupt, "the saved layout of `{}` is damaged: {fault}", self.machine.name()))?;
        old.check().map(|()| RowMigration { machine: self, old })
    }
}

impl RowMigration<'_> {
    /// The names of the words that rows had.
    pub fn old_words(&self) -> Vec<String> {
        Shape::of(&self.old).names()
    }

    /// The columns of the new words, from those of the [old](Self::old_words). A row whose state is gone starts
    /// again. Each such state, and each pending event that is gone, is a loss.
    pub fn carry(&self, columns: &[&[i64]], losses: &mut Losses) -> Result<Vec<Vec<i64>>> {
        let (old, machine, shape) = (Shape::of(&self.old), &self.machine.machine, self.machine.shape);
        let count = columns.first().map_or(0, |states| states.len());
        let is_whole = columns.len() == old.words() && columns.iter().all(|column| column.len() == count);
        if !is_whole || columns[0].iter().any(|state| !(1..=self.old.states.len() as i64).contains(state)) {
            crate::refuse!(Corrupt, "the saved rows of machine `{}` do not fit its saved layout", machine.name());
        }
        let (mut from, mut to, zeros) = (Block::default(), Block::default(), vec![0; count]);
        from.load(old, count, |word| columns[word]);
        to.load(shape, count, |_| &zeros);
        let (migration, mut gone) = (Migration::new(&self.old, machine), MigrationLosses::default());
        migration.carry(&from.agents(old), &to.agents(shape), |index, state| gone.displaced.push((index, state)));
        to.events.resize(count * shape.events.words(), 0);
        for (index, pending) in from.events.chunks(old.events.words().max(1)).enumerate() {
            let width = shape.events.words();
            migration.carry_events(pending, &mut to.events[index * width..][..width], &mut gone);
        }
        gone.report(&self.old, machine, losses);
        let column = |word| {
            let mut column = zeros.clone();
            to.store(shape, word, &mut column);
            column
        };
        Ok((0..shape.words()).map(column).collect())
    }
}
