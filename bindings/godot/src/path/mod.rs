//! Paths over a [`KeelMap`](crate::map::KeelMap): profiles, queries and their answers.

mod area;
mod profiles;
mod queries;
mod query;
mod route;
mod tuning;
