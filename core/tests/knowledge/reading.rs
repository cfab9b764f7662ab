//! Lookups, listings and paths.

use keel_core::base::{BeingId, ErrorKind};
use keel_core::knowledge::{FieldId, Knowledge};

use crate::support::{build, dump};

const DATA: &str = r#"{"Club": {"$Item": {"Cost": 5}, "$renamedFrom": ["Stick", "Orc"]},
    "Orc": {"$Unit": {"Loot": {"Drops": [{"Item": {"$ref": "Club"}}, {"Item": {"$ref": "Club"}}]}}},
    "St. Ives": {"$Unit": {"v1.2": {"a[0]": 7}, "Friend": {"$ref": "Club"}, "Foe": "orc"}}}"#;

#[test]
fn beings_are_found_by_concept_aspect_reference_and_former_name() {
    let knowledge = build(&[DATA]);
    let [club, orc, ives] = [1, 2, 3].map(BeingId);
    assert_eq!((knowledge.members_of("unit"), knowledge.members_of("none")), (&[orc, ives][..], &[][..]));
    assert!(knowledge.beings_with("COST").map(|(being, cost)| (being, cost.as_int())).eq([(club, Some(5))]));
    assert_eq!((knowledge.referrers(club), knowledge.referrers(orc)), (&[orc, ives][..], &[][..]));
    assert_eq!(knowledge.aspect(ives, "Foe").unwrap().as_being(), Some(orc));
    assert_eq!(
        ["stick", "Orc", "Rod"].map(|name| knowledge.find_being_or_renamed(name)),
        [Some(club), Some(orc), None]
    );
    assert!(knowledge.former_names(club).eq(["Stick", "Orc"]) && knowledge.find_being("Stick").is_none());
    let aspects = knowledge.child_fields(FieldId::NONE).iter().map(|&field| knowledge.field_name(field).unwrap());
    assert!(aspects.eq(["Cost", "Loot", "v1.2", "Friend", "Foe"]));
}

#[test]
fn paths_reach_list_items_and_names_with_dots() {
    let knowledge = build(&[DATA]);
    assert_eq!(knowledge.find_value("orc.loot.drops[1].item").unwrap().as_text(), Some("Club"));
    assert_eq!(knowledge.find_value("St. Ives.v1.2.a[0]").unwrap().as_int(), Some(7));
    assert_eq!(knowledge.get(BeingId(3), knowledge.find_field("v1.2.a[0]").unwrap()).unwrap().as_int(), Some(7));
    for (path, cause) in [("Ork.Loot", "`Orc`?"), ("Orc.Loot.Drop[0]", "`Drops`?"), ("Orc.Loot.Drops[2]", "in `Orc`")] {
        let refusal = knowledge.find_value(path).unwrap_err();
        assert!(refusal.kind() == ErrorKind::NotFound && refusal.message().contains(cause), "{refusal}");
    }
}

#[test]
fn ids_that_name_nothing_give_nothing() {
    for knowledge in [build(&[DATA]), Knowledge::default()] {
        for (being, field) in [(0, 1), (1, 0), (4, 1), (1, 2), (u32::MAX, u32::MAX)] {
            assert!(knowledge.get(BeingId(being), FieldId(field)).is_none());
        }
    }
}

#[test]
fn a_dump_is_a_data_file_that_dumps_the_same() {
    let dumped = dump(&build(&[DATA]));
    assert_eq!(dump(&build(&[&dumped])), dumped);
}
