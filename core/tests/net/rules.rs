//! Games that are written in rules, which need no code of their own for a match.

use std::sync::Arc;

use keel_core::base::NamedBytes;
use keel_core::knowledge::Pipeline;
use keel_core::net::NoticeKind::*;
use keel_core::rules::Value;
use keel_core::runtime::{Certainty, Stamp, StepKind};

use crate::game::Game;
use crate::network::{MS, Network};
use crate::{lockstep, rollback};

const RULES: &str = r#"
table realms {
  player: int
  gold: int = 100
  income => sum(f in farms where f.owner == self: f.crop)
}
table farms {
  owner: realms
  stat crop => 1
}
event Built(owner: realms)

rule Found at start {
  for number in range(1, 4) { spawn(realms, player: number) }
}
rule Harvest every day for realms { gold += income + random(0, 3) }

action Build(cost: int) for realms {
  require cost >= 10 and gold >= cost, "Not enough gold"
  gold -= cost
  after 1 days do Finish(self)
}
func Finish(realm: realms) {
  spawn(farms, owner: realm)
  emit Built(realm)
}
"#;

fn game(rules: &str) -> Game {
    let mut pipeline = Pipeline::new();
    pipeline.add_source("base", vec![NamedBytes::new("game.rules", rules)]);
    Game::with(Some(Arc::new(pipeline.build(&mut Default::default()).unwrap())), 60)
}

fn build(game: &mut Game, cost: i64) {
    game.world().submit_action(Stamp::default(), "Build", &[Value::Int(cost)]).unwrap();
}

#[test]
fn actions_travel_as_their_senders_and_are_judged_on_every_peer() {
    for options in [lockstep(), rollback()] {
        let mut network = Network::new(game(RULES), options.clone());
        build(&mut network.host, 10);
        for delay in [30, 90] {
            // The host has a scheduled call under way when the first guest joins.
            let index = network.add(game(RULES), options.clone(), delay);
            network.guests[index].jitter = 30 * MS;
            network.run(1000);
        }
        for round in 0..4 {
            build(network.guest(0), 10);
            build(network.guest(1), if round == 0 { 20 } else { 1000 });
            network.run(150);
        }
        network.run(1000);
        network.agree_without_trouble();
        for game in network.guests.iter_mut().map(|guest| &mut guest.game).chain([&mut network.host]) {
            let incomes = game.world().query("each(r in realms: floor(r.income))", &[]).unwrap();
            assert_eq!(incomes, Value::List([1, 4, 1].map(Value::Int).into()));
        }
        let shown = network.guest(1).events.iter().filter(|event| event.1 != Certainty::Cancelled);
        assert_eq!(shown.filter(|event| event.0.kind == keel_core::rules::event_kind("Built")).count(), 5);
    }
}

#[test]
fn a_desync_names_the_rules_table_and_column() {
    let mut network = Network::new(game(RULES), rollback());
    network.add(game(RULES), rollback(), 40);
    network.guest(0).hook = |game, step| {
        if step.kind == StepKind::Tick && step.tick == 100 {
            game.world().execute("for r in realms where r.player == 3 { r.gold = 7777 }", &[]).unwrap();
        }
    };
    network.run(3000);
    network.agree();
    assert_eq!(network.guest(0).heard(Ended), []);
    network.host.heard_once(Desync, "tick 100: the host against the guest, realms.columns.gold[2] (row 3): ");
}

#[test]
fn other_rules_are_refused_and_other_comments_are_not() {
    let mut network = Network::new(game(RULES), lockstep());
    network.add(game(&RULES.replace("cost >= 10", "cost >= 1")), lockstep(), 20);
    network.add(game(&format!("# Translated\n{RULES}")), lockstep(), 20);
    network.run(1000);
    network.guest(0).heard_once(Ended, "data or rules differ from the host's: the files of mod `base` differ");
    network.guest(1).heard_once(Joined, "");
}

#[test]
fn a_peer_asks_and_forks_as_its_own_player_and_its_history_follows_rollbacks() {
    let mut network = Network::new(game(RULES), rollback());
    network.add(game(RULES), rollback(), 60);
    network.run(1000);
    network.host.world().keep_history(1000);
    network.guest(0).world().keep_history(1000);
    // The guest predicts ticks without these, and rolls back for each.
    for _ in 0..3 {
        build(&mut network.host, 10);
        network.run(200);
    }
    network.agree_without_trouble();
    let builds = |game: &mut Game| {
        let found = game.world().explain_cell("realms[1].gold", &[]).unwrap();
        let Some(Value::List(writes)) = found.get("writes") else { panic!("{found:?}") };
        Vec::from_iter(writes.iter().filter(|write| write.get("kind") != Some(&"rule".into())).cloned())
    };
    let at_host = builds(&mut network.host);
    assert_eq!((at_host.len(), builds(network.guest(0))), (3, at_host));

    let guest = network.guest(0);
    let (mut runtime, fork) = guest.runtime.fork(guest.id, true).unwrap();
    for world in [guest.world(), runtime.world_mut(fork).unwrap()] {
        let cost = [Value::Int(10)];
        assert_eq!(world.requirements(0, "Build", &cost).unwrap().get("allowed"), Some(&Value::Bool(true)));
        assert_eq!(world.preview_action(0, "Build", &cost), world.preview_action(2, "Build", &cost));
        assert_eq!(world.submit_action(Stamp::default(), "Build", &cost).unwrap().player, 2);
    }
    assert!(guest.runtime.rewind(guest.id, 1).unwrap_err().message().contains("in a match"));
}
