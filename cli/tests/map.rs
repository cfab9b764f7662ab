//! `keel map`, run as a designer runs it.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// The exit status, standard output and standard error.
fn keel(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// A folder whose `m` holds four provinces in a row, and the given files.
fn four_provinces(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("m/old")).unwrap();
    let image = std::fs::File::create(folder.path().join("m/provinces.png")).unwrap();
    png::Encoder::new(image, 4, 1).write_header().unwrap().write_image_data(&[1, 2, 3, 4]).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn pairs_are_printed_once_and_in_order() {
    let folder = four_provinces(&[("m/adjacencies.csv", "3;1;sea\n3;2;impassable"), ("m/old/definition.csv", "x")]);
    let pairs = "1 2 border\n1 3 sea\n1 4 border\n2 3 impassable\n3 4 border\n";
    assert_eq!(keel(folder.path(), "map m --edges --wrap"), (0, pairs.into(), String::new()));
}

#[test]
fn a_one_way_edge_makes_a_pair() {
    let folder = four_provinces(&[("g.csv", "from,to,cost\n9,2,1\n9,2,5\n1,9,1\n9,1,1")]);
    assert_eq!(keel(folder.path(), "map g.csv --edges").1, "1 9 border\n2 9 border\n");
    assert_eq!(keel(folder.path(), "map g.csv --wrap").0, 2);
}

#[test]
fn the_summary_counts_by_kind() {
    let folder = four_provinces(&[("m/adjacencies.csv", "3;2;impassable")]);
    let summary = "image       4 x 1\nprovinces   4\npairs       3\nedges       6 (border 4, impassable 2)\n\
                   neighbours  1 to 2\nisolated    0\nregions     2\n";
    assert_eq!(keel(folder.path(), "map m").1, summary);
}

#[test]
fn a_warning_names_its_place_and_fails_only_a_strict_run() {
    let folder = four_provinces(&[("m/adjacencies.csv", "\n1;9;sea")]);
    let (status, _, said) = keel(folder.path(), "map m");
    assert!(status == 0 && said.contains("adjacencies.csv:2:3: warning: the map has no province 9"), "{said}");
    let (status, printed, said) = keel(folder.path(), "map m --strict --json");
    let fault: serde_json::Value = serde_json::from_str(&said).unwrap();
    assert_eq!((status, printed.as_str(), fault["code"].as_str()), (1, "", Some("unknown-province")));
}

#[test]
fn a_folder_without_a_map_is_bad_data_and_a_missing_one_is_bad_usage() {
    let folder = four_provinces(&[]);
    for (arguments, wanted, cause) in [("map m/old", 1, "needs provinces.png"), ("map absent", 2, "folder absent")] {
        let (status, _, said) = keel(folder.path(), arguments);
        assert!(status == wanted && said.contains(cause), "{said}");
    }
}

#[test]
fn the_manuals_commands_run_clean_on_the_sample_game() {
    let lines = include_str!("../../docs/map-files.md").lines().filter_map(|line| line.strip_prefix("keel "));
    let run =
        |line: &str| keel(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/..")), line.split("  ").next().unwrap());
    let [summary, edges] = &lines.map(run).collect::<Vec<_>>()[..] else { panic!("there should be two commands") };
    assert_eq!([(summary.0, &*summary.2), (edges.0, &*edges.2)], [(0, ""); 2]);
    assert!(
        summary.1.contains("Ocean") && summary.1.contains("countries") && edges.1.contains(" sea\n"),
        "{}",
        summary.1
    );
}
