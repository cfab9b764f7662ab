//! Maps through the C ABI.

#![expect(unsafe_code, reason = "calls the ABI as a host does")]

mod support;

use std::ptr::{null, null_mut};

use keel::diagnostics::*;
use keel::event::KeelEvent;
use keel::map::*;
use keel::table::*;
use keel::*;
use support::{array, got, ok, refused, text_of};

const ONE: KeelFixed = 1 << 32;
const MEASURED: usize = KEEL_NUL_TERMINATED;

/// Asks a call with a list output for its size, and then for the list.
#[track_caller]
fn listed(call: impl Fn(*mut u32, usize, *mut usize) -> KeelStatus) -> Vec<u32> {
    let mut needed = usize::MAX;
    let status = call(null_mut(), 0, &mut needed);
    assert_eq!(status, if needed == 0 { KEEL_OK } else { KEEL_ERROR_BUFFER_TOO_SMALL });
    let mut list = vec![0; needed];
    ok(call(list.as_mut_ptr(), list.len(), null_mut()));
    list
}

fn name(map: KeelMap, which: u32, id: u32) -> String {
    text_of(|buffer, capacity, needed| unsafe { keel_map_get_name(map, which, id, buffer, capacity, needed) })
}

fn edge_list(from: &[u32], to: &[u32]) -> KeelEdgeList {
    KeelEdgeList { from: from.as_ptr(), to: to.as_ptr(), edge_count: from.len(), two_way: 1, ..Default::default() }
}

/// Provinces 10, 20 and 30 in a row, and the countries 1 and 2.
fn chain() -> KeelMap {
    let map = got(|map| unsafe { keel_map_create(&edge_list(&[10, 20], &[20, 30]), null(), 0, map) });
    let ids =
        [c"A", c"B"].map(|tag| got(|id| unsafe { keel_map_add_country(map, tag.as_ptr(), MEASURED, null(), id) }));
    assert_eq!(ids, [1, 2]);
    map
}

/// One row of pixels with these reds.
fn image(reds: &[u8]) -> Vec<u8> {
    let (mut bytes, pixels) = (Vec::new(), reds.iter().flat_map(|&red| [red, 0, 0]).collect::<Vec<_>>());
    let mut encoder = png::Encoder::new(&mut bytes, reds.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

fn load(
    files: &[(&str, &[u8])],
    options: &KeelMapOptions,
    diagnostics: KeelDiagnostics,
    map: *mut KeelMap,
) -> KeelStatus {
    let file = |&(name, bytes): &(&str, &[u8])| KeelMapFile {
        name: name.as_ptr().cast(),
        name_length: name.len(),
        data: bytes.as_ptr().cast(),
        size: bytes.len(),
        ..Default::default()
    };
    let files: Vec<_> = files.iter().map(file).collect();
    unsafe { keel_map_load_bytes(files.as_ptr(), files.len(), size_of::<KeelMapFile>(), options, diagnostics, map) }
}

fn scanned() -> KeelMap {
    let sea = KeelTerrain {
        name: c"Sea".as_ptr(),
        name_length: MEASURED,
        flags: KEEL_PROVINCE_FLAG_WATER,
        colours: [0x07_0000].as_ptr(),
        colour_count: 1,
        has_move_cost: 1,
        ..Default::default()
    };
    let terrain_stride = size_of::<KeelTerrain>() as u32;
    let options = KeelMapOptions { wrap: 1, terrains: &sea, terrain_count: 1, terrain_stride, ..Default::default() };
    let files: [(&str, &[u8]); 4] = [
        ("provinces.png", &image(&[1, 2, 2, 3])),
        ("terrain.png", &image(&[0, 7, 7, 0])),
        ("definition.csv", b"5;1;0;0;Kent\n6;2;0;0;Channel\n700;3;0;0;Calais"),
        ("adjacencies.csv", b"5;700;sea;6"),
    ];
    got(|map| load(&files, &options, 0, map))
}

#[test]
fn a_scanned_map_tells_its_provinces_terrains_and_straits() {
    let map = scanned();
    unsafe {
        let info = got(|info| keel_map_get_info(map, info));
        let counts =
            [info.province_count, info.edge_count, info.terrain_count, info.edge_kind_count, info.country_count];
        assert_eq!((counts, [info.width, info.height, info.wraps]), ([3, 6, 1, 3, 0], [4, 1, 1]));
        assert_eq!(listed(|buffer, room, needed| keel_map_list_provinces(map, buffer, room, needed)), [5, 6, 700]);

        let sea = got(|info| keel_map_get_province_info(map, 6, info));
        assert_eq!([sea.index, sea.terrain, sea.flags, sea.colour], [1, 1, KEEL_PROVINCE_FLAG_WATER, 0x02_0000]);
        assert_eq!([sea.left, sea.top, sea.width, sea.height, sea.area, sea.anchor_x], [1, 0, 2, 1, 2, 2]);
        assert_eq!([sea.centre_x, sea.centre_y], [2 * ONE, ONE / 2]);
        let terrain = got(|info| keel_map_get_terrain_info(map, 1, info));
        assert_eq!((terrain.flags, terrain.colour, terrain.move_cost), (KEEL_PROVINCE_FLAG_WATER, 0x07_0000, 0));

        let strait = got(|edge| keel_map_find_edge(map, 700, 5, KEEL_CROSSING_PASSABLE, edge));
        let strait = got(|info| keel_map_get_edge_info(map, strait, info));
        assert_eq!(([strait.from, strait.to, strait.open, strait.through], strait.length), ([700, 5, 1, 6], ONE));
        for (which, id, text) in [
            (KEEL_MAP_NAME_PROVINCE, 700, c"Calais"),
            (KEEL_MAP_NAME_TERRAIN, 1, c"Sea"),
            (KEEL_MAP_NAME_EDGE_KIND, strait.kind, c"sea"),
        ] {
            assert_eq!(name(map, which, id).as_bytes(), text.to_bytes());
            assert_eq!(got(|id| keel_map_find_name(map, which, text.as_ptr(), MEASURED, id)), id);
        }
        let misspelt = keel_map_find_name(map, KEEL_MAP_NAME_PROVINCE, c"Kant".as_ptr(), MEASURED, &mut 0);
        refused(misspelt, KEEL_ERROR_NOT_FOUND, "did you mean `Kent`");
        refused(keel_map_get_name(map, 9, 1, null_mut(), 0, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_MAP_NAME_");

        let (rule, mut regions) = (KeelRegionRule { same_flags: KEEL_PROVINCE_FLAG_WATER, ..Default::default() }, 0);
        let count = &raw mut regions;
        let labels = listed(|buffer, room, needed| keel_map_label_regions(map, &rule, buffer, room, needed, count));
        assert_eq!((labels, regions), (vec![1, 2, 1], 2));
    }
}

#[test]
fn pixels_come_one_by_one_or_as_an_image() {
    let (map, mut pixels, mut needed) = (scanned(), [0u16; 4], 0);
    unsafe {
        assert_eq!(got(|province| keel_map_get_province_at(map, -1, 0, province)), 700);
        let copy = |map, options, pixels: KeelArray, needed| keel_map_copy_id_image(map, options, &pixels, needed);
        ok(copy(map, null(), array(KEEL_TYPE_U16, &mut pixels), null_mut()));
        assert_eq!(pixels, [5, 6, 6, 700]);
        let by_index = KeelIdImageOptions { by_index: 1, ..Default::default() };
        ok(copy(map, &by_index, array(KEEL_TYPE_U16, &mut pixels), null_mut()));
        assert_eq!(pixels, [1, 2, 2, 3]);

        refused(copy(map, null(), array(KEEL_TYPE_U8, &mut [0u8; 4]), null_mut()), KEEL_ERROR_OVERFLOW, "700");
        refused(copy(map, null(), array(KEEL_TYPE_F32, &mut [0f32; 4]), null_mut()), KEEL_ERROR_WRONG_TYPE, "integers");
        let short = copy(map, null(), array(KEEL_TYPE_U16, &mut pixels[..3]), &raw mut needed);
        assert_eq!((short, needed), (KEEL_ERROR_BUFFER_TOO_SMALL, 4));
        refused(
            copy(chain(), null(), array(KEEL_TYPE_U16, &mut pixels), null_mut()),
            KEEL_ERROR_WRONG_STATE,
            "no image",
        );
    }
}

#[test]
fn a_folder_or_a_file_is_loaded_and_its_faults_are_listed() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let open = |name: &str, map| {
        let path = folder.path().join(name).to_str().unwrap().to_owned();
        unsafe { keel_map_load_path(path.as_ptr().cast(), path.len(), null(), 0, map) }
    };
    let provinces = |map| got(|info| unsafe { keel_map_get_info(map, info) }).province_count;
    write("provinces.png", &image(&[1, 2, 3]));
    write("roads.csv", b"from,to,cost\n1,2,3");
    assert_eq!(["", "roads.csv"].map(|name| provinces(got(|map| open(name, map)))), [3, 2]);

    let mut map = 0;
    refused(open("absent", &raw mut map), KEEL_ERROR_IO, "absent");
    write("definition.csv", b"1;1;0;0\n2;two;0;0");
    refused(open("", &raw mut map), KEEL_ERROR_BAD_DATA, "definition.csv:2:3");
    let (list, options) = (got(|list| unsafe { keel_diagnostics_create(list) }), KeelMapOptions::default());
    refused(
        load(&[("edges.csv", b"1,2,x\n1,0,1")], &options, list, &mut map),
        KEEL_ERROR_BAD_DATA,
        "first of 2 errors",
    );
    assert_eq!((got(|count| unsafe { keel_diagnostics_get_count(list, count) }), map), (2, 0));
    refused(
        load(&[("provinces.png", &image(&[0; 65_536]))], &options, 0, &mut map),
        KEEL_ERROR_LIMIT_EXCEEDED,
        "a side",
    );
}

#[test]
fn edge_arrays_take_lengths_kinds_and_centres() {
    let list = KeelEdgeList {
        two_way: 0,
        kinds: [0, 4].as_ptr(),
        kind_names: c"sea\nriver".as_ptr(),
        kind_names_length: MEASURED,
        provinces: [1, 2, 9].as_ptr(),
        centres: [0, 0, 3 * ONE, 4 * ONE, 0, 0].as_ptr(),
        province_count: 3,
        ..edge_list(&[2, 1], &[1, 2])
    };
    let options = KeelMapOptions { lengths_from_centres: 1, ..Default::default() };
    unsafe {
        let first_edge =
            |list| got(|info| keel_map_get_edge_info(got(|map| keel_map_create(&list, &options, 0, map)), 1, info));
        assert_eq!((first_edge(list).kind, first_edge(list).length), (4, 5 * ONE));
        assert_eq!(first_edge(KeelEdgeList { lengths: [7, 8].as_ptr(), ..list }).length, 8);

        let create = |list| keel_map_create(&list, null(), 0, &mut 0);
        refused(create(KeelEdgeList { lengths: [7, -8].as_ptr(), ..list }), KEEL_ERROR_INVALID_ARGUMENT, "negative");
        refused(create(KeelEdgeList { kinds: [0, 5].as_ptr(), ..list }), KEEL_ERROR_NOT_FOUND, "kind of edge 5");
        refused(create(KeelEdgeList { kind_names: c"border".as_ptr(), ..list }), KEEL_ERROR_ALREADY_EXISTS, "border");
        refused(create(KeelEdgeList { to: null(), ..list }), KEEL_ERROR_NULL_POINTER, "edges->to");
        refused(create(KeelEdgeList { edge_count: usize::MAX, ..list }), KEEL_ERROR_LIMIT_EXCEEDED, "edges");
        refused(keel_map_create(null(), null(), 0, &mut 0), KEEL_ERROR_NULL_POINTER, "`edges`");
        let none = KeelEdgeList::default();
        refused(keel_map_create(&none, null(), 0, &mut 0), KEEL_ERROR_INVALID_ARGUMENT, "at least one province");
    }
}

#[test]
fn hot_state_moves_through_the_callers_own_structs() {
    let map = chain();
    let mut packed = [[9u16, 1], [9, 2], [9, 1]];
    let owners = KeelArray { data: (&raw mut packed[0][1]).cast(), stride: 4, ..array(KEEL_TYPE_U16, &mut packed) };
    unsafe {
        ok(keel_map_write_provinces(map, KEEL_PROVINCE_OWNER, null(), usize::MAX, &owners));
        ok(keel_map_set_province(map, 30, KEEL_PROVINCE_CONTROLLER, 2));
        let mut read = [0i64; 2];
        let into = array(KEEL_TYPE_I64, &mut read);
        ok(keel_map_read_provinces(map, KEEL_PROVINCE_CONTROLLER, [30, 10].as_ptr(), 2, &into, null_mut()));
        assert_eq!(read, [2, 1]);
        let held =
            |field| listed(|buffer, room, needed| keel_map_list_country_provinces(map, 2, field, buffer, room, needed));
        assert_eq!([held(KEEL_PROVINCE_OWNER), held(KEEL_PROVINCE_CONTROLLER)], [vec![20], vec![20, 30]]);

        let all = keel_map_read_provinces(map, KEEL_PROVINCE_FLAGS, null(), usize::MAX, &into, null_mut());
        refused(all, KEEL_ERROR_BUFFER_TOO_SMALL, "2 of 3");
        refused(
            keel_map_write_provinces(map, KEEL_PROVINCE_OWNER, null(), 3, &owners),
            KEEL_ERROR_NULL_POINTER,
            "provinces",
        );
        refused(
            keel_map_write_provinces(map, KEEL_PROVINCE_TERRAIN, null(), usize::MAX, &owners),
            KEEL_ERROR_NOT_FOUND,
            "terrain 1",
        );
        refused(keel_map_set_province(map, 10, 0, 1), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_PROVINCE_");
        refused(keel_map_set_province(map, 10, KEEL_PROVINCE_FLAGS, 256), KEEL_ERROR_INVALID_ARGUMENT, "255");
        refused(keel_map_set_province(map, 11, KEEL_PROVINCE_FLAGS, 1), KEEL_ERROR_NOT_FOUND, "province 11");
    }
}

#[test]
fn countries_and_terrains_are_added_by_calls() {
    let map = chain();
    let options = KeelCountryOptions {
        colour: 0x10_2030,
        capital: 20,
        name: c"France".as_ptr(),
        name_length: 6,
        ..Default::default()
    };
    unsafe {
        let add = |options, id| keel_map_add_country(map, c"FRA".as_ptr(), MEASURED, options, id);
        refused(
            add(&KeelCountryOptions { colour: 1 << 24, ..options }, &mut 0),
            KEEL_ERROR_INVALID_ARGUMENT,
            "0xRRGGBB",
        );
        refused(add(&options, null_mut()), KEEL_ERROR_NULL_POINTER, "country");
        let france = got(|id| add(&options, id));
        refused(add(&options, &mut 0), KEEL_ERROR_ALREADY_EXISTS, "FRA");
        ok(keel_map_set_country_flags(map, france, 5));
        ok(keel_map_set_province(map, 10, KEEL_PROVINCE_CONTROLLER, france));
        let info = got(|info| keel_map_get_country_info(map, france, info));
        let fields = [info.colour, info.flags, info.capital, info.being, info.owned_count, info.controlled_count];
        assert_eq!((france, fields), (3, [0x10_2030, 5, 20, 0, 0, 1]));
        assert_eq!(
            [KEEL_MAP_NAME_COUNTRY_TAG, KEEL_MAP_NAME_COUNTRY].map(|which| name(map, which, france)),
            ["FRA", "France"]
        );
        refused(keel_map_set_country_colour(map, 65_537, 0), KEEL_ERROR_NOT_FOUND, "country 65537");

        let bog = KeelTerrain { name: c"Bog".as_ptr(), name_length: MEASURED, ..Default::default() };
        refused(
            keel_map_add_terrain(map, &KeelTerrain { flags: 256, ..bog }, &mut 0),
            KEEL_ERROR_INVALID_ARGUMENT,
            "255",
        );
        let bog = got(|id| keel_map_add_terrain(map, &bog, id));
        assert_eq!(got(|info| keel_map_get_terrain_info(map, bog, info)).move_cost, ONE);
    }
}

#[test]
fn changes_come_as_lists_and_as_events() {
    let map = chain();
    unsafe {
        ok(keel_map_set_province(map, 30, KEEL_PROVINCE_OWNER, 1));
        let (since, mut now) = (got(|info| keel_map_get_info(map, info)).revision, 0);
        ok(keel_map_set_country_colour(map, 1, 0xFF));
        ok(keel_map_set_province(map, 10, KEEL_PROVINCE_DEVELOPMENT, 4));
        ok(keel_map_set_border_open(map, 30, 20, 0));
        let next = &raw mut now;
        let provinces = |since| {
            listed(|buffer, room, needed| keel_map_list_changed_provinces(map, since, buffer, room, needed, next))
        };
        assert_eq!([provinces(0), provinces(since)], [vec![10, 20, 30], vec![10, 30]]);
        assert_eq!(provinces(*next), [0u32; 0]);
        assert_eq!(
            listed(|buffer, room, needed| keel_map_list_changed_edges(map, since, buffer, room, needed, next)),
            [3, 4]
        );

        let (mut events, stride) = ([KeelEvent::default(); 6], size_of::<KeelEvent>());
        assert_eq!(got(|count| keel_map_drain_events(map, events.as_mut_ptr(), 6, stride, count, null_mut())), 6);
        assert_eq!([events[0].kind, events[3].kind], [KEEL_EVENT_PROVINCES_LOADED, KEEL_EVENT_OWNER_CHANGED]);
        assert_eq!((events[5].kind, events[5].subject, events[5].after), (KEEL_EVENT_COUNTRY_COLOUR_CHANGED, 1, 0xFF));
        assert_eq!(got(|count| keel_map_drain_events(map, events.as_mut_ptr(), 6, stride, count, null_mut())), 3);
    }
}

#[test]
fn edges_are_edited_tested_and_copied_out() {
    let map = chain();
    let (mut first, mut targets, mut lengths, mut open) = ([9; 4], [9; 4], [9; 4], [9; 4]);
    let arrays = KeelAdjacencyArrays {
        first_edges: first.as_mut_ptr(),
        first_edges_capacity: 4,
        targets: targets.as_mut_ptr(),
        lengths: lengths.as_mut_ptr(),
        open: open.as_mut_ptr(),
        edge_capacity: 4,
        ..Default::default()
    };
    unsafe {
        ok(keel_map_set_edges_open(map, [2].as_ptr(), 1, 0));
        ok(keel_map_set_edge_lengths(map, [4].as_ptr(), [7].as_ptr(), 1));
        refused(keel_map_set_edges_open(map, [1, 5].as_ptr(), 2, 0), KEEL_ERROR_NOT_FOUND, "edge 5");
        refused(
            keel_map_set_edge_lengths(map, [1].as_ptr(), [-1].as_ptr(), 1),
            KEEL_ERROR_INVALID_ARGUMENT,
            "negative",
        );
        let short = keel_map_copy_adjacency(map, &KeelAdjacencyArrays { edge_capacity: 3, ..arrays });
        assert_eq!((short, first), (KEEL_ERROR_BUFFER_TOO_SMALL, [9; 4]));
        ok(keel_map_copy_adjacency(map, &arrays));
        assert_eq!((first, targets, lengths, open), ([0, 1, 3, 4], [1, 0, 2, 1], [ONE, ONE, ONE, 7], [1, 0, 1, 1]));

        let neighbours =
            |crossing| listed(|buffer, room, needed| keel_map_list_neighbours(map, 20, crossing, buffer, room, needed));
        assert_eq!([neighbours(KEEL_CROSSING_PASSABLE), neighbours(KEEL_CROSSING_ANY)], [vec![30], vec![10, 30]]);
        let (from, mut edges) = ([10, 20, 10].as_ptr(), [9; 3]);
        let mut find =
            |to: [u32; 3], crossing| keel_map_find_edges(map, from, to.as_ptr(), 3, crossing, edges.as_mut_ptr());
        ok(find([20, 10, 30], KEEL_CROSSING_PASSABLE));
        refused(find([20, 10, 31], KEEL_CROSSING_ANY), KEEL_ERROR_NOT_FOUND, "province 31");
        refused(find([20, 10, 30], 2), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_CROSSING_");
        assert_eq!(edges, [1, 0, 0]);
        let figures = got(|figures| keel_map_get_statistics(map, figures));
        assert_eq!(
            [figures.edges, figures.closed_edges, figures.pairs, figures.most_neighbours, figures.regions],
            [4, 1, 2, 2, 1]
        );
    }
}

#[test]
fn the_tables_live_as_long_as_the_map() {
    let (map, mut provinces, mut countries) = (chain(), 0, 0);
    unsafe {
        ok(keel_map_get_tables(map, &mut provinces, &mut countries));
        assert_eq!(got(|again| keel_map_get_tables(map, null_mut(), again)), countries);
        assert_eq!([provinces, countries].map(|table| got(|info| keel_table_get_info(table, info)).row_count), [3, 2]);
        refused(keel_table_destroy(provinces), KEEL_ERROR_WRONG_STATE, "belong to a map");
        refused(keel_map_get_info(provinces, &mut Default::default()), KEEL_ERROR_WRONG_HANDLE_KIND, "no map handle");
        ok(keel_map_destroy(map));
        refused(keel_table_get_info(provinces, &mut Default::default()), KEEL_ERROR_STALE_HANDLE, "destroyed");
        refused(keel_map_destroy(map), KEEL_ERROR_STALE_HANDLE, "destroyed");
    }
}

#[test]
fn a_map_keeps_the_knowledge_that_fills_it() {
    let json = br#"{"FRA": {"$Country": {"Name": "France", "Provinces": [2]}}}"#;
    unsafe {
        let pipeline = got(|pipeline| knowledge::keel_pipeline_create(null(), pipeline));
        let (source, path) = (c"game".as_ptr(), c"a.json".as_ptr());
        ok(knowledge::keel_pipeline_add_bytes(
            pipeline,
            source,
            MEASURED,
            path,
            MEASURED,
            json.as_ptr().cast(),
            json.len(),
        ));
        let knowledge = got(|built| knowledge::keel_pipeline_build(pipeline, 0, built));
        let create =
            |map| keel_map_create(&edge_list(&[1], &[2]), &KeelMapOptions { knowledge, ..Default::default() }, 0, map);
        let map = got(create);
        ok(knowledge::keel_knowledge_destroy(knowledge));
        assert_eq!(
            (got(|info| keel_map_get_province_info(map, 2, info)).owner, name(map, KEEL_MAP_NAME_COUNTRY, 1)),
            (1, "France".into())
        );
        assert_eq!(got(|info| keel_map_get_country_info(map, 1, info)).being, 1);
        refused(create(&mut 0), KEEL_ERROR_STALE_HANDLE, "knowledge");
    }
}

#[test]
fn an_adopted_map_leaves_its_events_and_its_end_to_the_world() {
    let map = chain();
    unsafe {
        let runtime = got(|runtime| runtime::keel_runtime_create(runtime));
        ok(runtime::keel_runtime_start(runtime));
        let world = got(|world| runtime::keel_world_create(runtime, c"w".as_ptr(), MEASURED, null(), null(), world));
        ok(runtime::keel_world_adopt(world, c"map".as_ptr(), MEASURED, map));
        ok(keel_map_set_province(map, 10, KEEL_PROVINCE_OWNER, 1));
        refused(keel_map_drain_events(map, null_mut(), 0, 0, &mut 0, null_mut()), KEEL_ERROR_WRONG_STATE, "world");
        refused(keel_map_destroy(map), KEEL_ERROR_WRONG_STATE, "world");
        ok(runtime::keel_runtime_destroy(runtime));
        refused(keel_map_set_province(map, 10, KEEL_PROVINCE_OWNER, 2), KEEL_ERROR_STALE_HANDLE, "destroyed");
    }
}
