use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, Script};
use godot::global::Error;
use godot::prelude::*;
use keel_core::runtime::{SubsystemId, WorldId, WorldOptions};
use keel_core::time::ClockSettings;

use super::event::KeelEvent;
use super::host::Host;
use super::subsystem::KeelSubsystem;
use super::watch::Watch;
use super::world::{KeelWorld, WorldRef};
use crate::bridge::driver::{self, Calls};
use crate::bridge::{Answer, Any, Given, nanoseconds, refusal, required, strings};
use crate::enums::runtime::Phase;
use crate::enums::subsystem::Status;
use crate::knowledge::KeelKnowledge;
use crate::map::KeelMap;
use crate::time::{KeelClock, KeelDate, ratio};

const GROUP: &str = "_keel_runtimes";

/// What a driver passes in place of a phase when the node is ready.
const READY: i64 = 0;

/// Runs a game: loads its data and map, starts its subsystems, and ticks its worlds from the engine's frames.
///
/// It starts just before its own `_ready`, so `world` is there in the `_ready` of its parent and of the siblings after
/// it. Its children are ready before it, and can await `started`. It stops when it is freed. A handler of any signal may call straight back into Keel.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct KeelRuntime {
    /// Whether it starts by itself. If not, call `start`.
    #[export]
    #[init(val = true)]
    autostart: bool,
    /// Whether the engine's frames drive it. If not, call `run_phase` or `KeelWorld.advance`.
    #[export]
    #[init(val = true)]
    auto_process: bool,
    /// Scripts that extend [KeelSubsystem]. Their order here does not matter.
    #[export]
    pub(super) subsystems: Array<Option<Gd<Script>>>,

    /// The folders, data files or baked files of the game's knowledge, in the order that they apply.
    #[export_group(name = "Data")]
    #[export(dir)]
    pub(super) sources: PackedStringArray,
    /// Each folder in this one is a mod, which applies after `sources`. Clear it to allow none.
    #[export]
    #[init(val = "user://mods".into())]
    pub(super) mods_folder: GString,
    /// Whether warnings about the data and the map stop the start.
    #[export]
    pub(super) strict: bool,
    /// Whether saving a file of `sources` or of a mod calls `reload`, in a game that was started from the editor. If the
    /// data then has errors, or something would be lost, that is logged and the game goes on as it was.
    #[export]
    #[init(val = true)]
    pub(super) reload_on_save: bool,

    /// The map's folder, or nothing. The main world adopts the map under the name `Map`, which is where `use map` finds it.
    #[export_group(name = "Map", prefix = "map_")]
    #[export(dir)]
    pub(super) map_path: GString,
    /// Whether the right edge of the map meets the left.
    #[export]
    pub(super) map_wrap: bool,
    /// Whether an edge is as long as its provinces' centres are apart, in place of 1.
    #[export]
    pub(super) map_lengths_from_centers: bool,
    /// The encoding of the map's text files, such as `windows-1252`. Empty means UTF-8.
    #[export]
    pub(super) map_encoding: GString,

    /// `standard`, `simplified` for months of 30 days, or the name of a being with a `Calendar` aspect.
    #[export_group(name = "Time")]
    #[export]
    #[var(hint = ENUM_SUGGESTION, hint_string = "standard,simplified")]
    #[init(val = "standard".into())]
    pub(super) calendar: GString,
    /// The main world's first date, such as `1444-11-11`, or nothing for the start of year 1.
    #[export]
    pub(super) start_date: GString,
    /// The ticks in a game hour.
    #[export(range = (1.0, 60.0, 1.0, or_greater))]
    #[init(val = 1)]
    pub(super) ticks_per_hour: i64,
    /// The ticks in a real second at speed 1.
    #[export(range = (0.0, 240.0, 0.01, or_greater))]
    #[init(val = 24.0)]
    pub(super) ticks_per_second: f64,
    /// The speed of the main world's clock, now or at its start.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(get, set)]
    #[init(val = 1.0)]
    pub(super) speed: f64,
    /// Whether the main world's clock is paused, now or at its start.
    #[export]
    #[var(get = is_paused, set)]
    pub(super) paused: bool,
    /// Whether the main world ticks in the physics frame, and not in the process frame.
    #[export]
    pub(super) tick_in_physics: bool,
    /// The most ticks that one frame runs. The rest wait for the next, as far as `max_backlog` allows.
    #[export(range = (1.0, 1000.0, 1.0, or_greater))]
    #[init(val = ClockSettings::default().max_ticks_per_frame.into())]
    pub(super) max_ticks_per_frame: i64,
    /// The most ticks that may wait. Time beyond them is dropped. With 0, a stall is not caught up.
    #[export(range = (0.0, 10000.0, 1.0, or_greater))]
    #[init(val = ClockSettings::default().max_backlog.into())]
    pub(super) max_backlog: i64,

    /// The name of the world that `start` creates. Clear it to create worlds yourself.
    #[export_group(name = "World")]
    #[export]
    #[init(val = "Main".into())]
    pub(super) world_name: GString,
    /// The seed of that world's generator.
    #[export]
    pub(super) world_seed: i64,
    /// A script that extends [KeelGameMode] for that world, or null. A client runs none.
    #[export]
    pub(super) game_mode: Option<Gd<Script>>,
    /// Whether that world is a client's copy of a server's.
    #[export]
    pub(super) client: bool,
    /// Every so many ticks, that world is hashed.
    #[export(range = (1.0, 240.0, 1.0, or_greater))]
    #[init(val = WorldOptions::default().hash_interval.into())]
    pub(super) hash_interval: i64,
    /// How many of that world's events may wait for their signals. A warning counts any more.
    #[export(range = (1.0, 65536.0, 1.0, or_greater))]
    #[init(val = WorldOptions::default().event_capacity as i64)]
    pub(super) event_capacity: i64,
    /// The size of the grids in that world's rules. With zero they have the sizes that the rules give.
    #[export]
    pub(super) grid_size: Vector2i,

    /// The game's knowledge. If you set it, as from a [KeelPipeline] with loaders, `start` does not read `sources`.
    /// Setting it while the game runs calls `reload`.
    #[var(set)]
    pub(super) knowledge: Option<Gd<KeelKnowledge>>,
    /// The main world, or null.
    #[var(get, no_set)]
    world: PhantomVar<Option<Gd<KeelWorld>>>,
    /// The main world's map, or null.
    #[var(get, no_set)]
    map: PhantomVar<Option<Gd<KeelMap>>>,

    /// The knowledge that the last `start` built, which the next builds anew.
    pub(super) built: Option<InstanceId>,
    /// The subsystems that the last `start` took from the list, which the next takes anew.
    pub(super) listed: Vec<SubsystemId>,
    pub(super) watch: Option<Watch>,
    pub(super) host: Rc<Host>,
    driven: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for KeelRuntime {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !self.driven && !Engine::singleton().is_editor_hint() => {
                self.attach_drivers()
            }
            NodeNotification::EDITOR_POST_SAVE => self.base_mut().update_configuration_warnings(),
            NodeNotification::PREDELETE => {
                let host = Rc::clone(&self.host);
                host.node.set(None);
                let _unbound = self.base_mut();
                host.stop();
            }
            _ => {}
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
        }
        // The property's own setter takes only an `Array[Script]`, and most lists in a script have no type.
        let Some(list) = value.try_to::<VarArray>().ok().filter(|_| property == "subsystems") else { return false };
        let script = |item: Variant| item.try_to().map_err(|_| Any(item).mismatch("a subsystem", "a script"));
        if let Ok(scripts) = refusal::note(list.iter_shared().map(script).collect::<keel_core::base::Result<_>>()) {
            self.subsystems = scripts;
        }
        true
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        strings(self.warnings())
    }
}

impl KeelRuntime {
    /// The knowledge of the first runtime in a node's tree that is not about to be freed.
    pub fn knowledge_near(node: &Node) -> Option<Gd<KeelKnowledge>> {
        let runtimes = node.is_inside_tree().then(|| node.get_tree().get_nodes_in_group(GROUP))?;
        let is_leaving = |one: &Gd<Node>| {
            std::iter::successors(Some(one.clone()), |above| above.get_parent()).any(|it| it.is_queued_for_deletion())
        };
        runtimes
            .iter_shared()
            .filter(|one| !is_leaving(one))
            .find_map(|one| one.try_cast::<Self>().ok()?.bind().knowledge.clone())
    }

    fn attach_drivers(&mut self) {
        self.driven = true;
        let mut node = self.base_mut();
        node.add_to_group(GROUP);
        super::debugger::start_agent(&node);
        let own = [node.get_physics_process_priority(), node.get_process_priority()];
        for (offset, priorities) in (0..).zip([[i32::MIN; 2], own, [i32::MAX; 2]]) {
            let (physics, idle) = (Phase::PHASE_BEFORE_FIXED.0 + offset, Phase::PHASE_BEFORE_UPDATE.0 + offset);
            driver::attach(
                &mut node,
                Calls { method: "_keel_frame", ready: (offset == 0).then_some(READY), physics, idle },
                priorities,
            );
        }
    }

    pub(super) fn host(this: &Gd<Self>) -> Rc<Host> {
        Rc::clone(&this.bind().host)
    }

    pub fn main_world(&self) -> Option<WorldRef> {
        Some(self.get_world()?.bind().world.clone())
    }

    fn clock(&self) -> Option<Gd<KeelClock>> {
        self.get_world()?.bind().clock.clone()
    }
}

#[godot_api(no_typed_signals)]
impl KeelRuntime {
    /// `start` is done: the subsystems and the main world are running.
    #[signal]
    fn started();

    /// `reload_on_save` has given the game a new `knowledge`, in which beings may have other ids.
    #[signal]
    fn sources_reloaded();

    /// A tick is complete, and its other signals have been emitted. The hash is 0 if this tick was not hashed.
    #[signal]
    fn tick_ended(world: Gd<KeelWorld>, tick: i64, world_hash: i64);

    /// An hour began. Like the other periods' signals, it comes at the end of that tick.
    #[signal]
    fn hour_started(world: Gd<KeelWorld>, date: Gd<KeelDate>);

    /// A day began.
    #[signal]
    fn day_started(world: Gd<KeelWorld>, date: Gd<KeelDate>);

    /// A week began.
    #[signal]
    fn week_started(world: Gd<KeelWorld>, date: Gd<KeelDate>);

    /// A month began.
    #[signal]
    fn month_started(world: Gd<KeelWorld>, date: Gd<KeelDate>);

    /// A year began.
    #[signal]
    fn year_started(world: Gd<KeelWorld>, date: Gd<KeelDate>);

    /// A clock's date was set.
    #[signal]
    fn date_set(world: Gd<KeelWorld>, date: Gd<KeelDate>);

    /// A clock was paused, resumed or given another speed.
    #[signal]
    fn pace_changed(world: Gd<KeelWorld>);

    /// An adopted map changed, or the game or its rules raised an event.
    #[signal]
    fn event_raised(world: Gd<KeelWorld>, event: Gd<KeelEvent>);

    /// The rules emitted an event. Its arguments are given by name, as `KeelWorld.query` gives values. In a
    /// rollback match it comes once, perhaps as a prediction; `event_raised` has its certainty.
    #[signal]
    fn rule_event(world: Gd<KeelWorld>, event: StringName, arguments: VarDictionary);

    /// A player's action did nothing. The refusal has the `action`'s name, its command's `sequence`, and the `text`,
    /// `message` and `values` of the requirement that failed, as in `KeelWorld.explain_action`.
    #[signal]
    fn action_refused(world: Gd<KeelWorld>, player: i64, refusal: VarDictionary);

    /// A player joined.
    #[signal]
    fn player_joined(world: Gd<KeelWorld>, player: i64);

    /// A player left.
    #[signal]
    fn player_left(world: Gd<KeelWorld>, player: i64);

    /// A save was made, and written unless its path is empty.
    #[signal]
    fn saved(world: Gd<KeelWorld>, path: GString, bytes: PackedByteArray);

    /// A save or the start of a replay was loaded, with the losses that were accepted.
    #[signal]
    fn loaded(world: Gd<KeelWorld>, losses: PackedStringArray);

    /// A snapshot was taken.
    #[signal]
    fn snapshot_taken(world: Gd<KeelWorld>, slot: i64);

    /// A snapshot was restored, or with slot 0, the self-test or a match has gone back to run ticks again.
    #[signal]
    fn snapshot_restored(world: Gd<KeelWorld>, slot: i64);

    /// A recording ended, and was written unless its path is empty.
    #[signal]
    fn recorded(world: Gd<KeelWorld>, path: GString, bytes: PackedByteArray);

    /// A replay has been played to its end, and the clock is paused.
    #[signal]
    fn replay_ended(world: Gd<KeelWorld>);

    /// A world is gone, and so are its parts.
    #[signal]
    fn world_destroyed(world: Gd<KeelWorld>);

    /// A subsystem, a save or a load failed, or a desync was found. The world is null for a global subsystem.
    #[signal]
    fn failed(world: Option<Gd<KeelWorld>>, error: Error, message: GString);

    /// Loads the data and the map, starts the subsystems and creates the main world. If the data, the map or the
    /// subsystems' declarations have errors, nothing starts. After `stop` it reads everything anew.
    #[func(gd_self)]
    fn start(this: Gd<Self>) -> Answer {
        Self::launch(this)
    }

    /// Destroys the worlds, newest first, and stops the global subsystems.
    #[func(gd_self)]
    fn stop(this: Gd<Self>) {
        Self::host(&this).stop();
    }

    /// Whether it has started, and not stopped.
    #[func]
    fn is_running(&self) -> bool {
        self.host.runtime.borrow().is_started()
    }

    /// Runs one phase, `delta` seconds after it last ran. This is for when `auto_process` is off.
    #[func(gd_self)]
    fn run_phase(this: Gd<Self>, phase: Phase, delta: f64) -> Answer {
        Ok(Self::host(&this).pass(|runtime| runtime.begin_phase(phase.get()?, nanoseconds(delta)?))?)
    }

    /// Adds a script that extends [KeelSubsystem], at any time. Once running, its dependencies must be there already.
    #[func(gd_self)]
    fn add_subsystem(this: Gd<Self>, script: Option<Gd<Script>>) -> Answer {
        let host = Self::host(&this);
        host.add_subsystem(&required(script)?)?;
        host.pull(None);
        Ok(())
    }

    /// Stops a subsystem everywhere and forgets it, by name or by script. Refused while another depends on it.
    #[func(gd_self)]
    fn remove_subsystem(this: Gd<Self>, subsystem: Any) -> Answer {
        let host = Self::host(&this);
        let id = host.subsystem_id(&subsystem)?;
        Ok(host.request(|runtime| runtime.remove_subsystem(id))?)
    }

    /// Starts a subsystem that is global, or in the main world, unless it is running.
    #[func(gd_self)]
    fn start_subsystem(this: Gd<Self>, subsystem: Any) -> Answer {
        let host = Self::host(&this);
        let id = host.subsystem_id(&subsystem)?;
        Ok(host.request(|runtime| runtime.start_subsystem(id, runtime.main_world().unwrap_or(WorldId::NONE)))?)
    }

    /// The instance of a subsystem that is global, or in the main world, by name or by script. Null unless it runs.
    #[func]
    fn get_subsystem(&self, subsystem: Any) -> Answer<Option<Gd<KeelSubsystem>>> {
        let (id, main) = (self.host.subsystem_id(&subsystem)?, self.host.runtime.borrow().main_world());
        Ok(self.host.instance(main.unwrap_or(WorldId::NONE), id))
    }

    /// How a subsystem stands that is global, or in the main world.
    #[func]
    fn get_subsystem_status(&self, subsystem: Any) -> Answer<Status> {
        let (id, runtime) = (self.host.subsystem_id(&subsystem)?, self.host.runtime.borrow());
        Ok(Status::of(runtime.subsystem_status(id, runtime.main_world().unwrap_or(WorldId::NONE))?))
    }

    /// The names of the subsystems in the order that they start and run, once the runtime has started.
    #[func]
    fn get_subsystem_names(&self) -> PackedStringArray {
        let runtime = self.host.runtime.borrow();
        let all = runtime.subsystems();
        strings(all.order().iter().filter_map(|&id| Some(&all.get(id).ok()?.options.name)))
    }

    /// Creates another world, and starts its subsystems. The options are those of `KeelClock.create`, and `seed`,
    /// `knowledge` (the runtime's), `map` (one to adopt before the subsystems start), `tick_in_physics`, `active`,
    /// `client` (it has no game mode), `hash_interval` (1), `event_capacity` (16,384) and `grid_size`.
    #[func(gd_self)]
    fn create_world(
        this: Gd<Self>,
        name: GString,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer<Gd<KeelWorld>> {
        Self::add_world(&this, &name, &options)
    }

    /// The worlds, oldest first.
    #[func]
    fn get_worlds(&self) -> Array<Gd<KeelWorld>> {
        self.host.runtime.borrow().worlds().filter_map(|id| self.host.world(id)).collect()
    }

    /// The world with a name, or null.
    #[func]
    fn find_world(&self, name: GString) -> Option<Gd<KeelWorld>> {
        self.host.world(self.host.runtime.borrow().find_world(&name.to_string()).ok()?)
    }

    #[func]
    fn get_world(&self) -> Option<Gd<KeelWorld>> {
        self.host.world(self.host.runtime.borrow().main_world()?)
    }

    #[func]
    fn get_map(&self) -> Option<Gd<KeelMap>> {
        self.get_world()?.bind().get_map()
    }

    #[func]
    fn get_speed(&self) -> f64 {
        self.clock().map_or(self.speed, |clock| clock.bind().get_speed())
    }

    #[func]
    fn set_knowledge(&mut self, knowledge: Option<Gd<KeelKnowledge>>) {
        if knowledge.is_some() && self.is_running() {
            _ = refusal::note(self.reload(knowledge, false));
        } else {
            self.knowledge = knowledge;
        }
    }

    #[func]
    fn set_speed(&mut self, speed: f64) {
        if refusal::note(ratio(speed)).is_ok() {
            self.speed = speed;
            self.clock().into_iter().for_each(|mut clock| clock.bind_mut().set_speed(speed));
        }
    }

    #[func]
    fn is_paused(&self) -> bool {
        self.clock().map_or(self.paused, |clock| clock.bind().is_paused())
    }

    #[func]
    fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        self.clock().into_iter().for_each(|mut clock| clock.bind_mut().set_paused(paused));
    }

    #[func(gd_self)]
    fn _keel_frame(this: Gd<Self>, phase: i64, delta: f64) {
        if phase == Phase::PHASE_BEFORE_UPDATE.0 && this.bind().watch.is_some() {
            Self::reload_if_saved(this.clone());
        }
        let (autostart, auto_process, running) =
            (this.bind().autostart, this.bind().auto_process, this.bind().is_running());
        let outcome = match phase {
            READY if autostart && !running => Self::launch(this),
            1.. if auto_process && running => Self::run_phase(this, Phase(phase), delta),
            _ => Ok(()),
        };
        if outcome.is_err() {
            _ = refusal::note(outcome);
        }
    }
}
