//! What rules may declare, and what they may do as they run.

use keel::rules::*;
use keel::runtime::*;

use crate::data::build;
use crate::*;

#[expect(clippy::ptr_arg, reason = "it is given what `bounded` makes")]
fn builds(rules: &String) -> KeelStatus {
    build("a.rules", rules, |_| KEEL_OK)
}

struct Game {
    runtime: KeelRuntime,
    world: KeelWorld,
}

impl Game {
    fn new(rules: &str) -> Self {
        let mut game = Self { runtime: got(|out| unsafe { keel_runtime_create(out) }), world: 0 };
        ok(keel_runtime_start(game.runtime));
        ok(build("a.rules", rules, |knowledge| unsafe {
            let options = KeelWorldOptions { knowledge, ..Default::default() };
            keel_world_create(game.runtime, chars("W"), 1, &options, null(), &mut game.world)
        }));
        game.tick();
        game
    }

    /// Gives the count of lines in the log.
    fn tick(&self) -> usize {
        ok(keel_world_begin_ticks(self.world, 1));
        let kinds =
            std::iter::repeat_with(|| got::<KeelStep>(|out| unsafe { keel_runtime_next(self.runtime, out) }).kind);
        kinds.take_while(|&kind| kind != KEEL_STEP_NONE).filter(|&kind| kind == KEEL_STEP_LOG).count()
    }

    fn execute(&self, statements: &str) -> KeelStatus {
        unsafe { keel_world_execute(self.world, chars(statements), statements.len(), null(), 0, 0) }
    }

    fn int(&self, formula: &str) -> i64 {
        let ask = |out| unsafe {
            keel_world_query(self.world, chars(formula), formula.len(), null(), 0, 0, out, 1, null_mut())
        };
        got::<KeelRuleValue>(ask).number
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        keel_runtime_destroy(self.runtime);
    }
}

/// Runs statements in a new game of these rules.
fn runs(rules: &str) -> impl Fn(&String) -> KeelStatus {
    move |statements| Game::new(rules).execute(statements)
}

#[test]
fn nesting() {
    for (open, close) in [("(", ")"), ("1 + ", ""), ("-", ""), ("abs(", ")")] {
        let nested = |depth: usize| format!("func F() => {}1{}", open.repeat(depth - 1), close.repeat(depth - 1));
        bounded(100, 100_000, nested, builds);
    }
    let blocks = |depth: usize| format!("func F() {}{{ }}{}", "{ if true ".repeat(depth - 1), "}".repeat(depth - 1));
    bounded(100, 100_000, blocks, builds);
}

#[test]
fn lists_inside_lists() {
    let lets = |depth| joined(depth, "\n", |n| format!("let a{} = [a{n}]", n + 1));
    bounded(16, 10_000, |depth| format!("func F() {{ let a0 = 1\n{} }}", lets(depth)), builds);
}

#[test]
fn branches_and_arguments() {
    let branches = |count| format!("func F() {{ {} }}", joined(count, " else ", |_| "if false { }".into()));
    bounded(100, 10_000, branches, builds);
    bounded(100, 10_000, |count| format!("func F() => max({})", joined(count, ",", |n| n.to_string())), builds);
}

#[test]
fn chains_of_formulas() {
    let link = |index| format!("c{} => c{index}", index + 1);
    let used_first =
        |levels: usize| format!("global {{ n: int; c0 => n\n{} }}", joined(levels.div_ceil(2) - 1, "\n", link));
    bounded(400, 20_000, used_first, builds);
    assert_eq!(Game::new(&used_first(400).replace("int", "int = 7")).int("c198"), 7);
    let link = |index| format!("c{index} => c{}", index + 1);
    let used_last = |levels: usize| format!("global {{ {}\nc{} => 1 }}", joined(levels - 1, "\n", link), levels - 1);
    bounded(200, 20_000, used_last, builds);
}

#[test]
fn operations() {
    let doubling = |index| format!("func F{}() => F{index}() + F{index}()", index + 1);
    let doubled = |times| format!("func F0() => 1\n{}", joined(times, "\n", doubling));
    ok(builds(&doubled(21)));
    [22, 90].into_iter().for_each(|times| past(1 << 24, || builds(&doubled(times))));
}

#[test]
fn tables_columns_and_grids() {
    let tables = |count: usize| joined(count - 1, "\n", |index| format!("table t{index} {{ }}"));
    bounded(4000, 20_000, tables, builds);
    let columns = |count| joined(count, ";", |index| format!("c{index}: bool"));
    bounded(4096, 20_000, |count| format!("table t {{ {} }}", columns(count)), builds);
    assert_eq!(Game::new(&format!("table t {{ {} }}", columns(4096))).int("size(t)"), 0);
    bounded(1 << 14, 1 << 30, |width| format!("grid g({width}, 1, hex) {{ }}"), builds);
    bounded(1 << 24, 1 << 26, |cells| format!("grid g(4096, {}, hex) {{ }}", cells.div_ceil(4096)), builds);
    let full = |cells: usize| format!("grid g(4096, 4096, hex) {{ {} }}", columns(cells.div_ceil(1 << 24)));
    bounded(1 << 30, 1 << 34, full, builds);
}

#[test]
fn errors_that_are_listed() {
    use keel::diagnostics::*;
    use keel::knowledge::*;
    for (faults, listed) in [(200, 200), (201, 201), (20_000, 201)] {
        let text = joined(faults, "\n", |index| format!("func F{index}() => absent"));
        unsafe {
            let (pipeline, found) =
                (got(|out| keel_pipeline_create(null(), out)), got(|out| keel_diagnostics_create(out)));
            ok(keel_pipeline_add_bytes(pipeline, chars("s"), 1, chars("a.rules"), 7, text.as_ptr().cast(), text.len()));
            assert_eq!(keel_pipeline_build(pipeline, found, &mut 0), KEEL_ERROR_BAD_DATA);
            assert_eq!(got::<usize>(|out| keel_diagnostics_get_count(found, out)), listed);
        }
    }
}

#[test]
fn texts() {
    bounded(1 << 20, 1 << 22, |size| format!("global {{ word: text = \"{}\" }}", letters(size)), builds);
    let game = Game::new("global { word: text = \"a\" }");
    ok(game.execute("for n in range(0, 20) { word = \"{word}{word}\" }"));
    past(1 << 20, || game.execute("word = \"{word}a\""));
    past(1 << 20, || game.execute("for n in range(0, 99) { word = \"{word}{word}\" }"));
    assert_eq!(game.int("size(word)"), 1 << 20);
}

#[test]
fn held_bytes_and_the_arguments_of_events() {
    let game = Game::new(&format!("global {{ word: text = \"{}\" }}\nevent Said(word: text)", letters(1_000_000)));
    ok(game.execute("let all = each(n in range(0, 100): word)"));
    past(1 << 28, || game.execute("let all = each(n in range(0, 100_000): word)"));
    ok(game.execute("emit Said(word)"));
    past(1 << 20, || game.execute(&format!("emit Said(\"{{word}}{}\")", letters(48_576))));
}

#[test]
#[ignore = "slow"]
fn steps_of_loops() {
    let game = Game::new("global { n: int }");
    let count = |steps| format!("n = 0; for step in range(0, {steps}) {{ n += 1 }}");
    bounded(1 << 24, usize::MAX / 2, count, |statements| game.execute(statements));
    assert_eq!(game.int("n"), 1 << 24);
    let rounds = |steps: usize| {
        // Each round also copies the list, at one step for 16 items. Making the list takes about one round more.
        let rounds = steps / (1_000_000 + 1_000_000 / 16) - 2;
        format!("let xs = each(x in range(0, 1_000_000)); for a in range(0, {rounds}) {{ for x in xs {{ n += 1 }} }}")
    };
    ok(game.execute(&rounds(1 << 27)));
    past(1 << 27, || game.execute(&rounds(1 << 40)));
}

#[test]
#[ignore = "slow"]
fn items_events_and_calls() {
    let repeated = |statement: &'static str| move |count| format!("for n in range(0, {count}) {{ {statement} }}");
    let rules = "global { xs: list[int]; m: map[int, int] }\nevent Rang\nfunc F() { xs.clear() }";
    for statement in ["xs.add(n)", "m[n] = 1", "emit Rang"] {
        bounded(1 << 20, 1 << 40, repeated(statement), runs(rules));
    }
    bounded(1 << 22, 1 << 40, repeated("after 1 day do F()"), runs(rules));
}

#[test]
fn lines_that_wait() {
    let game = Game::new("global { lines: int }\nrule Talk every tick { for n in range(0, lines) { print(n) } }");
    for lines in [4096, 4097, 20_000] {
        ok(game.execute(&format!("lines = {lines}")));
        assert_eq!(game.tick(), 4096);
    }
}
