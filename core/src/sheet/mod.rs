//! Tables as people and spreadsheets save them: delimited text, workbooks, and what their cells mean.

mod numbers;
mod split;
mod words;
pub(crate) mod workbook;

pub use numbers::{AMBIGUOUS_NUMBER, Marks, Number, WholeNumbers};
pub use split::{CellKind, Dialect, Row, Sheet, UNCLOSED};
pub use words::{is_failed_formula, truth, without_comment};
