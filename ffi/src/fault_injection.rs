//! An export that only test builds have, since no real call should ever panic.

use crate::abi::KeelStatus;
use crate::table::{KeelTable, TABLES};

/// Panics in the middle of a call on a table.
#[unsafe(no_mangle)]
pub extern "C" fn keel_test_panic(table: KeelTable) -> KeelStatus {
    TABLES.with(table, |_| panic!("planted by a test"))
}
