//! However a game is played, each tick has one hash.

use std::sync::Arc;

use keel_core::base::{Diagnostics, Fixed, Random, threads};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::Pipeline;
use keel_core::map::{Colour, EdgeList};
use keel_core::path::Pathfinder;
use keel_core::runtime::StepKind;
use keel_core::table::{ColumnType, Shared, Table, TableRef};
use keel_core::time::Ratio;

use crate::game::{CONQUER, END, Game, SCRIPT, plain_hashes, scripted, subsystems};

#[test]
fn no_frame_rate_or_speed_changes_a_hash() {
    let (plain, mut random) = (plain_hashes(), Random::new(1));
    let paces = [(Some(30), (1, 1)), (Some(60), (5, 1)), (Some(144), (7, 3)), (None, (1, 3)), (None, (100, 1))];
    for (rate, (above, below)) in paces {
        let mut game = scripted();
        game.clock().write().unwrap().set_speed(Ratio::new(above, below).unwrap());
        game.clock().write().unwrap().set_limit(Some(END));
        while game.tick() < END {
            game.frame(rate.map_or_else(|| random.below(300_000_000), |rate| 1_000_000_000 / rate));
            // The interface drains when it likes.
            game.world().drain_events(random.below(3) as usize, usize::MAX).for_each(drop);
        }
        assert_eq!(game.hashes, plain);
    }
}

#[test]
fn peers_agree_whenever_and_in_whatever_order_commands_reach_them() {
    let plain = plain_hashes();
    for lead in [1, 5, 90] {
        let mut game = Game::with(subsystems().into_iter().rev().collect(), None);
        for tick in 0..END {
            for player in [3, 2, 1] {
                let arriving = SCRIPT.iter().filter(|order| order.0.saturating_sub(lead) == tick && order.1 == player);
                arriving.for_each(|&(tick, player, kind, province)| game.order(tick, player, kind, province));
            }
            game.run_to(tick + 1);
        }
        assert_eq!(game.hashes, plain);
    }
}

#[test]
fn orders_obeyed_while_paused_give_the_same_hashes_even_across_a_save() {
    let plain = plain_hashes();
    for reload in [false, true] {
        let mut game = Game::new();
        for (tick, player, kind, province) in SCRIPT {
            game.run_to(tick - 1);
            game.clock().write().unwrap().set_paused(true);
            game.order(0, player, kind, province);
            game.runtime.apply_commands(game.id).unwrap();
            game.frame(1_000_000_000);
            assert_eq!(game.tick(), tick - 1);
            if kind == CONQUER {
                assert_eq!(u32::from(game.map.read().map.province(province.into()).unwrap().owner), player % 3 + 1);
            }
            if reload {
                let (file, hashes) = (game.save(), game.hashes.clone());
                game = Game::new();
                game.load(&file);
                game.hashes = hashes;
            }
        }
        game.run_to(END);
        assert_eq!(game.hashes, plain);
    }
}

#[test]
fn a_save_at_any_tick_goes_on_as_the_game_did_in_a_new_world_or_a_used_one() {
    let (plain, mut random) = (plain_hashes(), Random::new(2));
    let mut used = scripted();
    used.run_to(END);
    for tick in [0, 95, 96].into_iter().chain((0..5).map(|_| random.below(END))) {
        let mut game = scripted();
        game.run_to(tick);
        let file = game.save();
        for loaded in [&mut Game::new(), &mut used] {
            loaded.load(&file);
            assert_eq!(loaded.world().hash(), game.world().hash());
            assert!(loaded.save() == file);
            loaded.hashes = game.hashes.clone();
            loaded.run_to(END);
            assert_eq!(loaded.hashes, plain);
        }
    }
}

#[test]
fn a_rollback_forgets_a_wrong_guess_and_the_subsystem_that_it_started() {
    let (plain, mut game) = (plain_hashes(), scripted());
    for (slot, tick) in (1..=3).cycle().zip((0..END).step_by(20)) {
        game.runtime.snapshot(game.id, slot).unwrap();
        game.pull();
        game.order(0, 7, CONQUER, 2);
        game.run_to(tick + 20);
        assert_ne!(game.hashes[&(tick + 1)], plain[&(tick + 1)]);
        game.runtime.restore(game.id, slot).unwrap();
        game.notice(StepKind::Restored);
        assert_eq!(game.world().has_part("rebels"), tick >= 96);
        game.run_to(tick + 20);
    }
    assert_eq!(game.hashes, plain);
}

#[test]
fn the_hash_covers_every_section_and_nothing_that_peers_may_differ_in() {
    let hash_after = |change: fn(&mut Game)| {
        let mut game = Game::new();
        change(&mut game);
        game.run_to(1);
        game.world().hash().hash
    };
    let plain = hash_after(|_| {});
    assert_ne!(hash_after(|game| game.add_men(3, 1)), plain);
    assert_ne!(hash_after(|game| game.treasury = 1), plain);
    assert_ne!(hash_after(|game| _ = game.world().random().next_u64()), plain);
    assert_ne!(hash_after(|game| game.map.write().unwrap().map.set_edge_open(1, false).unwrap()), plain);
    assert_ne!(
        hash_after(|game| game.clock().write().unwrap().set_date(keel_core::time::Date::new(2, 1, 1, 0)).unwrap()),
        plain
    );
    assert_eq!(hash_after(|game| game.order(2, 1, CONQUER, 1)), plain);
    assert_eq!(hash_after(|game| game.world().set_state(0, b"score", None, None).unwrap()), plain);
    assert_eq!(hash_after(|game| game.clock().write().unwrap().set_paused(true)), plain);
}

/// A game with a population, which each tick adds so many guards to and then steps.
fn with_guards(recruits: usize) -> (Game, Shared<Population>) {
    let json = r#"{"Guard": {"$Brain": {}, "StateGroup": {"defaultState": "Rest", "states": {
        "Rest": {"transitions": [{"targetState": "Patrol", "after": 3}]},
        "Patrol": {"transitions": [{"targetState": "Rest", "after": 5}]}}}}}"#;
    let machine = Machine::bake_named(&Pipeline::build_json(json).unwrap(), "Guard", &mut Diagnostics::default());
    let (mut game, guards) = (Game::new(), Shared::new(Population::new([Arc::new(machine.unwrap())]).unwrap()));
    game.world().adopt("guards", &guards).unwrap();
    let stepped = guards.clone();
    game.hook = Box::new(move |_, step| {
        if step.kind == StepKind::Tick {
            let mut guards = stepped.write().unwrap();
            guards.spawn(recruits).and_then(|_| guards.step(1)).unwrap();
        }
    });
    (game, guards)
}

#[test]
fn no_thread_count_changes_a_hash() {
    let [one, two, five] = [1, 2, 5].map(|count| {
        threads::set_limit(count);
        let (mut game, _) = with_guards(25_000);
        game.run_to(4);
        game.hashes.clone()
    });
    assert!(one == two && one == five);
}

#[test]
fn a_population_hashes_saves_and_rolls_back_with_its_world() {
    let ((mut game, _), (mut loaded, guards)) = (with_guards(1), with_guards(1));
    loaded.world().set_self_test(true);
    game.run_to(4);
    loaded.load(&game.save());
    assert_eq!(guards.read().states(0).unwrap(), [2, 2, 1, 1]);
    [&mut game, &mut loaded].into_iter().for_each(|game| game.run_to(20));
    assert_eq!(game.world().hash(), loaded.world().hash());
    loaded.world().set_self_test(false);
    guards.write().unwrap().set_state(0, 2, None).unwrap();
    [&mut game, &mut loaded].into_iter().for_each(|game| game.run_to(21));
    assert_ne!(game.world().hash(), loaded.world().hash());
}

#[test]
fn no_spelling_of_a_name_changes_a_hash() {
    let hash_with = |[part, column, tag, profile, subsystem]: [&str; 5]| {
        let (mut runtime, id) = crate::running([crate::system(subsystem, &[], &[StepKind::Hash])]);
        let table = TableRef::new(Shared::new(Table::default()));
        [column, "Men"].into_iter().for_each(|name| _ = table.add_column(name, ColumnType::Int32).unwrap());
        let mut finder = Pathfinder::new(EdgeList::one_way([(1, 2, Fixed::ONE)]).build().unwrap());
        finder.map.add_country(tag, Colour::rgb(1, 2, 3)).unwrap();
        finder.add_profile(profile, Default::default()).unwrap();
        let world = runtime.world_mut(id).unwrap();
        world.adopt(part, table.own().unwrap()).and_then(|()| world.adopt("Map", &Shared::new(finder))).unwrap();
        crate::pull(crate::ticks(&mut runtime, id, 1));
        runtime.world(id).unwrap().hash().hash
    };
    let plain = hash_with(["armies", "größe", "fra", "fleet", "économie"]);
    assert_eq!(hash_with(["ARMIES", "GRO\u{308}SSE", "FRA", "Fleet", "Économie"]), plain);
    assert_ne!(hash_with(["armies", "größe", "eng", "fleet", "économie"]), plain);
}

/// Replays keep hashes, so how one is made must never change.
#[test]
fn the_hash_of_an_empty_world_is_pinned() {
    let (mut runtime, world) = crate::running([]);
    crate::pull(crate::ticks(&mut runtime, world, 24));
    assert_eq!(runtime.world(world).unwrap().hash().hash, 0xAE9E_60AC_F176_63A7);
}
