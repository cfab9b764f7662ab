//! Exact paths over a map.
//!
//! [`dijkstra`] is the plain search under the [`order`] of paths. [`astar`] finds the same costs sooner, and [`ties`]
//! then applies that order. The map's centres and the [`index`] only give A* lower [`bounds`], so they can change how
//! long a query takes and never what comes back.

mod areas;
mod astar;
mod bounds;
mod buckets;
mod cache;
mod charges;
mod cost_model;
mod costs;
mod cut_off;
mod dijkstra;
mod entry_costs;
mod index;
mod labels;
mod layout;
mod order;
mod patch;
mod pathfinder;
mod pricing;
mod profiles;
mod query;
mod request;
mod routes;
mod search_graph;
mod state;
mod tables;
mod ties;

pub use areas::{NO_ROUTE, Reached};
pub use charges::Charge;
pub use cost_model::{Basis, ProfileOptions};
pub use entry_costs::EntrySearch;
pub use order::tie_break;
pub use pathfinder::{Acceleration, Pathfinder, Settings, Statistics};
pub use profiles::{DEFAULT_PROFILE, MOST_PROFILES, ProfileId};
pub use request::{Options, PricedStep, Request, Route, Status, Verdict};
