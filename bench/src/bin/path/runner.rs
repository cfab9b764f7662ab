//! Runs a workload on Keel: one thread, cache off, the full route returned and its cost checked.

use keel_bench::seconds;
use keel_core::base::Result;
use keel_core::base::codec::{Losses, Snapshot, State, StateWriter};
use keel_core::path::{Acceleration, Pathfinder, Request, Route, Settings};

use crate::workloads::{Query, Workload};

pub fn settings(acceleration: Acceleration) -> Settings {
    Settings { acceleration, cache_capacity: 0, ..Settings::default() }
}

pub struct Runner<'a> {
    workload: &'a Workload<'a>,
    pub finder: Pathfinder,
    start: Snapshot,
    route: Route,
}

impl<'a> Runner<'a> {
    /// Nothing is prepared.
    pub fn new(workload: &'a Workload<'a>, settings: Settings) -> Self {
        let (mut finder, mut start) = (workload.finder.clone(), Snapshot::default());
        finder.configure(settings);
        finder.write_state(&mut StateWriter::to_snapshot(&mut start));
        Self { workload, finder, start, route: Route::default() }
    }

    /// The seconds that it takes to prepare for the first traveller.
    pub fn prepare(&self) -> f64 {
        seconds(|| self.finder.prepare(self.workload.travellers[0].profile, None).expect("the profile exists"))
    }

    /// Plays every round, edits and all, and shows `each` the seconds of every call. Then rolls back.
    pub fn play_timing(&mut self, mut each: impl FnMut(f64)) -> Result<()> {
        for round in &self.workload.rounds {
            each(seconds(|| round.apply(&mut self.finder.map).expect("the edits are valid")));
            round.queries.iter().for_each(|query| each(seconds(|| self.answer(query))));
        }
        self.roll_back()
    }

    /// The seconds for each query, with its share of the edits and of any preparation that it set off.
    pub fn play(&mut self) -> Result<f64> {
        let mut total = 0.0;
        // Reading the clock takes a tenth as long as a short query, so whole rounds are timed.
        for round in &self.workload.rounds {
            total += seconds(|| {
                round.apply(&mut self.finder.map).expect("the edits are valid");
                round.queries.iter().for_each(|query| self.answer(query));
            });
        }
        self.roll_back()?;
        Ok(total / self.workload.queries().count() as f64)
    }

    fn answer(&mut self, query: &Query) {
        let request = Request::new(query.start, query.goal, self.workload.travellers[query.traveller].profile);
        self.finder.find_path(&request, &mut self.route).expect("the request is valid");
        assert_eq!((self.route.cost, self.route.provinces.last()), (query.cost, Some(&query.goal)));
    }

    fn roll_back(&mut self) -> Result<()> {
        self.finder.read_state(self.start.reader(), &mut Losses::default())
    }

    /// The best of several plays.
    pub fn best(&mut self, plays: usize) -> Result<f64> {
        (0..plays).try_fold(f64::INFINITY, |best, _| Ok(best.min(self.play()?)))
    }
}
