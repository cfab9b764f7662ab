//! What scripts ask of a world's rules, and what the rules tell them.

mod actions;
mod cell_history;
mod drawing;
mod events;
mod explanations;
mod formulas;
mod grids;
mod pages;
mod values;

pub use drawing::Buffers;
pub use events::{RuleEvent, RuleEvents};
pub use explanations::use_translation_server;

use godot::global::{print, push_error};
use godot::prelude::*;
use keel_core::base::{Diagnostic, Result};
use keel_core::runtime::World;

use crate::bridge::text;
use crate::runtime::{KeelWorld, WorldRef};

/// Logs a fault or a `print`. A game that has turned off the logging of refusals has no other way to see these.
pub fn log_report(report: &Diagnostic) {
    match report.code {
        "print" => print(vslice![text(&report.message)]),
        _ => push_error(vslice![text(format!("Keel: {:#}: {}", report.place, report.message))]),
    }
}

impl KeelWorld {
    pub fn ask<T>(&self, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        self.world.ask(work)
    }
}

impl WorldRef {
    /// Runs work on the rules, and logs its faults and prints at once, so that they have the script's backtrace.
    pub fn ask<T>(&self, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        let mut reports = Vec::new();
        let result = self.with(|world| {
            let result = work(world);
            reports.extend(std::iter::from_fn(|| world.take_report()));
            result
        });
        reports.iter().for_each(log_report);
        result
    }
}
