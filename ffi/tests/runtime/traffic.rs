//! Commands and events.

use keel::event::KeelEvent;

use crate::*;

unsafe fn drain(host: &Host, payloads: Option<&mut [u8]>) -> (KeelStatus, Vec<KeelEvent>, u64) {
    let (mut events, mut count, mut dropped) = (vec![KeelEvent::default(); 9], 0, 0);
    let (to, room) = payloads.map_or((null_mut(), 0), |room| (room.as_mut_ptr().cast(), room.len()));
    let stride = size_of::<KeelEvent>();
    let status =
        keel_world_drain_events(host.world, events.as_mut_ptr(), 9, stride, to, room, &mut count, &mut dropped);
    events.truncate(count);
    (status, events, dropped)
}

#[test]
fn a_command_is_stamped_and_comes_back_as_a_step() {
    unsafe {
        let host = Host::new(KEEL_WANT_COMMAND);
        let mut command = KeelCommand { kind: 8, player: 3, ..Default::default() };
        let place = &raw mut command;
        ok(keel_world_submit(host.world, place, b"go".as_ptr().cast(), 2, place));
        assert_eq!((command.tick, command.sequence, host.info().waiting_commands), (1, 1, 1));
        refused(keel_world_submit(host.world, &command, null(), 0, null_mut()), KEEL_ERROR_ALREADY_EXISTS, "player 3");
        refused(keel_world_submit(host.world, null(), null(), 1, null_mut()), KEEL_ERROR_NULL_POINTER, "data");
        ok(keel_world_apply_commands(host.world));
        let step = KeelStep { kind: KEEL_STEP_COMMAND, subsystem: 2, world: host.world, tick: 1, ..Default::default() };
        let step =
            KeelStep { id: 8, subject: 3, sequence: 1, size: 2, flags: KEEL_STEP_FLAG_EARLY, request: 3, ..step };
        assert_eq!(host.pull(|_| {}), [(step, b"go".to_vec())]);
        assert_eq!(host.ticks(1).kinds(), [KEEL_STEP_TICK_ENDED]);
        refused(keel_world_submit(host.world, &command, null(), 0, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "late");
    }
}

#[test]
fn commands_from_other_threads_all_arrive_once_while_ticks_run() {
    unsafe {
        let (host, mut applied) = (Host::new(KEEL_WANT_COMMAND), Vec::new());
        let mut tick =
            || host.ticks(1).pull(|step| applied.extend((step.subsystem == 2).then_some((step.subject, step.id))));
        std::thread::scope(|scope| {
            for player in 1..=3 {
                let submit = move |kind| {
                    ok(keel_world_submit(
                        host.world,
                        &KeelCommand { kind, player, ..Default::default() },
                        null(),
                        0,
                        null_mut(),
                    ));
                };
                scope.spawn(move || (0..500).for_each(submit));
            }
            (0..200).for_each(|_| drop(tick()));
        });
        tick();
        applied.sort_by_key(|&(player, _)| player);
        assert!(applied.into_iter().eq((1..=3).flat_map(|player| (0..500).map(move |kind| (player, kind)))));
    }
}

#[test]
fn events_reach_subscribers_and_drain_with_their_payloads() {
    unsafe {
        let kinds = [KEEL_EVENT_FIRST_OF_GAME];
        let listener = KeelSubsystemOptions { events: kinds.as_ptr(), event_count: 1, ..Default::default() };
        let host = Host::with(listener, KeelWorldOptions { event_capacity: 3, ..Default::default() });
        let event = KeelEvent { kind: kinds[0], subject: 4, before: -1, after: 6, ..Default::default() };
        for payload in ["ab", "c", "defg"] {
            ok(keel_world_emit(host.world, &event, payload.as_ptr().cast(), payload.len()));
        }
        refused(keel_world_emit(host.world, null(), null(), 0), KEEL_ERROR_NULL_POINTER, "`event`");
        refused(keel_world_emit(host.world, &KeelEvent::default(), null(), 0), KEEL_ERROR_INVALID_ARGUMENT, "0x10000");
        let (step, payload) = host.ticks(1).pull(|_| {}).remove(2);
        assert_eq!((step.kind, step.id, step.subject, step.before, step.after), (KEEL_STEP_EVENT, kinds[0], 4, -1, 6));
        assert_eq!(payload, b"defg");

        let (mut room, sized) = ([0; 3], |payload_size| KeelEvent { payload_size, ..event });
        assert_eq!((drain(&host, Some(&mut room)), &room), ((KEEL_OK, vec![sized(2), sized(1)], 1), b"abc"));
        refused(drain(&host, Some(&mut room)).0, KEEL_ERROR_BUFFER_TOO_SMALL, "4 bytes");
        assert_eq!(drain(&host, None), (KEEL_OK, vec![sized(4)], 0));
    }
}

#[test]
fn the_runtime_announces_players_saves_and_loads() {
    unsafe {
        let host = Host::new(0);
        ok(keel_world_join(host.world, 1));
        ok(keel_world_leave(host.world, 1));
        ok(keel_world_snapshot(host.world, 1));
        ok(keel_world_restore(host.world, 1));
        let file = crate::saves::save(&host);
        ok(keel_world_load_bytes(host.world, file.as_ptr().cast(), file.len(), 0));
        host.kinds();
        let kinds: Vec<_> = drain(&host, None).1.iter().map(|event| event.kind).collect();
        let players = [KEEL_EVENT_PLAYER_JOINED, KEEL_EVENT_PLAYER_LEFT];
        assert_eq!(
            kinds,
            [&players[..], &[KEEL_EVENT_GAME_RESTORED, KEEL_EVENT_GAME_SAVED, KEEL_EVENT_GAME_LOADED]].concat()
        );
    }
}
