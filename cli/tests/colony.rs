//! The colony sample, played by `keel run`.

use std::process::Command;

/// Plays some of the sample's folders with 30 creatures, and gives the values of the formulas.
fn play<const N: usize>(folders: &[&str], options: &[&str], formulas: [&str; N]) -> [i64; N] {
    let few = tempfile::tempdir().unwrap();
    std::fs::write(few.path().join("few.json"), r#"{"Colony": {"Founders": 30}}"#).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/colony"));
    command.args(["run", "--strict"]).args(folders).arg(few.path()).args(options);
    let output = command.args(formulas.iter().flat_map(|formula| ["--print", formula])).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().map(|line| line.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn creatures_eat_what_their_appetites_ask_while_walls_go_up() {
    let formulas = ["meals", "sum(f in folk: f.bag[@Berry])", "count(t in tiles where t.wall)"];
    let [meals, berries, walls] = play(&["data"], &["--ticks", "700", "--do", "5 1 Build(tiles[0, 0])"], formulas);
    // 30 creatures gain 0.4 hunger a tick on average, and a meal takes away 70.
    assert!((108..=132).contains(&meals), "{meals} meals");
    assert_eq!((berries, walls), (meals, 71));
}

#[test]
fn what_is_hauled_in_summer_is_eaten_as_jam_in_winter() {
    let saves = tempfile::tempdir().unwrap();
    let save = saves.path().join("winter.keel").display().to_string();
    let play =
        |options: &[&str]| play(&["data", "seasons"], options, ["stock[@Jam]", "meals + sum(t in tiles: t.berries)"]);
    let (to_winter, into_it) = (["--ticks", "2880", "--save", &save], ["--ticks", "300", "--load", &save]);
    let ([jam, before], [_, after]) = (play(&to_winter), play(&into_it));
    // Nothing grows now, so only a meal that no bush gave raises that sum.
    assert!(jam > 0 && after > before, "{jam} jam; {before}, and then {after}");
}
