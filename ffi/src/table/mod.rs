//! Tables: their life, and their rows.

mod cells;
mod collections;
mod columns;
mod operations;

pub use cells::*;
pub use collections::*;
pub use columns::*;
pub use operations::*;

use keel_core::base::Result;
use keel_core::refuse;
use keel_core::table::{Part, Selection, Shared, Table, TableRef};

use crate::abi::{Buffer, KeelStatus, Object, Out, OutStruct, Outcome, Registry, chosen_rows, growable, guard};
use crate::runtime::with_world;

/// Rows with stable ids, and typed columns. Provinces, countries and agents are tables too.
pub type KeelTable = u64;

pub(crate) static TABLES: Registry<TableRef> = Registry::new(0x02, "table");

impl Object for TableRef {
    fn has_ended(&self) -> bool {
        TableRef::has_ended(self)
    }

    fn is_poisoned(&self) -> bool {
        TableRef::is_poisoned(self)
    }

    fn end(&self) -> Result<()> {
        self.own()?.end_alone()
    }
}

/// The handle of a map's or a population's table: the same each time, and stale when its host ends.
pub(crate) fn table_handle<T: Part>(host: &Shared<T>, slot: u32) -> Outcome<KeelTable> {
    TABLES.insert_part((host.identity(), slot), || TableRef::of(host, slot))
}

/// A row that is gone is passed over, and reads as zero, instead of refusing the call.
pub const KEEL_ROWS_SKIP_GONE: u32 = 1;
/// The array of a write holds one value, which every row gets.
pub const KEEL_ROWS_ONE_VALUE: u32 = 2;

/// The rows of a bulk call that takes `KEEL_ROWS_SKIP_GONE`.
unsafe fn selection<'a>(rows: *const u32, row_count: usize, flags: u32) -> Outcome<Selection<'a>> {
    if flags & !KEEL_ROWS_SKIP_GONE != 0 {
        refuse!(InvalidArgument, "this call does not take the flags {:#x}", flags & !KEEL_ROWS_SKIP_GONE);
    }
    Ok(Selection { ids: chosen_rows(rows, row_count, "rows")?, skip_gone: flags != 0 })
}

/// The size of a table.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelTableInfo {
    /// `sizeof(KeelTableInfo)`.
    pub struct_size: u32,
    /// How many rows there are.
    pub row_count: u32,
    /// How many columns there are; their ids run from 1 to this. It counts those that a reload has dropped, whose ids
    /// give `KEEL_ERROR_NOT_FOUND`.
    pub column_count: u32,
}

growable!(KeelTableInfo);

/// Makes an empty table, which the caller destroys unless a world adopts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_create(table: *mut KeelTable) -> KeelStatus {
    guard(|| Out::new(table, "table")?.set(TABLES.insert(TableRef::new(Shared::new(Table::default())))?))
}

/// Destroys a table. `KEEL_ERROR_WRONG_STATE` if it belongs to a world, a map or a population.
#[unsafe(no_mangle)]
pub extern "C" fn keel_table_destroy(table: KeelTable) -> KeelStatus {
    TABLES.destroy(table)
}

/// The numbers of rows and columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_get_info(table: KeelTable, info: *mut KeelTableInfo) -> KeelStatus {
    TABLES.with(table, |table| {
        let (rows, columns) = table.inspect(|table| Ok((table.ids().len(), table.column_count())))?;
        OutStruct::new(info, "info")?.set(KeelTableInfo {
            row_count: rows as u32,
            column_count: columns as u32,
            ..Default::default()
        })
    })
}

/// Appends `count` rows of first values, whose ids are `first_row`, which may be null, and those that follow it.
/// Ids are never reused. `KEEL_ERROR_WRONG_STATE` for the table of a map or a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_add_rows(table: KeelTable, count: usize, first_row: *mut u32) -> KeelStatus {
    TABLES.with(table, |table| Out::optional(first_row).set(table.add_rows(count)?.start))
}

/// Removes some rows, or `KEEL_ALL_ROWS`; none if one is refused. The last row in storage order takes the
/// place of each. Links to them become 0, or take their own rows along. Any `on remove` rules run first.
/// `KEEL_ERROR_WRONG_STATE` for the table of a map or a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_remove_rows(table: KeelTable, rows: *const u32, row_count: usize) -> KeelStatus {
    keel_table_remove_rows_with(table, rows, row_count, 0)
}

/// As `keel_table_remove_rows`, with `KEEL_ROWS_SKIP_GONE` or 0 for `flags`. With the flag, rows go in order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_remove_rows_with(
    table: KeelTable,
    rows: *const u32,
    row_count: usize,
    flags: u32,
) -> KeelStatus {
    let mut hooked = None;
    let status = TABLES.with(table, |table| {
        let rows = selection(rows, row_count, flags)?;
        hooked = table.has_remove_hooks().then(|| (table.clone(), rows));
        if hooked.is_some() { Ok(()) } else { Ok(table.remove_selected(rows)?) }
    });
    hooked.map_or(status, |(table, rows)| {
        with_world(table.store_tag(), |runtime, world| Ok(runtime.world_mut(world)?.remove_rows(&table, rows)?))
    })
}

/// The ids of all rows, in storage order: the order of a read or a write of a whole column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_list_rows(
    table: KeelTable,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let buffer = Buffer::new(buffer, capacity, needed)?;
        table.inspect(|table| Ok(buffer.set(table.ids())))?
    })
}
