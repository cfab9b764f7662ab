use std::io::Write;

use keel::map::*;
use keel::path::*;

use crate::*;

fn create((from, to): &(Vec<u32>, Vec<u32>), list: KeelEdgeList, map: &mut KeelMap) -> KeelStatus {
    let list = KeelEdgeList { from: from.as_ptr(), to: to.as_ptr(), edge_count: from.len(), ..list };
    unsafe { keel_map_create(&list, null(), 0, map) }
}

/// A road from province 1 to the last.
fn road(provinces: usize) -> (Vec<u32>, Vec<u32>) {
    (1..provinces as u32).map(|from| (from, from + 1)).unzip()
}

fn small_map() -> KeelMap {
    let mut map = 0;
    ok(create(&road(2), KeelEdgeList::default(), &mut map));
    map
}

fn route(map: KeelMap, start: u32, goal: u32) -> KeelPathResult {
    let request = KeelPathRequest { start, goal, ..Default::default() };
    got(|out| unsafe { keel_path_find(map, &request, out, null_mut(), null_mut(), 0) })
}

/// Finds the way to the last province of a map that is accepted.
fn crosses(edges: &(Vec<u32>, Vec<u32>)) -> KeelStatus {
    let mut map = 0;
    let status = create(edges, KeelEdgeList::default(), &mut map);
    if status == KEEL_OK {
        assert_eq!(route(map, 1, *edges.1.last().unwrap()).status, KEEL_PATH_FOUND);
        ok(keel_map_destroy(map));
    }
    status
}

#[test]
#[ignore = "slow"]
fn provinces() {
    bounded(1 << 22, 1 << 25, road, crosses);
}

#[test]
#[ignore = "slow"]
fn edges() {
    let dense = |count| (0..count as u32).map(|edge| (1 + edge / 64, 2 + edge / 64 + edge % 64)).unzip();
    bounded(1 << 25, 1 << 27, dense, crosses);
}

#[test]
#[ignore = "slow"]
fn paths_over_a_million_provinces() {
    let neighbours = |id: u32| [(id, id + 1), (id, id + 1000)].into_iter().skip(id.is_multiple_of(1000).into());
    let grid = (1..=1_000_000).flat_map(neighbours).filter(|&(_, to)| to <= 1_000_000).unzip();
    let mut map = 0;
    ok(create(&grid, KeelEdgeList { two_way: 1, ..Default::default() }, &mut map));
    for start in 1..=40 {
        assert_eq!(route(map, start, 1_000_000).length, 2000 - start);
    }
    ok(unsafe { keel_path_prepare(map, 0, 0, &mut 0) });
    assert_eq!(route(map, 1000, 999_001).length, 1999);
    let mut counts = KeelPathStatistics::default();
    ok(unsafe { keel_path_get_statistics(map, &mut counts) });
    assert!((1..=128 << 20).contains(&counts.index_bytes), "{}", counts.index_bytes);
}

#[test]
fn countries_and_terrains() {
    let map = small_map();
    fills(65_535, 0, |index| named(index, |tag, size| unsafe { keel_map_add_country(map, tag, size, null(), &mut 0) }));
    let add = |map, index, colours: &[u32]| {
        named(index, |name, name_length| {
            let (colour_count, colours) = (colours.len(), colours.as_ptr());
            let terrain = KeelTerrain { name, name_length, colours, colour_count, ..Default::default() };
            unsafe { keel_map_add_terrain(map, &terrain, &mut 0) }
        })
    };
    fills(255, 0, |index| add(map, index, &[]));
    bounded(256, 1 << 20, |count| (0..count as u32).collect::<Vec<_>>(), |colours| add(small_map(), 0, colours));
}

#[test]
fn kinds_of_edge() {
    let beyond_the_built_in = |count: usize| joined(count - 2, "\n", |index| format!("K{index}"));
    bounded(255, 100_000, beyond_the_built_in, |names| {
        let list = KeelEdgeList { kind_names: chars(names), kind_names_length: names.len(), ..Default::default() };
        create(&road(2), list, &mut 0)
    });
}

/// A PNG of rows that `row` makes, in full colour or with one bit a pixel.
fn png(width: usize, height: usize, is_coloured: bool, row: impl Fn(usize) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(if is_coloured { png::ColorType::Rgb } else { png::ColorType::Grayscale });
    encoder.set_depth(if is_coloured { png::BitDepth::Eight } else { png::BitDepth::One });
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().unwrap();
    let mut rows = writer.stream_writer().unwrap();
    (0..height).for_each(|y| rows.write_all(&row(y)).unwrap());
    rows.finish().unwrap();
    writer.finish().unwrap();
    bytes
}

/// Eight pixels, over and over.
fn pattern(width: usize, height: usize, pixels: u8) -> Vec<u8> {
    png(width, height, false, |_| vec![pixels; width.div_ceil(8)])
}

fn loads(provinces: u32) -> impl Fn(&Vec<u8>) -> KeelStatus {
    move |image| unsafe {
        let (name, data, size) = (c"provinces.png".as_ptr(), image.as_ptr().cast(), image.len());
        let (file, mut map) = (KeelMapFile { name, name_length: NUL, data, size, ..Default::default() }, 0);
        let status = keel_map_load_bytes(&file, 1, size_of_val(&file), null(), 0, &mut map);
        if status == KEEL_OK {
            assert_eq!(got::<KeelMapInfo>(|out| keel_map_get_info(map, out)).province_count, provinces);
            ok(keel_map_destroy(map));
        }
        status
    }
}

#[test]
fn the_sides_of_an_image() {
    bounded(65_535, 1 << 24, |width| pattern(width, 1, 0xFF), loads(1));
    bounded(65_535, 100_000, |height| pattern(1, height, 0xFF), loads(1));
}

#[test]
#[ignore = "slow"]
fn pixels_and_changes_of_colour() {
    bounded(1 << 29, 65_535 << 15, |pixels| pattern(1 << 15, pixels.div_ceil(1 << 15), 0xFF), loads(1));
    bounded(1 << 27, 1 << 29, |runs| pattern(1 << 14, runs.div_ceil(1 << 14), 0x55), loads(2));
}

/// Squares that each have a colour of their own.
fn squares(side: usize, square: usize) -> Vec<u8> {
    let id = |x: usize, y: usize| (y / square * (side / square) + x / square) as u32;
    png(side, side, true, |y| (0..side).flat_map(|x| id(x, y).to_le_bytes().into_iter().take(3)).collect())
}

#[test]
#[ignore = "slow"]
fn a_million_provinces_on_an_image_of_16384_squared() {
    ok(loads(1 << 20)(&squares(16_384, 16)));
    let noise = squares(4096, 1);
    past(1 << 22, || loads(0)(&noise));
}

#[test]
fn profiles() {
    let map = small_map();
    fills(4096, 0, |index| named(index, |name, size| unsafe { keel_profile_add(map, name, size, null(), &mut 0) }));
}

#[test]
#[ignore = "slow"]
fn batches_and_cost_tables() {
    let (map, request) = (small_map(), KeelPathRequest { start: 1, goal: 2, ..Default::default() });
    let batch = |requests: &Vec<KeelPathRequest>| unsafe {
        let (count, mut results) = (requests.len(), vec![KeelPathResult::default(); requests.len()]);
        let (stride, into, step) = (size_of_val(&request), results.as_mut_ptr(), size_of::<KeelPathResult>());
        keel_path_find_batch(map, requests.as_ptr(), count, stride, into, step, null_mut(), null_mut(), 0, null_mut())
    };
    bounded(1 << 20, 1 << 23, |count| vec![request; count], batch);
    let table = |starts: &Vec<u32>| unsafe {
        let (goals, mut costs) = ([2; 1 << 13], vec![0; starts.len() << 13]);
        keel_path_get_cost_table(
            map,
            &request,
            starts.as_ptr(),
            starts.len(),
            goals.as_ptr(),
            1 << 13,
            costs.as_mut_ptr(),
        )
    };
    bounded(1 << 26, 1 << 28, |cells| vec![1; cells.div_ceil(1 << 13)], table);
}

#[test]
fn the_cost_of_a_route() {
    let (lengths, mut map) = ([i64::MAX - (1 << 32), 1 << 40], 0);
    ok(create(&road(3), KeelEdgeList { lengths: lengths.as_ptr(), ..Default::default() }, &mut map));
    assert_eq!((route(map, 1, 2).cost, route(map, 1, 3).status), (lengths[0], KEEL_PATH_OVERFLOW));
}
