//! Actions going into the rules, and the events that come out.

use std::ffi::{c_char, c_void};

use keel_core::base::names;
use keel_core::runtime::Stamp;
use keel_core::{refuse, rules};

use super::values::ordered;
use super::{KeelArgument, with_rules};
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, guard, read_struct, text};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};
use crate::runtime::{KeelCommand, KeelWorld};

/// The kind of command that carries an action.
pub const KEEL_COMMAND_ACTION: u32 = 0xFFFF_FFFF;
const _: () = assert!(KEEL_COMMAND_ACTION == rules::ACTION_COMMAND);

/// As `keel_world_submit`, for an action of the rules; the `kind` of `command` is not read. The action is judged when
/// it applies, and a refusal is then `KEEL_EVENT_ACTION_REFUSED`. Last arguments whose types end in `?` may be left out.
/// `KEEL_ERROR_NOT_FOUND` for an unknown name, and `KEEL_ERROR_WRONG_TYPE` for an argument of another type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_submit_action(
    world: KeelWorld,
    command: *const KeelCommand,
    action: *const c_char,
    action_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    stamped: *mut KeelCommand,
) -> KeelStatus {
    with_rules(world, |world| {
        let KeelCommand { tick, player, sequence, .. } = read_struct(command, "command")?;
        let (out, action) = (OutStruct::optional(stamped, "stamped")?, text(action, action_length, "action")?);
        let Stamp { tick, player, sequence } = world.submit_action(
            Stamp { tick, player, sequence },
            action,
            &ordered(arguments, argument_count, stride)?,
        )?;
        out.set(KeelCommand { kind: KEEL_COMMAND_ACTION, tick, player, sequence, ..Default::default() })
    })
}

/// The bytes of the `KEEL_COMMAND_ACTION` that sends an action, for a game that carries commands to its peers itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_encode_action(
    world: KeelWorld,
    action: *const c_char,
    action_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, action) = (Buffer::new(buffer.cast(), capacity, needed)?, text(action, action_length, "action")?);
        out.set(&world.encode_action(action, &ordered(arguments, argument_count, stride)?)?)
    })
}

/// The kind of the events that rules emit under a name. Their subject is the first row or being among the arguments,
/// and their payload is the list of them all. The kind depends on the name alone, so `knowledge` may be zero; if it is
/// not, a name that its rules do not declare gives `KEEL_ERROR_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_find_event(
    knowledge: KeelKnowledge,
    name: *const c_char,
    name_length: usize,
    kind: *mut u32,
) -> KeelStatus {
    guard(|| {
        let (out, name) = (Out::new(kind, "kind")?, text(name, name_length, "name")?);
        if let Some(knowledge) = KNOWLEDGE.optional(knowledge)? {
            let events = rules::outline(&knowledge)?.events;
            let declared = || events.iter().map(|event| &*event.name);
            if !declared().any(|event| names::same(event, name)) {
                refuse!(NotFound, "the rules have no event `{name}`{}", names::hint(name, declared()));
            }
        }
        out.set(rules::event_kind(name).0)
    })
}
