//! `keel run --chart`.

#[expect(dead_code, reason = "the manual's examples are followed by other tests")]
mod support;

use support::Folder;

const HOSTILE: &str = "</title><script>alert(1)</script>&amp;";

fn folder() -> Folder {
    let rules = r#"table lands from $Land { gold: int }
        global { winner: lands; roll: int; purse: map[$Land, int] }
        rule Earn every day for lands { gold += random(1, 6) }
        rule Roll at start { roll = random(0, 100); if roll > 80 { purse[@Red] = 9 } }
        rule Win every 3 days { winner = best(l in lands: l.gold) }"#;
    Folder::with(&[
        ("game/a.rules", rules),
        ("game/lands.json", &format!(r#"{{ "Red": {{ "$Land": {{}} }}, "{HOSTILE}": {{ "$Land": {{}} }} }}"#)),
        ("game/keel.json", &format!(r#"{{ "name": "{HOSTILE}" }}"#)),
        ("gift.rules", "rule Gift at start { lands[@Red].gold = 100 }"),
    ])
}

/// The CSV, the page, and the text of each row of the page's tables.
fn chart(options: &str) -> (String, String, Vec<String>) {
    let folder = folder();
    let (status, csv, diagnostics) = folder.run(&format!("run game {options} --chart out.html"));
    assert_eq!((status, diagnostics, &csv), (0, String::new(), &folder.run(&format!("run game {options}")).1));
    let page = std::fs::read_to_string(folder.0.path().join("out.html")).unwrap();
    let text = |row: &str| Vec::from_iter(row.split('<').filter_map(|tag| Some(tag.split_once('>')?.1))).concat();
    let rows =
        page.lines().filter(|line| line.starts_with("<tr>")).map(|row| text(&row.replace("<td>", "<td>|"))).collect();
    (csv, page, rows)
}

#[test]
fn the_figures_are_those_of_the_csv() {
    let (csv, page, rows) = chart("--seeds 1..21 --days 4 --every day --print roll --print purse");
    let at_the_end = csv.lines().filter(|line| line.split(',').nth(1) == Some("96"));
    let mut rolls = Vec::from_iter(at_the_end.map(|line| line.split(',').nth(2).unwrap().parse::<i32>().unwrap()));
    rolls.sort();
    let wanted = format!("The game|{}|{} to {}|{} to {}|", rolls[10], rolls[5], rolls[15], rolls[1], rolls[19]);
    assert!(rows[1].starts_with(&wanted), "{rows:?}");
    // Most seeds have no entry in the map, which is an entry of zero.
    assert!(page.contains("<h2>purse[Red]</h2>") && rows[3].starts_with("The game|0|"), "{rows:?}");
    assert_eq!((page.matches("<svg").count(), page.matches("<polygon").count()), (2, 4));
}

#[test]
fn it_shows_that_a_mod_makes_one_country_win() {
    let (csv, _, rows) =
        chart("--seeds 1..40 --days 4 --print winner --print 'lands[1].gold' --print roll --against gift.rules");
    let share = csv.lines().filter(|line| line.split(',').nth(2) == Some("1")).count() as f64 * 2.5;
    assert_eq!(rows[1], format!("Red|{share}%|100%|+{} points, clearly higher", 100.0 - share));
    assert!(rows[2].ends_with("clearly lower") && rows[3] == "none|0%|0%|0 points, the same", "{rows:?}");
    assert_eq!(rows[7], "The change in each seed|+100|+100 to +100|+100 to +100|+100, clearly higher");
    assert!(rows[11].ends_with("|0, the same"), "{rows:?}");
}

#[test]
fn users_text_stays_text() {
    let (_, page, _) =
        chart(&format!("--seeds 1..9 --days 3 --print winner --print '\"{HOSTILE}\"' --print '[\"<script\"]'"));
    assert!(!page.contains("<script") && page.matches("</title>").count() == 1);
    assert_eq!(page.matches("&lt;/title&gt;&lt;script&gt;alert(1)&lt;/script&gt;&amp;amp;").count(), 5);
}

#[test]
fn any_value_and_any_length_can_be_charted() {
    let prints = "--print now --print true --print 'each(i in range(0, 30): i)' --print [] --print 9223372036854775807";
    for length in ["--ticks 0", "--ticks 500 --every tick"] {
        let (_, page, rows) = chart(&format!("--seeds 7 {length} {prints}"));
        assert!(page.contains("Only 20 items") && page.contains("always empty") && !page.contains("NaN"));
        assert!(rows.contains(&"true|100%".into()), "{rows:?}");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_run() {
    for (file, says) in [("game/a.rules", "`.html`"), ("lost/out.html", "lost")] {
        let (status, csv, diagnostics) = folder().run(&format!("run game --seeds 1..9 --print roll --chart {file}"));
        assert!(status == 2 && csv.is_empty() && diagnostics.contains(says), "{diagnostics}");
    }
}

#[test]
fn the_manuals_command_charts_the_samples_winners() {
    let mut spans = include_str!("../../docs/tools.md").split('`');
    let command = spans.find_map(|span| span.strip_prefix("keel ").filter(|it| it.ends_with("winners.html"))).unwrap();
    let examples = format!("'{}/../examples'", env!("CARGO_MANIFEST_DIR"));
    let (folder, short) = (Folder::with(&[]), command.replace("1..40 --years 31", "1..2 --days 2"));
    assert_eq!(folder.run(&short.replace("examples", &examples)).0, 0);
    let page = std::fs::read_to_string(folder.0.path().join("winners.html")).unwrap();
    assert!(page.contains("<h1>Eight Crowns, against Horse Lords</h1>") && page.contains("<h2>winner</h2>"));
}
