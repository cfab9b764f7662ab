//! The ids of requests, and the files that they ask for.

use keel_core::base::ErrorKind::*;
use keel_core::base::events::EventKind;
use keel_core::error;
use keel_core::runtime::RequestId;
use keel_core::runtime::StepKind::*;

use crate::*;

#[test]
fn the_steps_of_a_request_carry_its_id_and_those_of_a_tick_none() {
    let (mut runtime, world) = running([system("A", &[], &[Save, Tick])]);
    let [failing, second] = ["a", "b"].map(|path| {
        runtime.save_to(world, path, None, b"").unwrap();
        runtime.take_request_id().unwrap()
    });
    assert_eq!((runtime.take_request_id(), failing < second), (None, true));
    let mut seen = Vec::new();
    pull_with(ticks(&mut runtime, world, 1), |runtime, step| {
        seen.push((step.kind, step.request, runtime.step_path().map(String::from)));
        _ = (step.request == failing).then(|| runtime.fail_step("no"));
    });
    let failed = [(Save, failing, None), (Failed, failing, None), (Failed, failing, None)];
    let saved = [(Save, second, None), (Saved, second, Some("b".into()))];
    assert_eq!(seen, [&failed[..], &saved, &[Tick, TickEnded].map(|kind| (kind, RequestId::NONE, None))].concat());
}

#[test]
fn the_second_run_of_a_tick_gets_the_ids_of_the_first() {
    let (mut runtime, world) = running([system("A", &[], &[Tick])]);
    runtime.world_mut(world).unwrap().set_self_test(true);
    let (mut asked, mut served) = (Vec::new(), Vec::new());
    pull_with(ticks(&mut runtime, world, 1), |runtime, step| match step.kind {
        Tick => asked.extend(["a", "a", "b"].map(|path| {
            runtime.save_to(world, path, None, b"").unwrap();
            runtime.take_request_id().unwrap()
        })),
        Saved => served.push(step.request),
        _ => {}
    });
    assert_eq!((served.len(), asked), (3, served.repeat(2)));
}

#[test]
fn game_saved_is_raised_only_for_a_file_that_was_kept() {
    fn write(runtime: &mut Runtime, succeeds: bool) {
        runtime.file_written(if succeeds { Ok(()) } else { Err(error!(Io, "the disk is full")) }).unwrap();
    }
    type Host = fn(&mut Runtime);
    let cases: [(&str, Host, bool, bool); 7] = [
        ("", |_| {}, false, false),
        ("", |runtime| _ = runtime.step_bytes(), true, false),
        ("", |runtime| _ = (runtime.step_bytes().is_ok(), runtime.fail_step("no room")), false, true),
        ("", |runtime| write(runtime, false), false, false),
        ("", |runtime| [false, true].into_iter().for_each(|succeeds| write(runtime, succeeds)), true, false),
        ("a", |runtime| write(runtime, true), true, false),
        ("a", |runtime| write(runtime, false), false, true),
    ];
    for (path, host, raised, failed) in cases {
        let (mut runtime, world) = running([]);
        runtime.save_to(world, path, None, b"").unwrap();
        assert_eq!(runtime.next_step().unwrap().kind, Saved);
        host(&mut runtime);
        assert_eq!(runtime.next_step().map(|step| (step.kind, step.id)), failed.then_some((Failed, Saved as u32)));
        pull(&mut runtime);
        let event = runtime.world_mut(world).unwrap().first_event().map(|first| first.event.kind);
        assert_eq!(event, raised.then_some(EventKind::GAME_SAVED));
    }
}

#[test]
fn a_recording_that_cannot_be_written_goes_on() {
    let (mut runtime, world) = running([]);
    refused(runtime.end_recording(world, "a"), WrongState, "no replay is being recorded");
    runtime.record(world, b"").unwrap();
    for outcome in [Err(error!(Io, "the disk is full")), Ok(())] {
        runtime.end_recording(world, "a").unwrap();
        pull_with(&mut runtime, |runtime, _| _ = runtime.file_written(outcome.clone()));
        assert_eq!(runtime.world_status(world).unwrap().recording, outcome.is_err());
    }
}
