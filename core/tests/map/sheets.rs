//! The three CSV files, as people and spreadsheets save them.

use keel_core::base::{ErrorKind, NamedBytes};
use keel_core::map::{Crossing, EdgeKind, Map, MapOptions, WATER};

use crate::support::*;

/// Everything that the files decide.
fn outline(map: &Map) -> String {
    let details: Vec<_> = map.province_ids().iter().map(|&id| (id, map.province_details(id))).collect();
    let edges: Vec<_> = map.edges().map(|edge| (edge, map.passes_through(edge.id))).collect();
    format!("{details:?} {edges:?} {:?}", pairs(map))
}

fn saved_forms(rows: &[&[&str]]) -> Vec<Vec<u8>> {
    let join = |rows: &[&[&str]], between: &str, line: fn(String) -> String| -> String {
        rows.iter().map(|row| line(row.join(between))).collect()
    };
    let plain = join(rows, ";", |line| line + "\n");
    let reversed = rows.iter().map(|row| row.iter().rev().copied().collect::<Vec<_>>().join(";") + "\n");
    let texts = [
        join(&rows[1..], ";", |line| line + "\n"),
        join(&rows[1..], ";", |line| format!("\u{FEFF}{line}\r\n")).replace("\n\u{FEFF}", "\n"),
        join(rows, ",", |line| line + ",,,\r\n,,,\r\n"),
        join(rows, "\t", |line| line + "\r"),
        join(rows, "\",\"", |line| format!("\"{line}\"\n")),
        join(rows, "  ; ", |line| format!(" {line} \n# note; 1; 2\n\"# quoted\";\n\n")),
        join(rows, ";", |line| format!(";{line}\n")),
        format!("1444 start;;\nSaved;today\n\n{plain}"),
        format!("sep=;\n{plain}{plain}").replacen(&plain, &(rows[0].join(";") + "\n"), 1),
        plain.replacen(&rows[0].join(";"), &rows[0].join(";").to_uppercase(), 1),
        plain.replace("1200;", "1.200;").replace("10;", "10,0;").replace("20;", "20.;"),
        plain.replace("1200;", "1200x;").trim_end().to_owned(),
        format!("# {}", reversed.clone().collect::<String>()),
        reversed.collect(),
    ];
    let utf_16 = format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [plain.into_bytes(), utf_16].into_iter().chain(texts.map(String::into_bytes)).collect()
}

/// Returns the one map that every saved form gives.
fn load_every_form(others: &[NamedBytes], name: &str, rows: &[&[&str]]) -> Map {
    let load_form = |form: &Vec<u8>| {
        let (map, said) = load_with(&[others, &[NamedBytes::new(name, form.clone())]].concat(), &MapOptions::default());
        assert!(said.is_empty(), "{said:?} in {:?}", String::from_utf8_lossy(form));
        map.unwrap()
    };
    let forms = saved_forms(rows);
    let first = load_form(&forms[0]);
    for form in &forms {
        assert_eq!(outline(&load_form(form)), outline(&first), "{:?}", String::from_utf8_lossy(form));
    }
    first
}

const DEFINITIONS: (&str, &str) = ("definition.csv", "1;10;0;0\n2;20;0;0\n1200;30;0;0");

#[test]
fn definitions_read_the_same_however_they_are_saved() {
    let rows: [&[&str]; 3] = [
        &["province", "red", "green", "blue", "name"],
        &["1200", "10", "0", "0", "Åland"],
        &["2", "20", "0", "0", "b"],
    ];
    let map = load_every_form(&files(&["AB"], &[]), "definition.csv", &rows);
    assert_eq!((map.province_ids(), map.province_at_pixel(0, 0)), (&[2, 1200][..], Ok(1200)));
    assert_eq!((map.province_details(1200).unwrap().name, map.province_named("åLAND")), ("Åland", Ok(1200)));
}

#[test]
fn adjacencies_read_the_same_however_they_are_saved() {
    let rows: [&[&str]; 4] = [
        &["From", "To", "Type", "Through"],
        &["1200", "1", "sea", "2"],
        &["-1", "-1", "", "-1"],
        &["1", "2", "Impassable", "0"],
    ];
    let map = load_every_form(&files(&["ABC"], &[DEFINITIONS]), "adjacencies.csv", &rows);
    assert_eq!(pairs(&map), ["1-2 impassable", "1-1200 sea", "2-1200 border"]);
    let strait = map.find_edge(1200, 1, Crossing::Passable).unwrap().unwrap();
    assert_eq!((map.passes_through(strait), map.find_edge(2, 1, Crossing::Passable)), (Ok(2), Ok(None)));
}

#[test]
fn edges_read_the_same_however_they_are_saved() {
    let rows: [&[&str]; 4] = [&["from", "to", "cost"], &["1200", "2", "0.25"], &["2", "7", "0"], &["9", "9", "1"]];
    let map = load_every_form(&[], "roads.csv", &rows);
    assert_eq!(map.province_ids(), [2, 7, 9, 1200]);
    assert!(map.edges().map(|edge| (edge.from, edge.to, edge.length.to_f64())).eq([(2, 7, 0.0), (1200, 2, 0.25)]));
}

#[test]
fn an_edge_file_may_lack_costs_and_name_kinds() {
    let first = |text: &str| load(&[NamedBytes::new("edges.csv", text)]).edges().next().unwrap();
    assert_eq!(
        ["1,2", "from,to\n1,2", "1;2;0,5", "a,b,c\n1,2,1e1"].map(|text| first(text).length.to_f64()),
        [1.0, 1.0, 0.5, 10.0]
    );
    assert_eq!(first("from,to,kind\n1,2,impassable").kind, EdgeKind::IMPASSABLE);
}

#[test]
fn warnings_name_their_place_and_leave_a_map() {
    let definitions = "0;10;0;0\n;10;0;0\n-1;10;0;0\n71;10;0;0\n72;20;0;0\n73;10;0;0\n74;90;0;0";
    let adjacencies = "71;99;sea\n71;74;canal;98\n72;72;sea\n74;71;river";
    let files = files(&["ABCC"], &[("definition.csv", definitions), ("adjacencies.csv", adjacencies)]);
    let (map, said) = load_with(&files, &MapOptions::default());
    let wanted = [
        "definition.csv:6:4: warning: province 73 has the colour 10;0;0 (#0A0000) of province 71 on line 4",
        "provinces.png: warning: the colour 30;0;0 (#1E0000) of pixel (2, 0) and 1 more has no definition",
        "definition.csv:7:1: warning: no pixel has the colour 90;0;0 (#5A0000) of province 74",
        "adjacencies.csv:1:4: warning: the map has no province 99",
        "adjacencies.csv:2:13: warning: the map has no province `98` to pass through",
    ];
    assert_said(&said, &wanted);
    let map = map.unwrap();
    assert_eq!((map.province_ids(), map.province_at_pixel(2, 0)), (&[71, 72, 73, 74][..], Ok(0)));
    assert_eq!(pairs(&map), ["71-72 border", "71-74 river"]);
    let strict = MapOptions { strict: true, ..MapOptions::default() };
    assert_refused(load_with(&files, &strict).0, ErrorKind::BadData, "the first of 5 errors");
}

#[track_caller]
fn assert_errors(files: &[NamedBytes], wanted: &[&str]) {
    let (map, said) = load_with(files, &MapOptions::default());
    assert_said(&said, wanted);
    assert_refused(map, ErrorKind::BadData, wanted[0]);
}

#[test]
fn every_bad_row_is_an_error_at_its_cell() {
    let definitions = "l;10;0;0\n2;256;0;0\n3;30;0\n4;40;0;0\n4;50;0;0\n4294967296;1;1;1\n5.5;1;1;1";
    let wanted = [
        "definition.csv:1:1: error: `l` is no province id",
        "definition.csv:2:3: error: red must be a whole number from 0 to 255, not `256`",
        "definition.csv:3:7: error: blue must be a whole number from 0 to 255, not an empty cell",
        "definition.csv:5:1: error: province 4 is defined on line 4 too",
        "definition.csv:6:1: error: `4294967296` is no province id",
        "definition.csv:7:1: error: `5.5` is no province id",
    ];
    assert_errors(&files(&["AB"], &[("definition.csv", definitions)]), &wanted);
    assert_errors(&files(&["AB"], &[("definition.csv", "id;r;g;b")]), &["definition.csv: error: no row defines"]);
    assert_errors(&files(&["AB"], &[("adjacencies.csv", "1;two;sea")]), &["adjacencies.csv:1:3: error: `two`"]);

    let failed_formulas = files(&["AB"], &[("adjacencies.csv", "#N/A;2;sea\n1;2;#REF!")]);
    assert_errors(&failed_formulas, &["adjacencies.csv:1:1: error: `#N/A`", "adjacencies.csv:2:5: error: `#REF!`"]);

    let edges = NamedBytes::new("g.csv", "from,to,cost\n0,1,1\n1,2,-1\n1,2,\n1,2,nan\n1,2,3000000000\n1,2,1,5");
    let wanted = [
        "g.csv:2:1: error: an edge needs two",
        "g.csv:3:5: error: a cost",
        "g.csv:4:5",
        "g.csv:5:5",
        "g.csv:6:5",
        "g.csv:7:7",
    ];
    assert_errors(&[edges], &wanted);
    assert_errors(&[NamedBytes::new("g.csv", "")], &["g.csv: error: no row gives an edge"]);
    assert_errors(&[], &["error: a map needs provinces.png"]);
}

#[test]
fn a_header_that_is_not_understood_is_never_guessed_at() {
    let edges = |text: &str| [NamedBytes::new("g.csv", text)];
    let first = load(&edges("weight,dst,src\n5,2,1")).edges().next().unwrap();
    assert_eq!((first.from, first.to, first.length.to_f64()), (1, 2, 5.0));
    assert_errors(&edges("cost,here,there\n5,1,2"), &["g.csv:1:1: error: `cost` is not in its usual column"]);
}

fn lengths(text: &str) -> Vec<(u32, u32, f64)> {
    let (map, said) = load_with(&[NamedBytes::new("g.txt", text)], &MapOptions::default());
    assert!(said.is_empty(), "{said:?} in {text:?}");
    map.unwrap().edges().map(|edge| (edge.from, edge.to, edge.length.to_f64())).collect()
}

#[test]
fn an_edge_list_takes_its_costs_from_the_one_column_that_can_hold_them() {
    for text in [
        "from,to,km\n1,2,70",
        "from,to,lanes,Cost (gold)\n1,2,2,70",
        "from,to,length,cost\n1,2,2,70",
        ",id,from,to,days,name\n0,9,1,2,70,High Road",
    ] {
        assert_eq!(lengths(text), [(1, 2, 70.0)], "{text:?}");
    }
    assert_eq!(lengths("from,to,name\n1,2,High Road"), [(1, 2, 1.0)]);
    assert_eq!(lengths("1;2;0,5\n2;3;1.500"), [(1, 2, 0.5), (2, 3, 1500.0)]);
    for (text, fault) in [
        ("from,to,lanes,km\n1,2,2,70", "g.csv:1:9: error: `lanes` and `km` could each hold the costs"),
        ("from,to,length,weight\n1,2,2,70", "g.csv:1:9: error: `length` and `weight`"),
        ("lanes,from,to\n5,1,2", "g.csv:1:1: error: if `lanes` holds the costs"),
        ("1,2,1,5", "g.csv:1:7: error: this row has more numbers"),
        ("1;2;7\n2;3;1.500", "g.csv:2:5: error: `1.500` may be thousands"),
        ("1.000;2;1", "g.csv:1:1: error: `1.000` may be thousands"),
    ] {
        assert_errors(&[NamedBytes::new("g.csv", text)], &[fault]);
    }
    for (text, warning) in [
        ("from,to,lanes\n1,2,2", "g.csv:1:9: warning: the column headed `lanes` is read as the costs"),
        ("from,to,cost,type\n1,2,2,impassable", "g.csv:2:7: warning: this edge can be passed"),
        ("from,to,kind\n1,2,Impassible\n2,3,passable", "g.csv:2:5: warning: an edge of the kind `Impassible`"),
    ] {
        assert_said(&load_with(&[NamedBytes::new("g.csv", text)], &MapOptions::default()).1, &[warning]);
    }
}

#[test]
fn an_edge_list_may_be_split_by_spaces() {
    for text in [
        "1 2 0.5\n2 300 4\n",
        "Roads from Paris to Rome\n  1   2 \t0,5 # short\r\n\r\n2 300 4",
        "# Edges from A to B\n# to from cost\n2 1 0.5\n300 2 4\n",
        "cost source target\n.5 1 2\n4 2 300",
    ] {
        assert_eq!(lengths(text), [(1, 2, 0.5), (2, 300, 4.0)], "{text:?}");
    }
    for text in ["1 200\t2\t3", "1 200;2;3", "1200, 2, 3", "1200 , 2 , 3"] {
        assert_eq!(lengths(text), [(1200, 2, 3.0)], "{text:?}");
    }
}

#[test]
fn a_western_map_loads_with_no_option_and_its_names_are_warned_of() {
    let definitions = NamedBytes::new("definition.csv", &b"1;10;0;0;\xC5land\n2;20;0;0;Kent;caf\xE9"[..]);
    let adjacencies = NamedBytes::new("adjacencies.csv", &b"1;2;sea;-1;\xD6resund"[..]);
    let files = [files(&["AB"], &[]), vec![definitions, adjacencies]].concat();
    let (map, said) = load_with(&files, &MapOptions::default());
    assert_said(&said, &["definition.csv:1:10: warning: the name `\u{FFFD}land` is not UTF-8"]);
    assert_eq!(pairs(&map.unwrap()), ["1-2 sea"]);
    let declared = |name: &str| load_with(&files, &MapOptions { encoding: name.parse().ok(), ..MapOptions::default() });
    let (map, said) = declared("windows-1252");
    assert_eq!((map.unwrap().province_named("Åland"), said), (Ok(1), vec![]));
    assert_refused(declared("utf-8").0, ErrorKind::BadData, "definition.csv:1:10");
}

#[test]
fn a_strait_may_name_its_provinces_by_colour() {
    let adjacencies = ("adjacencies.csv", "x0A0000;0x1e0000;sea;x140000\nx0A0000;xABCDEF;sea");
    let (map, said) = load_with(&files(&["ABC"], &[DEFINITIONS, adjacencies]), &MapOptions::default());
    assert_said(&said, &["adjacencies.csv:2:9: warning: the map has no province of the colour xABCDEF"]);
    let map = map.unwrap();
    assert_eq!(map.passes_through(map.find_edge(1, 1200, Crossing::Passable).unwrap().unwrap()), Ok(2));
}

#[test]
fn default_map_lists_seas_and_lakes() {
    let with = |text| files(&["ABCDE"], &[("default.map", text)]);
    for text in [
        "width = 5\nsea_starts={\r\n 2 3 # 1\r\n 4 }\nlakes = { }\nonly_used_for_random = { 5 }",
        "definitions = \"lakes {\"\nsea_zones = RANGE { 2 3 }\nlakes = LIST { 4 }\n#lakes = { 1 }",
        "sea_zones = { 2 4 }\nocean_region = { sea_zones = { 1 5 } }",
        "sea_starts = { x140000 x1E0000 } lakes = { x280000 }",
    ] {
        assert_eq!(load(&with(text)).province_flags(), [0, WATER, WATER, WATER, 0], "{text:?}");
    }
    assert_said(&load_with(&with("lakes = { 9 }"), &MapOptions::default()).1, &["default.map:1:11: warning"]);
    for text in ["lakes = { 1", "lakes = 1", "lakes = { one }", "lakes = RANGE { 3 1 }"] {
        assert_errors(&with(text), &["default.map:1:1: error: write `lakes = { 1 2 3 }`"]);
    }
}

#[test]
fn a_later_file_replaces_an_earlier_one() {
    let image = |name: &str, row| NamedBytes::new(name, png(&drawn(&[row])));
    let modded =
        load(&[image("game/provinces.png", "AB"), image("mod\\Provinces.PNG.bytes", "ABC"), image("rivers.png", "A")]);
    assert_eq!(modded.province_count(), 3);
    let (_, said) = load_with(&[image("m/provinces.bmp", "A"), image("m/provinces.png", "A")], &MapOptions::default());
    assert_said(&said, &["m/provinces.bmp: warning: m/provinces.png is read in its place"]);
    assert_eq!(load(&[image("world.png", "AB")]).province_count(), 2);
    assert_eq!(["Definition.csv", "old/definition.csv", "rivers.bmp"].map(Map::reads_file), [true, false, false]);
}
