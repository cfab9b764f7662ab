//! The suite that takes each package as a user would, outside the checkout.

mod command;
mod engines;
mod outside;
mod sdk;

use anyhow::Result;

use crate::steps::{self, NamedCheck};

const STEPS: [NamedCheck; 6] = [
    ("sdk", sdk::from_archives),
    ("unity", engines::unity),
    ("godot", engines::godot),
    ("command", command::from_archives),
    ("cargo-install", command::from_git),
    ("fetch-content", sdk::from_git),
];

pub fn test(only: Option<&str>) -> Result<()> {
    steps::run(&STEPS, only)
}
