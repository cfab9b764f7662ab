//! Forks: they reach what their parent would, and leave it alone.

use keel_core::base::ErrorKind::*;
use keel_core::rules::{Value, event_kind};
use keel_core::runtime::{StepKind, Steps, SubsystemOptions};
use keel_core::table::{ColumnType, Membership, Shared, Table};

use crate::game::{Game, with_data};
use crate::refused;

const RULES: &str = "table towns { people: int = 100; tags: list[int] }
    grid tiles(4, 4, square4) { wet: bool }
    global { total => sum(t in towns: t.people) }
    event Grew()
    action Settle(people: int) { spawn(towns, people: people) }
    rule Begin at start { for n in range(0, 30) { spawn(towns) } }
    rule Grow every tick for towns where chance(20%) { people += 1; tags.add(tick) }
    rule Ruin every 5 ticks { remove best(t in towns: t.people); emit Grew(); print(total) }";

#[test]
fn a_fork_reaches_its_parents_hash_and_leaves_it_alone() {
    let (mut game, mut twin) = (Game::new(RULES), Game::new(RULES));
    // From the second round on, each fork takes over the memory of the last.
    for round in 0..6 {
        game.send(1, "Settle", &[Value::Int(round)]);
        twin.send(1, "Settle", &[Value::Int(round)]);
        let before = game.save();
        let mut other = game.fork();
        other.send(2, "Settle", &[Value::Int(500)]).tick(7).execute("tiles[1, 1].wet = true");
        assert_eq!((other.events(event_kind("Grew")).is_empty(), other.prints.len()), (false, 0));
        drop(other);
        let mut fork = game.fork();
        assert_eq!(fork.show("total"), twin.show("total"));
        fork.tick(5);
        game.events(event_kind("Grew"));
        assert!(game.save() == before && game.events(event_kind("Grew")).is_empty());
        game.tick(5);
        twin.tick(5);
        assert_eq!((&fork.hashes[..], &game.hashes), (&twin.hashes[5 * round as usize..], &twin.hashes));
    }
}

#[test]
fn a_fork_outlives_its_parent_forks_again_and_plays_on_another_thread() {
    let mut game = Game::new(RULES);
    let mut fork = game.tick(2).fork().tick(2).fork();
    let wanted = game.tick(4).world().hash();
    drop(game);
    assert_eq!(std::thread::spawn(move || fork.tick(2).world().hash()).join().unwrap(), wanted);
}

#[test]
fn a_dropped_forks_tables_end_although_its_memory_is_used_again() {
    let mut game = Game::new(RULES);
    let towns = game.fork().world().part::<Table>("towns").unwrap();
    game.fork().tick(5);
    assert_eq!((towns.membership(), towns.read().ids().len()), (Membership::Ended, 30));
}

#[test]
fn a_fork_has_what_no_snapshot_holds() {
    let changes: [fn(&mut Game); 4] = [
        |game| game.world().resize_grid("tiles", 6, 2).unwrap(),
        |game| game.world().adopt("own", &Shared::new(Table::default())).unwrap(),
        |game| _ = game.table("towns").add_column("extra", ColumnType::Int64).unwrap(),
        |game| _ = game.reload(&with_data(&RULES.replace("20%", "90%")), false).unwrap(),
    ];
    for change in changes {
        let mut game = Game::new(RULES);
        change(&mut game.fork());
        let (shape, hash) = (game.fork().show("tiles[5].x"), game.fork().tick(3).world().hash());
        assert_eq!((&*shape, hash), ("0", Game::new(RULES).tick(3).world().hash()));
        change(&mut game);
        assert_eq!(game.fork().show("tiles[5].x"), game.show("tiles[5].x"));
        assert_eq!(game.fork().tick(3).world().hash(), game.tick(3).world().hash());
    }
}

#[test]
fn a_subsystem_may_fork_the_rules_within_a_tick() {
    let mut game = Game::new(RULES);
    let steps = Steps::of(&[StepKind::Tick, StepKind::Command]);
    game.runtime.add_subsystem(SubsystemOptions { name: "Ai".into(), steps, ..Default::default() }).unwrap();
    game.settle();
    refused(game.runtime.fork(game.id, false), WrongState, "the subsystem `Ai` takes part in ticks");
    game.send(1, "Settle", &[Value::Int(1)]).world().submit(Default::default(), 7, &[]).unwrap();
    game.runtime.begin_ticks(game.id, 1).unwrap();
    let mut forecast = None;
    while let Some(step) = game.runtime.next_step() {
        if step.kind == StepKind::Command {
            refused(game.runtime.fork(game.id, true), Busy, "applies a tick's commands");
        } else if step.kind == StepKind::Tick {
            let (mut runtime, id) = game.runtime.fork(game.id, true).unwrap();
            runtime.begin_ticks(id, 9).unwrap();
            forecast = std::iter::from_fn(|| runtime.next_step()).last().map(|step| step.hash);
        }
    }
    assert_eq!(forecast, Some(game.tick(9).world().hash().hash));
}
