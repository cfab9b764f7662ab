//! Formulas and their values.

use crate::game::Game;

fn blank() -> Game {
    Game::new("global { big: int = 3_000_000_000; rate: fixed = 70% }")
}

#[test]
fn numbers_are_exact_and_then_rounded_once() {
    blank().has(
        "2 + 3 * 4 - -1 => 15
        9 / 4 => 2.25
        1 / 3 * 3 < 1 => true
        -1 / 3 * 3 < -1 => true
        12.5% == 0.125 => true
        big * big => 9000000000000000000
        big / 1000 => 3000000
        big * 0.5 => 1500000000
        big > 0.5 => true
        [floor(-1.5), ceil(-1.5), round(-1.5), round(1.49), round(0.5)] => [-2, -1, -2, 1, 1]
        [mod(-9, 4), mod(9, -4), mod(5.5, 2)] => [3, -3, 1.5]
        [muldiv(big, big, big), muldiv(-5, 1, 2)] => [3000000000, -3]
        [pow(3, 4), pow(4, -1), pow(9, 0.5), sqrt(144), log(81, 3), log(1)] => [81, 0.25, 3, 12, 4, 0]
        [toward(0, 5, 2), toward(4, 5, 2), toward(5, 0, 2)] => [2, 5, 3]
        [min(3, 1.5, 2), max(3, 4), clamp(-1, 0, 9), clamp(10, 0, 9), abs(-2)] => [1.5, 4, 0, 9, 2]
        sum(n in [9223372036854775807, 2, -3]) => 9223372036854775806",
    );
}

#[test]
fn a_literal_multiplies_and_divides_as_it_is_written() {
    blank().has(
        "[floor(100 * 70%), floor(0.7 * 100), floor(-100 * 0.7), floor(3 / 0.3)] => [70, 70, -70, 10]
        [floor(100 * (1 - 30%)), floor(100 * (0.3 + 0.4)), floor(1000 * (0.7 * 0.1))] => [70, 70, 70]
        [floor(100 * rate), round(100 * rate)] => [69, 70]",
    );
}

#[test]
fn a_store_into_an_int_rounds_to_the_nearest() {
    let mut game = Game::new("global { a: int = 2.5; b: int = -2.5; c: int = 5; d: int = 7 }");
    game.execute("c *= 0.5; d /= 4").has("[a, b, c, d] => [3, -3, 3, 2]");
}

#[test]
fn an_undefined_result_is_zero_or_the_limit_and_is_a_fault() {
    for (formula, value) in [
        ("big / 0", "0"),
        ("mod(big, 0)", "0"),
        ("sqrt(-big)", "0"),
        ("log(0)", "0"),
        ("big * big * 2", "9223372036854775807"),
        ("-big * big * 2", "-9223372036854775808"),
        ("big + 0.5 == blocked", "true"),
    ] {
        let mut game = blank();
        assert_eq!((&*game.show(formula), game.settle().faults.len()), (value, 1), "{formula}");
    }
}

#[test]
fn only_the_side_that_is_needed_is_worked_out() {
    blank().has(
        "1 if big > 0 else big / 0 => 1
        big < 0 and big / 0 > 1 => false
        big > 0 or big / 0 > 1 => true
        not 1 == 2 and not false => true
        1 if false else 2 if true else 3 => 2",
    );
}

#[test]
fn text_inserts_values() {
    blank().has(
        r#""{1 + 1} {rate} {@Red} {none} {[true]} {now}" => 2 0.7 Red none [true] 1-1-1
        "{{a}} \"b\" \\ {"c{1}"} # d" => {a} "b" \ c1 # d
        [size("Łódź"), size(""), size("a\nb")] => [4, 0, 3]
        "a{1}" == "a1" => true"#,
    );
}

#[test]
fn dates_follow_the_calendar() {
    blank().tick(30).has(
        "[tick, now.year, now.month, now.day, now.hour] => [30, 1, 1, 2, 6]
        [now + 1 month, now + 2 years, now - 1 day, now + 1 week] => [1-2-2, 3-1-2, 1-1-1, 1-1-9]
        (now + 29 days) + 1 month => 1-2-28
        [1 year / 1 day, 1 year / 1 month, (2 days + 12 hours) / 1 day, 3 * 2 days / 1 tick] => [365, 12, 2.5, 144]
        (now + 5 years - now) / 1 year => 5
        [25 hours > 1 day, now < now + 1 tick, max(now, now + 1 day) == now] => [true, true, false]",
    );
}

#[test]
fn the_data_is_read_by_path() {
    blank().has(
        r#"[@Red.Gold, @blue.gold, @Mill.Gold, @Red.Rival.Gold, @Blue.Rival.Gold] => [10, 2.5, 0, 2.5, 0]
        [@Blue.Army.Names, @Red.Army.Names] => [[Foot, Horse], []]
        [@Mill.Needs[@Wood], @Mill.Needs[@"Iron ore"], @Red.Needs[@Wood], @Mill."Men"] => [3, 1, 0, 4]
        sum(good in @Mill.Needs: @Mill.Needs[good]) => 4
        [@Red is $Country, @Red in $Good, @Red is not $Good, @Blue.Rival is none] => [true, false, true, true]
        best(country in $Country: country.Gold) => Red"#,
    );
}

#[test]
fn many_items_give_one_value() {
    blank().has(
        "[sum(n in range(1, 5)), count(n in range(0, 9) where n > 6), first(n in range(3, 9))] => [10, 2, 3]
        [average(n in [1, 2]), min(n in [4, 2]: n * 2), max(n in [-4, -2])] => [1.5, 4, -2]
        [sum(n in range(5, 1)), average(n in range(0, 0)), min(n in range(0, 0)), best(n in range(0, 0))] => [0, 0, 0, 0]
        [any(n in range(0, 0): true), all(n in range(0, 0): false), any(n in [1, 2] where n > 1)] => [false, true, true]
        best(n in [1, -3, 3]: abs(n)) => -3
        [top(3, n in [1, -3, 2, 3]: abs(n)), top(9, n in [1, 2]), top(0, n in [1])] => [[-3, 3, 2], [2, 1], []]
        each(a in range(1, 4): sum(b in range(0, a): a)) => [1, 4, 9]
        [[5, 6][1], [5, 6][2], [5, 6][-1]] => [6, 0, 0]
        [5 in [5], 5 not in [5], 1.5 in [1, 2], [1] == [1], [1] != [1, 1]] => [true, false, false, true, true]",
    );
}

#[test]
fn lines_go_on_where_a_statement_cannot_end() {
    let rules = "global { a: int =\n 1 +\n 2; b: list[int] = [\n1, # one\n2,\n] }
        rule Long at start
          where a > 0
            and a < 9 or
            false
        {
            if a == 0 { a = 1 }
            else { a = max(a,\n 7) }
        }";
    for ending in ["\n", "\r\n", "\r"] {
        Game::new(&rules.replace('\n', ending)).has("a => 7\nb => [1, 2]");
    }
}

#[test]
fn a_games_own_names_outrank_those_of_the_language() {
    let mut game = Game::new(
        "global { day: int; count: int; after: int; stop: list[int]; stat: int; now: int = 4; Größe: int = 2 }
        func abs(n: int) => 99
        rule Use at start { day = 1; count = 2; after += 3; stop.add(4); stop[0] += 1; stat = count(n in stop) }",
    );
    game.has("[day, count, after, stop[0], stat, now, abs(1), GRÖSSE] => [1, 2, 3, 5, 1, 4, 99, 2]");
}

#[test]
fn a_function_gives_what_it_returns_or_zero() {
    let mut game = Game::new(
        "func Half(n: int) { if n < 0 { return 0 }; return n / 2 }
        func Find(xs: list[int]) { for x in xs where x > 2 { return x } }
        func Grown(xs: list[int]) { xs.add(9); return xs }
        global { xs: list[int] = [1] }",
    );
    game.has("[Half(3), Half(-3), Find([1, 5, 7]), Find([])] => [1.5, 0, 5, 0]\n[Grown(xs), xs] => [[1, 9], [1]]");
}
