//! What a live reload does to the things that a host holds.

use keel_core::base::ErrorKind;
use keel_core::rules::{Value, event_kind};
use keel_core::runtime::{Scope, SubsystemOptions};
use keel_core::table::ColumnType;

use crate::game::{DATA, Game, built, column, ints, with_data};
use crate::refused;

const RULES: &str = "table towns { gold: int = 3; fame: int; tax => gold * 2 }
    table forts { }
    rule Begin at start { spawn(towns); spawn(towns, gold: 5); spawn(forts) }
    rule Earn every tick for towns { gold += 1 }";

#[test]
fn new_formulas_apply_at_once_and_snapshots_stay() {
    let mut game = Game::new(RULES);
    game.runtime.snapshot(game.id, 1).unwrap();
    game.settle().tick(1).has("towns[1].tax => 8");
    game.reload(&with_data(&RULES.replace("* 2", "* 10").replace("+= 1", "+= 100")), false).unwrap();
    game.has("towns[1].tax => 40").tick(1).has("[size(towns), towns[1].gold] => [2, 104]");
    game.runtime.restore(game.id, 1).unwrap();
    game.settle().has("towns[1].tax => 30");
}

#[test]
fn handles_follow_renames_and_never_point_at_something_else() {
    let mut game = Game::new(RULES);
    let (towns, forts) = (game.table("towns"), game.table("forts"));
    let [gold, fame] = ["gold", "fame"].map(|name| column(&towns, name));
    let own = towns.add_column("seen", ColumnType::Int64).unwrap();
    towns.write(own, None, [7i64, 8].as_slice().into()).unwrap();
    let new = "table cities was towns { walls: int = 9; coin: int, was gold }
        rule Earn every tick for cities { coin *= 2 }";
    game.reload(&with_data(new), true).unwrap().tick(1);
    assert_eq!([gold, own, column(&towns, "walls")].map(|column| ints(&towns, column)), [[6, 10], [7, 8], [9, 9]]);
    refused(towns.read(fame, None, [0i64; 2].as_mut_slice().into()), ErrorKind::NotFound, "`fame`");
    refused(towns.write(fame, None, [1i64; 2].as_slice().into()), ErrorKind::NotFound, "`fame`");
    refused(towns.inspect(|table| table.find_column("fame")), ErrorKind::NotFound, "`fame`");
    assert_eq!(ints(&towns, towns.add_column("fame", ColumnType::Int32).unwrap()), [0, 0]);
    assert!(forts.has_ended() && !game.world().has_part("towns"));
    towns.write(gold, Some(&[1]), [50i64].as_slice().into()).unwrap();
    game.has("cities[1].coin => 50");
    refused(game.world().query("towns[1].gold", &[]), ErrorKind::BadData, "`towns`");
}

#[test]
fn a_snapshot_is_a_loss_once_the_tables_change() {
    let (mut game, new) = (Game::new(RULES), with_data(&format!("{RULES}\nglobal {{ n: int = 4 }}")));
    game.runtime.snapshot(game.id, 1).unwrap();
    refused(game.settle().reload(&new, false), ErrorKind::MissingContent, "snapshot");
    game.reload(&new, true).unwrap().has("n => 4");
}

#[test]
fn a_world_gains_and_loses_its_rules() {
    let plain = built(&[("base/data.json", DATA)]);
    let mut game = Game::of(&plain);
    refused(game.tick(2).world().query("1", &[]), ErrorKind::WrongState, "no rules");
    game.reload(&with_data("global { n: int = 5 }\nrule Count every tick { n += 1 }"), false).unwrap();
    game.tick(2).has("n => 7").reload(&plain, true).unwrap();
    assert!(!game.tick(1).world().has_rules() && !game.world().has_part("global"));
}

#[test]
fn a_waiting_event_never_names_another_being() {
    let (rules, kind) = ("event Found(good: $Good, more: list[$Good])", event_kind("Found"));
    let more_data = DATA.replacen(r#""Red""#, r#""Amber": { "$Good": {} }, "Red""#, 1);
    let other = built(&[("base/data.json", &more_data), ("base/a.rules", rules)]);
    let listening = |knowledge| {
        let mut game = Game::of(knowledge);
        let options =
            SubsystemOptions { name: "Ear".into(), scope: Scope::World, events: vec![kind], ..Default::default() };
        game.runtime.add_subsystem(options).unwrap();
        game.settle();
        game
    };
    let first = with_data(rules);
    let mut game = listening(&first);
    let file = game.execute("emit Found(@Wood, [@Wood])").save();
    let wood = other.find_being("Wood").unwrap();
    assert_ne!(Some(wood), first.find_being("Wood"));
    let arguments = Value::List(vec![Value::Being(wood), Value::List(vec![Value::Being(wood)])]);
    assert_eq!(game.reload(&other, false).unwrap().events(kind), [(wood.0, arguments)]);

    listening(&first).load(&file, false).unwrap();
    let refusal = listening(&other).load(&file, false).err().unwrap();
    assert!(refusal.contains("the beings of the events that wait"), "{refusal}");
}
