//! What each rule costs.

use keel_core::rules::{RuleProfile, Value};

use super::values::give;
use super::{KeelRuleValue, with_rules};
use crate::abi::{Buffer, KeelStatus, flag};
use crate::runtime::KeelWorld;

/// Starts or stops timing the rules. Either clears the profile; runs and rows are always counted.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_time_rules(world: KeelWorld, on: u32) -> KeelStatus {
    with_rules(world, |world| Ok(world.time_rules(flag(on).then_some(keel_files::nanoseconds))?))
}

fn record(rule: RuleProfile) -> Value {
    let count = |count: u64| Value::Int(count as i64);
    Value::record([
        ("name", rule.name.into()),
        ("file", Value::from(&*rule.place.file)),
        ("line", count(rule.place.line.into())),
        ("runs", count(rule.runs)),
        ("rows", count(rule.rows)),
        ("rows_one_by_one", count(rule.rows_one_by_one)),
        ("nanoseconds", count(rule.nanoseconds)),
        ("is_on_blocks", Value::Bool(rule.is_on_blocks)),
        ("reason", rule.reason.into()),
    ])
}

/// What each rule has cost, in the order that they run: a list of maps of `name`, `file`, `line`, `runs`, `rows`,
/// `rows_one_by_one`, `nanoseconds`, `is_on_blocks` and `reason`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_rule_profile(
    world: KeelWorld,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        give(Buffer::new(buffer, capacity, needed)?, &Value::List(world.profile()?.into_iter().map(record).collect()))
    })
}
