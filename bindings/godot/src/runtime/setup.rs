//! From the runtime node's properties to a running game.

use std::rc::Rc;

use godot::prelude::*;
use keel_core::base::{Diagnostics, Result};
use keel_core::knowledge::Knowledge;
use keel_core::runtime::{Phase, WorldOptions};
use keel_core::table::Membership;
use keel_core::time::{Calendar, Clock, ClockSettings, Date};
use keel_core::{error, refuse};

use super::KeelRuntime;
use super::game_mode::KeelGameMode;
use super::host::Host;
use super::scripts::check_base;
use super::watch::Watch;
use super::world::KeelWorld;
use crate::bridge::{Answer, Any, Given, Options, narrow, sides};
use crate::knowledge::{KeelKnowledge, Sources};
use crate::map::{KeelMap, KeelMapBuilder};
use crate::time::{CLOCK_OPTIONS, clock_settings, ratio};

const WORLD_OPTIONS: [&str; 9] =
    ["seed", "knowledge", "map", "tick_in_physics", "active", "client", "hash_interval", "event_capacity", "grid_size"];

fn tick_phase(in_physics: bool) -> Phase {
    if in_physics { Phase::OnFixed } else { Phase::OnUpdate }
}

fn grid_size(size: Vector2i) -> Result<Option<[u32; 2]>> {
    (size != Vector2i::ZERO).then(|| sides(size)).transpose()
}

/// All that a world needs, loaded and checked before anything runs.
struct Plan {
    options: WorldOptions,
    knowledge: Option<Gd<KeelKnowledge>>,
    map: Option<Gd<KeelMap>>,
}

impl Plan {
    fn create(self, host: &Rc<Host>) -> Answer<Gd<KeelWorld>> {
        if self
            .map
            .as_ref()
            .is_some_and(|map| !map.bind().part().is_ok_and(|part| part.membership() == Membership::Alone))
        {
            refuse!(WrongState, "another world has adopted this map");
        }
        let knowledge = self.knowledge.as_ref().map(|knowledge| knowledge.bind().shared());
        let world = host.create_world(WorldOptions { knowledge, ..self.options }, self.knowledge)?;
        self.map.map(|map| world.bind().adopt("Map".into(), Any(map.to_variant()))).transpose()?;
        Ok(world)
    }
}

impl KeelRuntime {
    pub(super) fn clock_settings(&self, knowledge: Option<&Knowledge>) -> Result<ClockSettings> {
        let calendar = match self.calendar.to_string().as_str() {
            "" | "standard" => Calendar::standard(),
            "simplified" => Calendar::simplified(),
            being => {
                let knowledge = knowledge.ok_or_else(|| error!(NotFound, "the calendar `{being}` needs `sources`"))?;
                Calendar::from_knowledge(knowledge, knowledge.require_being(being)?, &mut Diagnostics::default())?
            }
        };
        let settings = ClockSettings {
            start: if self.start_date.is_empty() {
                Date::EPOCH
            } else {
                calendar.parse(&self.start_date.to_string())?
            },
            calendar,
            ticks_per_hour: narrow(self.ticks_per_hour, "the ticks in an hour")?,
            rate: ratio(self.ticks_per_second)?,
            speed: ratio(self.speed)?,
            paused: self.paused,
            max_ticks_per_frame: narrow(self.max_ticks_per_frame, "the most ticks in a frame")?,
            max_backlog: narrow(self.max_backlog, "the longest backlog")?,
        };
        Clock::new(settings.clone()).map(|_| settings)
    }

    fn given_knowledge(&self) -> Option<Gd<KeelKnowledge>> {
        self.knowledge.clone().filter(|knowledge| Some(knowledge.instance_id()) != self.built)
    }

    fn load_knowledge(&mut self) -> Result<Option<Gd<KeelKnowledge>>> {
        self.watch = None;
        if self.given_knowledge().is_some() || self.sources.is_empty() {
            return Ok(self.given_knowledge());
        }
        let mut sources = Sources::of_paths(self.sources.as_slice())?;
        if !self.mods_folder.is_empty() {
            sources.add_mods(&self.mods_folder.to_string())?;
        }
        self.watch = Watch::new(sources.clone());
        KeelKnowledge::build(&sources, self.strict).map(Some)
    }

    fn plan(&self, knowledge: Option<Gd<KeelKnowledge>>) -> Answer<Option<Plan>> {
        if self.world_name.is_empty() {
            return Ok(None);
        }
        self.game_mode.as_ref().map(check_base::<KeelGameMode>).transpose()?;
        let options = WorldOptions {
            name: self.world_name.to_string(),
            clock: self.clock_settings(knowledge.as_ref().map(|knowledge| knowledge.bind().shared()).as_deref())?,
            seed: self.world_seed as u64,
            tick_phase: tick_phase(self.tick_in_physics),
            client: self.client,
            hash_interval: narrow(self.hash_interval, "a hash interval")?,
            event_capacity: narrow(self.event_capacity, "a capacity for events")?,
            grid_size: grid_size(self.grid_size)?,
            ..WorldOptions::default()
        };
        let mut builder = KeelMapBuilder::default();
        (builder.knowledge, builder.strict) = (knowledge.clone(), self.strict);
        (builder.wrap, builder.lengths_from_centers) = (self.map_wrap, self.map_lengths_from_centers);
        builder.encoding = self.map_encoding.clone();
        let map = (!self.map_path.is_empty())
            .then(|| builder.add_source(self.map_path.clone()).and_then(|()| builder.build()));
        Ok(Some(Plan { options, knowledge, map: map.transpose()? }))
    }

    /// Replaces the subsystems that an earlier start took from the list with those that are in it now.
    fn register_listed(this: &mut Gd<Self>, host: &Rc<Host>) -> Result<()> {
        let mut old = std::mem::take(&mut this.bind_mut().listed);
        old.retain(|&id| host.runtime.borrow().subsystems().get(id).is_ok());
        // One cannot go while another depends on it, so this goes round until no more do.
        for _ in 0..old.len() {
            old.retain(|&id| host.request(|runtime| runtime.remove_subsystem(id)).is_err());
        }
        let kept: Vec<_> = old.iter().filter_map(|id| host.scripts.borrow().get(&id.0).cloned()).collect();
        this.bind_mut().listed = old;
        let scripts: Vec<_> = this.bind().subsystems.iter_shared().flatten().collect();
        for script in scripts.iter().filter(|script| !kept.contains(script)) {
            let id = host.add_subsystem(script)?;
            if !this.is_instance_valid() {
                refuse!(WrongState, "the runtime was freed while it started");
            }
            this.bind_mut().listed.push(id);
        }
        Ok(())
    }

    pub(super) fn launch(mut this: Gd<Self>) -> Answer {
        let host = Self::host(&this);
        if host.runtime.borrow().is_started() {
            refuse!(WrongState, "the runtime is running already");
        }
        if host.is_pulling() {
            refuse!(Busy, "the runtime is still stopping; use `start.call_deferred()`");
        }
        host.node.set(Some(this.instance_id()));
        let knowledge = this.bind_mut().load_knowledge()?;
        let plan = this.bind().plan(knowledge.clone())?;
        let mode = this.bind().game_mode.clone().filter(|_| !this.bind().client);
        Self::register_listed(&mut this, &host)?;
        host.runtime.borrow_mut().start()?;
        if this.bind().given_knowledge().is_none() {
            let mut own = this.bind_mut();
            (own.built, own.knowledge) = (knowledge.as_ref().map(Gd::instance_id), knowledge);
        }
        let world = plan.map(|plan| plan.create(&host)).transpose().inspect_err(|_| host.stop())?;
        world.zip(mode).map(|(world, mode)| KeelWorld::set_game_mode(world, Some(mode))).transpose()?;
        host.pull(None);
        host.emit("started", &[]);
        Ok(())
    }

    pub(super) fn add_world(this: &Gd<Self>, name: &GString, options: &Given) -> Answer<Gd<KeelWorld>> {
        let (given, usual) =
            (Options::new(options, &[&CLOCK_OPTIONS[..], &WORLD_OPTIONS].concat())?, WorldOptions::default());
        let options = WorldOptions {
            name: name.to_string(),
            knowledge: None,
            clock: clock_settings(&given)?,
            seed: given.int::<i64>("seed")?.unwrap_or(0) as u64,
            tick_phase: tick_phase(given.flag("tick_in_physics")?.unwrap_or(false)),
            active: given.flag("active")?.unwrap_or(usual.active),
            client: given.flag("client")?.unwrap_or(usual.client),
            hash_interval: given.int("hash_interval")?.unwrap_or(usual.hash_interval),
            event_capacity: given.int("event_capacity")?.unwrap_or(usual.event_capacity),
            grid_size: grid_size(given.size("grid_size")?.unwrap_or_default())?,
        };
        let (host, knowledge) =
            (Self::host(this), given.object("knowledge")?.or_else(|| this.bind().knowledge.clone()));
        let world = Plan { options, knowledge, map: given.object("map")? }.create(&host)?;
        host.pull(None);
        Ok(world)
    }
}
