//! States that are loaded after mods have changed, and damaged ones.

use keel_core::base::codec::{Losses, State, StateReader, StateWriter};
use keel_core::base::hash::Hasher;
use keel_core::base::{BeingId, Diagnostics, ErrorKind, Fixed};
use keel_core::map::*;
use keel_core::table::{ColumnType, Part};

use crate::support::*;

fn game(json: &str) -> Map {
    Map::from_edges(chain(3), &knowing(json), &mut Diagnostics::default()).unwrap()
}

const FIRST_RELEASE: &str = r#"{
    "Bog": {"$Terrain": {}}, "Hills": {"$Terrain": {"MoveCost": 2}},
    "FRA": {"$Country": {"Provinces": [1]}}, "ENG": {"$Country": {"Provinces": [2]}},
    "1": {"$Province": {"Terrain": "Bog"}}, "2": {"$Province": {"Terrain": "Hills"}}
}"#;

/// The state as version 1 had it: with no list of edges, and ids that must stand.
fn old_save(map: &Map) -> Vec<u8> {
    let bytes = save(map);
    bytes[..bytes.windows(10).position(|field| field == b"\x01\x05\0\0\0edges").unwrap()].to_vec()
}

#[test]
fn the_ids_of_the_game_stand_and_saved_content_follows_its_name() {
    let mut map = game(r#"{"Hills": {"$Terrain": {}}, "SCO": {"$Country": {}}, "ENG": {"$Country": {}}}"#);
    assert_eq!(restore(&mut map, &save(&game(FIRST_RELEASE))).unwrap(), ["terrain `Bog`", "country `FRA`"]);
    assert!(map.country_tags().eq(["SCO", "ENG", "FRA"]));
    assert_eq!((map.owners(), map.province_terrains(), map.terrain_count()), (&[3, 2, 0][..], &[0, 1, 0][..], 1));
}

#[test]
fn the_ids_of_an_old_save_stand_and_new_content_is_appended() {
    let saved = old_save(&game(FIRST_RELEASE));
    let mut map = game(
        r##"{"Ice": {"$Terrain": {}}, "HILLS": {"$Terrain": {"MoveCost": 3}}, "Bog": {"$Terrain": {}},
            "SCO": {"$Country": {"Colour": "#0000FF"}}, "ENG": {"$Country": {"Name": "England"}},
            "France": {"$renamedFrom": "FRA", "$Country": {}}}"##,
    );
    assert_eq!(restore(&mut map, &saved), Ok(Vec::new()));
    assert!(map.country_tags().eq(["France", "ENG", "SCO"]));
    assert!(map.terrains().map(|(_, terrain)| &terrain.name).eq(["Bog", "HILLS", "Ice"]));
    assert_eq!((map.owners(), map.move_cost(map.province_terrains()[1])), (&[1, 2, 0][..], Fixed::from_int(3)));
    assert_eq!(map.country_details(2).unwrap().name, "England");
    assert_eq!(map.country(3).unwrap().colour, Colour::rgb(0, 0, 255));
    assert_eq!(map.table(COUNTRY_TABLE).ids(), [1, 2, 3]);
}

#[test]
fn a_renamed_terrain_keeps_its_provinces() {
    let renamed =
        FIRST_RELEASE.replace(r#""Bog": {"#, r#""Fen": {"$renamedFrom": "Bog", "#).replace(r#""Bog"}"#, r#""Hills"}"#);
    let mut map = game(&renamed);
    assert_eq!(restore(&mut map, &save(&game(FIRST_RELEASE))), Ok(Vec::new()));
    assert_eq!(map.terrain(map.province_terrains()[0]).unwrap().name, "Fen");
}

#[test]
fn an_edge_that_was_only_closed_takes_the_length_of_the_new_files() {
    let built = |length| EdgeList::one_way([1, 2].map(|from| (from, 3, Fixed::from_int(length)))).build().unwrap();
    let (mut old, mut new) = (built(1), built(5));
    old.set_edge_open(1, false).and(old.set_edge_length(2, Fixed::ZERO)).unwrap();
    restore(&mut new, &save(&old)).unwrap();
    assert!(new.edges().map(|edge| (edge.open, edge.length.to_f64())).eq([(false, 5.0), (true, 0.0)]));
}

#[test]
fn a_terrain_that_moves_to_another_id_changes_its_provinces() {
    let saved = old_save(&game(FIRST_RELEASE));
    let mut map =
        game(r#"{"Hills": {"$Terrain": {}}, "Bog": {"$Terrain": {}}, "1": {"$Province": {"Terrain": "Hills"}}}"#);
    let before = (map.province_terrains()[0], map.revision());
    restore(&mut map, &saved).unwrap();
    assert!(map.province_terrains()[0] == before.0 && map.field_revision(ProvinceField::Terrain) > before.1);
}

#[test]
fn what_is_gone_is_listed_once_and_keeps_its_id() {
    let saved = old_save(&game(FIRST_RELEASE));
    let later = r#"{"Hills": {"$Terrain": {}}, "ENG": {"$Country": {}}}"#;
    let mut map = game(later);
    assert_eq!(restore(&mut map, &saved).unwrap(), ["terrain `Bog`", "country `FRA`"]);
    assert_eq!((map.province_terrains(), map.owners()), (&[0, 2, 0][..], &[1, 2, 0][..]));
    assert_eq!(map.country_being(1), Ok(BeingId::NONE));
    assert_refused(map.set(ProvinceField::Terrain, 3, 1), ErrorKind::NotFound, "no terrain 1");

    let (saved_again, mut fresh) = (save(&map), game(later));
    assert_eq!(restore(&mut fresh, &saved_again), Ok(Vec::new()));
    assert_eq!(save(&fresh), saved_again);
}

fn in_play() -> Map {
    let mut map = game(FIRST_RELEASE);
    let details = CountryDetails { name: "Rebels".into(), capital: 3 };
    let rebels = map.add_country_with("REB", Country { colour: Colour::rgb(1, 2, 3), flags: 4 }, details).unwrap();
    map.set(ProvinceField::Controller, 3, rebels).unwrap();
    map.set_edge_open(2, false).unwrap();
    map.set_edge_length(4, Fixed::ZERO).unwrap();
    let table = map.table_mut(COUNTRY_TABLE);
    let gold = table.add_column("Gold", ColumnType::Int32).unwrap();
    table.write(gold, None, [5, 6, 7][..].into()).unwrap();
    map
}

#[test]
fn a_country_founded_in_play_survives_a_load_and_not_a_rollback() {
    let (played, mut map) = (in_play(), game(FIRST_RELEASE));
    let (start, bytes) = (snapshot(&map), save(&map));
    assert_eq!(restore(&mut map, &save(&played)), Ok(Vec::new()));
    assert_eq!((save(&map), map.country_details(3)), (save(&played), played.country_details(3)));
    assert!(map.lock_events().is_empty());

    roll_back(&mut map, &start);
    assert_eq!(save(&map), bytes);
    assert_eq!(map.add_country("NEW", Colour::default()), Ok(3));
    assert_eq!((map.table(COUNTRY_TABLE).ids(), map.holding_count(3, Holding::Controlled)), (&[1, 2, 3][..], Ok(0)));
}

#[test]
fn a_clone_changes_alone() {
    let (map, saved) = (in_play(), save(&in_play()));
    let mut clone = map.clone();
    clone.set_edge_length(1, Fixed::MAX).unwrap();
    assert!(save(&map) == saved && save(&clone) != saved);
    clone.set_edge_length(1, Fixed::ONE).unwrap();
    assert_eq!(save(&clone), saved);
}

#[test]
fn an_old_save_of_another_shape_loses_its_altered_edges_and_nothing_else() {
    let (mut old, mut same, mut longer) =
        (chain(3).build().unwrap(), chain(3).build().unwrap(), chain(4).build().unwrap());
    old.set(ProvinceField::Development, 3, 7).and(old.set_edge_open(2, false)).unwrap();
    assert_eq!((restore(&mut same, &old_save(&old)), save(&same)), (Ok(Vec::new()), save(&old)));
    let mut losses = Losses::default();
    longer.read_state(StateReader::new(&old_save(&old)), &mut losses).unwrap();
    assert_eq!(losses.0, ["state of the old map's edge `2`"]);
    assert_eq!(losses.1, ["province `4`", "edges to the number of `2`"]);
    assert!(longer.edges().all(|edge| edge.open) && longer.developments() == [0, 0, 7, 0]);
}

#[test]
fn parallel_edges_are_told_apart_by_kind_and_length() {
    let built = |edges: &[(&str, i64)]| {
        let mut list = EdgeList::default();
        for &(kind, length) in edges {
            let kind = list.kind(kind).unwrap();
            list.edges.push(NewEdge { kind, ..NewEdge::border(1, 2).with_length(Fixed::from_int(length)) });
        }
        list.build().unwrap()
    };
    let mut old = built(&[("border", 1), ("border", 5), ("ferry", 2), ("ford", 2)]);
    old.set_edges_open([(2, false), (4, false)].into_iter()).unwrap();
    let mut new = built(&[("border", 1), ("border", 3), ("border", 5), ("ford", 9)]);
    assert_eq!(restore(&mut new, &save(&old)).unwrap(), [""; 0]);
    assert_eq!(new.edges_open(), [true, true, false, false]);
    let mut fewer = built(&[("ferry", 2)]);
    assert_eq!((restore(&mut fewer, &save(&old)).unwrap().len(), fewer.edges_open()), (3, &[true][..]));
}

#[test]
fn a_terrain_that_a_rollback_took_away_comes_back_with_its_save() {
    let mut map = game(FIRST_RELEASE);
    let start = snapshot(&map);
    let lava = map.add_terrain(Terrain { move_cost: Fixed::MAX, ..Terrain::new("Lava") }).unwrap();
    let saved = save(&map);
    roll_back(&mut map, &start);
    assert_eq!(map.terrain_count(), 2);
    assert_eq!((restore(&mut map, &saved), map.move_cost(lava)), (Ok(Vec::new()), Fixed::MAX));
}

#[test]
fn the_hash_and_the_snapshot_follow_every_edit() {
    let hash = |map: &Map| {
        let mut hasher = Hasher::new();
        map.write_state(&mut StateWriter::to_hash(&mut hasher));
        hasher.digest()
    };
    let edits: [fn(&mut Map); 5] = [
        |map| map.set_edge_open(1, false).unwrap(),
        |map| map.set_edge_length(2, Fixed::ZERO).unwrap(),
        |map| map.set_country_flags(1, 3).unwrap(),
        |map| map.set_country_colour(1, Colour::rgb(9, 9, 9)).unwrap(),
        |map| _ = map.add_country("NEW", Colour::default()),
    ];
    let mut map = game(FIRST_RELEASE);
    for edit in edits {
        let (before, past) = (hash(&map), snapshot(&map));
        edit(&mut map);
        // A clone remembers nothing that it wrote.
        assert!(hash(&map) != before && hash(&map) == hash(&map.clone()));
        assert_eq!(snapshot(&map).to_bytes().unwrap(), save(&map));
        roll_back(&mut map, &past);
        assert_eq!(hash(&map), before);
    }
}

#[test]
fn a_damaged_state_is_refused_or_leaves_a_sound_map() {
    let (start, saved) = (game(FIRST_RELEASE), save(&in_play()));
    let (sound, mut refusals) = (snapshot(&in_play()), 0);
    for (at, flip) in (0..saved.len()).flat_map(|at| [(at, 1), (at, 0x80)]) {
        let (mut map, mut damaged) = (start.clone(), saved.clone());
        damaged[at] ^= flip;
        if let Err(refusal) = restore(&mut map, &damaged) {
            assert!(matches!(refusal.kind(), ErrorKind::Corrupt | ErrorKind::MissingContent), "{refusal}");
            refusals += 1;
        } else {
            assert!(map.owners().iter().chain(map.controllers()).all(|&id| id == 0 || map.country(id).is_ok()));
            assert!(map.province_terrains().iter().all(|&id| id == 0 || map.terrain(id).is_ok()));
            assert!(map.edge_lengths().iter().all(|&length| length >= Fixed::ZERO));
            let added = map.add_country("NEW", Colour::default()).unwrap();
            assert_eq!(map.table(COUNTRY_TABLE).ids().last(), Some(&added.into()));
        }
        roll_back(&mut map, &sound);
        assert_eq!(map.holdings(3, Holding::Controlled).unwrap(), [3]);
    }
    assert!(refusals > saved.len());
}
