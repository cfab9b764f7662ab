use godot::prelude::*;
use keel_core::base::events::{Event, EventKind};
use keel_core::map::events as map;

use crate::bridge::enums::script_enum;

script_enum!(KeelEvent.Kind: EventKind {
    /// The map was built. `after` is its number of provinces.
    PROVINCES_LOADED = 1 => map::PROVINCES_LOADED,
    /// The countries were read from knowledge. `after` is their number.
    COUNTRIES_LOADED = 2 => map::COUNTRIES_LOADED,
    /// The provinces took their starting state from knowledge.
    STARTING_STATE_LOADED = 3 => map::STARTING_STATE_LOADED,
    /// A province has another owner.
    OWNER_CHANGED = 4 => map::OWNER_CHANGED,
    /// A province has another controller.
    CONTROLLER_CHANGED = 5 => map::CONTROLLER_CHANGED,
    /// A province has another development.
    DEVELOPMENT_CHANGED = 6 => map::DEVELOPMENT_CHANGED,
    /// A province has another terrain.
    TERRAIN_CHANGED = 7 => map::TERRAIN_CHANGED,
    /// A province has other flags.
    PROVINCE_FLAGS_CHANGED = 8 => map::PROVINCE_FLAGS_CHANGED,
    /// A call added a country.
    COUNTRY_ADDED = 9 => map::COUNTRY_ADDED,
    /// A country has another colour, as `0xRRGGBB`.
    COUNTRY_COLOR_CHANGED = 10 => map::COUNTRY_COLOUR_CHANGED,
    /// A country has other flags.
    COUNTRY_FLAGS_CHANGED = 11 => map::COUNTRY_FLAGS_CHANGED,
    /// An edge was opened (`after` is 1) or closed (0).
    EDGE_OPEN_CHANGED = 12 => map::EDGE_OPEN_CHANGED,
    /// An edge has another length, in the bits of fixed point.
    EDGE_LENGTH_CHANGED = 13 => map::EDGE_LENGTH_CHANGED,
    /// The game's own kinds count from here.
    FIRST_OF_GAME = 65536 => EventKind::FIRST_OF_GAME,
});

/// Something that happened in a world: to an adopted map, or as the game said by `KeelWorld.raise_event`.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelEvent {
    /// What happened: one of `Kind`, or a number from `FIRST_OF_GAME` on.
    #[var(no_set)]
    kind: i64,
    /// The id of what it happened to.
    #[var(no_set)]
    subject: i64,
    /// The value before.
    #[var(no_set)]
    before: i64,
    /// The value after.
    #[var(no_set)]
    after: i64,
    /// The tick that it happened in, or the last one before it.
    #[var(no_set)]
    tick: i64,
    /// What the game attached.
    #[var(no_set)]
    payload: PackedByteArray,
}

impl KeelEvent {
    pub fn wrap(Event { kind, subject, before, after }: Event, tick: u64, payload: PackedByteArray) -> Gd<Self> {
        Gd::from_object(Self {
            kind: kind.0.into(),
            subject: subject.into(),
            before,
            after,
            tick: tick as i64,
            payload,
        })
    }
}
