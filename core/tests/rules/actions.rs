//! Actions and choices.

use keel_core::base::ErrorKind;
use keel_core::rules::Value::{Int, Nothing, Row};
use keel_core::rules::{ACTION_COMMAND, Value, event_kind};
use keel_core::runtime::Stamp;

use crate::game::{DATA, Game, built};
use crate::refused;

const RULES: &str = r#"table lands { player: int; gold: int = 10 }
    table towns { }
    action Buy(price: int, town: towns, good: $Good?) for lands {
        let left = gold - price
        require price > 0
        require left >= 0, "You lack {-left}"
        gold = left
    }
    action Shout { print(player) }
    rule Bought on Buy { print("{id} pays {price} for {good}") }
    rule Begin at start { spawn(lands); spawn(lands, player: 4); spawn(lands, player: 4); spawn(towns) }"#;

#[test]
fn an_action_is_judged_when_it_applies() {
    let mut game = Game::new(RULES);
    for (player, arguments) in [
        (4, &[Int(6), Row(1), "wood".into()][..]),
        (4, &[Int(6), Row(1)]),
        (4, &[Int(0), Row(1)]),
        (4, &[Int(1), Row(2)]),
        (4, &[Int(1), Nothing]),
        (4, &[Int(1), Row(1), "Mill".into()]),
        (4, &[Int(1), Int(1), Nothing]),
        (5, &[Int(1), Row(1)]),
    ] {
        game.send(player, "buy", arguments);
    }
    game.send(9, "Shout", &[]).tick(1).send(0, "Buy", &[Int(1), Row(1)]).tick(1);
    game.has("each(land in lands: land.gold) => [10, 3, 10]");
    assert_eq!(game.prints, ["2 pays 6 for Wood", "2 pays 1 for none", "9"]);
    let (town, no_row) = ("There is no such town", "This player has no row in lands");
    assert_eq!(game.refusals(), ["You lack 2", "price > 0", town, town, "There is no such good", no_row, no_row]);
}

#[test]
fn a_malformed_action_is_refused_at_once_and_forged_bytes_do_nothing() {
    let (mut game, stamp) = (Game::new(RULES), Stamp { tick: 1, player: 4, sequence: 0 });
    refused(game.world().submit_action(stamp, "Buyy", &[]), ErrorKind::NotFound, "did you mean `Buy`");
    refused(game.world().submit_action(stamp, "Buy", &[Int(1)]), ErrorKind::InvalidArgument, "takes 3");
    refused(game.world().submit_action(stamp, "Buy", &["x".into(), Row(1)]), ErrorKind::WrongType, "`price`");
    let bytes = game.world().encode_action("Buy", &[Int(1), Row(1)]).unwrap();
    game.world().submit(stamp, ACTION_COMMAND, &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!(game.tick(1).has("lands[2].gold => 10").refusals().len(), 1);
}

#[test]
fn rules_try_actions_and_mods_extend_them() {
    let extension = r#"extend action Buy { require price != 7, "Unlucky" }"#;
    let mut game = Game::of(&built(&[("base/a.json", DATA), ("base/a.rules", RULES), ("mod/a.rules", extension)]));
    game.has("each(n in [0, 6, 7, 11]: can Buy(n, towns[1]) as lands[1]) => [false, true, false, false]");
    game.execute("for n in range(0, 2) { print(try Buy(6, towns[1]) as lands[1]) }").has("lands[1].gold => 4");
    assert_eq!(game.prints, ["1 pays 6 for none", "true", "false"]);
    assert_eq!(game.send(4, "Buy", &[Int(7), Row(1)]).tick(1).refusals(), ["Unlucky"]);
}

const CHOICE: &str = r#"table lands { player: int; gold: int = 10; calm: int }
    table towns { }
    choice Riot(town: towns, price: int) for lands within 3 ticks {
        option Pay weight 3 { require gold >= price, "Too poor"; gold -= price }
        option Wait { calm -= 1 }
        option Never weight 0 { calm = 99 }
    }
    rule Paid on Riot.Pay { calm += price }
    rule Begin at start { spawn(lands, player: 1); spawn(lands, player: 2); spawn(towns) }"#;

#[test]
fn a_player_answers_or_gets_the_first_option_that_is_allowed() {
    let mut game = Game::new(CHOICE);
    game.execute("for price in [4, 50, 1] { ask Riot(towns[1], price) of lands[1] }").tick(1);
    assert_eq!(game.events(event_kind("Riot")), [1, 2, 3].map(|row| (row, Value::List(vec![Row(row)]))));
    game.has("[Riot[2].who.id, Riot[2].price, Riot[2].deadline.hour] => [1, 50, 3]");
    game.send(1, "Riot.Pay", &[Row(1)]).send(1, "Riot.Pay", &[Row(1)]).send(1, "Riot.Pay", &[Row(2)]);
    game.send(2, "Riot.Wait", &[Row(3)]).tick(1).has("[size(Riot), lands[1].gold, lands[1].calm] => [2, 6, 4]");
    assert_eq!(game.refusals(), ["There is no such choice", "Too poor", "This choice is another's"]);
    game.tick(1).has("[size(Riot), lands[1].gold, lands[1].calm] => [0, 5, 4]");
    game.execute("ask Riot(towns[1], 1) of lands[2]; remove towns[1]").tick(5);
    game.has("[size(Riot), lands[2].gold] => [0, 10]");
}

#[test]
fn the_computer_picks_at_once_by_weight() {
    let mut game = Game::new(CHOICE);
    game.execute("for n in range(0, 400) { ask Riot(towns[1], 5) of spawn(lands) }").has(
        "[size(Riot), count(land in lands where land.calm == 5 or land.calm == -1)] => [0, 400]
        abs(count(land in lands where land.calm == 5) - 300) < 35 => true",
    );
    game.execute("for n in range(0, 20) { ask Riot(towns[1], 50) of lands[3] }");
    assert_eq!(game.has("lands[3].calm <= -15 => true").tick(1).events(event_kind("Riot")), []);
}
