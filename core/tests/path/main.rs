//! Paths, through the core's public API.

mod areas;
mod cache;
mod entry_costs;
mod index;
mod maps;
mod oracle;
mod order;
mod profiles;
mod properties;
mod routes;
mod state;
