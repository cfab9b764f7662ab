//! Grids, through the core's public API.

mod cases;
mod files;
mod oracle;
mod part;
mod properties;
