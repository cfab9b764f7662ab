//! Paths beside a flat-array A*, Godot's `AStar2D`, and the `pathfinding` and `fast_paths` crates.
//!
//! Names of sections as arguments run only those. `large-fast-paths` takes minutes, and runs only if named.

mod crates;
mod details;
mod first_play;
mod flat;
mod godot;
mod runner;
mod workloads;

use std::process::ExitCode;

use keel_bench::Report;
use keel_core::base::{Result, threads};
use keel_core::path::Acceleration;
use keel_core::refuse;
use keel_mapgen::{GeneratedMap, Plan};

use crates::FastPaths;
use runner::{Runner, settings};
use workloads::Workload;

const SECTIONS: [&str; 11] = [
    "near",
    "far",
    "in-turn",
    "terrain",
    "rounds",
    "uniform",
    "land",
    "countries",
    "details",
    "large",
    "large-fast-paths",
];

/// The same land as the benchmark's map, with seas for the land profile to keep off.
const SMALL: Plan = Plan { sea_percent: 20, ..Plan::BENCHMARK };
const LARGE: Plan = Plan { width: 11_264, height: 4096, provinces: 133_500, ..SMALL };

/// How many times as fast as each peer Keel should be.
#[derive(Clone, Copy, Default)]
struct Goals {
    godot: Option<f64>,
    pathfinding: Option<f64>,
    fast_paths: Option<f64>,
    preparation: Option<f64>,
}

struct Bench {
    report: Report,
}

impl Bench {
    fn ratio(&mut self, what: &str, ratio: f64, goal: Option<f64>) {
        match goal {
            Some(goal) => self.report.at_least(what, ratio, goal),
            None => self.report.figure(what, format!("{ratio:.2}")),
        }
    }

    /// Keel prepares for its first traveller beforehand. All later preparation is its own doing, and is timed.
    fn compare(&mut self, title: &str, workload: &Workload<'_>, with_fast_paths: bool, goals: Goals) -> Result<()> {
        println!("\n {title}");
        let fresh = || Runner::new(workload, settings(Acceleration::Automatic));
        let mut runner = fresh();
        let preparation = runner.prepare().min(fresh().prepare());
        let mut fast_paths = with_fast_paths.then(|| FastPaths::prepare(workload));

        // The contestants take turns, so that a slow spell hits them all.
        let [mut keel, mut godot, mut pathfinding, mut contracted] = [f64::INFINITY; 4];
        for _ in 0..2 {
            godot = godot.min(godot::play(workload, 1)?);
            pathfinding = pathfinding.min(crates::pathfinding(workload)?);
            keel = keel.min(runner.best(2)?);
            contracted = fast_paths.iter_mut().flat_map(|peer| [peer.play(), peer.play()]).fold(contracted, f64::min);
        }
        let counts = runner.finder.statistics();
        self.report.time("Keel: preparation", preparation);
        self.report.time("Keel: a query", keel);
        self.report.figure("Keel: provinces expanded in a query", counts.explored / counts.searches);
        self.report.time("AStar2D: a query", godot);
        self.ratio("times as fast as AStar2D", godot / keel, goals.godot);
        self.report.time("pathfinding: a query", pathfinding);
        self.ratio("times as fast as pathfinding", pathfinding / keel, goals.pathfinding);
        if let Some(peer) = fast_paths {
            self.report.time("fast_paths: preparation", peer.seconds_to_prepare);
            self.report.time("fast_paths: a query", contracted);
            self.ratio("times as fast as fast_paths", contracted / keel, goals.fast_paths);
            self.ratio(
                "times as fast to prepare as fast_paths",
                peer.seconds_to_prepare / preparation,
                goals.preparation,
            );
        }
        Ok(())
    }

    fn run(&mut self, section: &str, world: &GeneratedMap) -> Result<()> {
        let none = Goals::default();
        match section {
            "near" => first_play::near(&mut self.report, world),
            "far" => first_play::far(&mut self.report, world),
            "in-turn" => first_play::in_turn(&mut self.report, world),
            "terrain" => {
                let goals =
                    Goals { godot: Some(20.0), pathfinding: Some(8.0), fast_paths: Some(1.0), preparation: Some(20.0) };
                self.compare("Distance times terrain", &Workload::terrain(world, 1000)?, true, goals)
            }
            "rounds" => {
                let title = "Rounds: 200 provinces get dearer or cheaper, then 200 queries";
                self.compare(title, &Workload::changing_terrain(world, 5)?, false, Goals { godot: Some(10.0), ..none })
            }
            "uniform" => self.compare("Uniform costs", &Workload::uniform(world, 300)?, true, none),
            "land" => {
                self.compare("A land profile with closed borders", &Workload::land(world, None, 500)?, true, none)?;
                let title = "The same in rounds: 200 provinces change hands, then 200 queries";
                self.compare(title, &Workload::land(world, Some(5), workloads::ROUND)?, false, none)
            }
            "countries" => {
                let title = "200 profiles in turn, and 200 provinces change hands after each turn";
                self.compare(title, &Workload::countries(world, false, 5)?, false, none)?;
                let title = "The same, and each profile has its own charges for terrain too";
                self.compare(title, &Workload::countries(world, true, 5)?, false, none)
            }
            "details" => {
                println!("\n Distance times terrain, in detail");
                let workload = Workload::terrain(world, 500)?;
                details::designs(&self.report, &workload)?;
                details::memory(&mut self.report, &workload)?;
                details::default_cap(&mut self.report)?;
                details::other_queries(&self.report, &workload)
            }
            _ => {
                let world = &GeneratedMap::new(LARGE)?;
                let title = "133,500 provinces: distance times terrain";
                self.compare(title, &Workload::terrain(world, 100)?, section == "large-fast-paths", none)?;
                self.compare("133,500 provinces: rounds", &Workload::changing_terrain(world, 1)?, false, none)
            }
        }
    }
}

fn run() -> Result<ExitCode> {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--check").collect();
    if let Some(unknown) = named.iter().find(|name| !SECTIONS.contains(&name.as_str())) {
        refuse!(InvalidArgument, "`{unknown}` is none of the sections {}", SECTIONS.join(", "));
    }
    threads::set_limit(1);
    let mut bench = Bench { report: Report::new("Paths on 13,350 provinces: one thread, cache off") };
    let world = GeneratedMap::new(SMALL)?;
    let is_wanted =
        |section: &&str| named.iter().any(|name| name == section) || named.is_empty() && *section != "large-fast-paths";
    SECTIONS.into_iter().filter(is_wanted).try_for_each(|section| bench.run(section, &world))?;
    Ok(bench.report.finish())
}

fn main() -> ExitCode {
    run().unwrap_or_else(|refusal| {
        eprintln!("error: {refusal}");
        ExitCode::FAILURE
    })
}
