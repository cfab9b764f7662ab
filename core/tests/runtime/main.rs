//! Subsystems, worlds, saves and replays, driven as a host drives them.

mod data_changes;
mod determinism;
mod diffs;
mod game;
mod modes;
mod passes;
mod patches;
mod replays;
mod requests;
mod saves;
mod self_test;
mod subsystems;
mod tick_parts;
mod traffic;
mod whole;

use keel_core::base::{ErrorKind, Result};
use keel_core::runtime::{Phase, Runtime, Scope, Step, StepKind, Steps, SubsystemOptions, WorldId, WorldOptions};

/// Checks a refusal's exact kind, and that its sentence holds `cause`.
#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let refusal = result.err().expect("the call should be refused");
    assert!(refusal.kind() == kind && refusal.message().contains(cause), "{refusal:?}");
}

fn system(name: &str, needs: &[&str], steps: &[StepKind]) -> SubsystemOptions {
    let dependencies = needs.iter().map(|&name| name.into()).collect();
    SubsystemOptions { name: name.into(), dependencies, steps: Steps::of(steps), ..Default::default() }
}

fn global(name: &str, needs: &[&str], steps: &[StepKind]) -> SubsystemOptions {
    SubsystemOptions { scope: Scope::Global, ..system(name, needs, steps) }
}

fn named(name: &str) -> WorldOptions {
    WorldOptions { name: name.into(), ..Default::default() }
}

fn registered(subsystems: impl IntoIterator<Item = SubsystemOptions>) -> Runtime {
    let mut runtime = Runtime::new();
    subsystems.into_iter().for_each(|options| _ = runtime.add_subsystem(options).unwrap());
    runtime
}

/// A runtime with one world, whose subsystems have started.
fn running(subsystems: impl IntoIterator<Item = SubsystemOptions>) -> (Runtime, WorldId) {
    let mut runtime = registered(subsystems);
    runtime.start().unwrap();
    let world = runtime.create_world(named("One")).unwrap();
    pull(&mut runtime);
    (runtime, world)
}

/// Pulls every step through `run`, and lists them as `Kind Subsystem@world #subject "bytes"`, without what is zero.
fn pull_with(runtime: &mut Runtime, mut run: impl FnMut(&mut Runtime, Step)) -> Vec<String> {
    let mut lines = Vec::new();
    while let Some(step) = runtime.next_step() {
        let name = runtime.subsystems().get(step.subsystem).map(|found| format!(" {}", found.options.name));
        let bytes = String::from_utf8_lossy(runtime.step_bytes().unwrap());
        let shown = |wanted: bool, text: String| if wanted { text } else { String::new() };
        lines.push(format!(
            "{:?}{}{}{}{}",
            step.kind,
            name.unwrap_or_default(),
            shown(step.world.0 > 1, format!("@{}", step.world.0)),
            shown(step.subject != 0, format!(" #{}", step.subject)),
            shown(!bytes.is_empty() && runtime.step_file().is_err(), format!(": {bytes}")),
        ));
        run(runtime, step);
    }
    lines
}

fn pull(runtime: &mut Runtime) -> Vec<String> {
    pull_with(runtime, |_, _| {})
}

/// The time of so many ticks at the default rate.
const fn time_of(ticks: u64) -> u64 {
    (ticks * 1_000_000_000).div_ceil(24)
}

fn update(runtime: &mut Runtime, ticks: u64) -> &mut Runtime {
    runtime.begin_phase(Phase::OnUpdate, time_of(ticks)).unwrap();
    runtime
}

fn ticks(runtime: &mut Runtime, world: WorldId, count: u64) -> &mut Runtime {
    runtime.begin_ticks(world, count).unwrap();
    runtime
}
