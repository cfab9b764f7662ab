use keel_core::map::events;
use keel_core::refuse;
use keel_core::table::Membership;

use super::{KeelMap, MAPS};
use crate::abi::KeelStatus;
use crate::event::{KeelEvent, drain_events};

/// The map was built. `after` is its number of provinces.
pub const KEEL_EVENT_PROVINCES_LOADED: u32 = 1;
/// The countries were read from knowledge. `after` is their number.
pub const KEEL_EVENT_COUNTRIES_LOADED: u32 = 2;
/// The provinces took their starting state from knowledge. `after` is the number with an owner.
pub const KEEL_EVENT_STARTING_STATE_LOADED: u32 = 3;
/// The province `subject` has another owner.
pub const KEEL_EVENT_OWNER_CHANGED: u32 = 4;
/// The province `subject` has another controller.
pub const KEEL_EVENT_CONTROLLER_CHANGED: u32 = 5;
/// The province `subject` has another development.
pub const KEEL_EVENT_DEVELOPMENT_CHANGED: u32 = 6;
/// The province `subject` has another terrain.
pub const KEEL_EVENT_TERRAIN_CHANGED: u32 = 7;
/// The province `subject` has other flags.
pub const KEEL_EVENT_PROVINCE_FLAGS_CHANGED: u32 = 8;
/// A call added the country `subject`.
pub const KEEL_EVENT_COUNTRY_ADDED: u32 = 9;
/// The country `subject` has another colour, as `0xRRGGBB`.
pub const KEEL_EVENT_COUNTRY_COLOUR_CHANGED: u32 = 10;
/// The country `subject` has other flags.
pub const KEEL_EVENT_COUNTRY_FLAGS_CHANGED: u32 = 11;
/// The edge `subject` was opened (`after` is 1) or closed (0).
pub const KEEL_EVENT_EDGE_OPEN_CHANGED: u32 = 12;
/// The edge `subject` has another length, as the bits of a `KeelFixed`.
pub const KEEL_EVENT_EDGE_LENGTH_CHANGED: u32 = 13;

// The header generator needs literal numbers, so this checks that they equal the core's.
const _: () = {
    assert!(KEEL_EVENT_PROVINCES_LOADED == events::PROVINCES_LOADED.0);
    assert!(KEEL_EVENT_COUNTRIES_LOADED == events::COUNTRIES_LOADED.0);
    assert!(KEEL_EVENT_STARTING_STATE_LOADED == events::STARTING_STATE_LOADED.0);
    assert!(KEEL_EVENT_OWNER_CHANGED == events::OWNER_CHANGED.0);
    assert!(KEEL_EVENT_CONTROLLER_CHANGED == events::CONTROLLER_CHANGED.0);
    assert!(KEEL_EVENT_DEVELOPMENT_CHANGED == events::DEVELOPMENT_CHANGED.0);
    assert!(KEEL_EVENT_TERRAIN_CHANGED == events::TERRAIN_CHANGED.0);
    assert!(KEEL_EVENT_PROVINCE_FLAGS_CHANGED == events::PROVINCE_FLAGS_CHANGED.0);
    assert!(KEEL_EVENT_COUNTRY_ADDED == events::COUNTRY_ADDED.0);
    assert!(KEEL_EVENT_COUNTRY_COLOUR_CHANGED == events::COUNTRY_COLOUR_CHANGED.0);
    assert!(KEEL_EVENT_COUNTRY_FLAGS_CHANGED == events::COUNTRY_FLAGS_CHANGED.0);
    assert!(KEEL_EVENT_EDGE_OPEN_CHANGED == events::EDGE_OPEN_CHANGED.0);
    assert!(KEEL_EVENT_EDGE_LENGTH_CHANGED == events::EDGE_LENGTH_CHANGED.0);
};

/// Takes as many of the waiting events as fit, oldest first, and gives their `count`. `dropped`, which
/// may be null, gets how many the queue had no room for since it was last asked. `KEEL_ERROR_WRONG_STATE`
/// once a world has adopted the map, since they then come out of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_drain_events(
    map: KeelMap,
    events: *mut KeelEvent,
    capacity: usize,
    stride: usize,
    count: *mut usize,
    dropped: *mut u64,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let mut locked = finder.write()?;
        if finder.membership() == Membership::Adopted {
            refuse!(WrongState, "a world has adopted this map; drain the world's events");
        }
        drain_events(locked.map.events(), events, capacity, stride, count, dropped)
    })
}
