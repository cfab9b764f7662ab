//! What profiles charge, and the calls that edit them.

use keel_core::base::{ErrorKind, Fixed};
use keel_core::map::{Colour, EdgeKind, EdgeList, NewEdge, ProvinceField};
use keel_core::path::{Basis, Charge, MOST_PROFILES, Options, ProfileOptions, Status};

use crate::maps::{add_profile, find, find_with, furnished, grid, number, one_way, refused, save, times};

#[test]
fn a_step_costs_its_length_times_every_charge() {
    let mut finder = one_way(&[(1, 2, "0.5")]);
    let fields = [
        (ProvinceField::Terrain, 2),
        (ProvinceField::Owner, 1),
        (ProvinceField::Controller, 3),
        (ProvinceField::Flags, 4),
    ];
    fields.iter().for_each(|&(field, value)| finder.map.set(field, 2, value).unwrap());
    let profile = finder.add_profile("all", ProfileOptions { terrain_costs: true, ignore_lengths: false }).unwrap();
    let mut cost = 1;
    for (basis, (key, factor)) in
        Basis::ALL.into_iter().zip([(2, 3), (1, 5), (3, 7), (4, 11), (8, 13), (1, 17), (2, 19)])
    {
        finder.set_charge(profile, basis, key, Charge::BLOCKED).unwrap();
        assert_eq!(find(&finder, 1, 2, profile).status, Status::NoRoute);
        finder.set_charge(profile, basis, key, times(&factor.to_string())).unwrap();
        cost *= factor;
        assert_eq!(find(&finder, 1, 2, profile).cost, Fixed::from_int(cost));
    }
}

#[test]
fn a_step_rounds_once() {
    let mut finder = one_way(&[(1, 2, "1073741824")]);
    let (profile, tiny) = (add_profile(&mut finder, "tiny"), Charge::times(Fixed::from_bits(3)).unwrap());
    finder.set_charge(profile, Basis::Terrain, 0, tiny).unwrap();
    finder.set_charge(profile, Basis::Owner, 0, times("0.5")).unwrap();
    assert_eq!(find(&finder, 1, 2, profile).cost, number("0.375"));

    // With every factor that a step can have at its highest, the product is reported and does not wrap.
    let profile = finder.add_profile("huge", ProfileOptions { terrain_costs: true, ignore_lengths: false }).unwrap();
    finder.map.set(ProvinceField::Terrain, 2, 3).unwrap();
    Basis::ALL
        .iter()
        .for_each(|&basis| finder.reset_charges(profile, basis, Charge::times(Fixed::MAX).unwrap()).unwrap());
    assert_eq!(
        find_with(&finder, 1, 2, Options { avoided: &[2], ..Options::profile(profile) }).status,
        Status::Overflow
    );
}

#[test]
fn only_a_profile_that_says_so_crosses_impassable() {
    let mut list = EdgeList::default();
    list.both_ways(NewEdge { kind: EdgeKind::IMPASSABLE, ..NewEdge::border(1, 2) });
    let mut finder = furnished(list);
    let [walker, flier] = ["walker", "flier"].map(|name| add_profile(&mut finder, name));
    finder.set_charge(flier, Basis::EdgeKind, EdgeKind::IMPASSABLE.0.into(), Charge::ONE).unwrap();
    assert_eq!([0, walker, flier].map(|profile| find(&finder, 1, 2, profile).provinces.len()), [0, 0, 2]);
}

#[test]
fn a_reset_covers_countries_that_are_added_later() {
    let mut finder = grid(2, 1);
    let hermit = add_profile(&mut finder, "hermit");
    finder.reset_charges(hermit, Basis::Owner, Charge::BLOCKED).unwrap();
    finder.set_charge(hermit, Basis::Owner, 0, Charge::ONE).unwrap();
    assert_eq!(find(&finder, 1, 2, hermit).status, Status::Found);
    let rebels = finder.map.add_country("REB", Colour::default()).unwrap();
    finder.map.set(ProvinceField::Owner, 2, rebels).unwrap();
    assert_eq!(
        [find(&finder, 1, 2, hermit).status, find(&finder, 2, 1, hermit).status],
        [Status::NoRoute, Status::Found]
    );
}

#[test]
fn profiles_are_named_copied_and_removed_and_ids_are_not_used_again() {
    let mut finder = grid(2, 1);
    let land = add_profile(&mut finder, "Land");
    finder.set_charge(land, Basis::Province, 2, times("4")).unwrap();
    let copy = finder.copy_profile("France", land).unwrap();
    finder.remove_profile(land).unwrap();
    assert_eq!((land, copy, add_profile(&mut finder, "Land")), (1, 2, 3));
    assert_eq!((finder.profile_named("FRANCE"), finder.profile_name(copy)), (Ok(copy), Ok("France")));
    assert!(finder.profile_ids().eq([2, 3]));
    assert_eq!(find(&finder, 1, 2, copy).cost, number("4"));
    refused(finder.profile_name(land), ErrorKind::NotFound, "no profile 1");
    refused(finder.profile_named("Frnace"), ErrorKind::NotFound, "`France`");
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut finder = grid(2, 1);
    let land = add_profile(&mut finder, "land");
    let before = save(&finder);
    refused(Charge::times(number("-0.1")), ErrorKind::InvalidArgument, "negative");
    refused(finder.add_profile("", ProfileOptions::default()), ErrorKind::InvalidArgument, "needs a name");
    refused(finder.copy_profile("LAND", 0), ErrorKind::AlreadyExists, "LAND");
    refused(finder.copy_profile("sea", 5), ErrorKind::NotFound, "no profile 5");
    refused(finder.remove_profile(0), ErrorKind::InvalidArgument, "default profile");
    refused(finder.reset_charges(0, Basis::Owner, Charge::ONE), ErrorKind::InvalidArgument, "default profile");
    for (basis, key, kind, cause) in [
        (Basis::Terrain, 4, ErrorKind::NotFound, "no terrain 4"),
        (Basis::Controller, 5, ErrorKind::NotFound, "no country 5"),
        (Basis::FlagSet, 3, ErrorKind::InvalidArgument, "3 is not"),
        (Basis::FlagClear, 256, ErrorKind::InvalidArgument, "256 is not"),
        (Basis::EdgeKind, 0, ErrorKind::NotFound, "no kind of edge 0"),
        (Basis::Province, 3, ErrorKind::NotFound, "no province 3"),
    ] {
        refused(finder.set_charges(land, basis, [(1, times("2")), (key, times("2"))].into_iter()), kind, cause);
    }
    assert_eq!(save(&finder), before);
}

#[test]
fn the_number_of_profiles_is_limited() {
    let mut finder = grid(2, 1);
    (0..MOST_PROFILES).for_each(|count| assert!(add_profile(&mut finder, &count.to_string()) > 0));
    refused(finder.copy_profile("one more", 0), ErrorKind::LimitExceeded, "4096 profiles");
}
