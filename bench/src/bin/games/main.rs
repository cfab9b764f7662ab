//! How the sample games' time and memory grow with their size, in the core alone.
//!
//! `$KEEL_CAMPAIGNS` is a folder in which `large-campaign` has written `1335` and `13350`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use keel_bench::{Report, count_allocations, seconds};
use keel_core::base::{Diagnostics, NamedBytes, Result, threads};
use keel_core::knowledge::Pipeline;
use keel_core::map::{Map, MapOptions};
use keel_core::path::Pathfinder;
use keel_core::rules::MAP_PART;
use keel_core::runtime::{Phase, Runtime, StepKind, WorldOptions};
use keel_core::table::Shared;

const COLONY_TICKS: u64 = 1300;
const CAMPAIGN_TICKS: u64 = 3 * 365 * 24;

struct Game {
    sources: Vec<Vec<NamedBytes>>,
    map: Option<Vec<NamedBytes>>,
    grid_side: Option<u32>,
    ticks: u64,
}

/// The seconds of a game's ticks, and the most bytes that it held from its build to its end.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: usize,
}

fn main() -> Result<ExitCode> {
    let campaigns = PathBuf::from(std::env::var_os("KEEL_CAMPAIGNS").expect("run `cargo xtask bench games`"));
    threads::set_limit(1);
    let mut report = Report::new("Whole games at ten times the size, in the core alone");
    let colony = Game::colony(3000, 300, 128)?.cost()?;
    let [crowded, wide] = [Game::colony(30_000, 300, 128)?.cost()?, Game::colony(30_000, 3000, 405)?.cost()?];
    compare(&mut report, "The colony, from 3,000 to 30,000 creatures on the same tiles", colony, crowded);
    compare(&mut report, "The same, with ten times the tiles and bushes too", colony, wide);
    let campaign = |provinces: &str| Game::campaign(&campaigns.join(provinces))?.cost();
    let title = "Eight Crowns, from 1,335 to 13,350 provinces, with countries and armies";
    compare(&mut report, title, campaign("1335")?, campaign("13350")?);
    Ok(report.finish())
}

fn compare(report: &mut Report, title: &str, small: Cost, large: Cost) {
    let text = |cost: Cost| format!("{:.2} s and {:.1} MB", cost.seconds, cost.bytes as f64 / 1e6);
    report.figure(title, format!("{}, then {}", text(small), text(large)));
    report.at_most("  times the time", large.seconds / small.seconds, 13.0);
    report.at_most("  times the memory", large.bytes as f64 / small.bytes as f64, 13.0);
}

impl Game {
    fn colony(creatures: u32, bushes: u32, side: u32) -> Result<Self> {
        let size = format!(r#"{{"Colony": {{"Founders": {creatures}, "Bushes": {bushes}}}}}"#);
        let data = keel_files::read_folder(Path::new("examples/colony/data"), |_| true)?;
        let sources = vec![data, vec![NamedBytes::new("size.json", size)]];
        Ok(Self { sources, map: None, grid_side: Some(side), ticks: COLONY_TICKS })
    }

    fn campaign(folder: &Path) -> Result<Self> {
        let sources = vec![keel_files::read_folder(&folder.join("data"), |_| true)?];
        Ok(Self {
            sources,
            map: Some(keel_files::read_map(&folder.join("map"))?),
            grid_side: None,
            ticks: CAMPAIGN_TICKS,
        })
    }

    fn cost(&self) -> Result<Cost> {
        let (seconds, heap) = count_allocations(|| self.play());
        Ok(Cost { seconds: seconds?, bytes: heap.peak_bytes })
    }

    /// Gives the seconds of the ticks.
    fn play(&self) -> Result<f64> {
        let (mut pipeline, mut diagnostics) = (Pipeline::new(), Diagnostics::default());
        for (index, files) in self.sources.iter().enumerate() {
            pipeline.add_source(&format!("source {index}"), files.clone());
        }
        let knowledge = Some(Arc::new(pipeline.build(&mut diagnostics)?));
        let mut runtime = Runtime::new();
        runtime.start()?;
        let grid_size = self.grid_side.map(|side| [side; 2]);
        let options = WorldOptions { knowledge: knowledge.clone(), seed: 1, grid_size, ..WorldOptions::default() };
        let world = runtime.create_world(options)?;
        if let Some(files) = &self.map {
            let map = Map::load(files, &MapOptions { knowledge, ..MapOptions::default() }, &mut diagnostics)?;
            runtime.world_mut(world)?.adopt(MAP_PART, &Shared::new(Pathfinder::new(map)))?;
        }
        runtime.begin_phase(Phase::AfterUpdate, 0)?;
        pull(&mut runtime);
        let mut spent = 0.0;
        for _ in 0..self.ticks {
            runtime.begin_ticks(world, 1)?;
            spent += seconds(|| pull(&mut runtime));
            runtime.world_mut(world)?.drain_events(usize::MAX, usize::MAX).for_each(drop);
        }
        Ok(spent)
    }
}

fn pull(runtime: &mut Runtime) {
    while let Some(step) = runtime.next_step() {
        let is_fault = matches!(step.kind, StepKind::Failed | StepKind::Log);
        assert!(!is_fault, "{}", String::from_utf8_lossy(runtime.step_bytes().unwrap_or_default()));
    }
}
