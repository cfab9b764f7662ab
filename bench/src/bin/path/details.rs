//! Keel's own figures, which no peer has: cold starts, memory, and the other kinds of query.

use keel_bench::{Report, best_of, count_allocations};
use keel_core::base::{Result, threads};
use keel_core::map::{EdgeList, NewEdge};
use keel_core::path::{
    Acceleration, DEFAULT_PROFILE, NO_ROUTE, Options, Pathfinder, Request, Route, Settings, Status, Verdict,
};

use crate::runner::{Runner, settings};
use crate::workloads::{Query, Workload};

/// The designs that the index was chosen among, and what a game that never prepares goes through.
pub fn designs(report: &Report, workload: &Workload<'_>) -> Result<()> {
    report.time("Keel with no index: plain Dijkstra", Runner::new(workload, settings(Acceleration::Off)).play()?);
    let mut landmarks = Runner::new(workload, Settings { landmarks_only: true, ..settings(Acceleration::OnRequest) });
    report.time("Keel with 16 landmarks: preparation", landmarks.prepare());
    report.time("Keel with 16 landmarks: a query", landmarks.best(3)?);

    // Each call's time is its best of three cold starts, which all do the same work.
    let mut calls = vec![f64::INFINITY; workload.queries().count() + workload.rounds.len()];
    let mut unguided = 0;
    for _ in 0..3 {
        let (mut cold, mut call) = (Runner::new(workload, settings(Acceleration::Automatic)), calls.iter_mut());
        cold.play_timing(|seconds| call.next().into_iter().for_each(|best| *best = best.min(seconds)))?;
        unguided = cold.finder.statistics().searches - cold.finder.statistics().guided_searches;
    }
    report.figure("never asked to prepare: queries before the index is ready", unguided);
    report.time("never asked to prepare: the slowest call", calls.into_iter().fold(0.0, f64::max));
    Ok(())
}

pub fn memory(report: &mut Report, workload: &Workload<'_>) -> Result<()> {
    let per_province = |bytes: usize| bytes / workload.finder.map.province_count();
    let mut runner = Runner::new(workload, settings(Acceleration::OnRequest));
    let (played, searching) = count_allocations(|| runner.play());
    played?;
    report.figure("bytes a province, for each thread that searches", per_province(searching.kept_bytes));
    let prepared = count_allocations(|| runner.prepare()).1;
    let clone = runner.finder.clone();
    let further = count_allocations(|| clone.prepare(workload.travellers[0].profile, None)).1;
    report.figure(
        "bytes a province, for the layout and the hierarchy",
        per_province(prepared.kept_bytes - further.kept_bytes),
    );
    report.figure("bytes a province, for each profile or group with an index", per_province(further.kept_bytes));

    for share in [1, 2, 4, 8] {
        let index_memory = runner.finder.statistics().index_bytes / share;
        let capped = Runner::new(workload, Settings { index_memory, ..settings(Acceleration::OnRequest) });
        let peak = count_allocations(|| capped.prepare()).1.peak_bytes;
        let what = format!("peak memory of preparing, as a share of a cap of {} KiB", index_memory >> 10);
        report.at_most(&what, peak as f64 / index_memory as f64, 1.0);
    }

    runner.play()?;
    let (played, steady) = count_allocations(|| runner.play());
    played?;
    report.at_most("allocations in steady queries", steady.count as f64, 0.0);
    Ok(())
}

/// Prepares a map that is too large for the best kind of index under the default cap.
pub fn default_cap(report: &mut Report) -> Result<()> {
    const SIDE: u32 = 1024;
    let mut list = EdgeList::default();
    for id in 1..=SIDE * SIDE {
        let beside = [(id % SIDE != 0).then_some(id + 1), Some(id + SIDE).filter(|&below| below <= SIDE * SIDE)];
        beside.into_iter().flatten().for_each(|other| list.both_ways(NewEdge::border(id, other)));
    }
    let finder = Pathfinder::new(list.build()?);
    let (prepared, taken) = count_allocations(|| finder.prepare(DEFAULT_PROFILE, None));
    prepared?;
    let what = format!(
        "peak memory of preparing 1024 x 1024 provinces, {} MiB, as a share of the cap",
        taken.peak_bytes >> 20
    );
    report.at_most(&what, taken.peak_bytes as f64 / finder.settings().index_memory as f64, 1.0);
    Ok(())
}

pub fn other_queries(report: &Report, workload: &Workload<'_>) -> Result<()> {
    let mut runner = Runner::new(workload, settings(Acceleration::OnRequest));
    runner.prepare();
    let queries: Vec<Query> = workload.queries().copied().take(200).collect();
    let (starts, goals): (Vec<u32>, Vec<u32>) = queries.iter().map(|query| (query.start, query.goal)).unzip();
    let (options, mut route, mut reached) =
        (Options::profile(workload.travellers[0].profile), Route::default(), Vec::new());
    let each = |what: &str, ask: &mut dyn FnMut(Request<'_>) -> Result<()>| {
        let mut requests =
            queries.iter().map(|query| Request { start: query.start, goal: query.goal, options }).cycle();
        let all = || requests.by_ref().take(queries.len()).try_for_each(&mut *ask).expect("the requests are valid");
        report.time(what, best_of(3, all) / queries.len() as f64);
    };
    let (finder, map) = (&runner.finder, &runner.finder.map);
    let neighbours = |id: u32| map.adjacency().outgoing(id - 1).map(|edge| map.adjacency().targets()[edge] + 1);

    each("a route to a neighbour", &mut |request| {
        finder.find_path(&Request { goal: neighbours(request.start).next().unwrap_or(1), ..request }, &mut route)
    });
    let marked: Vec<u32> = (1..=map.province_count() as u32).step_by(map.province_count() / 100).collect();
    let (forbidden, avoided) = marked.split_at(50);
    each("a route with 50 provinces forbidden and 50 avoided", &mut |request| {
        finder.find_path(&Request { options: Options { forbidden, avoided, ..options }, ..request }, &mut route)
    });
    let mut wall = Vec::new();
    each("no route: the goal is walled in by forbidden provinces", &mut |request| {
        wall.clear();
        wall.extend(neighbours(request.goal));
        finder.find_path(&Request { options: Options { forbidden: &wall, ..options }, ..request }, &mut route)?;
        assert!(route.status == Status::NoRoute || route.provinces.len() <= 2);
        Ok(())
    });
    each("a route under a callback", &mut |request| {
        finder.find_priced(request.start, &[request.goal], &options, |step| Verdict::Cost(step.cost), &mut route)
    });
    each("the nearest of 10 goals", &mut |request| {
        finder.find_nearest(request.start, &goals[..10], &options, &mut route)
    });
    each("a flow field over the whole map", &mut |request| finder.flow_field(request.goal, &options, &mut reached));

    let mut costs = [NO_ROUTE; 400];
    let table = || finder.cost_table(&starts[..20], &goals[..20], &options, &mut costs).expect("the table fits");
    report.time("a cost table of 20 by 20", best_of(3, table));

    let mut routes = vec![Route::default(); queries.len()];
    let request = |index: usize| Request { start: starts[index], goal: goals[index], options };
    threads::set_limit(0);
    let batch = best_of(20, || finder.find_paths(request, &mut routes).expect("the requests are valid"));
    report.time(&format!("a route in a batch on {} threads", threads::count()), batch / queries.len() as f64);
    threads::set_limit(1);

    runner.finder.configure(Settings::default());
    each("a route from the cache", &mut |request| runner.finder.find_path(&request, &mut route));
    Ok(())
}
