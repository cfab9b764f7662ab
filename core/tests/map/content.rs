//! Terrains, countries and starting owners from knowledge.

use std::sync::Arc;

use keel_core::base::{Diagnostics, ErrorKind, Fixed, NamedBytes, Result};
use keel_core::knowledge::Pipeline;
use keel_core::map::*;

use crate::support::*;

fn load_knowing(sources: &[&str]) -> (Result<Map>, Vec<String>) {
    let mut pipeline = Pipeline::new();
    for (number, json) in sources.iter().enumerate() {
        pipeline.add_source(&number.to_string(), vec![NamedBytes::new("a.json", *json)]);
    }
    let knowledge = Some(Arc::new(pipeline.build(&mut Diagnostics::default()).unwrap()));
    let mut files = files(&["ABCD"], &[("definition.csv", "1;10;0;0;x\n2;20;0;0;Paris\n3;30;0;0;x\n4;40;0;0;")]);
    files.push(NamedBytes::new("terrain.png", png(&drawn(&["ABBC"]))));
    let (map, said) = load_with(&files, &MapOptions { knowledge, ..MapOptions::default() });
    // Each line without its file.
    (map, said.iter().map(|line| line.split_once("a.json:").map_or(line.clone(), |parts| parts.1.into())).collect())
}

const GAME: &str = r##"{
    "Sea": {"$Terrain": {"Colour": "#0a0000", "Water": true}},
    "Hills": {"$Terrain": {"Color": [[20, 0, 0], "1E0000"], "MoveCost": 1.5, "Flags": 4}},
    "France": {"$Country": {"Tag": "FRA", "Colour": [1, 2, 3], "Flags": 7, "Capital": 2, "Provinces": [2, 3]}},
    "ENG": {"$Country": {"Name": "England", "Provinces": [4]}},
    "Paris": {"$Province": {"Controller": {"$ref": "ENG"}, "Development": 9, "Flags": 128}},
    "3": {"$Province": {"Terrain": {"$ref": "Sea"}, "Owner": ""}},
    "Dover": {"$Province": {"ProvinceId": 1, "Owner": "fra"}}
}"##;

#[test]
fn knowledge_gives_the_starting_state() {
    let (map, said) = load_knowing(&[GAME]);
    assert_said(&said, &[]);
    let mut map = map.unwrap();
    assert_eq!((map.owners(), map.controllers()), (&[1, 1, 0, 2][..], &[1, 2, 0, 2][..]));
    assert_eq!((map.province_terrains(), map.province_flags()), (&[1, 2, 1, 2][..], &[WATER, 132, WATER, 4][..]));
    assert_eq!((map.developments(), map.move_cost(2).to_f64(), map.move_cost(1)), (&[0, 9, 0, 0][..], 1.5, Fixed::ONE));
    assert_eq!((map.country_tagged("fra"), map.country_named("england")), (Ok(1), Ok(2)));
    assert_eq!(map.country(1), Ok(Country { colour: Colour::rgb(1, 2, 3), flags: 7 }));
    assert_eq!(map.country_details(1), Ok(&CountryDetails { name: "France".into(), capital: 2 }));
    assert_eq!((map.country_being(2).unwrap().0, map.holdings(1, Holding::Owned).unwrap()), (4, vec![1, 2]));

    assert_eq!(map.revision(), 1);
    let loaded = [(events::PROVINCES_LOADED, 4), (events::COUNTRIES_LOADED, 2), (events::STARTING_STATE_LOADED, 3)];
    assert!(map.events().drain(9).map(|event| (event.kind, event.after)).eq(loaded));
}

#[test]
fn a_mod_patches_it() {
    let patch = r#"{"Hills": {"MoveCost": {"$mul": 2}}, "ENG": {"Provinces": {"$remove": [4]}}, "SCO": {"$Country": {"Provinces": [4]}}}"#;
    let map = load_knowing(&[GAME, patch]).0.unwrap();
    assert_eq!((map.move_cost(2), map.country_tag(map.owners()[3])), (Fixed::from_int(3), Ok("SCO")));
}

const ALL_GROUND: &str = r#"{"Land": {"$Terrain": {"Colour": ["0A0000", "140000", "1E0000"]}}}"#;

#[test]
fn what_names_nothing_is_a_warning() {
    let json = r#"{"FRA": {"$Country": {"Capital": 8, "Provinces": [1]}},
"ENG": {"$Country": {"Provinces": [1, 9]}},
"x": {"$Province": {}},
"2": {"$Province": {"Owner": "FRE", "Terrain": "Lnad"}},
"Paris": {"$Province": {}}}"#;
    let (map, said) = load_knowing(&[ALL_GROUND, json]);
    let wanted = [
        "1:34: warning: the map has no province 8",
        "2:36: warning: `FRA` and `ENG` both list province 1",
        "2:39: warning: the map has no province 9",
        "3:1: warning: `x` is the id or name of no one province",
        "4:30: warning: there is no country `FRE`; did you mean `FRA`?",
        "4:48: warning: there is no terrain `Lnad`; did you mean `Land`?",
        "5:1: warning: `2` and `Paris` both describe province 2",
    ];
    assert_said(&said, &wanted);
    let map = map.unwrap();
    assert_eq!((map.owners(), map.country_details(1).unwrap().capital), (&[2, 0, 0, 0][..], 0));
}

#[test]
fn a_value_of_the_wrong_form_is_an_error() {
    for (being, cause) in [
        (r#""$Terrain": {"Colour": "red"}"#, "`X.Colour` must be a colour"),
        (r#""$Terrain": {"Colour": [10, 0, 0]}"#, "terrain `X` has the colour #0A0000 of terrain `Land`"),
        (r#""$Terrain": {"MoveCost": -1}"#, "`X.MoveCost` must be a number that is not negative, not -1"),
        (r#""$Terrain": {"Water": 1}"#, "`X.Water` must be true or false"),
        (r#""$Country": {"Colour": [0, 0, 256]}"#, "`X.Colour` must be a colour"),
        (r#""$Country": {"Name": 5}"#, "`X.Name` must be text"),
        (r#""$Country": {"Provinces": 1}"#, "`X.Provinces` must be a list"),
        (r#""$Country": {"Capital": "Paris"}"#, "`X.Capital` must be a province's id"),
        (r#""$Country": {}}, "Y": {"$Country": {"Tag": "x"}"#, "`Y` has the tag `x` of `X`"),
        (r#""$Province": {"ProvinceId": 1, "Development": 65536}"#, "a whole number from 0 to 65535"),
        (r#""$Province": {"ProvinceId": 1, "Owner": 1}"#, "`X.Owner` must be a name or a reference"),
    ] {
        assert_refused(load_knowing(&[ALL_GROUND, &format!(r#"{{"X": {{{being}}}}}"#)]).0, ErrorKind::BadData, cause);
    }
}
