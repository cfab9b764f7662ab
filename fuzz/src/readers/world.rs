use std::sync::LazyLock;

use keel_core::base::Result;
use keel_core::runtime::StepKind::{Loaded, Recorded, Restored};
use keel_core::runtime::{Runtime, WorldId};
use keel_core::save::{self, SaveFile};

use crate::game::Game;
use crate::mutate::state;
use crate::{Dice, Outcome, Target};

type Load = fn(&mut Runtime, WorldId, &[u8], bool) -> Result<()>;

static SAVES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut game = Game::under_way();
    vec![Game::new().save(), game.save(), (game.tick(4), game.save()).1]
});

static REPLAYS: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| vec![record(&mut Game::new(), 0).0, record(&mut Game::under_way(), 6).0]);

/// Saves under forged checksums.
pub const SAVE: Target = Target {
    seeds: || SAVES.clone(),
    mutate: state::mutate,
    run: |input| {
        let Some(game) = load(input, Runtime::load, &SAVES[1]) else { return Outcome::Refused };
        go_on(game, &mut Dice::of(input));
        Outcome::Used
    },
};

/// Replays under forged checksums, with a jump back while they play.
pub const REPLAY: Target = Target {
    seeds: || REPLAYS.clone(),
    mutate: |file, dice| if dice.one_in(3) { state::mutate(file, dice) } else { state::mutate_end(file, dice) },
    run: |input| {
        let Some(mut game) = load(input, Runtime::play, &REPLAYS[1]) else { return Outcome::Refused };
        let mut dice = Dice::of(input);
        game.world().set_self_test(dice.one_in(8));
        game.tick(dice.below(4) as u64);
        game.runtime.snapshot(game.id, 1).unwrap();
        game.tick(dice.below(8) as u64);
        game.runtime.restore(game.id, 1).unwrap();
        game.pull().take(Restored).expect("a snapshot should restore");
        game.tick(8);
        game.runtime.end_replay(game.id).unwrap();
        game.pull();
        game.world().set_self_test(false);
        if dice.one_in(4) {
            go_on(game, &mut dice);
        }
        Outcome::Used
    },
};

/// A new game that has loaded the input. If it is refused, the game must be as it was.
fn load(input: &[u8], request: Load, honest: &[u8]) -> Option<Game> {
    let (file, mut game) = (state::resealed(input), Game::new());
    if let Ok(opened) = SaveFile::open(&file) {
        let honest = SaveFile::open(honest).unwrap();
        _ = (opened.contents(), save::diff(&opened, &honest), save::diff(&honest, &opened));
    }
    if request(&mut game.runtime, game.id, &file, true).is_ok() && game.pull().take(Loaded).is_some() {
        return Some(game);
    }
    assert_same(&game.save(), &SAVES[0], "a refused load changed the world");
    None
}

/// Whatever was loaded must save, load into another game, and play the same there as here.
fn go_on(mut game: Game, dice: &mut Dice) {
    if dice.one_in(2) {
        game.use_parts(dice);
    }
    let (saved, mut twin) = (game.save(), Game::new());
    twin.runtime.load(twin.id, &saved, false).expect("a game's own save should load");
    twin.pull().take(Loaded).expect("a game's own save should load");
    assert_same(&twin.save(), &saved, "a save changed on its way through a load");
    let (replay, hashes) = record(&mut game, 5);
    twin.runtime.play(twin.id, &replay, false).expect("a game's own replay should play");
    assert_eq!(twin.tick(5).hashes(), hashes, "a replay differs from its game");
}

/// The replay and the hashes of some ticks.
fn record(game: &mut Game, ticks: u64) -> (Vec<u8>, Vec<u64>) {
    game.runtime.record(game.id, b"").unwrap();
    let hashes = game.tick(ticks).hashes();
    game.runtime.end_replay(game.id).unwrap();
    (game.pull().take(Recorded).expect("a recording should end in a file"), hashes)
}

#[track_caller]
fn assert_same(found: &[u8], wanted: &[u8], fault: &str) {
    let differing = || save::diff(&SaveFile::open(found)?, &SaveFile::open(wanted)?);
    assert!(found == wanted, "{fault}: {:?}", differing());
}
