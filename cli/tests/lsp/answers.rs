//! Hover, go to definition and completion.

use serde_json::Value;

use crate::client::Editor;
use crate::{DATA, RULES, game};

fn in_a_rule(statements: &str) -> String {
    format!(
        "rule R every day for towns {{\n  let rival = towns[2]\n  {statements}\n  people += 1\n}}\nfunc Later() => 1\n"
    )
}

fn hover(editor: &mut Editor, name: &str, marked: &str) -> String {
    editor.ask("hover", name, marked)["contents"]["value"].as_str().unwrap_or_default().into()
}

#[test]
fn a_name_shows_its_type_and_leads_to_its_declaration() {
    let mut editor = game();
    for (statements, signature, definition) in [
        ("people = pe¦ople", "towns.people: int", "game/base.rules:4:2-8"),
        ("owner.go¦ld += 1", "countries.gold: int", "game/base.rules:0:32-36"),
        ("people = TAX¦", "stat towns.tax: fixed", "game/base.rules:6:7-10"),
        ("¦year_of_peace = 1", "global year_of_peace: int", "game/base.rules:8:9-22"),
        ("print(\"😀 {ri¦val.people}\")", "rival: towns", "game/new.rules:1:6-11"),
        ("let pe¦ople = 1.5", "people: fixed", "game/new.rules:2:6-12"),
        ("let people = 1.5; print(pe¦ople)", "people: fixed", "game/new.rules:2:6-12"),
        ("people = sum(b in built: ¦b.Plan.Cost)", "b: $Building", "game/new.rules:2:15-16"),
        ("people = built[0].Plan.Co¦st", "Plan.Cost: int", "game/data.json:1:24-30"),
        ("print(@Mill.Plan.All¦owed(self))", "Plan.Allowed(row: towns): bool", "game/data.json:3:2-11"),
        ("print(@Red.Mo¦tto)", "Motto: text", "game/data.json:6:23-30"),
        ("people = Pr¦ice(@Mill)", "func Price(kind: $Building): int", "game/base.rules:9:5-10"),
        ("built.add(@\"Stud f¦arm\")", "@Stud farm: $Building", "game/data.json:5:0-11"),
        ("for c in cou¦ntries { }", "table countries from $Country", "game/base.rules:0:6-15"),
        ("emit Fe¦ll(self)", "event Fell(town: towns)", "game/base.rules:10:6-10"),
        (
            "try Bu¦ild(self, @Mill) as owner",
            "action Build(town: towns, kind: $Building) for countries",
            "game/base.rules:11:7-12",
        ),
        ("for b in $Buil¦ding { }", "concept $Building", "game/data.json:4:0-6"),
        ("spawn(towns, peo¦ple: 1)", "towns.people: int", "game/base.rules:4:2-8"),
        ("people = flo¦or(tax)", "floor(x): int", "nowhere"),
        ("people = now.ye¦ar", "year: int", "nowhere"),
        ("people = * 2; people = ta¦x", "stat towns.tax: fixed", "game/base.rules:6:7-10"),
    ] {
        let marked = in_a_rule(statements);
        let shown = hover(&mut editor, "game/new.rules", &marked);
        assert_eq!(shown.lines().nth(1), Some(signature), "{statements}");
        assert_eq!(editor.definition("game/new.rules", &marked), definition, "{statements}");
    }
    let declaration = hover(&mut editor, "game/base.rules", &RULES.replace("  people:", "  peo¦ple:"));
    assert_eq!(declaration, "```keel\ntowns.people: int\n```\nGrown\\-ups \\<only\\>\\.");
    assert_eq!(editor.definition("game/new.rules", "rule R on Fell { print(to¦wn) }"), "game/base.rules:10:11-15");
    assert_eq!(
        editor.definition("game/new.rules", "rule A at start after ¦B {}\nrule B at start {}"),
        "game/new.rules:1:5-6"
    );
    assert_eq!(hover(&mut editor, "game/new.rules", "# peo¦ple"), "");
}

#[test]
fn so_does_a_name_in_data() {
    let mut editor = game();
    let sheet = "$key,$concepts,Plan.Cost,Plan.Next,Plan.Allowed\r\n5,Building,5,Stud farm,owner.gold > 1\r\n";
    let json = r#"{ "Inn": { "$inherits": "Mill", "Plan": { "Next": "Stud farm", "Allowed": "\"{tax}\" != \"\"" },
        "Modifiers": { "towns": { "tax": { "add": "people / 2" } } }, "Likes": { "Red": 1 } } }"#;
    for (name, text, [plain, marked], signature, definition) in [
        ("game/a.csv", sheet, ["Stud farm", "Stud¦ farm"], "@Stud farm: $Building", "game/data.json:5:0-11"),
        ("game/a.csv", sheet, ["gold", "go¦ld"], "countries.gold: int", "game/base.rules:0:32-36"),
        ("game/a.csv", sheet, ["Building,5", "Building,¦5"], "Plan.Cost: int", "game/data.json:1:24-30"),
        ("game/a.csv", sheet, ["Plan.Cost", "Plan.Co¦st"], "Plan.Cost: int", "game/data.json:1:24-30"),
        ("game/b.json", json, ["Mill", "Mi¦ll"], "@Mill: $Building", "game/data.json:4:0-6"),
        ("game/b.json", json, ["Stud", "St¦ud"], "@Stud farm: $Building", "game/data.json:5:0-11"),
        ("game/b.json", json, ["Next", "Ne¦xt"], "Plan.Next: ref", "game/data.json:2:2-8"),
        ("game/b.json", json, ["Red", "R¦ed"], "@Red: $Country", "game/data.json:6:0-5"),
        ("game/b.json", json, ["{tax", "{t¦ax"], "stat towns.tax: fixed", "game/base.rules:6:7-10"),
        ("game/b.json", json, ["\"tax", "\"t¦ax"], "stat towns.tax: fixed", "game/base.rules:6:7-10"),
        ("game/b.json", json, ["people", "peo¦ple"], "towns.people: int", "game/base.rules:4:2-8"),
        ("game/data.json", DATA, ["\"towns", "\"to¦wns"], "table towns", "game/base.rules:1:6-11"),
    ] {
        let marked = text.replacen(plain, marked, 1);
        assert_eq!(hover(&mut editor, name, &marked).lines().nth(1), Some(signature), "{marked}");
        assert_eq!(editor.definition(name, &marked), definition, "{marked}");
    }
    assert_eq!(editor.faults(), [""; 0]);
}

/// `wanted` has the labels that must be offered, and after a `!` each that must not.
#[track_caller]
fn offers(editor: &mut Editor, name: &str, marked: &str, wanted: &str) {
    let found = editor.ask("completion", name, marked);
    let labels = Vec::from_iter(found["items"].as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap()));
    for label in wanted.split(' ') {
        assert_eq!(
            labels.contains(&label.trim_start_matches('!')),
            !label.starts_with('!'),
            "{label}: {marked}\n{labels:?}"
        );
    }
}

#[test]
fn completion_works_on_lines_that_are_half_typed() {
    let mut editor = game();
    for (statements, wanted) in [
        ("¦", "rival people year_of_peace Price Later towns let emit self floor !gold !table"),
        ("peo¦", "people"),
        ("print(\"t\u{FDD0}\"); peo¦", "people"),
        ("owner.¦", "gold player being id !people !let !true"),
        ("if owner.g¦", "gold !people"),
        ("if people > 1 { rival.owner.¦ }", "gold"),
        ("people = clamp(1 + rival.¦", "tax owner !gold"),
        ("people = count(t in towns where t.owner.¦", "gold"),
        ("people = count(t in ¦", "towns built"),
        ("people = 1 if ¦", "rival true"),
        ("let later = ¦", "rival !later !let"),
        ("for x in range(0, 2) { }; ¦", "rival !x"),
        ("print(\"{owner.¦", "gold"),
        ("print(\"own¦er\")", "!owner"),
        ("built.¦", "add remove clear"),
        ("built.add(@¦", "Mill Red !people"),
        ("for b in $¦", "Building Country !Mill"),
        ("people = built[0].¦", "Plan !Motto"),
        ("people = built[0].Plan.¦", "Cost Next Allowed"),
        ("people = now.¦", "year weekday"),
        ("spawn(towns, ¦", "owner people !tax !rival"),
        ("emit ¦", "Fell !Price"),
        ("try ¦", "Build !people"),
        ("after 3 ¦", "days"),
        ("after rival.¦", "people"),
        ("apply @Mill ¦", "to for"),
        ("# ¦", "!people !let"),
    ] {
        offers(&mut editor, "game/new.rules", &in_a_rule(statements), wanted);
    }
    for (marked, wanted) in [
        ("¦", "table rule func !people"),
        ("rule R ¦", "every at on"),
        ("rule R every ¦", "day month"),
        ("rule R on ¦", "Fell Build change spawn"),
        ("rule R every day for ¦", "towns countries !people"),
        ("rule R every day for towns ¦", "where before"),
        ("rule R every day for towns where owner.¦\nfunc F() => 1", "gold"),
        ("func F(a: ¦", "int towns list"),
        ("table forts {\n  worth => max(1, ¦\n  walls: int\n}", "walls"),
        ("table forts {\n  ¦\n}", "stat machine"),
        ("table forts from $¦", "Country"),
    ] {
        offers(&mut editor, "game/new.rules", marked, wanted);
    }
    editor.type_in("game/new.rules", "");
    for (name, marked, wanted) in [
        ("game/a.json", r#"{ "Inn": { "$Building": { "Plan": { "Allowed": "owner.¦" } } } }"#, "gold !people"),
        ("game/a.json", "{ \"Inn\": { \"$Building\": { \"Plan\": { \"Allowed\": \"peo¦\n} } } }", "people this"),
        ("game/a.json", r#"{ "Inn": { "$Building": { "Plan": { "Next": "¦" } } } }"#, "Mill !Red"),
        ("game/a.json", r#"{ "Inn": { "$inherits": "M¦" } }"#, "Mill Red"),
        ("game/a.json", r#"{ "Inn": { "$¦": {} } }"#, "Building Country"),
        ("game/b.csv", "$key,$concepts,Plan.Allowed\nHut,Building,owner.¦", "gold"),
    ] {
        offers(&mut editor, name, marked, wanted);
        editor.type_in(name, "");
    }
}

#[test]
fn a_completion_replaces_what_is_typed_and_brings_its_quotes() {
    let mut editor = game();
    let formula = |text: &str| format!(r#"{{ "Inn": {{ "$Building": {{ "Plan": {{ "Allowed": "{text}" }} }} }} }}"#);
    for (name, marked, typed, written) in [
        ("game/a.rules", "\u{FEFF}global { a => [\"😀\", @St¦] }".into(), 2, r#""Stud farm""#),
        ("game/a.rules", r#"global { a => @"Stud f¦" }"#.into(), 6, "Stud farm"),
        ("game/b.json", formula("@S¦"), 1, r#"\"Stud farm\""#),
        ("game/c.csv", "$key,$concepts,Plan.Next\nHut,Building,Stud f¦".into(), 6, "Stud farm"),
    ] {
        let found = editor.ask("completion", name, &marked);
        let item = found["items"].as_array().unwrap().iter().find(|it| it["label"] == "Stud farm").expect(&marked);
        let end = marked.split('¦').next().unwrap().lines().last().unwrap().encode_utf16().count();
        let [from, to] = ["start", "end"].map(|side| item["textEdit"]["range"][side]["character"].clone());
        assert_eq!(
            [from, to, item["textEdit"]["newText"].clone()],
            [(end - typed).into(), end.into(), Value::from(written)]
        );
        editor.type_in(name, "");
    }
}
