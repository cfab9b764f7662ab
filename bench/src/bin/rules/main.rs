//! Rules beside the same work written by hand. Words on the command line choose among the parts.

mod agents;
mod colony;
mod compiling;
mod economy;
mod events;
mod exact;
mod game;
mod modifiers;
mod opinions;

use std::process::ExitCode;

use keel_bench::Report;

fn main() -> ExitCode {
    let parts = [
        ("economy", economy::small as fn(&mut Report)),
        ("million", economy::large),
        ("rows", economy::others),
        ("compiling", compiling::measure),
        ("modifiers", modifiers::measure),
        ("opinions", opinions::measure),
        ("events", events::triggers),
        ("calls", events::waiting_calls),
        ("agents", agents::machines),
        ("movers", agents::movers),
        ("colony", colony::measure),
    ];
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let mut report = Report::new("Rules");
    for (_, measure) in parts.iter().filter(|part| chosen.is_empty() || chosen.iter().any(|word| word == part.0)) {
        keel_core::base::threads::set_limit(1);
        measure(&mut report);
    }
    report.finish()
}
