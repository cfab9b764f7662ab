//! `keel lsp`.

mod answers;
mod client;
mod sessions;
mod sources;

const DATA: &str = r#"{
"$aspects": { "Plan": { "Cost": { "type": "int", "description": "In gold." },
  "Next": { "type": "ref", "concept": "Building" },
  "Allowed": { "type": "formula", "for": "towns", "gives": "bool" } } },
"Mill": { "$Building": { "Plan": { "Cost": 5, "Allowed": "people > 9" } } },
"Stud farm": { "$Building": { "Plan": { "Cost": 7 } } },
"Red": { "$Country": { "Motto": "Onward" } }
}"#;

const RULES: &str = "table countries from $Country { gold: int; player: int }
table towns {
  owner: countries
  # Grown-ups <only>.
  people: int
  built: list[$Building]
  stat tax => people * 1%
}
global { year_of_peace: int }
func Price(kind: $Building) => kind.Plan.Cost * 2
event Fell(town: towns)
action Build(town: towns, kind: $Building) for countries { town.built.add(kind) }
";

/// A game in the folder `game`.
fn game() -> client::Editor {
    client::Editor::with(&[("game/keel.json", "{}"), ("game/data.json", DATA), ("game/base.rules", RULES)])
}
