//! A guest's record of the ticks since the last verified one, and of its predictions.

use std::collections::VecDeque;

use crate::net::limits::MOST_PREDICTED;
use crate::net::timeline::{Command, Timeline};
use crate::runtime::{Stamp, World};

/// There is a snapshot of each tick from the verified one up to the one before the present.
pub(super) const SLOTS: usize = MOST_PREDICTED as usize + 1;

/// A command of this guest's that the host has not echoed yet.
struct PendingCommand {
    id: u64,
    tick: u64,
    command: Command,
}

/// A tick that has run and is not verified.
#[derive(Clone, Copy)]
pub(super) struct UnverifiedTick {
    /// The hash of the commands that it ran with.
    pub commands: [u64; 2],
    /// The world's hash after it.
    pub hash: u64,
}

#[derive(Default)]
pub(super) struct History {
    /// The last tick that the host has run, as far as this guest has heard.
    pub confirmed: u64,
    /// The last tick that has run here with the host's commands, and matched the host's hash.
    pub verified: u64,
    /// The ticks that have run since.
    pub runs: VecDeque<UnverifiedTick>,
    /// The highest tick that has ever run, even if it was rolled back.
    pub farthest: u64,
    /// The last tick that had run before the rollback under way.
    pub front: u64,
    /// The ticks whose hashes are to be compared, with the host's.
    pub checks: VecDeque<(u64, u32)>,
    pub timeline: Timeline,
    /// Whether commands have changed since `runs` was last checked against them.
    pub is_doubtful: bool,
    /// Whether there is a snapshot of the present.
    pub has_snapshot: bool,
    unanswered: VecDeque<PendingCommand>,
    unanswered_cost: usize,
    last_id: u64,
}

impl History {
    pub fn starting_at(tick: u64) -> Self {
        Self { confirmed: tick, verified: tick, farthest: tick, front: tick, ..Self::default() }
    }

    /// Resets everything but the counter of ids, since commands that were sent may still be echoed.
    pub fn start_over(&mut self, tick: u64) {
        *self = Self { last_id: self.last_id, ..Self::starting_at(tick) };
    }

    /// The tick that the world is at.
    pub fn present(&self) -> u64 {
        self.verified + self.runs.len() as u64
    }

    pub fn slot_of(tick: u64) -> usize {
        (tick % SLOTS as u64) as usize
    }

    pub fn next_command_tick(&self, input_delay: u32) -> u64 {
        (self.front + u64::from(input_delay)).max(self.confirmed) + 1
    }

    pub fn cost_of(&self, player: u32) -> usize {
        self.timeline.cost_of(player) + self.unanswered_cost
    }

    /// Returns the command's id.
    pub fn add_own(&mut self, tick: u64, command: Command) -> u64 {
        (self.last_id, self.is_doubtful) = (self.last_id + 1, true);
        self.unanswered_cost += command.cost();
        self.unanswered.push_back(PendingCommand { id: self.last_id, tick, command });
        self.last_id
    }

    /// Takes a command from the host. `echo` is the id of this guest's own, or 0.
    pub fn add(&mut self, tick: u64, command: Command, echo: u64) {
        while let Some(answered) = self.unanswered.pop_front_if(|own| own.id <= echo) {
            self.unanswered_cost -= answered.command.cost();
        }
        self.timeline.add(tick, command);
        self.is_doubtful = true;
    }

    /// The commands of a tick as far as they are known. A pending command that missed its tick is predicted for the
    /// next.
    pub fn commands_at(&self, tick: u64) -> impl Iterator<Item = &Command> {
        let guessed = self.unanswered.iter().filter(move |own| own.tick.max(self.confirmed + 1) == tick);
        self.timeline.at(tick).iter().chain(guessed.map(|own| &own.command))
    }

    /// A hash of a tick's commands. The order among players does not matter, so those of `player` are hashed
    /// separately.
    pub fn hash_of_commands(&self, tick: u64, player: u32) -> [u64; 2] {
        self.commands_at(tick).fold([0; 2], |mut hashes, command| {
            let hash = &mut hashes[usize::from(command.player == player)];
            *hash = command.chain(*hash);
            hashes
        })
    }

    /// The first tick that was mispredicted: it ran with other commands than it has now.
    pub fn first_wrong_tick(&self, player: u32) -> Option<u64> {
        let is_wrong = |&(tick, run): &(u64, &UnverifiedTick)| {
            self.timeline.has_batch(tick) || run.commands != self.hash_of_commands(tick, player)
        };
        (self.verified + 1..).zip(&self.runs).find(is_wrong).map(|(tick, _)| tick)
    }

    pub fn give_commands(&self, tick: u64, world: &mut World) {
        self.commands_at(tick).for_each(|command| command.give_to(world, tick));
    }

    pub fn visit_after(&self, tick: u64, visit: &mut dyn FnMut(Stamp, u32, &[u8])) {
        self.timeline.visit_after(tick, visit);
        for PendingCommand { tick: wished, command, .. } in &self.unanswered {
            let stamp = Stamp { tick: (*wished).max(self.confirmed + 1), player: command.player, sequence: 0 };
            if stamp.tick > tick {
                visit(stamp, command.kind, &command.bytes);
            }
        }
    }

    /// Marks the world as verified, and as being at this tick.
    pub fn verify_through(&mut self, tick: u64) {
        self.verified = tick;
        self.timeline.forget_through(tick);
        while self.checks.pop_front_if(|check| check.0 <= tick).is_some() {}
    }
}
