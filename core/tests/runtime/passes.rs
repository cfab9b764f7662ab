//! Phases, ticks, safe points and the world manager.

use keel_core::base::ErrorKind::*;
use keel_core::base::events::{Event, EventKind};
use keel_core::runtime::StepKind::{self, *};
use keel_core::runtime::{MOST_REQUESTS, MOST_WORLDS, Stamp};
use keel_core::table::{Membership, Shared, Table};
use keel_core::time::{ClockSettings, Date};

use crate::*;

#[test]
fn a_tick_runs_commands_calendar_ticks_events_and_the_hash_in_that_order() {
    let all = [Hash, Tick, Year, Month, Week, Day, Hour, Command, OnUpdate];
    let listener = SubsystemOptions { events: vec![EventKind::FIRST_OF_GAME], ..system("B", &[], &[Day, Tick]) };
    let mut runtime = registered([listener, system("A", &[], &all)]);
    runtime.start().unwrap();
    // Seven years of 365 days are a whole number of weeks.
    let (eve, dawn) = (Date::new(7, 12, 31, 23), Date::new(8, 1, 1, 0));
    let clock = ClockSettings { start: eve, ..Default::default() };
    let id = runtime.create_world(WorldOptions { clock, ..named("One") }).unwrap();
    pull(&mut runtime);
    let world = runtime.world_mut(id).unwrap();
    world.submit(Stamp::default(), 0, b"march").unwrap();
    world.emit(Event { kind: EventKind::FIRST_OF_GAME, subject: 5, ..Event::default() }, b"news").unwrap();
    let steps = pull_with(update(&mut runtime, 1), |_, step| {
        assert_eq!((step.tick, step.date), (1, if step.kind == Command { eve } else { dawn }));
        assert_eq!(step.elapsed, if step.kind == OnUpdate { time_of(1) } else { 0 });
    });
    let calendar = ["Command A: march", "Hour A", "Day A", "Day B", "Week A", "Month A", "Year A"];
    assert_eq!(
        steps,
        [&calendar[..], &["Tick A", "Tick B", "Event B #5: news", "Hash A", "TickEnded", "OnUpdate A"]].concat()
    );
}

#[test]
fn phases_go_to_globals_then_active_worlds_paused_or_not_and_each_world_ticks_in_its_own() {
    let (mut runtime, one) =
        running([system("W", &[], &[OnFixed, OnUpdate]), global("G", &[], &Phase::ALL.map(Phase::step))]);
    let two = runtime.create_world(WorldOptions { tick_phase: Phase::OnFixed, ..named("Two") }).unwrap();
    let idle = runtime.create_world(WorldOptions { active: false, ..named("Idle") }).unwrap();
    pull(&mut runtime);
    let frame = |runtime: &mut Runtime| -> String {
        let steps = Phase::ALL.map(|phase| {
            runtime.begin_phase(phase, time_of(1)).unwrap();
            pull(runtime).join(", ")
        });
        steps.join("; ")
    };
    let whole = "BeforeFixed G; TickEnded@2, OnFixed G, OnFixed W, OnFixed W@2; AfterFixed G; \
                 BeforeUpdate G; TickEnded, OnUpdate G, OnUpdate W, OnUpdate W@2; AfterUpdate G";
    assert_eq!(frame(&mut runtime), whole);
    runtime.world(one).unwrap().clock().write().unwrap().set_paused(true);
    assert_eq!(frame(&mut runtime), whole.replace("TickEnded, ", ""));
    assert_eq!(pull(ticks(&mut runtime, idle, 1)), ["TickEnded@3"]);
    assert_eq!([one, two, idle].map(|id| runtime.world(id).unwrap().clock().read().tick()), [1, 2, 1]);
}

#[test]
fn a_pass_inside_another_and_a_step_call_outside_one_are_refused() {
    refused(Runtime::new().begin_phase(Phase::OnUpdate, 0), WrongState, "not been started");
    let (mut runtime, world) = running([system("A", &[], &[OnUpdate])]);
    let steps = pull_with(update(&mut runtime, 0), |runtime, _| {
        assert!(runtime.in_pass());
        refused(runtime.begin_phase(Phase::AfterUpdate, 0), Busy, "a pass is open");
        refused(runtime.begin_ticks(world, 1), Busy, "a pass is open");
        refused(runtime.write_step(b"x"), WrongState, "this one is OnUpdate");
        refused(runtime.step_file(), WrongState, "this one is OnUpdate");
    });
    assert_eq!((steps.len(), runtime.in_pass()), (1, false));
    refused(runtime.step_bytes(), WrongState, "no step");
    refused(runtime.write_step(b"x"), WrongState, "no step");
    refused(runtime.fail_step("x"), WrongState, "no step");
    refused(runtime.abort(), WrongState, "no pass");
    refused(runtime.begin_ticks(world, u64::MAX), LimitExceeded, "last tick");
    refused(Phase::from_number(7), InvalidArgument, "no phase");
}

#[test]
fn an_abort_drops_the_rest_of_a_phase_but_never_tears_a_tick() {
    let (mut runtime, world) = running(["A", "B"].map(|name| system(name, &[], &[Tick, OnUpdate])));
    let aborted = |kind: StepKind| format!("Failed A: `A` failed in {kind:?}: the pass was aborted");
    assert_eq!(update(&mut runtime, 0).next_step().unwrap().kind, OnUpdate);
    runtime.abort().unwrap();
    assert_eq!((runtime.in_pass(), pull(&mut runtime)), (false, vec![aborted(OnUpdate)]));

    assert_eq!(update(&mut runtime, 2).next_step().unwrap().kind, Tick);
    runtime.abort().unwrap();
    runtime.save(world, b"").unwrap();
    runtime.begin_phase(Phase::AfterUpdate, 0).unwrap();
    assert_eq!(pull(&mut runtime), [&aborted(Tick), "Tick B", "TickEnded", "Saved"]);
    assert_eq!(pull(update(&mut runtime, 0)), ["Tick A", "Tick B", "TickEnded", "OnUpdate A", "OnUpdate B"]);
}

#[test]
fn an_abort_loses_no_worlds_time_and_no_ordered_tick() {
    let (mut runtime, first) = running([system("A", &[], &[Tick])]);
    let second = runtime.create_world(named("Two")).unwrap();
    pull(&mut runtime);
    update(&mut runtime, 2).next_step().unwrap();
    runtime.abort().unwrap();
    ticks(&mut runtime, first, 3).abort().unwrap();
    pull(update(&mut runtime, 0));
    assert_eq!([first, second].map(|id| runtime.world(id).unwrap().clock().read().tick()), [5, 2]);
}

#[test]
fn requests_wait_for_the_end_of_the_tick_or_the_phase() {
    let (mut runtime, world) = running(["A", "B"].map(|name| system(name, &[], &[Tick, OnUpdate])));
    let steps = pull_with(update(&mut runtime, 2), |runtime, step| match (step.kind, step.subsystem.0, step.tick) {
        (Tick, 2, 1) => runtime.save(world, b"").unwrap(),
        (OnUpdate, 2, _) => runtime.snapshot(world, 1).unwrap(),
        _ => {}
    });
    let tick = ["Tick A", "Tick B", "TickEnded"];
    assert_eq!(steps, [&tick[..], &["Saved"], &tick, &["OnUpdate A", "OnUpdate B", "SnapshotTaken"]].concat());
    (0..MOST_REQUESTS).for_each(|_| runtime.snapshot(world, 1).unwrap());
    refused(runtime.snapshot(world, 1), LimitExceeded, "requests wait");
}

#[test]
fn a_world_destroyed_in_its_own_tick_finishes_it_and_takes_its_parts_along() {
    let (mut runtime, one) = running(["A", "B"].map(|name| system(name, &[], &[Tick, OnUpdate])));
    runtime.create_world(named("Two")).unwrap();
    pull(&mut runtime);
    let (table, clock) = (Shared::new(Table::default()), runtime.world(one).unwrap().clock().clone());
    runtime.world_mut(one).unwrap().adopt("table", &table).unwrap();
    let steps = pull_with(update(&mut runtime, 1), |runtime, step| match (step.kind, step.subsystem.0) {
        (Tick, 2) if step.world == one => {
            runtime.destroy_world(one).unwrap();
            refused(runtime.destroy_world(one), WrongState, "being destroyed");
            refused(runtime.save(one, b""), WrongState, "being destroyed");
        }
        (Deinitialize, _) => assert_eq!(table.membership(), Membership::Adopted),
        _ => {}
    });
    assert_eq!(steps[..6], ["Tick A", "Tick B", "TickEnded", "Deinitialize B", "Deinitialize A", "WorldDestroyed"]);
    assert_eq!(steps[6..], ["Tick A@2", "Tick B@2", "TickEnded@2", "OnUpdate A@2", "OnUpdate B@2"]);
    assert_eq!([table.membership(), clock.membership()], [Membership::Ended; 2]);
}

#[test]
fn a_pause_from_inside_a_tick_makes_it_the_last() {
    let (mut runtime, world) = running([system("A", &[], &[Command, Tick])]);
    runtime.world_mut(world).unwrap().submit(Stamp { tick: 2, ..Stamp::default() }, 0, b"").unwrap();
    let steps = pull_with(update(&mut runtime, 5), |runtime, step| {
        if step.kind == Command {
            runtime.world(world).unwrap().clock().write().unwrap().set_paused(true);
        }
    });
    assert_eq!(steps, ["Tick A", "TickEnded", "Command A", "Tick A", "TickEnded"]);
}

#[test]
fn only_the_ticks_on_the_interval_are_hashed() {
    let (mut runtime, _) = running([system("A", &[], &[Hash])]);
    let world = runtime.create_world(WorldOptions { hash_interval: 3, ..named("Two") }).unwrap();
    let mut hashed = Vec::new();
    pull_with(ticks(&mut runtime, world, 7), |_, step| {
        hashed.extend((step.kind == Hash || step.hash != 0).then_some(step.tick))
    });
    assert_eq!((hashed, runtime.world(world).unwrap().hash().tick), (vec![3, 3, 6, 6], 6));
}

#[test]
fn the_manager_finds_worlds_and_keeps_one_main() {
    let (mut runtime, one) = running([]);
    let two = runtime.create_world(named("Second")).unwrap();
    assert_eq!((runtime.main_world(), runtime.find_world("SECOND")), (Some(one), Ok(two)));
    runtime.set_main_world(two).unwrap();
    assert_eq!(runtime.main_world(), Some(two));
    refused(runtime.find_world("Secnd"), NotFound, "did you mean `Second`?");
    refused(runtime.create_world(named("second")), AlreadyExists, "second");
    refused(
        runtime.create_world(WorldOptions { tick_phase: Phase::AfterFixed, ..named("X") }),
        InvalidArgument,
        "AfterFixed",
    );
    refused(runtime.create_world(WorldOptions { hash_interval: 0, ..named("X") }), InvalidArgument, "interval");
    refused(runtime.create_world(WorldOptions { event_capacity: usize::MAX, ..named("X") }), LimitExceeded, "events");
    runtime.destroy_world(two).unwrap();
    let again = runtime.create_world(named("Second")).unwrap();
    assert_eq!((runtime.main_world(), runtime.worlds().collect()), (Some(one), vec![one, again]));
    (3..MOST_WORLDS).for_each(|number| _ = runtime.create_world(named(&number.to_string())).unwrap());
    refused(runtime.create_world(named("More")), LimitExceeded, "4096");
}

#[test]
fn a_part_is_adopted_once_under_a_free_name_and_in_any_order() {
    let hash_with = |names: [&str; 2]| {
        let (mut runtime, id) = running([]);
        let (world, tables) = (runtime.world_mut(id).unwrap(), names.map(|_| Shared::new(Table::default())));
        names.iter().zip(&tables).for_each(|(name, table)| world.adopt(name, table).unwrap());
        refused(world.adopt("ARMIES", &Shared::new(Table::default())), AlreadyExists, "ARMIES");
        refused(world.adopt("other", &tables[0]), WrongState, "already adopted");
        assert_eq!(world.part::<Table>(names[1]).unwrap().identity(), tables[1].identity());
        refused(world.part::<Table>("armys"), NotFound, "did you mean `armies`?");
        refused(world.part::<keel_core::path::Pathfinder>("armies"), WrongType, "is a table");
        pull(ticks(&mut runtime, id, 1));
        runtime.world(id).unwrap().hash()
    };
    assert_eq!(hash_with(["armies", "Fleets"]), hash_with(["Fleets", "armies"]));
}
