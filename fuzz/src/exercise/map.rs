use std::hint::black_box;

use keel_core::base::Fixed;
use keel_core::map::{Crossing, Holding, IdImage, Map, ProvinceField, RegionRule};
use keel_core::path::{Acceleration, Pathfinder, ProfileOptions, Request, Route, Settings};

use crate::Dice;

pub fn run(map: Map, dice: &mut Dice) {
    describe(&map, dice);
    let blank = Pathfinder::new(map);
    let mut finder = blank.clone();
    finder.add_profile("Land", ProfileOptions { terrain_costs: true, ignore_lengths: dice.one_in(4) }).unwrap();
    finder.configure(Settings { landmarks_only: dice.one_in(4), ..Settings::default() });
    for _ in 0..2 {
        find_paths(&finder, dice);
        let edge = 1 + dice.below(finder.map.edge_count()) as u32;
        _ = finder.map.set_edge_open(edge, dice.one_in(2));
        _ = finder.map.set_edge_length(edge, Fixed::from_bits(dice.odd_number(1 << 32, 8) as i64));
        _ = finder.map.set(ProvinceField::Owner, any_province(&finder.map, dice), 1);
    }
    super::round_trip(&finder, blank);
}

fn any_province(map: &Map, dice: &mut Dice) -> u32 {
    map.province_ids().get(dice.below(map.province_count())).copied().unwrap_or(0)
}

/// Reads all that a map says of itself.
pub fn describe(map: &Map, dice: &mut Dice) {
    let rule = RegionRule { crossing: Crossing::Any, same_field: Some(ProvinceField::Owner), same_flags: 1 };
    map.label_regions(rule, &mut vec![0; map.province_count()]).unwrap();
    black_box(map.statistics());
    for edge in map.edges() {
        assert!(edge.length >= Fixed::ZERO && map.find_edge(edge.from, edge.to, Crossing::Any).unwrap().is_some());
        _ = black_box((map.adjacency().kind_name(edge.kind).unwrap(), map.passes_through(edge.id)));
    }
    for country in 1..=map.country_count() as u16 {
        assert_eq!(map.country_tagged(map.country_tag(country).unwrap()), Ok(country));
        black_box(map.country_details(country).unwrap());
        let owned = map.owners().iter().filter(|&&owner| owner == country).count();
        assert_eq!(map.holdings(country, Holding::Owned).unwrap().len(), owned);
    }
    assert!(map.owners().iter().chain(map.controllers()).all(|&country| usize::from(country) <= map.country_count()));
    assert!(map.province_terrains().iter().all(|&terrain| usize::from(terrain) <= map.terrain_count()));
    if let Ok(details) = map.province_details(any_province(map, dice)) {
        _ = black_box(map.province_named(details.name));
    }
    if let Some([width, height]) = map.image_size().map(|size| size.map(|side| side as usize)) {
        let (mut ids, x, y) = (vec![0u32; width * height], dice.below(width), dice.below(height));
        map.copy_id_image(IdImage::default(), &mut ids).unwrap();
        assert_eq!(map.province_at_pixel(x as i64, y as i64), Ok(ids[y * width + x]));
    }
}

/// Holds the index and the cache of one profile to plain Dijkstra.
pub fn find_paths(finder: &Pathfinder, dice: &mut Dice) {
    let mut plain = finder.clone();
    plain.configure(Settings { acceleration: Acceleration::Off, cache_capacity: 0, ..Settings::default() });
    let profile = dice.pick(&finder.profile_ids().chain([0]).collect::<Vec<_>>());
    finder.prepare(profile, None).unwrap();
    let [mut fast, mut slow] = [Route::default(), Route::default()];
    for _ in 0..3 {
        let request = Request::new(any_province(&finder.map, dice), any_province(&finder.map, dice), profile);
        assert_eq!(finder.find_path(&request, &mut fast), plain.find_path(&request, &mut slow));
        assert_eq!(fast, slow, "{request:?}");
        let [mut costs, mut plain_costs] = [[Fixed::ZERO; 4]; 2];
        let ends = [request.start, request.goal];
        let filled = finder.cost_table(&ends, &ends, &request.options, &mut costs);
        assert_eq!(filled, plain.cost_table(&ends, &ends, &request.options, &mut plain_costs));
        assert!(filled.is_err() || costs == plain_costs, "{request:?}: {costs:?} and {plain_costs:?}");
    }
    _ = finder.flow_field(any_province(&finder.map, dice), &Request::new(0, 0, profile).options, &mut Vec::new());
}
