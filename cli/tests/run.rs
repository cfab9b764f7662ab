//! `keel run`, and the manual's examples of rules.

mod support;

use support::{Folder, follow};

#[test]
fn the_readme_shows_what_happens() {
    follow(include_str!("../../README.md").split("```sh").next().unwrap());
}

#[test]
fn the_tutorial_shows_what_happens() {
    follow(include_str!("../../docs/rules-tutorial.md"));
}

#[test]
fn the_reference_shows_what_happens() {
    follow(include_str!("../../docs/rules.md"));
}

#[test]
fn the_page_on_tools_shows_what_happens() {
    follow(include_str!("../../docs/tools.md"));
}

#[test]
fn a_watch_leaves_the_hash_alone_and_a_replay_is_checked() {
    let folder = folder();
    let plain = folder.run("run game --ticks 3 --hash --record a.keelreplay").1;
    let (status, watched, aside) = folder.run("run game --ticks 3 --hash --watch luck --watch said");
    assert_eq!((status, watched.lines().count(), &*aside), (0, 4, "nothing has changed `said`\n"));
    assert!(watched.ends_with(&plain));
    assert_eq!(folder.run("run game --replay a.keelreplay --hash --watch luck").1, watched);
    assert_eq!(folder.run("run game --replay a.keelreplay --ticks 2 --print tick").1, "2\n");
    for (options, cause) in [
        ("--replay a.keelreplay --ticks 4", "the replay ends at tick 3"),
        ("slip.rules --replay a.keelreplay", "mod `slip` is new"),
        ("--watch 'luck + 1'", "--watch: `luck + 1` is no stored cell"),
    ] {
        let (status, _, told) = folder.run(&format!("run game {options}"));
        assert!(status != 0 && told.contains(cause), "{options}: {told}");
    }
}

fn folder() -> Folder {
    let rules = r#"global { luck: int; said: text }
        action Say(word: text, times: list[int]) { require player > 0, "Who?"; said = "{word}{times}" }
        rule Roll every tick { luck += random(1, 1000) }"#;
    Folder::with(&[
        ("game/a.rules", rules),
        ("slip.rules", "rule Slip every day { luck = 1 / (luck - luck) }"),
        ("mapped.rules", "use map"),
        ("data.json", r#"{"X": {"$U": {}}}"#),
        ("edges.csv", "from,to,cost\n1,2,1"),
    ])
}

#[test]
fn it_plays_for_so_long_and_prints_a_line_for_each_formula() {
    let folder = folder();
    for (options, printed) in [
        ("--print tick --print now", "0\n1-1-1\n"),
        ("--ticks 25 --print now --print -tick", "1-1-2\n-25\n"),
        ("--days 3 --print tick", "72\n"),
        ("--years 1 --print now", "2-1-1\n"),
        ("--print '2 / 3' --print '[1.50, 2]' --print '\"a b\"'", "0.666667\n[1.5, 2]\na b\n"),
        (r#"--ticks 5 --do '4 1 Say("a, b)", [tick, 2])' --do '2 1 Say("x", [])' --print said"#, "a, b)[3, 2]\n"),
    ] {
        assert_eq!(folder.run(&format!("run game {options}")), (0, printed.into(), String::new()), "{options}");
    }
}

#[test]
fn a_run_is_the_same_in_two_parts_from_a_baked_file_and_on_one_thread() {
    let folder = folder();
    let end = |line: &str| folder.run(&format!("run {line} --print luck --hash"));
    let whole = end("game --seed 3 --days 2");
    assert_eq!((whole.0, whole.1.lines().count()), (0, 2));
    assert_eq!(
        [folder.run("run game --seed 3 --ticks 7 --save part").0, folder.run("bake game -o game.keel").0],
        [0; 2]
    );
    for line in ["game --load part --ticks 41", "game.keel --seed 3 --days 2", "game --seed 3 --days 2 --threads 1"] {
        assert_eq!(end(line), whole, "{line}");
    }
    assert_ne!(end("game --seed 4 --days 2"), whole);
}

#[test]
fn the_exit_status_tells_faults_bad_data_and_bad_usage_apart() {
    let folder = folder();
    for (line, status, says) in [
        ("game slip.rules --days 1", 0, "slip.rules:1:30: warning"),
        ("game slip.rules --days 1 --strict", 1, "--strict"),
        ("game --ticks 1 --do '1 0 Say(\"a\", [])'", 0, "Who?"),
        ("game --ticks 1 --do '1 0 Say(\"a\", [])' --strict", 1, "Who?"),
        ("slip.rules", 1, "slip.rules:1:23: error"),
        ("data.json", 1, "`.rules`"),
        ("game --years 100000 --print luk", 1, "did you mean `luck`"),
        ("game --load data.json", 1, "data.json"),
        ("game --ticks 1 --do '1 1 Sai()'", 2, "did you mean `Say`"),
        ("game --ticks 1 --do '2 1 Say()'", 2, "tick 2"),
        ("game --do 'Say()'", 2, "a tick, a player and an action"),
        ("game --ticks 1 --days 1", 2, "--days"),
        ("game --save game/a.rules", 2, "a.rules"),
        ("game --map edges.csv", 2, "use map"),
        ("mapped.rules", 2, "--map"),
    ] {
        let (found, results, diagnostics) = folder.run(&format!("run {line}"));
        assert!(found == status && results.is_empty() && diagnostics.contains(says), "{line}: {found} {diagnostics}");
    }
}

#[test]
fn the_profile_has_a_line_for_each_rule() {
    let (_, results, _) = folder().run("run game --ticks 9 --profile");
    let line = results.lines().find(|line| line.starts_with("Roll")).unwrap();
    assert_eq!(line.split_whitespace().nth(2), Some("9"), "{results}");
}

#[test]
fn each_line_of_a_balance_run_is_that_seeds_own_run() {
    let folder = folder();
    let own = |seed, ticks| folder.run(&format!("run game --seed {seed} --ticks {ticks} --print luck")).1;
    let lines = (5..=9).flat_map(|seed| [24, 30].map(|ticks| format!("{seed},{ticks},{}", own(seed, ticks))));
    let all = folder.run("run game --seeds 5..9 --ticks 30 --every Day --print luck").1;
    assert_eq!(all, format!("seed,tick,luck\n{}", lines.collect::<String>()));
}

#[test]
fn text_in_csv_stays_text() {
    let (folder, order) = (folder(), r#"--ticks 1 --do '1 1 Say("=1+\"", [1, 2])'"#);
    let table = folder.run(&format!("run game {order} --table Global")).1;
    assert!(table.starts_with("id,luck,said\n1,") && table.ends_with(",\"'=1+\"\"[1, 2]\"\n"), "{table}");
    let numbers = folder.run("run game --seeds 1 --ticks 2 --print -tick").1;
    assert_eq!(numbers, "seed,tick,'-tick\n1,2,-2\n");
}
