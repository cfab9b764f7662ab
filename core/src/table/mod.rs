//! Rows with stable ids, and typed columns.
