//! The rules' tables as a debugging tool shows them.

use std::ffi::c_char;

use keel_core::rules::Page;

use super::values::give;
use super::{KeelRuleValue, with_rules};
use crate::abi::{Buffer, KeelStatus, text};
use crate::runtime::KeelWorld;

/// The rules' tables, with `global` first: a list of maps of `name`, the count of `rows`, and the `columns`, each with
/// its `name`, `type` and `kind` (`stored`, `derived`, `stat` or `machine`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_list_tables(
    world: KeelWorld,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| give(Buffer::new(buffer, capacity, needed)?, &world.list_tables()?))
}

/// Up to `count` rows of a table as text, after the `first` that pass `filter`, which is a condition about a row or
/// empty. `order` is empty or a column to sort by, with a `-` before it for the highest first. It gives a map of how
/// many rows it `matches`; the `first`, which is lower if too few rows follow; and the `rows`, each with its `id`
/// and its `cells`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_read_page(
    world: KeelWorld,
    table: *const c_char,
    table_length: usize,
    filter: *const c_char,
    filter_length: usize,
    order: *const c_char,
    order_length: usize,
    first: u32,
    count: u32,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, table) = (Buffer::new(buffer, capacity, needed)?, text(table, table_length, "table")?);
        let (filter, order) = (text(filter, filter_length, "filter")?, text(order, order_length, "order")?);
        give(out, &world.read_page(table, &Page { filter, order, first: first as usize, count: count as usize })?)
    })
}
