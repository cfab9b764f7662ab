//! What a later source can and cannot do to an earlier one.

use keel_core::base::Diagnostics;

use crate::game::{Game, build, built, lines};

const BASE: &str = r#"global { n: int = 1; twice => n * 2 }
func Word() => "base"
rule A every tick { print("A {Word()} {twice}") }
rule B every tick { print("B") }"#;

#[test]
fn a_mod_adds_replaces_and_drops() {
    for (rules, printed) in [
        (r#"func Word() => "mod"; rule A every tick before B { print(Word()) }"#, "A base 2|mod|B"),
        (r#"replace func Word() => "mod""#, "A mod 2|B"),
        (r#"replace rule A every tick { print("new") }"#, "new|B"),
        ("global { replace n: fixed = 0.25 }", "A base 0.5|B"),
        ("global { more: int = 7; replace twice => more }", "A base 7|B"),
        ("drop rule A", "B"),
        (r#"drop rule A; rule A every tick { print("own") }"#, "B|own"),
        (r#"drop rule A; rule C every tick after A { print("C") }"#, "C|B"),
    ] {
        let mut game = Game::of(&built(&[("base/a.rules", BASE), ("mod/a.rules", rules)]));
        assert_eq!(game.tick(1).prints.join("|"), printed, "{rules}");
    }
}

#[test]
fn a_mod_cannot_capture_a_name_of_the_game() {
    let base = "global { rate: int = 2 }\ntable towns { tax => abs(rate) }\nrule Begin at start { spawn(towns) }";
    let modded = "table towns { rate: int = 50; own => rate }\nfunc abs(n: int) => 0";
    Game::of(&built(&[("base/a.rules", base), ("mod/a.rules", modded)])).has("[towns[1].tax, towns[1].own] => [2, 50]");
}

#[test]
fn a_clash_names_both_places_and_a_source_sees_no_later_one() {
    let mut found = Diagnostics::default();
    let files = [("base/a.rules", "global { n: int; m => late }"), ("mod/a.rules", "global { N: int; late: int }")];
    assert!(build(&files, &mut found).is_err());
    let [early, twice] = &lines(&found)[..] else { panic!("{found:?}") };
    assert!(early.starts_with("base/a.rules:1:23") && early.contains("a later source"), "{early}");
    assert!(twice.starts_with("mod/a.rules:1:10") && twice.contains("base/a.rules:1:10"), "{twice}");
}

#[test]
fn only_what_one_mod_takes_from_another_is_a_conflict() {
    let first = "replace func Word() => \"one\"\nreplace rule B every tick { }";
    let knowledge =
        built(&[("base/a.rules", BASE), ("one/a.rules", first), ("two/a.rules", "drop rule B\ndrop rule A")]);
    let conflicts = keel_core::rules::conflicts(&knowledge);
    assert_eq!(conflicts.iter().map(|conflict| conflict.field.to_string()).collect::<Vec<_>>(), ["B"]);
}
