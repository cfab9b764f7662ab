use godot::prelude::*;
use keel_core::base::events::Event;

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
    /// Whether a rollback match may yet take it back: one of `Certainty`.
    #[var(no_set)]
    pub(super) certainty: i64,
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
            certainty: 0,
        })
    }
}
