//! Paths over a [`KeelMap`](crate::map::KeelMap): profiles, queries and their answers.

mod area;
mod profiles;
mod queries;
mod query;
mod route;
mod tuning;

pub fn enums() -> Vec<crate::bridge::enums::Declaration> {
    vec![route::Status::declaration(), profiles::ChargeBasis::declaration(), tuning::Acceleration::declaration()]
}
