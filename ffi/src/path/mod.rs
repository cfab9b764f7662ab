//! Paths over a map: profiles, queries, and the cache and index behind them.

mod areas;
mod profiles;
mod request;
mod routes;
mod settings;

pub use areas::*;
pub use profiles::*;
pub use request::*;
pub use routes::*;
pub use settings::*;
