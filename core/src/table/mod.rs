//! Rows with stable ids, and typed columns.
//!
//! A [`Table`] is the storage. A [`TableRef`] is what hosts call: one table of a [`TableHost`],
//! which is a table on its own, a map or a population.

mod arithmetic;
mod column;
mod host;
mod kernel;
mod keyed;
mod operand;
mod operations;
mod rows;
mod state;
mod storage;
mod transfer;
mod values;

pub use arithmetic::Operation;
pub use column::{ColumnId, ColumnType};
pub use host::{TableHost, TableRef};
pub use operand::Operand;
pub use rows::MOST_ROWS;
pub use storage::{MOST_CELLS, MOST_COLUMNS, Table};
pub use transfer::TableReader;
pub use values::{Values, ValuesMut};
