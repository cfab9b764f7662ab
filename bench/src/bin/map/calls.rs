//! What a running game asks of its map.

use std::hint::black_box;

use keel_bench::{Report, best_of, count_allocations};
use keel_core::base::codec::{Losses, Snapshot, State, StateWriter};
use keel_core::base::hash::Hasher;
use keel_core::base::{Fixed, Random, Result};
use keel_core::map::{Colour, Crossing, EdgeList, Holding, Map, ProvinceField};
use keel_mapgen::GeneratedMap;

const ROUNDS: usize = 200;
const COUNTRIES: u32 = 200;
const BATCH: usize = 200;

fn snapshot(map: &Map, snapshot: &mut Snapshot) {
    map.write_state(&mut StateWriter::to_snapshot(snapshot));
}

pub fn run(mut map: Map, generated: &GeneratedMap, report: &mut Report) -> Result<()> {
    report_memory(&map, report)?;
    (0..COUNTRIES).try_for_each(|tag| map.add_country(&tag.to_string(), Colour::default()).map(drop))?;
    map.write_field(ProvinceField::Owner, None, generated.regions(COUNTRIES, 1)[..].into())?;
    let (mut random, count) = (Random::new(1), map.province_count());
    let mut draw = |bound: usize| Vec::from_iter((0..BATCH).map(|_| 1 + random.below(bound as u64) as u32));
    let (provinces, conquerors) = (draw(count), draw(COUNTRIES as usize));
    let pixels =
        Vec::from_iter(draw(generated.plan.width as usize).into_iter().zip(draw(generated.plan.height as usize)));
    let pairs = Vec::from_iter(draw(generated.pairs.len()).into_iter().map(|at| generated.pairs[at as usize - 1]));
    let (mut ids, mut owners) = (vec![0; count], vec![0u16; count]);
    let (mut at_peace, mut at_war) = (Snapshot::default(), Snapshot::default());
    snapshot(&map, &mut at_peace);

    let mut allocations = 0;
    let mut measure = |what: &str, calls: usize, work: &mut dyn FnMut() -> Result<()>| {
        work()?;
        let (result, heap) = count_allocations(&mut *work);
        allocations += heap.count;
        report.time(what, best_of(ROUNDS, work) / calls as f64);
        result
    };
    measure("an adjacency test", BATCH, &mut || {
        pairs.iter().try_for_each(|&(a, b)| map.find_edge(a, b, Crossing::Passable).map(|edge| _ = black_box(edge)))
    })?;
    measure("the province at a pixel", BATCH, &mut || {
        pixels.iter().try_for_each(|&(x, y)| map.province_at_pixel(x.into(), y.into()).map(|id| _ = black_box(id)))
    })?;
    measure("listing a country's provinces (67 on average)", COUNTRIES as usize, &mut || {
        (1..=COUNTRIES as u16).try_for_each(|country| map.copy_holdings(country, Holding::Owned, &mut ids).map(drop))
    })?;
    measure("reading every owner", 1, &mut || map.read_field(ProvinceField::Owner, None, (&mut owners[..]).into()))?;

    let turns = [conquerors.clone(), conquerors.iter().map(|id| id % COUNTRIES + 1).collect()];
    measure("200 conquests, their events and the list of changes", turns.len(), &mut || {
        turns.iter().try_for_each(|turn| {
            let before = map.revision();
            map.write_field(ProvinceField::Owner, Some(&provinces), turn[..].into())?;
            black_box((map.provinces_changed_since(before).count(), map.events().drain(usize::MAX).last()));
            Ok(())
        })
    })?;
    measure("hashing the state", 1, &mut || {
        let mut hasher = Hasher::new();
        map.write_state(&mut StateWriter::to_hash(&mut hasher));
        black_box(hasher.digest());
        Ok(())
    })?;
    measure("a snapshot", 1, &mut || {
        snapshot(&map, &mut at_war);
        Ok(())
    })?;
    measure("a rollback over 200 conquests", 2, &mut || {
        [&at_peace, &at_war].iter().try_for_each(|state| map.read_state(state.reader(), &mut Losses::default()))
    })?;
    report.at_most("allocations in all of these", allocations as f64, 0.0);
    report.figure("the state", format_args!("{} bytes", at_war.to_bytes()?.len()));
    Ok(())
}

/// The same graph with no image, when new and once every record of changes has been allocated.
fn report_memory(scanned: &Map, report: &Report) -> Result<()> {
    let build = || EdgeList::one_way(scanned.edges().map(|edge| (edge.from, edge.to, edge.length))).build();
    let edited = || {
        let mut map = build()?;
        map.set(ProvinceField::Flags, 1, 1)?;
        map.set_edge_length(1, Fixed::ZERO).map(|()| map)
    };
    for (what, (map, memory)) in
        [("memory kept, with no image", count_allocations(build)), ("the same once edited", count_allocations(edited))]
    {
        report.figure(what, format_args!("{} bytes a province", memory.kept_bytes / map?.province_count()));
    }
    Ok(())
}
