//! Exact paths over a map.
//!
//! One search, in [`search`], gives every answer and is the only place that knows the [`order`] of
//! paths. The [`index`] only hands it lower bounds, so it can change how long a query takes and
//! never what comes back.

mod areas;
mod cache;
mod charges;
mod errand;
mod flood;
mod index;
mod order;
mod patch;
mod pathfinder;
mod pricing;
mod profiles;
mod request;
mod routes;
mod rules;
mod search;
mod state;
mod tables;

pub use areas::{NO_ROUTE, Reached};
pub use charges::Charge;
pub use order::tie_break;
pub use pathfinder::{Acceleration, Pathfinder, Settings, Statistics};
pub use profiles::{DEFAULT_PROFILE, MOST_PROFILES, ProfileId};
pub use request::{Options, PricedStep, Request, Route, Status, Verdict};
pub use rules::{Basis, ProfileOptions};
