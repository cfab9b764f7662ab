//! `keel fsm`, as a designer runs it.

use std::process::Command;

const MANUAL: &str = include_str!("../../docs/state-machines.md");

/// The manual's blocks in one language.
fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = MANUAL.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The exit status, the result and the diagnostics.
fn run(data: &str, signals: &str, options: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.json"), data)
        .and(std::fs::write(folder.path().join("s.csv"), signals))
        .unwrap();
    let mut keel = Command::new(env!("CARGO_BIN_EXE_keel"));
    let output = keel.current_dir(&folder).args(["fsm", "a.json"]).args(options.split(' ')).output().unwrap();
    let [result, diagnostics] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), result, diagnostics)
}

fn play(signals: &str) -> (i32, String, String) {
    run(blocks("json")[0], signals, "--machine guard --signals s.csv")
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let (data, signals, texts) = (blocks("json")[0], blocks("csv")[0], blocks("text"));
    assert_eq!(play(signals), (0, texts[0].to_owned(), String::new()));
    assert!(run(data, signals, "--machine Guard --signals s.csv --explain").1.contains(texts[1]));
    assert_eq!(run(data, "", "--machine Guard --graph --strict").1, blocks("mermaid")[0]);
}

#[test]
fn the_manuals_archer_does_not_mind_the_size_of_a_step() {
    let play = |signals| run(blocks("json")[1], signals, "--machine Archer --signals s.csv --strict");
    assert_eq!(play("$event,$elapsed\npress|release,100\n,199\n,1\n").1, "Recover\nRecover\nIdle\n");
    assert_eq!(play("$event,$elapsed\npress|release,300\nrelease|press,1\n").1, "Idle\nDraw\n");
}

#[test]
fn signals_may_come_as_spreadsheets_save_them() {
    let signals = "\u{feff}Guard test;;;\r\n\r\nNotes; RANGE ;$Event;$elapsed\r\nx;20,5;noise | NOISE;\r\n;;;2\r\n;NaN;;1,0\r\n;\"7,9\";;\r\n;;;1\r\n";
    assert_eq!(play(signals), (0, "Look\nLook\nWalk\nHunt\nHunt\n".to_owned(), String::new()));
}

#[test]
fn among_events_alone_an_empty_cell_is_a_step() {
    let steps = |signals| play(signals).1.lines().count();
    assert_eq!([steps("$event\nNoise\n\"\"\n\nNoise\n"), steps("Range,$event\n20,\n,\n")], [3, 1]);
    assert_eq!(play("Range\n20\n7\n"), play("#,Range\n1,20\n2,7\n"));
}

#[test]
fn formulas_are_columns_named_by_their_text() {
    let data = r#"{"Ox": {"$Brain": {"StateGroup": {"defaultState": "Idle", "states": {"Eat": {},
        "Idle": {"transitions": [{"targetState": "Eat", "when": "hunger > min(kind.Limit, 3)"}]}}}}}}"#;
    let play = |signals| run(data, signals, "--machine Ox --signals s.csv --explain");
    let (status, result, _) = play("\"hunger > min(kind.Limit, 3)\",$elapsed\nfalse,1\ntrue,1\n");
    assert!(status == 0 && result.ends_with("taken\n      when hunger > min(kind.Limit, 3): true\nEat\n"), "{result}");
    let (status, _, diagnostics) = play("hunger,$elapsed\n5,1\n");
    assert!(status == 1 && diagnostics.contains("error: no column gives the formula `hunger > min("), "{diagnostics}");
}

#[test]
fn doubtful_names_are_warnings() {
    let (status, result, diagnostics) = play("$event,Rnage\nNoice,20\nNoice,20\n");
    assert_eq!((status, &*result, diagnostics.matches("warning").count()), (0, "Hunt\nHunt\n", 2));
    assert!(diagnostics.contains("s.csv:1:8: warning: no column names the signal `Range`"), "{diagnostics}");
    assert!(diagnostics.contains("s.csv:2:1: warning: no transition waits for `Noice`; did you mean `Noise`?"));
}

#[test]
fn signals_read_as_the_sheet_showed_them() {
    let expected = play("Range,Other\n1500,1\n7.5,1\n1,1\n0,1\n");
    assert_eq!(play("# Range;Other\n1.500;1.000\n750,0 %;1\nWAHR;1\nFALSCH;1\n").1, expected.1);
    assert_eq!(play("# Range;Old\nNew;Range\n0;20\n").1, play("Range\n20\n").1);
    let (status, _, diagnostics) = play("Range;$elapsed\n7;1,0\n1.500;\n");
    assert!(status == 1 && diagnostics.contains("s.csv:3:1: error: `1.500` may be thousands"), "{diagnostics}");
}

#[test]
fn a_bad_table_prints_no_states() {
    for (signals, cause) in [
        ("", "s.csv: error: the file has no header"),
        ("Range\n1\nfar\n", "s.csv:3:1: error: `far` is not a number"),
        ("Range,$event\n1,,5\n", "beyond the header's last column"),
        ("Range,range\n1,2\n", "`range` has two columns"),
        ("Range,$events\n1,Noise\n", "`$events` is neither"),
        ("Range,$elapsed\n1,-1\n", "not a whole number"),
    ] {
        let (status, result, diagnostics) = play(signals);
        assert!(status == 1 && result.is_empty() && diagnostics.contains(cause), "{status} {result} {diagnostics}");
    }
}

#[test]
fn bad_data_exits_with_1_and_bad_usage_with_2() {
    let machine = |target: &str| {
        format!(
            r#"{{"M": {{"$Brain": {{"StateGroup": {{"defaultState": "A", "states": {{"A": {{"transitions": [{{"targetState": {target}}}]}}}}}}}}}}}}"#
        )
    };
    for (target, options, wanted) in [
        ("\"B\"", "--machine M --graph", 0),
        ("\"B\"", "--machine M --graph --strict", 1),
        ("5", "--machine M --graph", 1),
        ("\"A\"", "--machine N --graph", 2),
        ("\"A\"", "--machine M", 2),
        ("\"A\"", "--machine M --graph --explain", 2),
        ("\"A\"", "--machine M --signals nowhere.csv", 2),
    ] {
        let (status, _, diagnostics) = run(&machine(target), "", options);
        assert!(status == wanted && !diagnostics.is_empty(), "{options}: {status} {diagnostics}");
    }
}
