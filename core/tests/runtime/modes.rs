//! Game modes, players and their states.

use keel_core::base::ErrorKind::*;
use keel_core::runtime::StepKind::*;
use keel_core::runtime::{Authority, MOST_PLAYERS};

use crate::*;

#[test]
fn a_mode_sees_each_player_join_once_and_leave_once() {
    let (mut runtime, world) = running([system("A", &[], &[])]);
    runtime.join(world, 2).unwrap();
    runtime.set_mode(world, Some("Lobby")).unwrap();
    runtime.join(world, 1).unwrap();
    assert_eq!(pull(&mut runtime), ["ModeStart: Lobby", "PlayerJoin #1: Lobby", "PlayerJoin #2: Lobby"]);
    refused(runtime.join(world, 1), AlreadyExists, "player 1");
    refused(runtime.join(world, 0), InvalidArgument, "from 1");
    refused(runtime.leave(world, 0), InvalidArgument, "from 1");
    refused(runtime.leave(world, 3), NotFound, "player 3");

    (0..2).for_each(|_| runtime.leave(world, 2).unwrap());
    let steps = pull_with(&mut runtime, |runtime, _| assert!(runtime.world(world).unwrap().state(2).is_ok()));
    assert_eq!(
        (steps, runtime.world(world).unwrap().players().collect()),
        (vec!["PlayerLeave #2: Lobby".into()], vec![1])
    );

    runtime.set_mode(world, Some("Match")).unwrap();
    assert_eq!(
        pull(&mut runtime),
        ["PlayerLeave #1: Lobby", "ModeStop: Lobby", "ModeStart: Match", "PlayerJoin #1: Match"]
    );
    assert_eq!(runtime.world_status(world).unwrap().mode, Some("Match"));
    runtime.destroy_world(world).unwrap();
    assert_eq!(pull(&mut runtime), ["PlayerLeave #1: Match", "ModeStop: Match", "Deinitialize A", "WorldDestroyed"]);
}

#[test]
fn a_mode_that_fails_to_start_does_not_run_and_a_client_has_none() {
    let (mut runtime, world) = running([]);
    runtime.join(world, 1).unwrap();
    runtime.set_mode(world, Some("Match")).unwrap();
    let steps =
        pull_with(&mut runtime, |runtime, step| _ = (step.kind == ModeStart).then(|| runtime.fail_step("no map")));
    assert_eq!(steps, ["ModeStart: Match", "Failed: the game mode failed in ModeStart: no map"]);
    assert_eq!(runtime.world_status(world).unwrap().mode, None);
    let client = runtime.create_world(WorldOptions { client: true, ..named("Client") }).unwrap();
    refused(runtime.set_mode(client, Some("Match")), WrongState, "server");
}

#[test]
fn a_revision_rises_with_each_change_and_a_replicator_can_copy_it() {
    let (mut runtime, id) = running([]);
    runtime.join(id, 1).unwrap();
    let world = runtime.world_mut(id).unwrap();
    assert_eq!([0, 1].map(|player| world.state(player).unwrap().authority), [Authority::Server, Authority::Owner]);
    let writes = [("a", None, None), ("a", None, None), ("a", Some(Authority::Client), None), ("b", None, Some(40))];
    let revisions = writes.map(|(bytes, authority, revision)| {
        world.set_state(1, bytes.as_bytes(), authority, revision).unwrap();
        world.state(1).unwrap().revision
    });
    assert_eq!((revisions, world.state(1).unwrap().authority), ([1, 1, 2, 40], Authority::Client));
    refused(world.set_state(2, b"", None, None), NotFound, "player 2");
    refused(Authority::from_number(4), InvalidArgument, "no authority");
    (2..=MOST_PLAYERS as u32).for_each(|player| runtime.join(id, player).unwrap());
    refused(runtime.join(id, u32::MAX), LimitExceeded, "65536");
}

#[test]
fn a_rollback_brings_the_states_back_as_a_change_and_tells_the_mode() {
    let (mut runtime, id) = running([]);
    runtime.set_mode(id, Some("M")).unwrap();
    runtime.join(id, 1).unwrap();
    runtime.world_mut(id).unwrap().set_state(0, b"early", None, None).unwrap();
    runtime.snapshot(id, 1).unwrap();
    runtime.leave(id, 1).unwrap();
    pull(&mut runtime);
    runtime.join(id, 2).unwrap();
    runtime.world_mut(id).unwrap().set_state(0, b"late", None, None).unwrap();
    runtime.restore(id, 1).unwrap();
    assert_eq!(pull(&mut runtime), ["PlayerJoin #2: M", "PlayerLeave #2: M", "PlayerJoin #1: M", "Restored"]);
    let state = runtime.world(id).unwrap().state(0).unwrap();
    assert_eq!((&*state.bytes, state.revision), (&b"early"[..], 3));
}
