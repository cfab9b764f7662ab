//! Rows with stable ids and typed columns, and the store that holds them.
//!
//! A [`Table`] is the storage. A [`Part`] is a table on its own, a map or a population, and lies in a [`Store`]: its
//! world's, or one of its own. A [`TableRef`] is what hosts call: one table of a part, behind its store's lock.

mod arithmetic;
mod changes;
mod collections;
mod column;
mod direct;
mod edits;
mod handle;
mod host;
mod kernel;
mod keyed;
mod links;
mod load;
mod operand;
mod operations;
mod rows;
mod schema;
mod state;
mod storage;
mod store;
mod transfer;
mod translate;
mod values;

pub use arithmetic::Operation;
pub use changes::RowChanges;
pub use collections::{LONGEST_TEXT, ListEdit, MOST_ITEMS, MapEdit};
pub(crate) use column::Cells;
pub use column::{ColumnId, ColumnType};
pub(crate) use direct::{CELL_FOLLOWER, ID_FOLLOWER};
pub use handle::{ColumnOptions, FirstValue, ItemOptions, TableRef};
pub use host::Part;
pub use operand::Operand;
pub use rows::{MOST_ROWS, Selection};
pub use schema::{ColumnSpec, ItemType, Target};
pub(crate) use storage::check_cells;
pub use storage::{MOST_CELLS, MOST_COLUMNS, Table};
pub use store::{
    Loan, MOST_PARTS, Membership, Parts, ReadGuard, Reload, Shared, Store, StoreView, ViewSource, WriteGuard,
};
pub(crate) use store::{PartHandles, Reloading, SetAside};
pub use transfer::TableReader;
pub use values::{Values, ValuesMut};
