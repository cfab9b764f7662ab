//! Game modes, and the players who join them.

use std::collections::BTreeSet;

use super::Runtime;
use super::task::{Request, Task, Work};
use crate::base::Result;
use crate::base::events::EventKind;
use crate::refuse;
use crate::subsystem::{Step, StepKind, WorldId, check_name};

#[derive(Debug, Default)]
pub(super) struct Mode {
    pub running: Option<String>,
    /// The mode that starts once the running one has stopped.
    next: Option<String>,
    /// The players whom the running mode has seen join, and not yet leave.
    pub joined: BTreeSet<u32>,
}

impl Runtime {
    /// Changes a world's game mode at the next safe point, or with `None` ends it. The old mode sees each
    /// player leave, then stops; the new one starts, then sees each join. Its name is attached to its steps.
    pub fn set_mode(&mut self, world: WorldId, name: Option<&str>) -> Result<()> {
        if let Some(name) = name {
            check_name("a game mode", name)?;
            if self.world(world)?.client {
                refuse!(WrongState, "a game mode runs on the server alone, and this world is a client's");
            }
        }
        self.request(world, Request::SetMode(world, name.map(String::from)))
    }

    /// Gives a player, numbered from 1, an empty state at once. The mode hears of it at the next safe point.
    pub fn join(&mut self, world: WorldId, player: u32) -> Result<()> {
        self.worlds.lasting(world)?;
        self.check_room()?;
        let joined = self.world_mut(world)?;
        joined.states.add(player)?;
        joined.announce(EventKind::PLAYER_JOINED, player, 0);
        self.request(world, Request::Join(world, player))
    }

    /// At the next safe point, tells the mode that a player leaves, and then drops the player's state.
    pub fn leave(&mut self, world: WorldId, player: u32) -> Result<()> {
        if player == 0 {
            refuse!(InvalidArgument, "players count from 1");
        }
        self.world(world)?.state(player)?;
        self.request(world, Request::Leave(world, player))
    }

    pub(super) fn begin_mode_change(&mut self, world: WorldId, next: Option<String>) -> Result<()> {
        let mode = &mut self.worlds.get_mut(world)?.mode;
        mode.next = next;
        let leaves: Vec<_> = mode.joined.iter().rev().map(|&one| Work::Hook(StepKind::PlayerLeave, one)).collect();
        let change = [Work::Hook(StepKind::ModeStop, 0), Work::DropMode, Work::StartMode];
        self.schedule_in(world, leaves.into_iter().chain(change));
        Ok(())
    }

    pub(super) fn start_mode(&mut self, world: WorldId) -> Result<()> {
        let slot = self.worlds.get_mut(world)?;
        slot.mode.running = slot.mode.next.take();
        let joins: Vec<_> = slot.world.players().map(|player| Work::Hook(StepKind::PlayerJoin, player)).collect();
        self.schedule_in(world, [Work::Hook(StepKind::ModeStart, 0)].into_iter().chain(joins));
        Ok(())
    }

    pub(super) fn abandon_mode(&mut self, world: WorldId) {
        self.agenda.push(Task(world, Work::DropMode));
    }

    pub(super) fn begin_join(&mut self, world: WorldId, player: u32) -> Result<()> {
        // A load that came between may have taken the player away.
        if self.world(world)?.state(player).is_ok() {
            self.schedule_in(world, [Work::Hook(StepKind::PlayerJoin, player)]);
        }
        Ok(())
    }

    pub(super) fn hook(&mut self, world: WorldId, kind: StepKind, player: u32) -> Result<Option<Step>> {
        let Mode { running: Some(name), joined, .. } = &mut self.worlds.get_mut(world)?.mode else { return Ok(None) };
        let is_news = match kind {
            StepKind::PlayerJoin => joined.insert(player),
            StepKind::PlayerLeave => joined.remove(&player),
            _ => true,
        };
        name.as_bytes().clone_into(&mut self.attached);
        Ok(is_news.then(|| Step { subject: player, ..self.step(kind, world) }))
    }

    pub(super) fn drop_player(&mut self, world: WorldId, player: u32) -> Result<()> {
        let world = self.world_mut(world)?;
        if world.state(player).is_ok() {
            world.states.remove(player);
            world.announce(EventKind::PLAYER_LEFT, player, 0);
        }
        Ok(())
    }

    /// Lets the mode see the players that a load has taken away or brought.
    pub(super) fn reconcile_players(&mut self, world: WorldId) -> Result<()> {
        let slot = self.worlds.get(world)?;
        let joined = &slot.mode.joined;
        if slot.mode.running.is_some() && !slot.world.players().eq(joined.iter().copied()) {
            let gone = joined.iter().rev().filter(|&&player| slot.world.state(player).is_err());
            let leaves = gone.map(|&player| Work::Hook(StepKind::PlayerLeave, player));
            let joins = slot.world.players().map(|player| Work::Hook(StepKind::PlayerJoin, player));
            self.schedule_in(world, leaves.chain(joins).collect::<Vec<_>>());
        }
        Ok(())
    }
}
