//! Rules as a part of the knowledge: its hash, and its baked file.

use std::sync::Arc;

use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::knowledge::{Knowledge, Pipeline};

use crate::game::{Game, with_data};

const RULES: &str = "global { n: int; word: text = \"a b\" }\nrule Count every tick { n += 1; n *= 2 }";

#[test]
fn the_content_hash_covers_all_but_blanks_and_comments() {
    let hash = |rules: &str| with_data(rules).content_hash();
    for (from, to, is_same) in [
        ("; ", "\n\n\t", true),
        ("\n", " # note\r\n", true),
        (" += ", "+=", true),
        ("{ ", "\n{\n", true),
        (" }", ";\n}\n", true),
        ("global", "\u{FEFF}global", true),
        ("1", "3", false),
        ("a b", "a  b", false),
        ("a b", "a b # c", false),
        ("Count", "Tally", false),
        ("n += 1; n *= 2", "n *= 2; n += 1", false),
    ] {
        assert_eq!(hash(&RULES.replace(from, to)) == hash(RULES), is_same, "{from:?} as {to:?}");
    }
}

#[test]
fn a_baked_file_plays_alike_keeps_its_places_and_takes_a_mod() {
    let built = with_data(&format!("{RULES}\nrule Slip every 3 ticks {{ word = \"{{1 / (n - n)}}\" }}"));
    let opened = Arc::new(Knowledge::open(&built.bake()).unwrap());
    assert_eq!(opened.content_hash(), built.content_hash());
    let [mut first, mut second] = [&built, &opened].map(Game::of);
    assert_eq!(first.tick(3).hashes, second.tick(3).hashes);
    assert!(first.faults == second.faults && second.faults[0].starts_with("base/a.rules:3:"), "{:?}", second.faults);

    let modded = NamedBytes::new("a.rules", "drop rule Slip\nrule More every tick { n += 100 }");
    let knowledge =
        Pipeline::new().add_sources_of(&opened).add_to_source("mod", modded).build(&mut Diagnostics::default());
    Game::of(&Arc::new(knowledge.unwrap())).tick(3).has("n => 714");
}

#[test]
fn a_host_loader_that_accepts_the_extension_keeps_the_files() {
    let mut pipeline = Pipeline::new();
    pipeline.accept_extension("rules").unwrap();
    pipeline.add_to_source("base", NamedBytes::new("a.rules", "the host's own format"));
    pipeline.supply(0, br#"{"X": {"$U": {}}}"#.into()).unwrap();
    let knowledge = pipeline.build(&mut Diagnostics::default()).unwrap();
    assert!(!knowledge.has_rules() && knowledge.find_being("X").is_some());
}
