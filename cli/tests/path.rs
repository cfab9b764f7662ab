//! `keel path`.

use std::process::Command;

const MANUAL: &str = include_str!("../../docs/paths.md");
const EDGES: &str = "from,to,cost\n1,2,0.1\n2,3,0.2\n3,4,99.7\n4,5,0.0000004\n";

fn run(edges: &str, queries: &[u8], options: &[&str]) -> (Option<i32>, String, String) {
    run_on("roads.csv", edges, queries, options)
}

/// The exit status, standard output and standard error.
fn run_on(name: &str, map: &str, queries: &[u8], options: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), map).unwrap();
    std::fs::write(folder.path().join("queries.txt"), queries).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    let output =
        command.current_dir(&folder).args(["path", name, "--queries", "queries.txt"]).args(options).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_manuals_example_gives_what_it_shows() {
    let session = MANUAL.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let shown: Vec<&str> = session.split("$ ").skip(1).map(|command| command.split_once('\n').unwrap().1).collect();
    assert_eq!(run(shown[0], shown[1].as_bytes(), &[]), (Some(0), shown[2].into(), String::new()));
}

#[test]
fn costs_are_rounded_to_six_places_without_trailing_zeros() {
    assert_eq!(run(EDGES, b"1 3\n1 4\n4 5\n5 5\n5 1\n", &[]).1, "0.3 1 2 3\n100 1 2 3 4\n0 4 5\n0 5\nnone\n");
}

#[test]
fn queries_read_the_same_however_they_were_saved() {
    let utf16: Vec<u8> = "\u{feff}1\t2\r\n2\t3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for queries in [
        &b"1 2\r2 3"[..],
        b"\xEF\xBB\xBF# to the front\n\n  1   2  # first\r\n2 3\r\n",
        b"Routes of 1444;;\nfrom;to\n\"1\";\"2\";\n;;\n2.0;3.0\n",
        b"sep=,\n1,2\n2, 3\n",
        b"note,To,From\n\"far, away\",2,1\n,3,2\n",
        b"Routes from Paris to Rome\nto from\n2 1\n3 2\n",
        b"# dst,src\n2,1\n3,2\n",
        &utf16,
    ] {
        assert_eq!(run(EDGES, queries, &[]), (Some(0), "0.1 1 2\n0.2 2 3\n".into(), String::new()));
    }
}

#[test]
fn queries_take_the_ids_and_encodings_that_maps_take() {
    let edges = "1200,7,2";
    for queries in ["1.200;7", "1,200\t7,0", "1,200 7", "\"1,200\",7", "1 200;7.", "1.2E+03,7x"] {
        assert_eq!(run(edges, queries.as_bytes(), &[]), (Some(0), "2 1200 7\n".into(), String::new()), "{queries}");
    }
    let (status, _, faults) = run(edges, b"1200 7 # caf\xE9", &[]);
    assert!(status == Some(1) && faults.contains("queries.txt:1:13") && faults.contains("--encoding"), "{faults}");
    assert_eq!(run(edges, b"1200 7 # caf\xE9", &["--encoding", "latin1"]).1, "2 1200 7\n");
    assert_eq!(run(edges, b"1200 7", &["--encoding", "ansi"]).0, Some(2));
}

#[test]
fn answers_keep_their_order_on_any_number_of_threads() {
    let queries = "1 2\n5 1\n2 3\n".repeat(700);
    for threads in ["1", "3"] {
        assert_eq!(run(EDGES, queries.as_bytes(), &["--threads", threads]).1, "0.1 1 2\nnone\n0.2 2 3\n".repeat(700));
    }
}

#[test]
fn an_unknown_province_warns_and_keeps_its_line() {
    let (status, answers, warnings) = run(EDGES, b"1 77\n1 2\n", &[]);
    assert_eq!((status, answers.as_str()), (Some(0), "none\n0.1 1 2\n"));
    assert_eq!(run(EDGES, b"1 77\n1 2\n", &["--strict"]).0, Some(1));
    assert!(warnings.contains("queries.txt:1:3") && warnings.contains("no province 77"), "{warnings}");
}

#[test]
fn a_bad_query_is_bad_data_and_is_named_by_its_place() {
    for (queries, place, cause) in [
        ("1 2\n3\n", "queries.txt:2:1", "two province ids"),
        ("1 2 3\n", "queries.txt:1:1", "two province ids"),
        ("one 2\n", "queries.txt:1:1", "whole number"),
        ("1 2\nfrom to\n", "queries.txt:2:6", "whole number"),
        ("from,to\n#N/A,2\n", "queries.txt:2:1", "whole number"),
        ("about 1,2\n2,3\n", "queries.txt:1:1", "whole number"),
        ("1 -2\n", "queries.txt:1:3", "whole number"),
        ("1 2.000\n", "queries.txt:1:3", "may be thousands"),
        ("Paris Rome\n", "queries.txt:1:1", "no query"),
    ] {
        let (status, answers, faults) = run(EDGES, queries.as_bytes(), &[]);
        assert!(
            status == Some(1) && answers.is_empty() && faults.contains(place) && faults.contains(cause),
            "{faults}"
        );
    }
}

#[test]
fn a_cost_that_overflows_is_reported() {
    let (status, _, faults) = run("from,to,cost\n1,2,2000000000\n2,3,2000000000\n", b"1 2\r\n1 3\r\n", &[]);
    assert!(status == Some(1) && faults.contains("queries.txt:2") && faults.contains("overflows"), "{faults}");
}

#[test]
fn a_doubtful_title_or_cell_is_never_passed_over_in_silence() {
    for (edges, queries, said) in [
        ("edge,node1,node2\n1,5,6\n", "1 5\n", "these titles are not known"),
        ("from,to,price\n1,2,$5\n", "1 2\n", "`$5`"),
        ("1 2 5 impassible\n", "1 2\n", "this edge can be passed"),
        ("1,2,5\n#Н/Д,2,5\n", "1 2\n", "#Н/Д"),
        ("1,2,5\n", "#N/A,#N/A\n1,2\n", "#N/A"),
    ] {
        let told = run(edges, queries.as_bytes(), &[]).2;
        assert!(told.contains(said), "{edges}: {told}");
    }
    assert_eq!(run("To Province,From Province,cost\n1,2,5\n", b"2 1\n", &[]).1, "5 2 1\n");
}

#[test]
fn a_moving_ai_map_is_a_grid_as_the_manual_shows() {
    let session =
        include_str!("../../docs/grids.md").split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let shown: Vec<&str> = session.split("$ ").skip(1).map(|command| command.split_once('\n').unwrap().1).collect();
    let run = |queries: &str, options| run_on("yard.MAP", shown[0], queries.as_bytes(), options);
    assert_eq!(run(shown[1], &[]), (Some(0), shown[2].into(), String::new()));
    assert_eq!(run("1 4", &["--wrap"]).1, "1 1 4\n");
    let (status, answers, warning) = run("1 9", &[]);
    assert!(status == Some(0) && answers == "none\n" && warning.contains("no cell 9"), "{warning}");
}
