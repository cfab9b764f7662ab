//! Order, start modes, failure and removal.

use keel_core::base::ErrorKind::*;
use keel_core::base::events::EventKind;
use keel_core::runtime::StepKind::*;
use keel_core::runtime::{MOST_SUBSYSTEMS, StartMode, Status, Steps, SubsystemId, SubsystemOptions, WorldId};
use keel_core::table::{Membership, Shared, Table};

use crate::*;

fn starting(start: StartMode, options: SubsystemOptions) -> SubsystemOptions {
    SubsystemOptions { start, ..options }
}

#[test]
fn they_start_by_dependency_then_name_and_stop_in_reverse() {
    let mut runtime = registered([
        system("zeal", &[], &[]),
        system("Armies", &["ZEAL", "Tags"], &[]),
        system("Borders", &[], &[]),
        global("Tags", &[], &[]),
        global("Audio", &["Tags", "WorldManager"], &[]),
    ]);
    runtime.start().unwrap();
    let worlds = ["One", "Two"].map(|name| runtime.create_world(named(name)).unwrap());
    let order = ["Tags", "Audio", "Borders", "zeal", "Armies", "Borders@2", "zeal@2", "Armies@2"];
    assert_eq!(pull(&mut runtime), order.map(|name| format!("Initialize {name}")));
    assert_eq!(runtime.subsystems().order()[0], runtime.subsystems().find("worldmanager").unwrap());
    assert_eq!(runtime.subsystem_status(SubsystemId::WORLD_MANAGER, WorldId::NONE), Ok(Status::Running));
    refused(runtime.start(), WrongState, "already");

    runtime.stop();
    runtime.stop();
    let mut stops: Vec<_> = order.iter().rev().map(|name| format!("Deinitialize {name}")).collect();
    stops.insert(3, "WorldDestroyed@2".into());
    stops.insert(7, "WorldDestroyed".into());
    assert_eq!(pull(&mut runtime), stops);
    refused(runtime.world(worlds[0]), NotFound, "no world 1");

    runtime.start().unwrap();
    assert_eq!(pull(&mut runtime), ["Initialize Tags", "Initialize Audio"]);
}

#[test]
fn a_start_that_cannot_work_is_refused_by_name_and_can_be_put_right() {
    let start = |all: Vec<SubsystemOptions>| registered(all).start();
    let [a, b, c] = [("A", "B"), ("B", "C"), ("C", "B")].map(|(name, needs)| system(name, &[needs], &[]));
    refused(start(vec![a.clone(), b, c]), InvalidArgument, "cycle: `B` -> `C` -> `B`");
    refused(start(vec![system("A", &["a"], &[])]), InvalidArgument, "`A` -> `A`");
    refused(
        start(vec![a.clone(), starting(StartMode::Disabled, system("B", &[], &[]))]),
        NotFound,
        "`B`, which is disabled",
    );
    refused(start(vec![global("A", &["B"], &[]), system("B", &[], &[])]), InvalidArgument, "which is per world");

    let mut runtime = registered([system("War", &["Econmy"], &[]), system("Economy", &[], &[])]);
    refused(runtime.start(), NotFound, "`War` depends on `Econmy`, which is not registered; did you mean `Economy`?");
    refused(runtime.create_world(named("One")), WrongState, "not been started");
    runtime.add_subsystem(system("Econmy", &[], &[])).unwrap();
    runtime.start().unwrap();
}

#[test]
fn a_bad_declaration_is_refused_and_leaves_nothing() {
    let (mut runtime, _) = running([system("A", &[], &[])]);
    let mut add = |options| runtime.add_subsystem(options);
    refused(add(system("a", &[], &[])), AlreadyExists, "`A`");
    refused(add(system("", &[], &[])), InvalidArgument, "needs a name");
    refused(add(system("B ", &[], &[])), InvalidArgument, "space");
    refused(add(system(&"B".repeat(257), &[], &[])), LimitExceeded, "256");
    refused(add(system("B", &["Gone"], &[])), NotFound, "`Gone`");
    refused(add(global("B", &[], &[Tick])), InvalidArgument, "only want phases");
    refused(
        add(SubsystemOptions { events: vec![EventKind::GAME_SAVED], ..system("B", &[], &[]) }),
        InvalidArgument,
        "0x120",
    );
    refused(Steps::from_bits(1), InvalidArgument, "0x1");
    assert_eq!(add(system("B", &["A"], &[])), Ok(SubsystemId(3)));
    assert_eq!(pull(&mut runtime), ["Initialize B"]);
    refused(runtime.subsystems().find("C"), NotFound, "no subsystem `C`");
}

#[test]
fn the_longest_chain_starts_and_one_more_is_refused() {
    let name = |number: usize| format!("S{number}");
    let chain = (2..MOST_SUBSYSTEMS).map(|number| global(&name(number), &[&name(number + 1)], &[]));
    let mut runtime = registered(chain.chain([global(&name(MOST_SUBSYSTEMS), &[], &[])]));
    refused(runtime.add_subsystem(system("More", &[], &[])), LimitExceeded, "4096");
    runtime.start().unwrap();
    assert_eq!(runtime.next_step().unwrap().subsystem.0 as usize, MOST_SUBSYSTEMS);
}

#[test]
fn on_demand_starts_once_with_what_it_needs_and_takes_its_place_in_the_order() {
    let (mut runtime, world) = running([
        starting(StartMode::OnDemand, system("B", &["Tags"], &[OnUpdate])),
        starting(StartMode::OnDemand, global("Tags", &[], &[])),
        starting(StartMode::Disabled, system("Off", &["Missing"], &[OnUpdate])),
        starting(StartMode::OnDemand, system("A", &[], &[OnUpdate])),
        system("C", &["A"], &[OnUpdate]),
    ]);
    let [b, off] = ["B", "Off"].map(|name| runtime.subsystems().find(name).unwrap());
    assert_eq!(pull(update(&mut runtime, 0)), ["OnUpdate A", "OnUpdate C"]);
    assert_eq!(runtime.subsystem_status(b, world), Ok(Status::Stopped));
    refused(runtime.start_subsystem(off, world), WrongState, "disabled");
    refused(runtime.start_subsystem(b, WorldId::NONE), InvalidArgument, "a world must be given");
    (0..2).for_each(|_| runtime.start_subsystem(b, world).unwrap());
    assert_eq!(pull(&mut runtime), ["Initialize Tags", "Initialize B"]);
    runtime.start_subsystem(b, world).unwrap();
    assert_eq!(pull(update(&mut runtime, 0)), ["OnUpdate A", "OnUpdate B", "OnUpdate C"]);
}

#[test]
fn a_failed_start_is_reported_keeps_dependents_down_and_can_be_tried_again() {
    let mut runtime =
        registered([("A", &[][..]), ("B", &["A"]), ("C", &[])].map(|(name, needs)| system(name, needs, &[OnUpdate])));
    runtime.start().unwrap();
    let world = runtime.create_world(named("One")).unwrap();
    let ([a, b], table) = ([2, 3].map(SubsystemId), Shared::new(Table::default()));
    let steps = pull_with(&mut runtime, |runtime, step| {
        if (step.kind, step.subsystem) == (Initialize, a) {
            runtime.world_mut(world).unwrap().adopt("table", &table).unwrap();
            runtime.fail_step("no device").unwrap();
        }
    });
    let reports =
        ["Failed A: `A` failed in Initialize: no device", "Failed B: `B` cannot start, since `A` is not running"];
    assert_eq!(steps, ["Initialize A", reports[0], reports[1], "Initialize C"]);
    assert_eq!([a, b].map(|id| runtime.subsystem_status(id, world).unwrap()), [Status::Failed; 2]);
    assert_eq!(table.membership(), Membership::Ended);
    assert_eq!(pull(update(&mut runtime, 0)), ["OnUpdate C"]);

    // As it would be after a load, which knows of no failure.
    runtime.start_subsystem(b, world).unwrap();
    assert_eq!(pull(&mut runtime), ["Initialize A", "Initialize B"]);
}

#[test]
fn a_failure_in_a_frame_is_reported_and_the_frame_goes_on() {
    let (mut runtime, _) = running([system("A", &[], &[OnUpdate]), system("B", &[], &[OnUpdate])]);
    let steps = pull_with(update(&mut runtime, 0), |runtime, step| match step.kind {
        Failed => {
            assert_eq!((step.id, step.error), (OnUpdate as u32, Some(HostFailed)));
            refused(runtime.fail_step("again"), WrongState, "notice");
        }
        _ if step.subsystem.0 == 2 => runtime.fail_step("oops").unwrap(),
        _ => {}
    });
    assert_eq!(steps, ["OnUpdate A", "Failed A: `A` failed in OnUpdate: oops", "OnUpdate B"]);
    assert_eq!(pull(update(&mut runtime, 0)), ["OnUpdate A", "OnUpdate B"]);
}

#[test]
fn a_subsystem_can_remove_and_replace_itself_in_the_middle_of_a_frame() {
    let (mut runtime, _) = running([system("A", &[], &[OnUpdate]), system("B", &["A"], &[OnUpdate])]);
    runtime.create_world(named("Two")).unwrap();
    pull(&mut runtime);
    let [a, b] = [2, 3].map(SubsystemId);
    refused(runtime.remove_subsystem(a), WrongState, "while `B` depends on it");
    refused(runtime.remove_subsystem(SubsystemId::WORLD_MANAGER), InvalidArgument, "built in");
    let steps = pull_with(update(&mut runtime, 0), |runtime, step| {
        if (step.kind, step.subsystem, step.world.0) == (OnUpdate, b, 1) {
            runtime.remove_subsystem(b).unwrap();
            refused(runtime.remove_subsystem(b), NotFound, "already");
            runtime.add_subsystem(system("b", &[], &[])).unwrap();
        }
    });
    assert_eq!(steps[..4], ["OnUpdate A", "OnUpdate B", "OnUpdate A@2", "OnUpdate B@2"]);
    assert_eq!(steps[4..], ["Deinitialize B@2", "Deinitialize B", "Initialize b", "Initialize b@2"]);
    refused(runtime.subsystems().get(b), NotFound, "no subsystem 3");
    assert_eq!(pull(update(&mut runtime, 0)), ["OnUpdate A", "OnUpdate A@2"]);
}
