use godot::prelude::*;
use keel_core::base::events::Event;

use crate::rules::RuleEvent;

/// Something that happened in a world: to an adopted map, in its rules, or as the game said by `KeelWorld.raise_event`.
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
    /// The name of an event of the rules, and otherwise nothing.
    #[var(no_set)]
    name: StringName,
    /// Such an event's arguments by name, or what `KeelRuntime.action_refused` gives about a refused action.
    #[var(no_set)]
    arguments: VarDictionary,
}

impl KeelEvent {
    pub fn wrap(
        Event { kind, subject, before, after }: Event,
        tick: u64,
        payload: PackedByteArray,
        of_rules: Option<RuleEvent>,
    ) -> Gd<Self> {
        let RuleEvent { name, arguments } = of_rules.unwrap_or_default();
        Gd::from_object(Self {
            kind: kind.0.into(),
            subject: subject.into(),
            before,
            after,
            tick: tick as i64,
            payload,
            certainty: 0,
            name,
            arguments,
        })
    }
}

#[godot_api]
impl KeelEvent {
    /// The kind of the event for a refused action, whose `subject` is the player.
    #[constant]
    const ACTION_REFUSED: i64 = keel_core::base::events::EventKind::ACTION_REFUSED.0 as i64;

    /// The kind of the event that rules `emit` under a name, for `KeelSubsystem.subscriptions`.
    #[func]
    fn kind_of(name: StringName) -> i64 {
        keel_core::rules::event_kind(&name.to_string()).0.into()
    }
}
