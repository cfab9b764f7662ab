//! Explanations for the interface. Each is a map whose keys `docs/rules-in-hosts.md` lists.

use std::ffi::c_char;

use keel_core::refuse;
use keel_core::rules::Value;

use super::values::{give, named, ordered};
use super::{KeelArgument, KeelRuleValue, with_rules};
use crate::abi::{Buffer, KeelStatus, text};
use crate::runtime::KeelWorld;

/// Whether a player's action would be allowed now: a map of `allowed`, `requirements`, and the `text` of the unmet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_explain_action(
    world: KeelWorld,
    player: u32,
    action: *const c_char,
    action_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, action) = (Buffer::new(buffer, capacity, needed)?, text(action, action_length, "action")?);
        give(out, &world.requirements(player, action, &ordered(arguments, argument_count, stride)?)?)
    })
}

/// What a player's action would change, without changing it: a map of `text`, `changes`, `is_random`, `allowed` and
/// `requirements`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_preview_action(
    world: KeelWorld,
    player: u32,
    action: *const c_char,
    action_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, action) = (Buffer::new(buffer, capacity, needed)?, text(action, action_length, "action")?);
        give(out, &world.preview_action(player, action, &ordered(arguments, argument_count, stride)?)?)
    })
}

/// What statements would change, without changing it: a map of `text`, `changes` and `is_random`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_preview(
    world: KeelWorld,
    statements: *const c_char,
    statements_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, arguments) = (Buffer::new(buffer, capacity, needed)?, named(arguments, argument_count, stride)?);
        give(out, &world.preview(text(statements, statements_length, "statements")?, &arguments)?)
    })
}

/// A row's stat broken down: a map of `text`, `value`, `base`, `min`, `max` and `modifiers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_explain_stat(
    world: KeelWorld,
    table: *const c_char,
    table_length: usize,
    row: u32,
    stat: *const c_char,
    stat_length: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, table) = (Buffer::new(buffer, capacity, needed)?, text(table, table_length, "table")?);
        give(out, &world.breakdown(table, row, text(stat, stat_length, "stat")?)?)
    })
}

/// Why a rule would or would not fire for a row now: a map of `text`, `fires` and `conditions`. A rule with no table
/// ignores the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_explain_rule(
    world: KeelWorld,
    rule: *const c_char,
    rule_length: usize,
    row: u32,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        give(Buffer::new(buffer, capacity, needed)?, &world.why_rule(text(rule, rule_length, "rule")?, row)?)
    })
}

/// Why a row's machine would or would not take each transition: a map of `text`, `state` and `transitions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_explain_machine(
    world: KeelWorld,
    table: *const c_char,
    table_length: usize,
    row: u32,
    machine: *const c_char,
    machine_length: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, table) = (Buffer::new(buffer, capacity, needed)?, text(table, table_length, "table")?);
        give(out, &world.why_machine(table, row, text(machine, machine_length, "machine")?)?)
    })
}

/// Each write that has changed a stored cell, such as `countries[3].gold`, in the ticks that `keel_world_keep_history`
/// keeps: a map of `text`, `writes`, `since` and `omitted`, as `docs/tools.md` describes. `KEEL_ERROR_WRONG_TYPE` for a
/// formula that is no stored cell; `KEEL_ERROR_WRONG_STATE` if no history is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_explain_cell(
    world: KeelWorld,
    formula: *const c_char,
    formula_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, arguments) = (Buffer::new(buffer, capacity, needed)?, named(arguments, argument_count, stride)?);
        give(out, &world.explain_cell(text(formula, formula_length, "formula")?, &arguments)?)
    })
}

/// Replaces the translations that explanations use, which are no part of the game's state. Each of `arguments` is a
/// text, and its name is the name or the message that it stands for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_set_translations(
    world: KeelWorld,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let mut pairs = Vec::new();
        for (key, value) in named(arguments, argument_count, stride)? {
            let Value::Text(text) = value else { refuse!(WrongType, "the translation of `{key}` is no text") };
            pairs.push((key.to_owned(), text));
        }
        Ok(world.set_translations(pairs)?)
    })
}
