//! The scan by runs, held equal to one that looks at every pixel.

use std::collections::{BTreeMap, BTreeSet};

use keel_core::base::{ErrorKind, Fixed, NamedBytes};
use keel_core::map::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

/// Runs of every length up to several machine words, in colours that differ in a single byte.
pub fn pictures() -> impl Strategy<Value = Pixels> {
    (1..40usize, 1..7usize, vec((0..6usize, 1..25usize), 1..30)).prop_map(|(width, height, runs)| {
        let colours = [[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 255, 255]];
        let mut pixels = runs.into_iter().flat_map(|(colour, length)| vec![colours[colour]; length]).cycle();
        (0..height).map(|_| pixels.by_ref().take(width).collect()).collect()
    })
}

/// Numbers the colours as they are first met.
fn numbered(pixels: &Pixels) -> Vec<Vec<u32>> {
    let mut ids = BTreeMap::new();
    let mut number = |&colour: &[u8; 3]| {
        let next = ids.len() as u32 + 1;
        *ids.entry(colour).or_insert(next)
    };
    pixels.iter().map(|row| row.iter().map(&mut number).collect()).collect()
}

fn pixels_of(ids: &[Vec<u32>], id: u32) -> Vec<[usize; 2]> {
    let all = (0..ids.len()).flat_map(|y| (0..ids[0].len()).map(move |x| [x, y]));
    all.filter(|&[x, y]| ids[y][x] == id).collect()
}

fn scan(pixels: &Pixels, options: MapOptions) -> Map {
    load_with(&[NamedBytes::new("provinces.png", png(pixels))], &options).0.unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn borders_and_ids_match(pixels in pictures(), wrap: bool) {
        let (map, ids) = (scan(&pixels, MapOptions { wrap, ..MapOptions::default() }), numbered(&pixels));
        let (width, mut touching) = (ids[0].len(), BTreeSet::new());
        for (y, row) in ids.iter().enumerate() {
            for (x, &id) in row.iter().enumerate() {
                prop_assert_eq!(map.province_at_pixel(x as i64, y as i64), Ok(id));
                let right = row.get(if wrap { (x + 1) % width } else { x + 1 });
                let others = right.into_iter().chain(ids.get(y + 1).map(|below| &below[x]));
                touching.extend(others.filter(|&&other| other != id).flat_map(|&other| [(id, other), (other, id)]));
            }
        }
        prop_assert!(map.edges().map(|edge| (edge.from, edge.to)).eq(touching));

        let mut image = vec![0u32; width * ids.len()];
        map.copy_id_image(IdImage::default(), &mut image).unwrap();
        prop_assert_eq!(&image, &ids.concat());
        map.copy_id_image(IdImage { bottom_up: true, by_index: false }, &mut image).unwrap();
        prop_assert!(image.iter().eq(ids.iter().rev().flatten()));
    }

    #[test]
    fn geometry_matches(pixels in pictures()) {
        let (map, ids) = (scan(&pixels, MapOptions::default()), numbered(&pixels));
        for &id in map.province_ids() {
            let (own, details) = (pixels_of(&ids, id), map.province_details(id).unwrap());
            let along = |axis: usize| own.iter().map(move |pixel| pixel[axis] as i64);
            let mean = |axis| Fixed::from_bits((along(axis).map(|at| 2 * at + 1).sum::<i64>() << 31) / own.len() as i64);
            prop_assert_eq!(details.centre, Point { x: mean(0), y: mean(1) });
            let [left, top] = [0, 1].map(|axis| along(axis).min().unwrap() as u16);
            let [right, bottom] = [0, 1].map(|axis| along(axis).max().unwrap() as u16 + 1);
            let away = |pixel: &&[usize; 2]| (0..2).map(|axis| (pixel[axis] as i64 - mean(axis).floor()).pow(2)).sum::<i64>();
            let anchor = own.iter().min_by_key(away).unwrap().map(|at| at as u16);
            let (area, width, height) = (own.len() as u32, right - left, bottom - top);
            prop_assert_eq!(details.geometry, Geometry { area, left, top, width, height, anchor });
        }
    }

    #[test]
    fn wrapped_bounds_are_the_narrowest_that_hold_the_province(pixels in pictures()) {
        let (map, ids) = (scan(&pixels, MapOptions { wrap: true, ..MapOptions::default() }), numbered(&pixels));
        let lap = ids[0].len();
        for &id in map.province_ids() {
            let (own, geometry) = (pixels_of(&ids, id), map.province_details(id).unwrap().geometry);
            let width_from = |left: usize| own.iter().map(|[x, _]| (x + lap - left) % lap + 1).max().unwrap();
            prop_assert_eq!(width_from(geometry.left.into()), usize::from(geometry.width));
            prop_assert_eq!((0..lap).map(width_from).min(), Some(geometry.width.into()));
            prop_assert!(own.contains(&geometry.anchor.map(usize::from)));
        }
    }

    #[test]
    fn each_province_takes_its_commonest_terrain(pixels in pictures(), shift in 0..40usize) {
        let mut ground = pixels.clone();
        ground.iter_mut().for_each(|row| row.rotate_left(shift % pixels[0].len()));
        let map = load(&[NamedBytes::new("provinces.png", png(&pixels)), NamedBytes::new("terrain.png", png(&ground))]);
        let (ids, terrains) = (numbered(&pixels), numbered(&ground));
        for &id in map.province_ids() {
            let own = pixels_of(&ids, id);
            let area = |terrain: &u32| own.iter().filter(|&&[x, y]| terrains[y][x] == *terrain).count();
            prop_assert_eq!(Some(map.province(id).unwrap().terrain.into()), (1..=6).rev().max_by_key(area));
        }
    }
}

#[test]
fn centres_and_distances_go_the_short_way_round() {
    let options = MapOptions { wrap: true, lengths_from_centres: true, ..MapOptions::default() };
    let map = scan(&drawn(&["ABBCCCCAAA"]), options);
    let centres = map.centres().unwrap().iter().map(|centre| centre.x.to_f64());
    assert!(centres.eq([9.0, 2.0, 5.0]));
    assert!(map.edges_from(1).unwrap().map(|edge| edge.length.to_f64()).eq([3.0, 4.0]));
    assert_eq!([-4, 11, i64::MIN].map(|x| map.province_at_pixel(x, 0).unwrap()), [3, 2, 2]);
}

#[test]
fn there_is_no_province_off_the_image() {
    let map = load(&files(&["AB"], &[]));
    assert_eq!([[-1, 0], [2, 0], [0, -1], [0, 1]].map(|[x, y]| map.province_at_pixel(x, y).unwrap()), [0; 4]);
    assert_refused(chain(2).build().unwrap().province_at_pixel(0, 0), ErrorKind::WrongState, "no image");
}

#[test]
fn an_id_image_is_refused_where_an_id_does_not_fit() {
    let (map, _) = load_with(&files(&["ABC"], &[("definition.csv", "70000;10;0;0\n5;20;0;0")]), &MapOptions::default());
    let (map, mut image) = (map.unwrap(), [9u16; 3]);
    assert_refused(map.copy_id_image(IdImage::default(), &mut image), ErrorKind::Overflow, "70000 does not fit");
    assert_refused(map.copy_id_image(IdImage::default(), &mut [0u32; 4]), ErrorKind::InvalidArgument, "3 x 1");
    map.copy_id_image(IdImage { by_index: true, bottom_up: false }, &mut image).unwrap();
    assert_eq!(image, [2, 1, 0]);
}

#[test]
fn the_terrain_image_is_read_by_the_given_terrains() {
    let with_terrain =
        |rows: &[&str]| [files(&["AAABC"], &[]), vec![NamedBytes::new("terrain.png", png(&drawn(rows)))]].concat();
    let sea =
        Terrain { colours: vec![Colour::rgb(10, 0, 0), Colour::rgb(20, 0, 0)], flags: WATER, ..Terrain::new("Sea") };
    let options = MapOptions { terrains: vec![Terrain::new("Bog"), sea], ..MapOptions::default() };
    let (map, said) = load_with(&with_terrain(&["CCABC"]), &options);
    let map = map.unwrap();
    assert_eq!((map.province_terrains(), map.province_flags()), (&[2, 2, 0][..], &[WATER, WATER, 0][..]));
    assert_said(
        &said,
        &["terrain.png: warning: the colour 30;0;0 (#1E0000) of pixel (0, 0) and 2 more is no terrain's"],
    );
    assert_refused(
        load_with(&with_terrain(&["AB"]), &options).0,
        ErrorKind::BadData,
        "is 2 x 1, but the province image is 5 x 1",
    );
}

#[test]
fn stray_colours_past_a_hundred_are_only_counted() {
    let noise = png(&vec![(0..300u16).map(|at| [at as u8, (at >> 8) as u8, 0]).collect()]);
    let named = |name| NamedBytes::new(name, noise.clone());
    let files = [named("provinces.png"), named("terrain.png"), NamedBytes::new("definition.csv", "1;0;0;0")];
    let (map, said) = load_with(&files, &MapOptions::default());
    assert_eq!((said.len(), map.unwrap().terrain_count()), (102, 0));
    let last = ["terrain.png: warning: no terrains are defined", "provinces.png: warning: 199 more faults"];
    assert_said(&said[100..], &last);
}
