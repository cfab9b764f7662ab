//! Loads, restores and changes to subsystems happen whole or not at all.

use keel_core::base::ErrorKind::*;
use keel_core::runtime::StepKind::*;
use keel_core::runtime::{Stamp, Status};

use crate::game::{Change, Game, plain_hashes, scripted};
use crate::*;

#[test]
fn a_subsystem_that_leaves_its_bytes_unread_fails_the_load() {
    let (mut runtime, world) = running([system("A", &[], &[Save])]);
    let mut file = Vec::new();
    runtime.save(world, b"").unwrap();
    pull_with(&mut runtime, |runtime, step| match step.kind {
        Save => runtime.write_step(b"gold").unwrap(),
        _ => file = runtime.step_file().unwrap().to_vec(),
    });
    pull(ticks(&mut runtime, world, 2));
    runtime.load(world, &file, false).unwrap();
    let mut told = Vec::new();
    while let Some(step) = runtime.next_step() {
        told.extend(step.kind.is_notice().then(|| String::from_utf8(runtime.step_bytes().unwrap().into()).unwrap()));
    }
    let cause = "`A` failed in Load: it left its 4 saved bytes unread";
    assert_eq!(told, [cause.into(), format!("nothing was loaded: {cause}")]);
    // The backup had no bytes, so there was nothing to leave unread.
    assert_eq!(runtime.world(world).unwrap().clock().read().tick(), 2);
    assert!(!runtime.world_status(world).unwrap().torn);
}

#[test]
fn a_world_that_is_left_half_way_stands_still_until_a_load_or_a_restore_succeeds() {
    let ways: [fn(&mut Game, &[u8]); 2] = [
        |game, _| game.runtime.restore(game.id, 1).unwrap(),
        |game, file| game.runtime.load(game.id, file, false).unwrap(),
    ];
    for (tear, mend) in ways.into_iter().flat_map(|tear| ways.map(|mend| (tear, mend))) {
        let mut game = scripted();
        game.run_to(10);
        game.runtime.snapshot(game.id, 1).unwrap();
        let file = game.save();
        game.run_to(20);
        game.hook = Box::new(|game, step| _ = (step.kind == Load).then(|| game.runtime.fail_step("old format")));
        tear(&mut game, &file);
        game.pull();
        assert!(std::mem::take(&mut game.failures).pop().unwrap().1.contains("so the world is stopped"));
        assert!(game.runtime.world_status(game.id).unwrap().torn);

        let stood_at = game.tick();
        game.frame(1_000_000_000);
        let refusals: [(Change, _); 5] = [
            (|game| game.runtime.begin_ticks(game.id, 3).unwrap(), TickEnded),
            (|game| game.runtime.apply_commands(game.id).unwrap(), Command),
            (|game| game.runtime.save(game.id, b"").unwrap(), Saved),
            (|game| game.runtime.snapshot(game.id, 1).unwrap(), SnapshotTaken),
            (|game| game.runtime.record(game.id, b"").unwrap(), Recorded),
        ];
        for (ask, about) in refusals {
            ask(&mut game);
            game.failed(about, HostFailed, "is stopped until a load or a restore succeeds: `Economy` failed in Load");
        }
        assert_eq!(game.tick(), stood_at);

        game.hook = Box::new(|_, _| {});
        mend(&mut game, &file);
        game.frame(0);
        assert_eq!((game.tick(), game.runtime.world_status(game.id).unwrap().torn), (10, false));
        game.run_to(40);
        assert!(game.hashes.iter().eq(plain_hashes().range(..=40)));
    }
}

#[test]
fn a_restore_fails_if_a_subsystem_of_then_does_not_start_again() {
    let mut game = scripted();
    for (slot, tick) in [(1, 10), (2, 100)] {
        game.run_to(tick);
        game.runtime.snapshot(game.id, slot).unwrap();
    }
    game.hook = Box::new(|game, step| _ = (step.kind == Initialize).then(|| game.runtime.fail_step("no")));
    [1, 2].into_iter().for_each(|slot| game.runtime.restore(game.id, slot).unwrap());
    game.failed(Restored, HostFailed, "`Rebels` did not start again");
    assert!(game.runtime.world_status(game.id).unwrap().torn);
}

/// The steps of two ticks, the first of which has a command that makes this change.
fn with_change(paused: bool, change: fn(&mut Runtime), between: fn(&mut Runtime, WorldId)) -> Vec<String> {
    let (mut runtime, world) = running([system("Orders", &[], &[Command]), system("Plague", &[], &[Tick])]);
    runtime.world_mut(world).unwrap().submit(Stamp::default(), 0, b"").unwrap();
    let obey = |runtime: &mut Runtime, step: Step| _ = (step.kind == Command).then(|| change(runtime));
    let mut steps = Vec::new();
    if paused {
        runtime.apply_commands(world).unwrap();
        steps = pull_with(&mut runtime, obey);
        between(&mut runtime, world);
        steps.extend(pull(update(&mut runtime, 0)));
    }
    steps.extend(pull_with(ticks(&mut runtime, world, 2), obey));
    steps.retain(|step| !["SnapshotTaken", "Restored"].contains(&&**step));
    steps
}

fn remove_plague(runtime: &mut Runtime) {
    runtime.remove_subsystem(runtime.subsystems().find("Plague").unwrap()).unwrap();
}

fn add(runtime: &mut Runtime, name: &str) {
    runtime.add_subsystem(system(name, &[], &[Tick])).unwrap();
}

#[test]
fn a_command_that_adds_or_removes_a_subsystem_has_the_same_effect_paused_or_not() {
    let replace = |runtime: &mut Runtime| {
        remove_plague(runtime);
        add(runtime, "plague");
    };
    let roll_back = |runtime: &mut Runtime, world| {
        runtime.snapshot(world, 1).and_then(|()| runtime.restore(world, 1)).unwrap();
    };
    for change in [|runtime: &mut Runtime| add(runtime, "Famine"), remove_plague, replace] {
        let running = with_change(false, change, |_, _| {});
        assert_eq!(running[..3], ["Command Orders", "Tick Plague", "TickEnded"]);
        assert!(running[3].contains("nitialize"));
        assert_eq!(with_change(true, change, |_, _| {}), running);
        assert_eq!(with_change(true, change, roll_back), running);
    }
    // One that takes the name of a leaving subsystem waits for it.
    assert_eq!(
        with_change(true, remove_plague, |runtime, _| add(runtime, "plague")),
        with_change(false, replace, |_, _| {})
    );
}

#[test]
fn a_change_that_waits_for_a_tick_is_made_when_that_tick_will_not_come() {
    let ends: [fn(&mut Runtime, WorldId); 2] =
        [|runtime, world| runtime.destroy_world(world).unwrap(), |runtime, world| runtime.restore(world, 1).unwrap()];
    for end in ends {
        let (mut runtime, world) = running([system("Orders", &[], &[Command]), global("Plague", &[], &[])]);
        let plague = runtime.subsystems().find("Plague").unwrap();
        runtime.snapshot(world, 1).unwrap();
        pull(ticks(&mut runtime, world, 3));
        runtime.world_mut(world).unwrap().submit(Stamp::default(), 0, b"").unwrap();
        runtime.apply_commands(world).unwrap();
        pull_with(&mut runtime, |runtime, _| remove_plague(runtime));
        assert_eq!(runtime.subsystem_status(plague, world), Ok(Status::Running));
        end(&mut runtime, world);
        assert_eq!(pull(&mut runtime).last().unwrap(), "Deinitialize Plague");
    }
}
