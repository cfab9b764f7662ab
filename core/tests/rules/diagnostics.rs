//! What a check says about faulty rules.

use keel_core::base::{Diagnostics, Severity};

use crate::game::{DATA, build, lines};

const SOUND: &str = "global { n: int; xs: list[int] }
    table towns { gold: int; lord: towns; player: int; tax => gold * 2 }
    event Fell(town: towns)";

fn check(rules: &str) -> Diagnostics {
    let mut found = Diagnostics::default();
    let built = build(&[("base/data.json", DATA), ("base/a.rules", SOUND), ("base/b.rules", rules)], &mut found);
    assert_eq!(built.is_err(), found.error_count() > 0);
    found
}

/// Each case has one fault, whose marked text starts at the `¦`. Nothing else may be reported.
#[track_caller]
fn each_has_one_fault(wrap: impl Fn(&str) -> String, cases: &[(&str, &str, &str)]) {
    let is_wrong = |&(marked, code, words): &(&str, &str, &str)| {
        let marked = wrap(marked);
        let before = &marked[..marked.find('¦').unwrap()];
        let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
        let found = check(&marked.replace('¦', ""));
        let is_right = matches!(found.as_slice(), [only] if only.code == code
            && only.to_string().starts_with(&format!("base/b.rules:{line}:{column}: "))
            && only.to_string().contains(words));
        (!is_right).then(|| (marked.clone(), lines(&found)))
    };
    let wrong: Vec<_> = cases.iter().filter_map(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn in_a_rule(statements: &str) -> String {
    format!("rule R every day for towns {{\n{statements}\n}}")
}

#[test]
fn the_habits_of_other_languages_get_a_hint() {
    each_has_one_fault(
        in_a_rule,
        &[
            ("if n ¦= 1 { }", "syntax", "write `==`"),
            ("if n > 1 ¦&& n < 3 { }", "syntax", "write `and`"),
            ("if ¦!true { }", "syntax", "write `not`"),
            ("if 1 < n ¦< 3 { }", "syntax", "do not chain"),
            ("if true { } ¦elif n > 1 { }", "syntax", "`else if`"),
            ("n = n ¦% 2", "syntax", "mod(a, b)"),
            ("n = n > 1 ¦? 1 : 2", "syntax", "a if condition else b"),
            ("n = 2 ¦× 3", "syntax", "no operator"),
            ("¦n++", "syntax", "`+= 1`"),
            ("¦var x = 1; n = x", "syntax", "`let`"),
            ("¦while n > 0 { n -= 1 }", "syntax", "no `while`"),
            ("for x in xs { ¦break }", "syntax", "no `break`"),
            ("n = 1 ¦// one", "syntax", "`#`"),
            ("n = 1\n¦+ 2", "syntax", "the line above"),
            ("print(¦'a')", "syntax", "double quotes"),
            ("print(¦\"a {n\")", "syntax", "closing"),
            ("after ¦3days do F()", "syntax", "a blank"),
            ("after 3 days ¦{ n = 1 }", "syntax", "`do`"),
            ("n = ¦9223372036854775808", "syntax", "too large"),
            ("xs.¦append(1)", "unknown-name", "`.add(x)`"),
            ("n = ¦len(xs)", "unknown-name", "`size(x)`"),
        ],
    );
}

#[test]
fn names_and_types_are_checked() {
    each_has_one_fault(
        in_a_rule,
        &[
            ("¦glod += 1", "unknown-name", "did you mean `gold`"),
            ("n = lord.¦glod * 2 + 1", "unknown-name", "did you mean `gold`"),
            ("print(\"é {¦glod}\")", "unknown-name", "did you mean `gold`"),
            ("print(¦@Mil)", "unknown-name", "did you mean `Mill`"),
            ("print(¦Mill)", "unknown-name", "write `@Mill`"),
            ("n = @Mill.¦Mem", "unknown-field", "did you mean `Men`"),
            ("n = ¦sqr(2)", "unknown-name", "did you mean `sqrt`"),
            ("¦Fell(self)", "unknown-name", "emit Fell"),
            ("after 1 day do ¦print(1)", "unknown-name", "`func`"),
            ("if true { let x = 1 }; n = ¦x", "unknown-name", "`x`"),
            ("if ¦gold { }", "wrong-type", "x > 0"),
            ("lord = ¦3", "wrong-type", "towns[...]"),
            ("print(¦now + 3)", "wrong-type", "give a unit"),
            ("let x = 0; ¦x += 0.5", "wrong-type", "let x: fixed"),
            ("let ¦x = []", "wrong-type", "needs a type"),
            ("¦clamp(gold, 0, 9)", "wrong-type", "changes nothing"),
            ("emit ¦Fell(self, 1)", "wrong-arguments", "(town: towns)"),
            ("¦tax = 1", "read-only", "formula"),
            ("¦@Mill.Men = 1", "read-only", "cannot be written"),
            ("¦require n > 0", "misplaced", "action"),
        ],
    );
}

#[test]
fn declarations_are_checked() {
    each_has_one_fault(
        str::to_owned,
        &[
            ("table towns { ¦Gold: fixed }", "declared-twice", "base/a.rules:2:19"),
            ("action Go(¦player: int) { }", "declared-twice", "sender"),
            ("global { a: ¦float }", "unknown-name", "`fixed`"),
            ("global { a => sum(t in towns: ¦gold) }", "unknown-name", "write `t.gold`"),
            ("global { ¦a: list[list[int]] }", "wrong-type", "a table of their own"),
            ("func F() => ¦self", "no-self", "`self`"),
            ("drop rule ¦Absent", "unknown-name", "to drop"),
            ("rule R every day for t ¦in towns { }", "syntax", "`self`"),
            ("global { a => b; b => ¦a }", "cycle", "a -> b -> a"),
            ("rule R on Fell { emit ¦Fell(town) }", "cycle", "R -> R"),
            ("rule R on spawn for towns { ¦F() }\nfunc F() { spawn(towns) }", "cycle", "ring"),
            ("global { a => ¦random(1, 2) }", "not-pure", "roll dice"),
            ("func F() { n = 1; return true }\naction Go { require ¦F() }", "not-pure", "change anything"),
            ("rule R at start where ¦once_in(1 day) { }", "wrong-type", "`every` rule"),
        ],
    );
}

#[test]
fn a_faulty_declaration_causes_no_further_errors() {
    each_has_one_fault(
        str::to_owned,
        &[
            ("¦tabel forts { men: int }\nglobal { a => sum(f in forts: f.men) }", "syntax", "did you mean `table`"),
            ("global { a: int, ¦b: int; c => a + b }", "syntax", "`;`"),
            ("global { ¦a = 5; c => a }", "syntax", "needs a type"),
            ("global { a => 1 +¦* 2; c => a + 1 }", "syntax", "a value"),
            ("func F(a¦) => a\nglobal { c => F(1) }", "syntax", "`a: int`"),
            ("func F() ¦-> int { return 1 }\nglobal { c => F() }", "syntax", "no type"),
            ("event E(a ¦int)\nrule R on E { emit E(a) }", "syntax", "`:`"),
            ("rule A every ¦dya { }\nrule B every day after A { }", "syntax", "did you mean `day`"),
            (
                "table forts ¦{ men: int\nrule R every day for forts { men = F() }\nfunc F() => 1",
                "syntax",
                "never closed",
            ),
            ("rule A every day ¦{ if n > 0 { n = F() }\nfunc F() => 1\nglobal { a => F() }", "syntax", "never closed"),
            ("grid ¦g(3, 3) { }\nroute W on g => 1\nglobal { a => g[1, 1].x }", "wrong-type", "layout"),
            ("route W on ¦g => 1\ntable f { moves by W at 1 }\nrule R on arrive for f { }", "unknown-name", "`g`"),
            ("table t { }\naction Go for ¦t { }\nrule R on Go { try Go() }", "wrong-type", "`player: int`"),
            ("choice C for ¦t { option A { } }\nrule R on C.A { }\nrule S at start { ask C() }", "unknown-name", "`t`"),
        ],
    );
}

#[test]
fn one_run_lists_every_fault_in_order() {
    let found = check("global { a: itn }\nrule R every day {\n n = 1 +* 2\n n = m1\n n = \"x\"\n}\nfunc F( => 1");
    let places: Vec<_> = found.as_slice().iter().map(|it| (it.place.line, it.code)).collect();
    assert_eq!(places, [(1, "unknown-name"), (3, "syntax"), (4, "unknown-name"), (5, "wrong-type"), (7, "syntax")]);
    let place = &found.as_slice()[2].place;
    assert_eq!(&place.excerpt[place.marked.clone()], "m1");
}

#[test]
fn what_is_slow_or_surely_a_slip_is_a_warning() {
    for (rules, codes) in [
        ("table towns { rank => count(t in towns where t.gold > gold) }", &["slow-scan"][..]),
        ("table towns { vassals => count(t in towns where t.gold > gold and t.lord == self) }", &[]),
        ("global { a: int = b; b: int = 3 }", &["early-read"]),
        ("func F(xs: list[int]) { xs.add(1); for x in xs { x += 2 } }", &["no-effect"]),
        ("func F(xs: list[int]) { xs.add(1) }\nfunc G(t: towns) { let n = t.gold; n -= 1 }", &["no-effect"; 2]),
        ("func F() { let last = 0; for x in range(0, 3) { print(last); last = x } }", &[]),
        ("global { a: int }\nfunc F() { a += 0.4; a = a - 10%; a += 0.5; a += 0.0 }", &["no-effect"; 2]),
        ("rule R every day { if chance(25) or chance(100%) or once_in(1 hour) { } }", &["no-effect"]),
        ("global { b: int = 3; a: int = b }\ntable towns { c: int = d; d: int = 3 }", &[]),
    ] {
        let found = check(rules);
        assert!(found.as_slice().iter().all(|it| it.severity == Severity::Warning));
        assert_eq!(found.as_slice().iter().map(|it| it.code).collect::<Vec<_>>(), codes, "{rules}");
    }
}

#[test]
fn faults_of_types_purity_and_recursion_come_in_one_run() {
    let codes = |rules| Vec::from_iter(check(rules).as_slice().iter().map(|found| found.code));
    assert_eq!(
        codes("global { a => 1 + true; b => random(1, 2) + missing; c => random(1, 2) }").last(),
        Some(&"not-pure")
    );
    assert_eq!(codes("global { a => * }\nrule R on Fell { emit Fell(town) }"), ["syntax", "cycle"]);
}

#[test]
fn the_mark_of_an_editors_cursor_is_never_accepted() {
    assert!(check("rule R at start { let a\u{FDD0} = max(1, 2 }").error_count() > 0);
}
