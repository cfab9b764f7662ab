//! A part that a tick adopted comes and goes with the state.

use keel_core::base::ErrorKind::*;
use keel_core::base::Fixed;
use keel_core::map::EdgeList;
use keel_core::path::Pathfinder;
use keel_core::runtime::Step;
use keel_core::runtime::StepKind::*;
use keel_core::table::{ColumnType, Membership, Shared, Table, TableRef};

use crate::game::Game;
use crate::refused;

fn lay_siege(game: &mut Game, step: Step) {
    if step.kind == Tick && step.tick >= 5 {
        if !game.world().has_part("siege") {
            let siege = Shared::new(Table::default());
            TableRef::new(siege.clone()).add_column("days", ColumnType::Int32).unwrap();
            game.world().adopt("siege", &siege).unwrap();
        }
        TableRef::new(siege(game)).add_rows(1).unwrap();
    }
}

fn siege(game: &mut Game) -> Shared<Table> {
    game.world().part("siege").unwrap()
}

fn besieged(tick: u64) -> Game {
    let mut game = Game::new();
    game.hook = Box::new(lay_siege);
    game.run_to(tick);
    game
}

fn hash_at_10(mut game: Game) -> u64 {
    game.run_to(10);
    assert_eq!(siege(&mut game).read().ids().len(), 6);
    game.world().hash().hash
}

#[test]
fn it_goes_away_on_a_return_to_before_it_and_one_that_the_host_adopted_stays() {
    let returns: [fn(&mut Game, &[u8]); 2] = [|game, file| game.load(file), |game, _| restore(game, 1)];
    for go_back in returns {
        let mut game = besieged(2);
        game.runtime.snapshot(game.id, 1).unwrap();
        let file = game.save();
        game.run_to(10);
        game.world().adopt("notes", &Shared::new(Table::default())).unwrap();
        let old = siege(&mut game);
        assert_eq!(game.runtime.losses(game.id, &file).unwrap().1, ["table `notes`"]);
        go_back(&mut game, &file);
        assert_eq!(["siege", "notes"].map(|name| game.world().has_part(name)), [false, true]);
        assert_eq!(old.membership(), Membership::Ended);
        let mut plain = besieged(0);
        plain.world().adopt("notes", &Shared::new(Table::default())).unwrap();
        assert_eq!(hash_at_10(game), hash_at_10(plain));
    }
}

fn restore(game: &mut Game, slot: u32) {
    game.runtime.restore(game.id, slot).unwrap();
    game.notice(Restored);
}

#[test]
fn the_self_test_adopts_it_in_both_runs() {
    let mut game = besieged(0);
    game.world().set_self_test(true);
    assert_eq!(hash_at_10(game), hash_at_10(besieged(0)));
}

#[test]
fn a_later_snapshot_brings_it_back_and_it_ends_once_none_holds_it() {
    let mut game = besieged(2);
    game.runtime.snapshot(game.id, 1).unwrap();
    game.run_to(7);
    game.runtime.snapshot(game.id, 2).unwrap();
    let old = siege(&mut game);
    for (slot, is_there) in [(1, false), (2, true), (1, false)] {
        restore(&mut game, slot);
        assert_eq!((game.world().has_part("siege"), old.membership()), (is_there, Membership::Adopted));
    }
    game.runtime.snapshot(game.id, 2).unwrap();
    game.pull();
    assert_eq!(old.membership(), Membership::Ended);

    game.run_to(7);
    game.runtime.snapshot(game.id, 2).unwrap();
    restore(&mut game, 1);
    game.run_to(9);
    restore(&mut game, 2);
    assert_eq!(hash_at_10(game), hash_at_10(besieged(0)));
}

#[test]
fn a_load_makes_the_table_anew_and_a_failed_one_changes_nothing() {
    for (now, saved) in [(2, 7), (7, 2)] {
        let (mut game, file) = (besieged(now), besieged(saved).save());
        let (before, old) = (game.save(), game.world().part::<Table>("siege").ok());
        assert_eq!(game.runtime.losses(game.id, &file), Ok(Default::default()));
        game.hook = Box::new(move |game, step| {
            _ = ((step.kind, step.tick) == (Load, saved)).then(|| game.runtime.fail_step("bad bytes"));
        });
        game.runtime.load(game.id, &file, false).unwrap();
        game.failed(Loaded, HostFailed, "nothing was loaded");
        assert!(game.save() == before && old.is_none_or(|old| old.identity() == siege(&mut game).identity()));

        game.hook = Box::new(lay_siege);
        game.load(&file);
        assert!(game.save() == file);
        assert_eq!(hash_at_10(game), hash_at_10(besieged(0)));
    }
}

#[test]
fn a_map_cannot_be_made_anew_and_is_a_loss() {
    let mut old = Game::new();
    old.hook = Box::new(|game, step| {
        if step.kind == Tick {
            let caves = Pathfinder::new(EdgeList::one_way([(1, 2, Fixed::ONE)]).build().unwrap());
            game.world().adopt("caves", &Shared::new(caves)).unwrap();
        }
    });
    old.run_to(1);
    let mut game = Game::new();
    refused(game.runtime.load(game.id, &old.save(), false), MissingContent, "map `caves`");
}
