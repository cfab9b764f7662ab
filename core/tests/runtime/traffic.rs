//! Commands and events.

use keel_core::base::ErrorKind::*;
use keel_core::base::events::{Event, EventKind};
use keel_core::base::{Fixed, Random};
use keel_core::map::events::OWNER_CHANGED;
use keel_core::map::{Colour, EdgeList, ProvinceField};
use keel_core::path::Pathfinder;
use keel_core::runtime::StepKind::{self, Command, Failed};
use keel_core::runtime::{LONGEST_PAYLOAD, MOST_COMMAND_BYTES, MOST_EVENTS, Stamp};
use keel_core::table::Shared;

use crate::game::{CONQUER, Game};
use crate::*;

const NEWS: EventKind = EventKind(0x1_0001);

fn news(subject: u32) -> Event {
    Event { kind: NEWS, subject, ..Event::default() }
}

fn listener() -> SubsystemOptions {
    SubsystemOptions { events: vec![NEWS], ..system("A", &[], &[]) }
}

#[test]
fn commands_apply_in_the_order_of_their_stamps() {
    let ((mut runtime, world), mut random) = (running([system("A", &[], &[Command])]), Random::new(5));
    let (mut model, mut applied) = (std::collections::BTreeMap::new(), Vec::new());
    for now in 0..60 {
        for kind in 0..random.below(30) as u32 * u32::from(now < 50) {
            let [ahead, player, sequence] = [9, 3, 6].map(|bound| random.below(bound));
            let stamp = Stamp { tick: now + 1 + ahead, player: player as u32, sequence: sequence as u32 };
            let bytes = vec![kind as u8; ahead as usize];
            match runtime.world_mut(world).unwrap().submit(stamp, kind, &bytes) {
                Ok(stamp) => assert!(stamp.sequence > 0 && model.insert(stamp, (kind, bytes)).is_none()),
                taken => {
                    assert!(model.contains_key(&stamp));
                    refused(taken, AlreadyExists, "already has a command");
                }
            }
        }
        pull_with(ticks(&mut runtime, world, 1), |runtime, step| {
            let stamp = Stamp { tick: now + 1, player: step.subject, sequence: step.sequence };
            applied.extend((step.kind == Command).then(|| (stamp, (step.id, runtime.step_bytes().unwrap().to_vec()))));
        });
    }
    assert!(applied.len() > 500 && applied.into_iter().eq(model));
}

#[test]
fn a_tick_that_has_begun_takes_no_more_commands() {
    let (mut runtime, id) = running([system("A", &[], &[Command])]);
    pull(ticks(&mut runtime, id, 2));
    let world = runtime.world_mut(id).unwrap();
    refused(
        world.submit(Stamp { tick: 2, ..Stamp::default() }, 0, b""),
        InvalidArgument,
        "tick 2 is late: the next is 3",
    );
    refused(world.submit(Stamp::default(), 0, &vec![0; LONGEST_PAYLOAD + 1]), LimitExceeded, "1048576");
    let first = world.submit(Stamp::default(), 0, b"").unwrap();
    assert_eq!(first, Stamp { tick: 3, player: 0, sequence: 1 });
    world.submit(Stamp { tick: 9, player: 1, sequence: u32::MAX }, 0, b"").unwrap();
    refused(world.submit(Stamp { tick: 9, player: 1, sequence: 0 }, 0, b""), Overflow, "no sequence number left");

    runtime.apply_commands(id).unwrap();
    let steps = pull_with(&mut runtime, |runtime, step| {
        assert!(step.early && step.tick == 3);
        assert_eq!(runtime.world_mut(id).unwrap().submit(Stamp::default(), 0, b"").unwrap().tick, 4);
    });
    let world = runtime.world_mut(id).unwrap();
    assert_eq!((steps.len(), world.waiting_commands(), world.clock().read().tick()), (1, 2, 2));
    refused(world.submit(first, 0, b""), AlreadyExists, "sequence 1 for tick 3");
    assert_eq!(world.submit(Stamp::default(), 0, b"").unwrap().sequence, 2);
}

#[test]
fn a_flood_of_commands_is_refused_until_a_tick_makes_room() {
    let ((mut runtime, id), largest) = (running([system("A", &[], &[Command])]), vec![0; LONGEST_PAYLOAD]);
    let world = runtime.world_mut(id).unwrap();
    for tick in 1..=(MOST_COMMAND_BYTES / LONGEST_PAYLOAD) as u64 {
        world.submit(Stamp { tick, ..Stamp::default() }, 0, &largest).unwrap();
    }
    refused(world.submit(Stamp::default(), 0, b"x"), LimitExceeded, "268435456 bytes");
    pull(ticks(&mut runtime, id, 1));
    runtime.world_mut(id).unwrap().submit(Stamp::default(), 0, &largest).unwrap();
}

#[test]
fn a_command_that_nobody_wants_is_reported() {
    let (mut runtime, world) = running([]);
    runtime.world_mut(world).unwrap().submit(Stamp { player: 4, ..Stamp::default() }, 0, b"").unwrap();
    let report = "Failed: player 4's command is lost: no running subsystem wants Command steps";
    assert_eq!(pull(ticks(&mut runtime, world, 1)), [report, "TickEnded"]);
}

#[test]
fn the_interface_gets_the_events_of_map_game_clock_and_runtime_in_order() {
    let mut game = Game::new();
    game.run_to(23);
    game.world().drain_events(usize::MAX, usize::MAX).for_each(drop);
    game.order(0, 1, CONQUER, 6);
    game.run_to(24);
    game.clock().write().unwrap().set_paused(true);
    game.save();
    let events = game.world().drain_events(usize::MAX, usize::MAX);
    let events: Vec<_> = events.map(|one| (one.event.kind, one.tick, one.payload.to_vec())).collect();
    let bare = |kind| (kind, 24, vec![]);
    assert_eq!(events[0], bare(OWNER_CHANGED));
    let rest = [EventKind::HOUR, EventKind::DAY, EventKind::TIME_STATE_CHANGED, EventKind::GAME_SAVED].map(bare);
    assert!(events.ends_with(&[&[(EventKind::FIRST_OF_GAME, 24, vec![6])], &rest[..]].concat()), "{events:?}");
}

#[test]
fn a_full_queue_counts_what_it_drops_and_a_drain_takes_what_fits() {
    let ((mut runtime, _), mut random) = (running([]), Random::new(9));
    let id = runtime.create_world(WorldOptions { event_capacity: 5, ..named("Small") }).unwrap();
    let world = runtime.world_mut(id).unwrap();
    refused(world.emit(Event { kind: EventKind::DAY, ..news(0) }, b""), InvalidArgument, "0x10000");
    refused(world.emit(news(0), &vec![0; LONGEST_PAYLOAD + 1]), LimitExceeded, "1048576");
    let (mut model, mut dropped) = (std::collections::VecDeque::new(), 0);
    for subject in 0..2000 {
        let payload = vec![subject as u8; random.below(4) as usize];
        world.emit(news(subject), &payload).unwrap();
        if model.len() < 5 {
            model.push_back((subject, payload))
        } else {
            dropped += 1
        }
        let (most, most_bytes) = (random.below(3) as usize, random.below(5) as usize);
        let mut bytes = 0;
        let fits = |(_, payload): &&(u32, Vec<u8>)| {
            bytes += payload.len();
            bytes <= most_bytes
        };
        let count = model.iter().take(most).take_while(fits).count();
        let drained = world.drain_events(most, most_bytes).map(|one| (one.event.subject, one.payload.to_vec()));
        assert!(drained.eq(model.drain(..count)));
    }
    assert!(dropped > 0);
    assert_eq!([world.take_dropped_events(), world.take_dropped_events()], [dropped, 0]);
}

#[test]
fn an_event_that_an_event_raises_is_heard_in_the_same_tick() {
    let (mut runtime, world) = running([listener()]);
    runtime.world_mut(world).unwrap().emit(news(1), b"first").unwrap();
    let steps = pull_with(ticks(&mut runtime, world, 1), |runtime, step| {
        if step.subject == 1 {
            runtime.world_mut(world).unwrap().emit(news(2), b"second").unwrap();
            assert_eq!(runtime.step_bytes().unwrap(), b"first");
        }
    });
    assert_eq!(steps, ["Event A #1: first", "Event A #2: second", "TickEnded"]);
}

#[test]
fn an_endless_chain_of_events_ends_at_the_limit_and_is_reported() {
    let (mut runtime, world) = running([listener()]);
    runtime.world_mut(world).unwrap().emit(news(1), b"").unwrap();
    runtime.begin_ticks(world, 2).unwrap();
    let (mut heard, mut failures) = (0, Vec::new());
    while let Some(step) = runtime.next_step() {
        failures.extend((step.kind == Failed).then_some(step.error));
        if step.kind == StepKind::Event {
            heard += 1;
            runtime.world_mut(world).unwrap().emit(news(1), b"").unwrap();
        }
    }
    assert_eq!((heard, failures), (MOST_EVENTS, vec![Some(LimitExceeded)]));
}

/// Two commands each change two maps, in the order that their names do not have. Returns the provinces as heard.
fn heard_of_two_maps(pauses: bool, meddle: fn(&mut Runtime, WorldId)) -> Vec<u32> {
    let (mut runtime, world) =
        running([SubsystemOptions { events: vec![OWNER_CHANGED], ..system("A", &[], &[Command]) }]);
    let maps = ["b", "a"].map(|name| {
        let mut map = EdgeList::one_way([(1, 2, Fixed::ONE), (3, 4, Fixed::ONE)]).build().unwrap();
        map.add_country("RED", Colour::default()).unwrap();
        let map = Shared::new(Pathfinder::new(map));
        runtime.world_mut(world).unwrap().adopt(name, &map).unwrap();
        map
    });
    let (mut heard, mut lent) = (Vec::new(), None);
    let mut run = |runtime: &mut Runtime, step: Step| match step.kind {
        Command => {
            lent = None;
            for (map, province) in maps.iter().zip(step.id..) {
                map.write().unwrap().map.set(ProvinceField::Owner, province, 1).unwrap();
                meddle(runtime, world);
            }
            lent = Some(maps[1].lend());
        }
        StepKind::Event => heard.push(step.subject),
        _ => {}
    };
    for first_province in [1, 3] {
        runtime.world_mut(world).unwrap().submit(Stamp::default(), first_province, b"").unwrap();
        if pauses {
            runtime.apply_commands(world).unwrap();
            pull_with(&mut runtime, &mut run);
        }
    }
    pull_with(ticks(&mut runtime, world, 1), &mut run);
    heard
}

#[test]
fn subscribers_hear_one_order_whatever_pauses_drains_or_searches_come_between() {
    let drain: fn(&mut Runtime, WorldId) =
        |runtime, world| runtime.world_mut(world).unwrap().drain_events(9, 9).for_each(drop);
    for pauses in [false, true] {
        assert_eq!([heard_of_two_maps(pauses, |_, _| {}), heard_of_two_maps(pauses, drain)], [[2, 1, 4, 3]; 2]);
    }
}

#[test]
fn what_a_map_went_through_before_its_adoption_is_no_event() {
    let (mut runtime, world) = running([]);
    let (world, mut map) =
        (runtime.world_mut(world).unwrap(), EdgeList::one_way([(1, 2, Fixed::ONE)]).build().unwrap());
    world.drain_events(usize::MAX, usize::MAX).for_each(drop);
    // More than the map's own queue holds.
    (1..70_000).for_each(|step| map.set(ProvinceField::Development, 1, 1 + step % 2).unwrap());
    let map = Shared::new(Pathfinder::new(map));
    world.adopt("map", &map).unwrap();
    map.write().unwrap().map.set(ProvinceField::Development, 2, 7).unwrap();
    assert!(world.drain_events(usize::MAX, usize::MAX).map(|it| it.event.subject).eq([2]));
    assert_eq!(world.take_dropped_events(), 0);
}

#[test]
fn commands_that_come_in_any_order_between_ticks_and_snapshots_apply_in_the_order_of_their_stamps() {
    let (mut runtime, world) = running([system("A", &[], &[Command])]);
    let (mut random, mut submitted, mut applied) = (keel_core::base::Random::new(5), Vec::new(), Vec::new());
    for tick in 1..=300 {
        for _ in 0..if tick <= 200 { random.below(4) } else { 0 } {
            let stamp = Stamp { tick: tick + random.below(100), player: random.below(3) as u32, sequence: 0 };
            submitted.push(runtime.world_mut(world).unwrap().submit(stamp, 0, b"").unwrap());
        }
        if tick % 7 == 0 {
            runtime.snapshot(world, 1).and_then(|()| runtime.restore(world, 1)).unwrap();
        }
        pull_with(ticks(&mut runtime, world, 1), |_, step| {
            let stamp = Stamp { tick: step.tick, player: step.subject, sequence: step.sequence };
            applied.extend((step.kind == Command).then_some(stamp));
        });
    }
    submitted.sort();
    assert_eq!(applied, submitted);
}
