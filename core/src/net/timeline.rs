//! The commands that the host has given a tick. The host and each guest keep one, and change it alike.

use std::collections::BTreeMap;

use super::limits::{FARTHEST_TICK, LONGEST_COMMAND, MESSAGE_COST, MOST_WAITING_BYTES};
use crate::base::Result;
use crate::base::hash::{hash_bytes, mix};
use crate::refuse;
use crate::runtime::{Stamp, World};

#[derive(Clone)]
pub(super) struct Command {
    pub player: u32,
    /// Whether its sender chose its tick, so that a pause must not bring it forward.
    pub scheduled: bool,
    pub kind: u32,
    pub bytes: Vec<u8>,
}

impl Command {
    /// Its size, as charged against the limits.
    pub fn cost(&self) -> usize {
        self.bytes.len() + MESSAGE_COST
    }

    /// Adds it to the hash of a list of commands.
    pub fn chain(&self, hash: u64) -> u64 {
        mix(mix(hash ^ (u64::from(self.player) << 32 | u64::from(self.kind))) ^ hash_bytes(&self.bytes))
    }

    pub fn give_to(&self, world: &mut World, tick: u64) {
        world.take_command(tick, self.player, self.kind, &self.bytes);
    }
}

/// The commands of one tick, in the order that the host took them.
#[derive(Default)]
struct TickCommands {
    /// The batches that were applied in a pause before it, and that this peer has yet to apply.
    early: std::collections::VecDeque<Vec<Command>>,
    commands: Vec<Command>,
}

#[derive(Default)]
pub(super) struct Timeline {
    turns: BTreeMap<u64, TickCommands>,
    /// The cost of each player's commands in it.
    costs: BTreeMap<u32, usize>,
    total_cost: usize,
}

impl Timeline {
    pub fn add(&mut self, tick: u64, command: Command) {
        *self.costs.entry(command.player).or_default() += command.cost();
        self.total_cost += command.cost();
        self.turns.entry(tick).or_default().commands.push(command);
    }

    pub fn cost_of(&self, player: u32) -> usize {
        self.costs.get(&player).copied().unwrap_or(0)
    }

    pub fn total_cost(&self) -> usize {
        self.total_cost
    }

    /// The commands that apply as a tick runs.
    pub fn at(&self, tick: u64) -> &[Command] {
        self.turns.get(&tick).map_or(&[], |turn| &turn.commands)
    }

    /// Those and the later ones, with their ticks.
    pub fn after(&self, tick: u64) -> impl Iterator<Item = (u64, &Command)> {
        let turns = self.turns.range(tick + 1..);
        turns.flat_map(|(&tick, turn)| turn.commands.iter().map(move |command| (tick, command)))
    }

    pub fn visit_after(&self, tick: u64, visit: &mut dyn FnMut(Stamp, u32, &[u8])) {
        for (&tick, turn) in self.turns.range(tick + 1..) {
            for Command { player, kind, bytes, .. } in turn.early.iter().flatten().chain(&turn.commands) {
                visit(Stamp { tick, player: *player, sequence: 0 }, *kind, bytes);
            }
        }
    }

    /// Moves a tick's commands, and the later ones that are not scheduled, into a batch to apply during a pause.
    pub fn close_batch(&mut self, tick: u64) {
        let mut batch = Vec::new();
        for (&later, turn) in self.turns.range_mut(tick..) {
            batch.extend(turn.commands.extract_if(.., |command| later == tick || !command.scheduled));
        }
        self.total_cost += MESSAGE_COST;
        self.turns.entry(tick).or_default().early.push_back(batch);
    }

    pub fn has_batch(&self, tick: u64) -> bool {
        self.turns.get(&tick).is_some_and(|turn| !turn.early.is_empty())
    }

    /// Gives the world a tick's next early batch. False if there is none.
    pub fn give_batch(&mut self, tick: u64, world: &mut World) -> bool {
        let Some(batch) = self.turns.get_mut(&tick).and_then(|turn| turn.early.pop_front()) else { return false };
        batch.iter().for_each(|command| command.give_to(world, tick));
        self.total_cost -= MESSAGE_COST;
        self.discount(&batch);
        true
    }

    /// Forgets the ticks up to this one, whose early batches have been given.
    pub fn forget_through(&mut self, tick: u64) {
        while let Some(turn) = self.turns.first_entry().filter(|turn| *turn.key() <= tick) {
            let turn = turn.remove();
            self.discount(&turn.commands);
        }
    }

    fn discount(&mut self, commands: &[Command]) {
        for command in commands {
            self.total_cost -= command.cost();
            self.costs.entry(command.player).and_modify(|cost| *cost -= command.cost());
            if self.cost_of(command.player) == 0 {
                self.costs.remove(&command.player);
            }
        }
    }
}

/// Refuses a command that a peer may not send when `last` is the last tick, and its player has `waiting` bytes.
pub(super) fn check_command(tick: u64, last: u64, size: usize, waiting: usize) -> Result<()> {
    if size > LONGEST_COMMAND {
        refuse!(LimitExceeded, "a command has {size} bytes, and the limit in a match is {LONGEST_COMMAND}");
    } else if tick.saturating_sub(last) > FARTHEST_TICK {
        refuse!(LimitExceeded, "a command for tick {tick} is more than {FARTHEST_TICK} ticks after tick {last}");
    } else if waiting + size + MESSAGE_COST > MOST_WAITING_BYTES {
        refuse!(LimitExceeded, "one player's waiting commands hold at most {MOST_WAITING_BYTES} bytes in a match");
    }
    Ok(())
}
