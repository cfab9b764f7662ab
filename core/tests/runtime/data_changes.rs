//! Telling that a file was made with other data, and what is new since.

use keel_core::base::ErrorKind::*;
use keel_core::runtime::StepKind::*;
use keel_core::save;

use crate::game::Game;
use crate::refused;
use crate::replays::recorded;
use crate::saves::{BASE, GUNS, HORSES, modded};

const FASTER_HORSES: (&str, &str) = ("horses", r#"{"Knight": {"$Unit": {"Speed": 9}}}"#);
const TIDIER_HORSES: (&str, &str) = ("horses", "// Now with comments.\n{ \"Knight\": { \"$Unit\": {} } }");

#[test]
fn a_save_names_the_mods_that_differ_and_a_replay_is_refused_with_them() {
    let (mut old, replay) = recorded(modded(&[BASE, HORSES]), |game| game.run_to(3));
    let file = old.save();
    let cases: [(&[_], &[_]); 6] = [
        (&[BASE, HORSES], &[]),
        (&[("renamed", BASE.1), TIDIER_HORSES], &[]),
        (&[BASE, FASTER_HORSES], &["mod `horses` has changed"]),
        (&[BASE, GUNS], &["mod `horses` is gone", "mod `guns` is new"]),
        (&[HORSES, BASE], &["mod `horses` now loads before `base`"]),
        (&[GUNS, BASE, HORSES], &["mod `guns` is new"]),
    ];
    for (mods, changes) in cases {
        let mut game = modded(mods);
        assert_eq!(game.runtime.data_changes(game.id, &file[..save::header_size(&file).unwrap()]).unwrap(), changes);
        game.load(&file);
        let (played, losses) = (game.runtime.play(game.id, &replay, true), game.runtime.losses(game.id, &replay));
        assert_eq!(losses.unwrap().0.is_empty(), changes.is_empty());
        if changes.is_empty() {
            game.pull();
            game.run_to(3);
            game.notice(ReplayEnded);
        } else {
            refused(played, MissingContent, &format!("the replay was made with other data: {}", changes.join(", ")));
        }
    }
}

#[test]
fn a_file_that_names_no_data_fits_any_and_one_that_does_needs_it() {
    let [bare, full] = [Game::new(), modded(&[BASE])].map(|game| recorded(game, |_| {}));
    assert_eq!(full.0.runtime.data_changes(full.0.id, &bare.1), Ok(Vec::new()));
    assert_eq!(bare.0.runtime.data_changes(bare.0.id, &full.1).unwrap(), ["mod `base` is gone"]);
}
