//! How long rules take to compile.

use keel_bench::{Report, best_of};

const DATA: &str =
    r#"{"Market": {"$Building": {"Cost": 50, "Modifiers": {"towns0": {"tax": {"add": 2, "percent": 10}}}}}}"#;

/// Twenty-five lines with something of everything. `#` stands for its number.
const CHAPTER: &str = r#"table realms# {
  gold: fixed = 100
  player: int
  opinion: map[realms#, int]
  income => sum(t in towns# where t.owner == self and t.people > 0: t.tax)
}
table towns# {
  owner: realms#; people: int = 1000; food: fixed; buildings: list[$Building]
  stat tax => people * 1% + size(buildings) / 2, min 0
  modified by buildings, owner
}
event Starved#(town: towns#, lost: int)
rule Collect# every month for realms# { gold += income - min(gold * 2%, 40) }
rule Hunger# every day for towns# where food < 0 and people > 50 and once_in(3 months) {
  let lost = floor(people * clamp(0 - food / 100, 5%, 30%))
  if owner.gold > lost * 2 { owner.gold -= lost * 2 } else { people -= lost; emit Starved#(self, lost) }
}
rule Blame# on Starved# { for other in town.owner.opinion { town.owner.opinion[other] -= 1 } }
action Build#(town: towns#, kind: $Building) for realms# {
  require town.owner == self, "Not your town"
  require gold >= kind.Cost, "It costs {kind.Cost}"
  gold -= kind.Cost; after 30 days do Finish#(town, kind)
}
func Finish#(town: towns#, kind: $Building) { town.buildings.add(kind); apply @Market to town for 1 year }
rule Think# every week for realms# where player == 0 { try Build#(best(t in towns# where t.owner == self: t.tax), @Market) }
"#;

pub fn measure(report: &mut Report) {
    let rules: String = (0..200).map(|number| CHAPTER.replace('#', &number.to_string())).collect();
    let what = format!("building {} lines of rules, in ms", rules.lines().count());
    report.at_most(&what, 1e3 * best_of(10, || crate::game::build(&rules, DATA)), 50.0);
}
