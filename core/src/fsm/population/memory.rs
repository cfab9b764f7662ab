//! What a population's agents keep for one machine.

use smallvec::SmallVec;

use crate::base::tracked::Tracked;
use crate::fsm::agents::mask_position;
use crate::fsm::migrate::{Layout, Migration, MigrationLosses};
use crate::fsm::{Agents, Machine, Words, WordsMut, set_in_mask};

/// The same number of words for each agent, in the order of the table's rows.
#[derive(Clone, Debug, Default)]
pub(super) struct PerAgent {
    pub words: Tracked<u32>,
    pub width: usize,
}

impl PerAgent {
    fn new(width: usize) -> Self {
        Self { words: Tracked::default(), width }
    }

    fn resize(&mut self, count: usize, word: u32) {
        self.words.resize(count * self.width, word);
    }

    fn swap_remove(&mut self, index: usize) {
        (0..self.width).rev().for_each(|word| _ = self.words.swap_remove(index * self.width + word));
    }

    pub fn of(&self, index: usize) -> &[u32] {
        &self.words[index * self.width..][..self.width]
    }

    pub fn set(&mut self, index: usize, words: &[u32]) {
        words.iter().zip(index * self.width..).for_each(|(&word, at)| self.words.set(at, word));
    }

    /// Sets or clears the bit of a state or event in one agent's mask, and tells whether that changed it.
    fn set_bit(&mut self, index: usize, id: u32, set: bool) -> bool {
        let (word, bit) = mask_position(id);
        let (at, before) = (index * self.width + word, self.of(index)[word]);
        self.words.set(at, if set { before | bit } else { before & !bit });
        self.words[at] != before
    }

    /// The masks from the agent at `index` on.
    pub fn from(&self, index: usize) -> Words<'_> {
        Words::new(&self.words[index * self.width..], self.width)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub states: Tracked<u32>,
    pub timers: PerAgent,
    pub history: PerAgent,
    pub masks: Masks,
}

/// What a step only reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Masks {
    pub events: PerAgent,
    /// Empty until a bit is first cleared. While `blocked` is 0, steps and saves leave it out.
    pub viable: PerAgent,
    pub viable_for_all: Vec<u32>,
    /// Whether a bit of `events` may be set.
    pub has_events: bool,
    /// How many bits of `viable` are clear.
    pub blocked: u64,
}

impl Masks {
    /// A batch that has only the masks of the agents from `index` on.
    pub fn agents(&self, index: usize) -> Agents<'_> {
        let restricts = self.viable_for_all.iter().any(|&word| word != !0);
        Agents {
            events: self.has_events.then(|| self.events.from(index)),
            viable: (self.blocked > 0).then(|| self.viable.from(index)),
            viable_for_all: restricts.then(|| Words::new(&self.viable_for_all, self.viable.width)),
            ..Agents::default()
        }
    }

    /// How many more events an agent's queue can take.
    pub fn room_in_queue(&self, index: usize) -> usize {
        self.events.of(index).iter().filter(|&&word| word == 0).count()
    }

    /// A queue must have room.
    pub fn send(&mut self, machine: &Machine, index: usize, event: u32) {
        if !machine.runs_to_completion() {
            self.events.set_bit(index, event, true);
        } else if let Some(free) = self.events.of(index).iter().position(|&word| word == 0) {
            self.events.words.set(index * self.events.width + free, event);
        }
        self.has_events = true;
    }

    pub fn lapse_events(&mut self) {
        if std::mem::take(&mut self.has_events) {
            self.events.words.zero();
        }
    }

    /// Sets a state's bit for some of `count` agents.
    pub fn set_viable(&mut self, count: usize, indexes: impl Iterator<Item = usize>, state: u32, viable: bool) {
        if viable && self.blocked == 0 {
            return;
        }
        self.viable.resize(count, !0);
        let changed = indexes.filter(|&index| self.viable.set_bit(index, state, viable)).count() as u64;
        self.blocked = if viable { self.blocked - changed } else { self.blocked + changed };
    }
}

pub(super) fn clear_bits(words: &[u32]) -> u64 {
    words.iter().map(|word| u64::from(word.count_zeros())).sum()
}

/// The ids from 1 to `most` whose bit is clear.
fn missing_from(mask: &[u32], most: usize) -> impl Iterator<Item = usize> {
    let words = mask.iter().map(|&word| !word).enumerate().filter(|word| word.1 != 0);
    let ids =
        words.flat_map(|(at, word)| (0..32).filter(move |bit| word >> bit & 1 != 0).map(move |bit| at * 32 + bit + 1));
    ids.take_while(move |&id| id <= most)
}

impl Memory {
    /// Memory for no agent, with this many words for each.
    pub fn with_widths(timers: usize, history: usize, events: usize, viable: usize) -> Self {
        let (events, viable_for_all, viable) = (PerAgent::new(events), vec![!0; viable], PerAgent::new(viable));
        let masks = Masks { events, viable, viable_for_all, ..Masks::default() };
        Self { states: Tracked::default(), timers: PerAgent::new(timers), history: PerAgent::new(history), masks }
    }

    /// Memory for `count` agents that have just started.
    pub fn new(machine: &Machine, count: usize) -> Self {
        let mut memory = Self::with_widths(
            machine.timer_count(),
            machine.history_count(),
            machine.event_words(),
            machine.viable_words(),
        );
        memory.grow(count, machine.start_state());
        memory
    }

    pub fn grow(&mut self, count: usize, start_state: u32) {
        self.states.resize(count, start_state);
        for words in [&mut self.timers, &mut self.history, &mut self.masks.events] {
            words.resize(count, 0);
        }
        if !self.masks.viable.words.is_empty() {
            self.masks.viable.resize(count, !0);
        }
    }

    pub fn swap_remove(&mut self, index: usize) {
        self.states.swap_remove(index);
        let masks = &mut self.masks;
        for words in [&mut self.timers, &mut self.history, &mut masks.events] {
            words.swap_remove(index);
        }
        if !masks.viable.words.is_empty() {
            masks.blocked -= clear_bits(masks.viable.of(index));
            masks.viable.swap_remove(index);
        }
    }

    /// A batch of everyone's states, timers and history.
    pub fn agents(&mut self) -> Agents<'_> {
        Agents {
            count: self.states.len(),
            states: WordsMut::new(self.states.edit(), 1),
            timers: WordsMut::new(self.timers.words.edit(), self.timers.width),
            history: WordsMut::new(self.history.words.edit(), self.history.width),
            ..Agents::default()
        }
    }

    /// Runs `work` on a batch of one agent, and logs only what that changes.
    pub fn with_agent(&mut self, index: usize, work: impl FnOnce(&Agents<'_>)) {
        let mut state = [self.states[index]];
        let [mut timers, mut history] =
            [&self.timers, &self.history].map(|all| SmallVec::<[u32; 32]>::from(all.of(index)));
        work(&Agents {
            count: 1,
            states: WordsMut::new(&mut state, 1),
            timers: WordsMut::new(&mut timers, self.timers.width),
            history: WordsMut::new(&mut history, self.history.width),
            ..Agents::default()
        });
        self.states.set(index, state[0]);
        self.timers.set(index, &timers);
        self.history.set(index, &history);
    }

    /// This memory, converted from the layout `old` to that of `machine`.
    pub fn migrated(&mut self, old: &Layout<'_>, machine: &Machine) -> (Self, MigrationLosses) {
        // Keep even the unused timers, so that reloading the same data keeps the hash.
        if *old == machine.layout() {
            return (self.clone(), MigrationLosses::default());
        }
        let count = self.states.len();
        let (migration, mut new) = (Migration::new(old, machine), Self::new(machine, count));
        let mut gone = MigrationLosses::default();
        migration.carry(&self.agents(), &new.agents(), |index, state| gone.displaced.push((index, state)));

        let blocked_in =
            |mask| missing_from(mask, old.states.len()).map(|id| migration.states[id]).filter(|&id| id != 0);
        for state in blocked_in(&self.masks.viable_for_all) {
            set_in_mask(&mut new.masks.viable_for_all, state, false);
        }
        let mut events = vec![0; machine.event_words()];
        for index in 0..count {
            events.fill(0);
            migration.carry_events(self.masks.events.of(index), &mut events, &mut gone);
            new.masks.events.set(index, &events);
            new.masks.has_events |= events.iter().any(|&word| word != 0);
            if self.masks.blocked > 0 {
                for state in blocked_in(self.masks.viable.of(index)) {
                    new.masks.set_viable(count, [index].into_iter(), state, false);
                }
            }
        }
        (new, gone)
    }
}
