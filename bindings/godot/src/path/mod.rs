//! Paths over a [`KeelMap`](crate::map::KeelMap): profiles, queries and their answers.

mod answers;
mod profiles;
mod queries;
mod query;

pub fn enums() -> Vec<crate::bridge::enums::Declaration> {
    vec![answers::Status::declaration(), profiles::ChargeBasis::declaration(), profiles::Acceleration::declaration()]
}
