//! Saves, snapshots, replays and the desync tools.

use std::ffi::CString;

use keel::fsm::*;
use keel::knowledge::*;
use keel::map::*;
use keel::table::*;

use crate::worlds::adopted_table;
use crate::*;

/// The bytes of the last step.
unsafe fn last(host: &Host, kind: u32) -> Vec<u8> {
    let (step, bytes) = host.pull(|_| {}).pop().unwrap();
    assert_eq!(step.kind, kind);
    bytes
}

pub unsafe fn save(host: &Host) -> Vec<u8> {
    ok(keel_world_save(host.world, null(), 0));
    last(host, KEEL_STEP_SAVED)
}

unsafe fn load(host: &Host, file: &[u8], flags: u32) -> KeelStatus {
    keel_world_load_bytes(host.world, file.as_ptr().cast(), file.len(), flags)
}

unsafe fn header_text(file: &[u8], which: u32, index: usize) -> String {
    text_of(|to, room, needed| keel_save_get_text(file.as_ptr().cast(), file.len(), which, index, to, room, needed))
}

unsafe fn diff(left: &[u8], right: &[u8]) -> String {
    text_of(|to, room, needed| {
        keel_save_diff(left.as_ptr().cast(), left.len(), right.as_ptr().cast(), right.len(), to, room, needed)
    })
}

#[test]
fn a_save_goes_to_a_file_shows_its_header_and_loads_back() {
    unsafe {
        let (host, folder) = (Host::new(KEEL_WANT_SAVE), tempfile::tempdir().unwrap());
        let [path, nowhere] =
            ["one.keel", "no/two.keel"].map(|name| CString::new(folder.path().join(name).to_str().unwrap()).unwrap());
        host.ticks(26).kinds();
        ok(keel_world_save(host.world, b"a\0b".as_ptr().cast(), 3));
        let steps = host.pull(|step| {
            if step.kind == KEEL_STEP_SAVE {
                ["go", "ld"].into_iter().for_each(|piece| ok(keel_step_write(host.runtime, piece.as_ptr().cast(), 2)));
                refused(keel_step_store(host.runtime, path.as_ptr(), NUL), KEEL_ERROR_WRONG_STATE, "has a file");
            } else {
                refused(keel_step_store(host.runtime, nowhere.as_ptr(), NUL), KEEL_ERROR_IO, "two.keel");
                ok(keel_step_store(host.runtime, path.as_ptr(), NUL));
            }
        });
        assert_eq!(std::fs::read(path.to_str().unwrap()).unwrap(), steps[1].1);

        let (mut header, mut size, mut info) = (vec![0u8; 4096], 0, KeelSaveInfo::default());
        ok(keel_save_read_header(path.as_ptr(), NUL, header.as_mut_ptr().cast(), 4096, &mut size));
        header.truncate(size);
        assert!(size < steps[1].1.len());
        ok(keel_save_get_info(header.as_ptr().cast(), size, &mut info));
        assert_eq!((info.replay, info.format_version, info.tick, info.hash), (0, 2, 26, host.info().hash));
        assert_eq!([info.year, info.month, info.day, info.hour], [1, 1, 2, 2]);
        let texts = [KEEL_SAVE_TEXT_WORLD, KEEL_SAVE_TEXT_DATE].map(|which| header_text(&header, which, 0));
        assert_eq!(texts, ["One", "2 January 1 AD 02:00"]);
        let mut note = [0u8; 3];
        ok(keel_save_get_note(header.as_ptr().cast(), size, note.as_mut_ptr().cast(), note.len(), null_mut()));
        assert_eq!(&note, b"a\0b");
        let text = |which| keel_save_get_text(header.as_ptr().cast(), size, which, 0, null_mut(), 0, null_mut());
        refused(text(KEEL_SAVE_TEXT_MOD_NAME), KEEL_ERROR_NOT_FOUND, "index 0");
        refused(text(9), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_SAVE");
        refused(keel_save_get_info(header.as_ptr().cast(), size - 1, &mut info), KEEL_ERROR_CORRUPT, "cut short");
        refused(keel_save_read_header(nowhere.as_ptr(), NUL, null_mut(), 0, null_mut()), KEEL_ERROR_IO, "two.keel");

        let other = Host::new(KEEL_WANT_SAVE);
        refused(load(&other, &header, 0), KEEL_ERROR_CORRUPT, "cut short");
        refused(load(&other, &steps[1].1, 4), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_LOAD");
        refused(keel_world_load_path(other.world, nowhere.as_ptr(), NUL, 0), KEEL_ERROR_IO, "two.keel");
        ok(keel_world_load_path(other.world, path.as_ptr(), NUL, 0));
        let loaded: Vec<_> = other.pull(|_| {}).into_iter().map(|(step, bytes)| (step.kind, bytes)).collect();
        assert_eq!(loaded, [(KEEL_STEP_SAVE, vec![]), (KEEL_STEP_LOAD, b"gold".to_vec()), (KEEL_STEP_LOADED, vec![])]);
        assert_eq!(other.info().hash, host.info().hash);
    }
}

#[test]
fn a_handle_survives_a_rollback_and_a_diff_finds_the_change() {
    unsafe {
        let (host, mut info) = (Host::new(0), KeelTableInfo::default());
        let table = adopted_table(&host);
        refused(keel_world_restore(host.world, 3), KEEL_ERROR_NOT_FOUND, "slot 3");
        ok(keel_world_snapshot(host.world, 3));
        assert_eq!(host.kinds(), [KEEL_STEP_SNAPSHOT_TAKEN]);
        ok(keel_table_add_rows(table, 2, &mut 0));
        ok(keel_world_save_snapshot(host.world, 3, null(), 0));
        let early = last(&host, KEEL_STEP_SAVED);
        assert_eq!(diff(&early, &save(&host)), "Armies.last_id: 0 against 2");
        ok(keel_world_restore(host.world, 3));
        assert_eq!(host.kinds(), [KEEL_STEP_RESTORED]);
        ok(keel_table_get_info(table, &mut info));
        assert_eq!((info.row_count, diff(&early, &save(&host))), (0, String::new()));
        let status = keel_save_diff(early.as_ptr().cast(), early.len(), null(), 0, null_mut(), 0, null_mut());
        refused(status, KEEL_ERROR_CORRUPT, "right: ");

        let bare = Host::new(0);
        let losses = text_of(|to, room, needed| {
            keel_world_list_losses(bare.world, early.as_ptr().cast(), early.len(), to, room, needed)
        });
        refused(load(&bare, &early, 0), KEEL_ERROR_MISSING_CONTENT, "table `Armies`");
        ok(load(&bare, &early, KEEL_LOAD_ACCEPT_LOSSES));
        assert_eq!((&*losses, &*last(&bare, KEEL_STEP_LOADED)), ("table `Armies`\n", losses.as_bytes()));
    }
}

#[test]
fn a_replay_and_the_self_test_both_report_a_desync() {
    unsafe {
        let host = Host::new(KEEL_WANT_HASH);
        ok(keel_world_record(host.world, null(), 0));
        host.ticks(5).kinds();
        assert_eq!(host.info().recording, 1);
        ok(keel_world_end_replay(host.world));
        let replay = last(&host, KEEL_STEP_RECORDED);
        refused(load(&host, &replay, 0), KEEL_ERROR_WRONG_TYPE, "this is a replay");
        ok(load(&host, &replay, KEEL_LOAD_REPLAY));
        last(host.ticks(9), KEEL_STEP_REPLAY_ENDED);

        let desync_at = |tick, flags| {
            let steps = host.ticks(3).pull(|step| {
                if (step.kind, step.tick, step.flags) == (KEEL_STEP_HASH, tick, flags) {
                    ok(keel_step_write(host.runtime, b"x".as_ptr().cast(), 1));
                }
            });
            let (failed, why) = steps.last().unwrap();
            assert_eq!(
                (failed.status, failed.id, host.info().first_desync),
                (KEEL_ERROR_DESYNC, KEEL_STEP_TICK_ENDED, tick)
            );
            assert!(String::from_utf8_lossy(why).contains("Game"));
        };
        ok(load(&host, &replay, KEEL_LOAD_REPLAY));
        host.kinds();
        assert_eq!(host.info().replaying, 1);
        desync_at(2, 0);
        ok(load(&host, &replay, KEEL_LOAD_REPLAY));
        ok(keel_world_set_self_test(host.world, 1));
        ok(keel_world_end_replay(host.world));
        desync_at(3, KEEL_STEP_FLAG_REPEAT);
        assert_eq!(host.info().self_test, 1);
    }
}

#[test]
fn a_world_names_its_mods_and_keeps_its_map_and_population_until_it_ends() {
    unsafe {
        let (mut pipeline, mut knowledge, mut map, json) =
            (0, 0, 0, br#"{"Pike": {"$Unit": {}, "StateGroup": {"defaultState": "Rest", "states": {"Rest": {}}}}}"#);
        ok(keel_pipeline_create(null(), &mut pipeline));
        ok(keel_pipeline_add_bytes(
            pipeline,
            c"base".as_ptr(),
            NUL,
            c"a.json".as_ptr(),
            NUL,
            json.as_ptr().cast(),
            json.len(),
        ));
        ok(keel_pipeline_build(pipeline, 0, &mut knowledge));
        let host = Host::with(Default::default(), KeelWorldOptions { knowledge, ..Default::default() });
        let (mut machine, mut population) = (0, 0);
        ok(keel_machine_create_from_knowledge(knowledge, 1, 0, &mut machine));
        ok(keel_population_create(&machine, 1, &mut population));
        ok(keel_world_adopt(host.world, c"pikes".as_ptr(), NUL, population));
        ok(keel_machine_destroy(machine));
        ok(keel_knowledge_destroy(knowledge));
        ok(keel_pipeline_destroy(pipeline));
        let edges = KeelEdgeList { from: &1, to: &2, edge_count: 1, ..Default::default() };
        ok(keel_map_create(&edges, null(), 0, &mut map));
        ok(keel_world_adopt(host.world, c"map".as_ptr(), NUL, map));

        let file = save(&host);
        assert_eq!(
            [KEEL_SAVE_TEXT_MOD_NAME, KEEL_SAVE_TEXT_MOD_VERSION].map(|which| header_text(&file, which, 0)),
            ["base", ""]
        );
        // This ends the set-up, whose countries a load would keep.
        ok(load(&host, &file, 0));
        last(&host, KEEL_STEP_LOADED);
        for _ in 0..2 {
            ok(keel_map_add_country(map, c"RED".as_ptr(), NUL, null(), &mut 0));
            assert!(diff(&file, &save(&host)).starts_with("map."));
            ok(load(&host, &file, 0));
            last(&host, KEEL_STEP_LOADED);
        }
        drop(host);
        refused(keel_map_destroy(map), KEEL_ERROR_STALE_HANDLE, "map");
        refused(keel_population_destroy(population), KEEL_ERROR_STALE_HANDLE, "population");
    }
}
