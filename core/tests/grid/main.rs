//! Grids, through the core's public API.

mod cases;
mod oracle;
mod properties;
