//! Headers, damage, mods, losses and failed loads.

use std::sync::Arc;

use keel_core::base::ErrorKind::*;
use keel_core::base::hash::hash_bytes;
use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::runtime::StepKind::*;
use keel_core::save::{self, FileKind, Header, LONGEST_NOTE, PREFIX_SIZE, SaveFile};
use keel_core::table::{ColumnType, Shared, Table};
use keel_core::time::Ratio;

use crate::game::{Game, scripted, subsystems};
use crate::{refused, system};

pub const BASE: (&str, &str) = ("base", r#"{"Pike": {"$Unit": {}}, "Bow": {"$Unit": {}}}"#);
pub const HORSES: (&str, &str) = ("horses", r#"{"Knight": {"$Unit": {}}}"#);
pub const GUNS: (&str, &str) = ("guns", r#"{"Cannon": {"$Unit": {}}, "Musket": {"$Unit": {}}}"#);

fn knowledge(mods: &[(&str, &str)]) -> Arc<Knowledge> {
    let mut pipeline = Pipeline::new();
    for (name, json) in mods {
        let manifest = NamedBytes::new("keel.json", r#"{"version": "1.2"}"#);
        pipeline.add_source(name, vec![NamedBytes::new("units.json", *json), manifest]);
    }
    Arc::new(pipeline.build(&mut Diagnostics::default()).unwrap())
}

pub fn modded(mods: &[(&str, &str)]) -> Game {
    Game::with(subsystems(), Some(knowledge(mods)))
}

/// A game whose three armies are of these units.
pub fn with_units(mods: &[(&str, &str)], units: [&str; 3]) -> Game {
    let mut game = modded(mods);
    let ids = units.map(|name| game.world().knowledge().unwrap().find_being(name).unwrap().0);
    game.armies.write(game.armies.add_column("unit", ColumnType::Being).unwrap(), None, ids.as_slice().into()).unwrap();
    game
}

fn units(game: &mut Game) -> [String; 3] {
    let mut ids = [0u32; 3];
    game.armies
        .read(game.armies.add_column("unit", ColumnType::Being).unwrap(), None, ids.as_mut_slice().into())
        .unwrap();
    ids.map(|id| game.world().knowledge().unwrap().being_name(keel_core::base::BeingId(id)).unwrap_or("none").into())
}

/// Puts the checksums right, as a forger would.
pub fn reseal(file: &mut [u8]) {
    let end = save::header_size(file).unwrap();
    let body = hash_bytes(&file[end..]);
    file[24..32].copy_from_slice(&body.to_le_bytes());
    let header = hash_bytes(&[&file[..32], &file[PREFIX_SIZE..end]].concat());
    file[32..40].copy_from_slice(&header.to_le_bytes());
}

#[test]
fn the_header_is_read_without_the_body() {
    let mut game = modded(&[BASE, HORSES]);
    game.run_to(49);
    game.runtime.save(game.id, b"Before the war").unwrap();
    let file = game.notice(Saved);
    let header = Header::read(&file[..save::header_size(&file[..PREFIX_SIZE]).unwrap()]).unwrap();
    assert_eq!(
        (header.kind, &*header.world, header.tick, header.hash),
        (FileKind::Save, "World", 49, game.world().hash())
    );
    assert_eq!((&*header.date_text, &*header.note), ("3 January 1 AD 01:00", &b"Before the war"[..]));
    assert!(header.mods.iter().map(|one| (&*one.name, &*one.version)).eq([("base", "1.2"), ("horses", "1.2")]));
    let contents = SaveFile::open(&file).unwrap().contents().unwrap();
    let expected = [("table", "armies"), ("map", "map"), ("subsystem", "Economy")];
    assert!(contents.iter().map(|one| (&*one.kind, &*one.name)).eq(expected));
    refused(game.runtime.save(game.id, &vec![0; LONGEST_NOTE + 1]), LimitExceeded, "note");
}

#[test]
fn a_save_cut_short_or_with_any_byte_changed_is_refused_and_changes_nothing() {
    let mut game = scripted();
    game.run_to(30);
    let mut file = game.save();
    game.run_to(60);
    let before = game.save();
    for index in 0..file.len() {
        refused(game.runtime.load(game.id, &file[..index], true), Corrupt, "");
        for flip in [1, 0x80, 0xFF] {
            file[index] ^= flip;
            refused(game.runtime.load(game.id, &file, true), Corrupt, "");
            file[index] ^= flip;
        }
    }
    refused(game.runtime.load(game.id, &[&file[..], b"\n"].concat(), true), Corrupt, "past its end");
    refused(game.runtime.play(game.id, &file, true), WrongType, "this is a save");
    file[8] = 3;
    reseal(&mut file);
    refused(game.runtime.load(game.id, &file, true), UnsupportedVersion, "format version 3");
    assert!(game.save() == before);
}

#[test]
fn a_forged_save_is_refused_whole_or_loads_as_a_world_that_can_go_on() {
    let mut game = scripted();
    game.runtime.join(game.id, 1).unwrap();
    game.run_to(95);
    game.runtime.apply_commands(game.id).unwrap();
    let (honest, mut loaded) = (game.save(), 0);
    let (mut runtime, id) = (std::mem::take(&mut game.runtime), game.id);
    let save = |runtime: &mut keel_core::runtime::Runtime| {
        runtime.save(id, b"").unwrap();
        let mut file = Vec::<u8>::new();
        crate::pull_with(runtime, |runtime, _| file.extend(runtime.step_file().unwrap_or_default()));
        file
    };
    let mut before = save(&mut runtime);
    for index in (PREFIX_SIZE..honest.len()).step_by(3) {
        let mut file = honest.clone();
        file[index] ^= [1, 0x80][index % 2];
        reseal(&mut file);
        if let Ok(forged) = SaveFile::open(&file) {
            _ = (forged.contents(), save::diff(&forged, &SaveFile::open(&honest).unwrap()));
        }
        if runtime.load(id, &file, true).is_err() {
            assert!(save(&mut runtime) == before, "byte {index}");
            continue;
        }
        assert!(crate::pull(&mut runtime).last().unwrap().starts_with("Loaded"), "byte {index}");
        crate::pull(crate::ticks(&mut runtime, id, 1));
        runtime.load(id, &honest, true).unwrap();
        (before, loaded) = (save(&mut runtime), loaded + 1);
    }
    assert!(loaded > 30 && loaded < honest.len() / 6);
}

#[test]
fn a_save_names_the_same_beings_after_mods_are_added_reordered_or_renamed() {
    let file = with_units(&[BASE, HORSES], ["Knight", "Pike", "Bow"]).save();
    let renamed = ("cavalry", r#"{"Rider": {"$Unit": {}, "$renamedFrom": "knight"}}"#);
    for (mods, first) in
        [(&[GUNS, BASE, HORSES][..], "Knight"), (&[HORSES, BASE], "Knight"), (&[renamed, GUNS, BASE], "Rider")]
    {
        let mut game = modded(mods);
        game.load(&file);
        assert_eq!(units(&mut game), [first, "Pike", "Bow"]);
    }
}

#[test]
fn what_is_gone_is_listed_and_refused_unless_the_host_accepts_it() {
    let mut old = with_units(&[BASE, HORSES, GUNS], ["Knight", "Pike", "Knight"]);
    old.runtime.add_subsystem(system("Trade", &[], &[Save])).unwrap();
    old.world().adopt("ports", &Shared::new(Table::default())).unwrap();
    let file = old.save();

    let mut game = with_units(&[BASE], ["Bow"; 3]);
    let lost = ["being `Knight`", "table `ports`", "subsystem `Trade`"];
    assert_eq!(game.runtime.losses(game.id, &file).unwrap().0, lost);
    refused(game.runtime.load(game.id, &file, false), MissingContent, &lost.join(", "));
    // Behind another request, the same refusal comes as a step.
    game.runtime.snapshot(game.id, 1).unwrap();
    game.runtime.load(game.id, &file, false).unwrap();
    game.failed(Loaded, MissingContent, &lost.join(", "));
    assert_eq!(units(&mut game), ["Bow"; 3]);

    game.runtime.load(game.id, &file, true).unwrap();
    assert_eq!(game.notice(Loaded), (lost.join("\n") + "\n").as_bytes());
    assert_eq!(units(&mut game), ["none", "Pike", "none"]);
}

#[test]
fn the_part_of_a_subsystem_that_the_load_will_start_is_no_loss() {
    let (mut old, game) = (scripted(), Game::new());
    old.run_to(100);
    let file = old.save();
    assert!(old.world().has_part("rebels") && game.runtime.losses(game.id, &file).unwrap().0.is_empty());
    let peaceful = Game::with(subsystems()[..2].into(), None);
    assert_eq!(peaceful.runtime.losses(peaceful.id, &file).unwrap().0, ["table `rebels`", "subsystem `Rebels`"]);
}

/// Players keep their saves, so a change here needs a new format version and a reader for the old one.
#[test]
fn the_bytes_of_a_save_are_pinned() {
    let (mut runtime, world) = crate::running([system("A", &[], &[Save, Hash])]);
    runtime.world_mut(world).unwrap().submit(Default::default(), 3, b"march").unwrap();
    runtime.save(world, b"note").unwrap();
    let mut hashes = Vec::new();
    crate::pull_with(&mut runtime, |runtime, _| hashes.extend(runtime.step_file().map(hash_bytes)));
    assert_eq!(hashes, [0x39FD_8148_CFBF_132D]);
}

#[test]
fn a_subsystem_that_the_save_lacks_is_told_to_become_as_new() {
    let file = Game::with(Vec::new(), None).save();
    let mut game = Game::new();
    game.treasury = 5;
    game.load(&file);
    assert_eq!(game.treasury, 0);
}

#[test]
fn when_a_subsystem_fails_to_load_the_world_goes_back_to_what_it_was() {
    let with_zeal = |tick| {
        let mut game = scripted();
        game.runtime.add_subsystem(system("Zeal", &[], &[Save])).unwrap();
        game.run_to(tick);
        game
    };
    // One way the load starts the rebels, and the other way it stops them.
    for (now, saved) in [(30, 200), (200, 30)] {
        let (mut game, file) = (with_zeal(now), with_zeal(saved).save());
        game.clock().write().unwrap().set_speed(Ratio::whole(3));
        let (before, zeal) = (game.save(), game.runtime.subsystems().find("Zeal").unwrap());
        game.hook = Box::new(move |game, step| {
            if (step.kind, step.subsystem, step.tick) == (Load, zeal, saved) {
                game.runtime.fail_step("bad bytes").unwrap();
            }
        });
        game.runtime.load(game.id, &file, false).unwrap();
        game.failed(Loaded, HostFailed, "nothing was loaded: `Zeal` failed in Load: bad bytes");
        assert!(game.notices.is_empty() && game.save() == before);
    }
}

#[test]
fn a_subsystem_that_fails_to_save_spoils_the_save_and_keeps_the_old_snapshot() {
    let mut game = scripted();
    let file = game.save();
    game.runtime.snapshot(game.id, 1).unwrap();
    game.run_to(5);
    game.hook = Box::new(|game, step| _ = (step.kind == Save).then(|| game.runtime.fail_step("broken")));
    game.runtime.save(game.id, b"").unwrap();
    game.failed(Saved, HostFailed, "nothing was saved");
    game.runtime.record(game.id, b"").unwrap();
    game.failed(Recorded, HostFailed, "nothing is being recorded");
    game.runtime.snapshot(game.id, 1).unwrap();
    game.failed(SnapshotTaken, HostFailed, "no snapshot was taken");
    game.runtime.restore(game.id, 1).unwrap();
    game.notice(Restored);
    assert_eq!(game.tick(), 0);
    game.run_to(5);
    game.runtime.load(game.id, &file, false).unwrap();
    game.failed(Loaded, HostFailed, "nothing was loaded, since no backup could be taken");
    assert_eq!(game.tick(), 5);
}

#[test]
fn a_save_keeps_speed_and_pause_and_a_snapshot_leaves_them_alone() {
    let mut game = Game::new();
    game.clock().write().unwrap().set_paused(true);
    game.runtime.snapshot(game.id, 1).unwrap();
    let file = game.save();
    game.clock().write().unwrap().set_paused(false);
    game.runtime.restore(game.id, 1).unwrap();
    game.pull();
    assert!(!game.clock().read().is_paused());
    game.runtime.load(game.id, &file, false).unwrap();
    game.run_to(3);
    assert_eq!((game.clock().read().is_paused(), game.tick()), (true, 3));
}

#[test]
fn a_bad_slot_is_refused_and_a_lent_map_is_no_obstacle() {
    let mut game = Game::new();
    refused(game.runtime.snapshot(game.id, 0), InvalidArgument, "from 1");
    refused(game.runtime.snapshot(game.id, 4097), LimitExceeded, "4096");
    refused(game.runtime.restore(game.id, 2), NotFound, "slot 2");
    refused(game.runtime.save_snapshot(game.id, 2, b""), NotFound, "slot 2");
    game.runtime.snapshot(game.id, 2).unwrap();
    let file = game.save();
    game.run_to(5);
    let _in_a_cost_callback = game.map.lend();
    game.runtime.restore(game.id, 2).unwrap();
    game.pull();
    game.run_to(2);
    game.runtime.load(game.id, &file, false).unwrap();
    game.pull();
    assert_eq!((game.tick(), game.failures.len()), (0, 0));
}
