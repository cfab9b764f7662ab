//! Worlds, their parts and their players.

use keel::table::*;
use keel::time::{KeelClockInfo, KeelClockOptions, keel_clock_destroy, keel_clock_get_info};

use crate::*;

pub unsafe fn adopted_table(host: &Host) -> KeelTable {
    let mut table = 0;
    ok(keel_table_create(&mut table));
    ok(keel_world_adopt(host.world, c"Armies".as_ptr(), NUL, table));
    table
}

#[test]
fn a_world_is_made_with_its_options_found_listed_and_made_main() {
    unsafe {
        let (host, mut two, mut found, mut listed) = (Host::new(0), 0, 0, [0; 2]);
        let options = KeelWorldOptions { tick_phase: KEEL_STEP_ON_FIXED, inactive: 1, client: 1, ..Default::default() };
        let clock = KeelClockOptions { start: 48, ..Default::default() };
        refused(
            keel_world_create(host.runtime, c"ONE".as_ptr(), NUL, null(), null(), &mut two),
            KEEL_ERROR_ALREADY_EXISTS,
            "ONE",
        );
        ok(keel_world_create(host.runtime, c"Two".as_ptr(), NUL, &options, &clock, &mut two));
        refused(keel_world_set_mode(two, c"Match".as_ptr(), NUL), KEEL_ERROR_WRONG_STATE, "client");
        let fixed_update = || {
            ok(keel_runtime_begin_phase(host.runtime, KEEL_STEP_ON_FIXED, 50_000_000));
            host.pull(|_| {}).iter().map(|(step, _)| (step.kind, step.world, step.date)).collect::<Vec<_>>()
        };
        assert_eq!(fixed_update(), [(KEEL_STEP_INITIALIZE, two, 48)]);
        ok(keel_world_set_active(two, 1));
        assert_eq!(fixed_update(), [(KEEL_STEP_TICK_ENDED, two, 49)]);

        ok(keel_world_find(host.runtime, c"two".as_ptr(), NUL, &mut found));
        ok(keel_runtime_list_worlds(host.runtime, listed.as_mut_ptr(), 2, null_mut()));
        assert_eq!((found, listed, host.runtime_info().main_world), (two, [host.world, two], host.world));
        ok(keel_world_set_main(two));
        assert_eq!((host.runtime_info().main_world, host.runtime_info().world_count), (two, 2));
        assert_eq!(text_of(|to, room, needed| keel_world_get_name(two, to, room, needed)), "Two");
        refused(keel_world_find(host.runtime, c"Six".as_ptr(), NUL, &mut found), KEEL_ERROR_NOT_FOUND, "Six");
    }
}

#[test]
fn parts_and_the_clock_end_with_their_world_or_its_runtime() {
    for whole_runtime in [false, true] {
        unsafe {
            let mut host = Host::new(KEEL_WANT_TICK);
            let (table, clock, mut found) = (adopted_table(&host), host.info().clock, 0);
            ok(keel_world_find_part(host.world, c"armies".as_ptr(), NUL, &mut found));
            assert_eq!(found, table);
            refused(keel_world_find_part(host.world, c"x".as_ptr(), NUL, &mut found), KEEL_ERROR_NOT_FOUND, "`x`");
            refused(keel_world_adopt(host.world, c"x".as_ptr(), NUL, table), KEEL_ERROR_WRONG_STATE, "adopted");
            refused(
                keel_world_adopt(host.world, c"x".as_ptr(), NUL, clock),
                KEEL_ERROR_WRONG_HANDLE_KIND,
                "no table, map",
            );
            refused(keel_world_adopt(host.world, c"x".as_ptr(), NUL, 0), KEEL_ERROR_STALE_HANDLE, "null");
            refused(keel_table_destroy(table), KEEL_ERROR_WRONG_STATE, "world");
            refused(keel_clock_destroy(clock), KEEL_ERROR_WRONG_STATE, "world");

            ok(keel_runtime_next(host.ticks(3).runtime, &mut KeelStep::default()));
            if whole_runtime {
                ok(keel_runtime_destroy(host.runtime));
                refused(keel_runtime_next(host.runtime, &mut KeelStep::default()), KEEL_ERROR_STALE_HANDLE, "runtime");
                host.runtime = 0;
            } else {
                ok(keel_world_destroy(host.world));
                let last = host.pull(|_| {}).pop().unwrap().0;
                assert_eq!((last.kind, last.world, last.tick), (KEEL_STEP_WORLD_DESTROYED, host.world, 1));
            }
            refused(keel_world_destroy(host.world), KEEL_ERROR_STALE_HANDLE, "world has been destroyed");
            refused(keel_table_get_info(table, &mut KeelTableInfo::default()), KEEL_ERROR_STALE_HANDLE, "table");
            refused(keel_clock_get_info(clock, &mut KeelClockInfo::default()), KEEL_ERROR_STALE_HANDLE, "clock");
            ok(keel_world_destroy(0));
        }
    }
}

#[test]
fn the_generator_follows_its_seed() {
    unsafe {
        let host = Host::with(Default::default(), KeelWorldOptions { seed: 9, ..Default::default() });
        let (mut drawn, mut plain) = ([0; 20], keel_core::base::Random::new(9));
        refused(keel_world_draw_random(host.world, 1, 0, drawn.as_mut_ptr(), 20), KEEL_ERROR_INVALID_ARGUMENT, "empty");
        ok(keel_world_draw_random(host.world, -5, 500, drawn.as_mut_ptr(), 20));
        assert_eq!(drawn, [(); 20].map(|()| plain.between(-5, 500).unwrap()));
    }
}

#[test]
fn a_replicator_copies_a_state_from_a_server_to_a_client() {
    unsafe {
        let (server, client, mut players) = (Host::new(0), Host::new(0), [0]);
        ok(keel_world_set_mode(server.world, c"Match".as_ptr(), NUL));
        [&server, &client].into_iter().for_each(|host| ok(keel_world_join(host.world, 4)));
        assert_eq!(server.kinds(), [KEEL_STEP_MODE_START, KEEL_STEP_PLAYER_JOIN]);
        assert_eq!(text_of(|to, room, needed| keel_world_get_mode(server.world, to, room, needed)), "Match");
        ok(keel_world_list_players(server.world, players.as_mut_ptr(), 1, null_mut()));
        assert_eq!(players, [4]);

        let read = |host: &Host| {
            let (mut replication, mut bytes) = (KeelReplication::default(), [0u8; 2]);
            ok(keel_world_get_state(host.world, 4, &mut replication, bytes.as_mut_ptr().cast(), 2, null_mut()));
            (replication, bytes)
        };
        assert_eq!(read(&server).0.authority, KEEL_AUTHORITY_OWNER);
        let open = KeelReplication { authority: KEEL_AUTHORITY_CLIENT, ..Default::default() };
        ok(keel_world_set_state(server.world, 4, &open, b"ab".as_ptr().cast(), 2));
        ok(keel_world_set_state(server.world, 4, null(), b"cd".as_ptr().cast(), 2));
        let (mut replication, bytes) = read(&server);
        ok(keel_world_set_state(client.world, 4, &replication, bytes.as_ptr().cast(), 2));
        let copied = read(&client);
        assert_eq!((copied.0.revision, copied.0.authority, &copied.1), (2, KEEL_AUTHORITY_CLIENT, b"cd"));
        refused(
            keel_world_get_state(server.world, 4, null_mut(), null_mut(), 0, &mut 0),
            KEEL_ERROR_BUFFER_TOO_SMALL,
            "2",
        );
        ok(keel_world_get_state(server.world, 0, &mut replication, null_mut(), 0, null_mut()));
        assert_eq!((replication.revision, replication.authority), (0, KEEL_AUTHORITY_SERVER));
        let unknown = KeelReplication { authority: 4, ..open };
        refused(keel_world_set_state(server.world, 4, &unknown, null(), 0), KEEL_ERROR_INVALID_ARGUMENT, "authority");

        ok(keel_world_leave(server.world, 4));
        ok(keel_world_set_mode(server.world, null(), 0));
        assert_eq!(server.kinds(), [KEEL_STEP_PLAYER_LEAVE, KEEL_STEP_MODE_STOP]);
        refused(keel_world_leave(server.world, 4), KEEL_ERROR_NOT_FOUND, "player 4");
    }
}
