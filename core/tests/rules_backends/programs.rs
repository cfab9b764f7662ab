//! Random games. Rows meet through links, functions, derived columns, hooks, rounding and saturation.

use keel_core::base::Random;

pub const DATA: &str = r#"{
"$aspects": {"Worth": {"type": "formula", "for": "a", "gives": "fixed"}, "Deed": {"type": "effect", "for": "a"}},
"K1": {"$Kind": {"Cost": 2.5, "Worth": "f + n", "Deed": "m += 1", "Modifiers": {"a": {"s": {"add": 2, "percent": 10}, "t": {"add": 3, "percent": 5}, "u": {"add": 1}}, "b": {"t": {"add": 7}}}}},
"K2": {"$Kind": {"Cost": -1, "Worth": "up.f / n", "Deed": "up.n += 1", "Modifiers": {"a": {"s": {"times": 0.7}, "t": {"add": -1}, "u": {"add": 900000000}}, "b": {"s": {"add": "n"}}}, "Stacking": {"Max": 3}}},
"K3": {"$Kind": {"Cost": 0, "Modifiers": {"a": {"s": {"add": "m * 0.5 + stacks(self, @K2)", "times": 1.5}}}}},
"Mind": {"$Brain": {"StateGroup": {"defaultState": "Calm", "states": {
  "Calm": {"transitions": [{"targetState": "Wild", "when": "s > n"}]},
  "Wild": {"transitions": [{"targetState": "Calm", "conditions": {"all": [{"signal": "d1", "op": "<", "value": 3}]}}, {"targetState": "Calm", "event": "Soothe"}]}}}}}}"#;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Fixed,
    Bool,
}

pub struct Writer {
    random: Random,
    /// The rows that have a name here, and whether each is of `a`.
    rows: Vec<(String, bool)>,
    /// How many of the derived columns and functions may be used, so that none goes round in a ring.
    level: u64,
    may_roll: bool,
    may_look_back: bool,
    /// Whether statements may raise hooks, which themselves may not.
    may_raise: bool,
    /// In 100, how often it reaches for another row or for something that blocks do not have.
    wildness: u64,
    names: u32,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Random::new(seed),
            rows: Vec::new(),
            level: 0,
            may_roll: false,
            may_look_back: false,
            may_raise: false,
            wildness: 30,
            names: 0,
        }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.random.below(bound)
    }

    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn is_wild(&mut self) -> bool {
        self.below(100) < self.wildness
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn row(&mut self) -> (String, bool) {
        let at = self.below(self.rows.len() as u64) as usize;
        let (row, is_a) = self.rows[at].clone();
        match if self.is_wild() { self.below(8) } else { 8 } {
            0..=2 => (format!("{row}.up"), false),
            3 => (format!("{row}.peer"), true),
            4 => (format!("{row}.up.up"), false),
            5 => ("chosen".into(), true),
            6 => (format!("a[{row}.n]"), true),
            _ => (row, is_a),
        }
    }

    fn row_of(&mut self, wants_a: bool) -> String {
        match self.row() {
            (row, is_a) if is_a == wants_a => row,
            (row, _) => format!("{row}.{}", if wants_a { "peer" } else { "up" }),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        let kind = if self.below(2) == 0 { Kind::Int } else { Kind::Fixed };
        self.value(kind, depth)
    }

    fn leaf(&mut self, kind: Kind) -> String {
        let (row, is_a) = self.row();
        match (kind, self.below(12)) {
            (Kind::Int, 0 | 1) => self
                .one_of(&["0", "1", "2", "3", "-4", "17", "100", "3_000_000_000", "9_000_000_000_000_000_000"])
                .into(),
            (Kind::Int, 2) => self.one_of(&["total", "tick"]).into(),
            (Kind::Int, 3) => format!("{row}.id"),
            (Kind::Int, 4) => format!("size({row}.{})", self.one_of(&["items", "items", "some"])),
            (Kind::Int, 5) if self.may_roll => format!("random(-2, {row}.n)"),
            (Kind::Int, 6) => format!("{row}.bag[{}]", self.below(30)),
            (Kind::Int, _) => format!("{row}.{}", self.one_of(&["n", "m"])),
            (Kind::Fixed, 0 | 1) => self.one_of(&["0.5", "0.7", "-1.25", "3%", "70000.1", "0.0"]).into(),
            (Kind::Fixed, 2) => "pot".into(),
            (Kind::Fixed, 3 | 4) if self.level > 0 => format!("{row}.d{}", self.below(self.level.min(4))),
            (Kind::Fixed, 5) if self.level > 1 => format!("{row}.{}", self.one_of(&["s", "s", "t", "u"])),
            (Kind::Fixed, 6) => format!("{row}.kind.Cost"),
            (Kind::Fixed, 7) if is_a => format!("{row}.kind.Worth({row})"),
            (Kind::Fixed, _) => format!("{row}.{}", self.one_of(&["f", "g"])),
            (Kind::Bool, 0..=2) if self.may_roll => format!("chance({})", self.one_of(&["2%", "50%", "90%"])),
            (Kind::Bool, 3) => format!("({row}.up == none)"),
            (Kind::Bool, 4) => format!("({} in {row}.items)", self.below(4)),
            (Kind::Bool, 5) if is_a => format!("({row}.mind is Wild)"),
            (Kind::Bool, 6 | 7) => format!("(mod({row}.id, {}) == 1)", self.one_of(&["2", "40"])),
            (Kind::Bool, _) => format!("{row}.on"),
        }
    }

    fn total(&mut self, depth: u32) -> String {
        let (item, key) = (self.name(), self.row_of(false));
        let head = match self.below(6) {
            0 => format!("{item} in b where {item}.up == {key}"),
            1 => format!("{item} in b where {item}.on"),
            2 if self.level > 4 => format!("{item} in a where {item}.n > {key}.n"),
            _ => format!("{item} in a where {item}.up == {key}"),
        };
        let is_closed = head.ends_with(".on");
        let item = (item, head.contains("in a"));
        let outer = if is_closed { std::mem::replace(&mut self.rows, vec![item]) } else { self.with_row(item) };
        let may_roll = std::mem::take(&mut self.may_roll);
        let (test, value) = (self.value(Kind::Bool, 0), self.value(Kind::Fixed, depth));
        (self.rows, self.may_roll) = (outer, may_roll);
        let head = if self.below(2) == 0 { head } else { format!("{head} and {test}") };
        match self.one_of(&["sum", "sum", "average", "min", "max", "best", "count", "top", "each"]) {
            "top" => format!("top(3, {head}: {value})[2].f"),
            "each" => format!("each({head}: {value})[5]"),
            "best" => format!("best({head}: {value}).f"),
            "count" => format!("(count({head}) * 0.5)"),
            kind => format!("{kind}({head}: {value})"),
        }
    }

    /// Names one more row, and returns those that had a name.
    fn with_row(&mut self, row: (String, bool)) -> Vec<(String, bool)> {
        let outer = self.rows.clone();
        self.rows.extend([row.clone(), row]);
        outer
    }

    fn value(&mut self, kind: Kind, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(kind) };
        match (kind, self.below(14)) {
            (_, 0) => format!(
                "({} if {} else {})",
                self.value(kind, depth),
                self.value(Kind::Bool, depth),
                self.value(kind, depth)
            ),
            (_, 1) if self.may_look_back => {
                let may_roll = std::mem::take(&mut self.may_roll);
                let value = format!("prior({})", self.value(kind, depth));
                self.may_roll = may_roll;
                value
            }
            (_, 2 | 3) => self.leaf(kind),
            (Kind::Bool, 4..=7) => format!(
                "({} {} {})",
                self.value(kind, depth),
                self.one_of(&["and", "or", "and not"]),
                self.value(kind, depth)
            ),
            (Kind::Bool, _) => format!(
                "({} {} {})",
                self.number(depth),
                self.one_of(&["<", "<=", ">", ">=", "!=", "=="]),
                self.number(depth)
            ),
            (_, 4) => format!(
                "{}({}, {})",
                self.one_of(&["min", "max", "mod"]),
                self.value(kind, depth),
                self.value(kind, depth)
            ),
            (_, 5) => format!(
                "{}({}, {}, {})",
                self.one_of(&["clamp", "toward", "muldiv"]),
                self.value(kind, depth),
                self.leaf(kind),
                self.leaf(kind)
            ),
            (Kind::Int, 6 | 7) => {
                format!("{}({})", self.one_of(&["floor", "ceil", "round"]), self.value(Kind::Fixed, depth))
            }
            (Kind::Int, _) => {
                format!("({} {} {})", self.value(kind, depth), self.one_of(&["+", "-", "*"]), self.value(kind, depth))
            }
            (_, 6) if self.is_wild() && self.rows.len() < 3 => self.total(depth.min(1)),
            (_, 7) if self.level > 4 => format!("F({}, {})", self.row_of(true), self.number(depth)),
            (_, 8) => format!("{}({})", self.one_of(&["abs", "sqrt"]), self.value(kind, depth)),
            (_, 9 | 10) => format!("({} / {})", self.number(depth), self.number(depth)),
            _ => format!("({} {} {})", self.number(depth), self.one_of(&["+", "-", "*"]), self.value(kind, depth)),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let (count, outer) = (1 + self.below(3), self.rows.clone());
        let lines: Vec<_> = (0..count).map(|_| self.statement(depth)).collect();
        self.rows = outer;
        format!("{{\n{}\n}}", lines.join("\n"))
    }

    fn statement(&mut self, depth: u32) -> String {
        let ((row, is_a), operator) = (self.row(), self.one_of(&["=", "=", "+=", "+=", "-=", "*="]));
        match self.below(16) {
            0..=2 if depth > 0 => {
                format!("if {} {} else {}", self.value(Kind::Bool, 1), self.block(depth - 1), self.block(0))
            }
            3 | 4 if depth > 0 => format!("if {} {}", self.value(Kind::Bool, 1), self.block(depth - 1)),
            5 => format!("if {} {{ return }}", self.value(Kind::Bool, 1)),
            6 => format!("{row}.on = {}", self.value(Kind::Bool, 2)),
            7 => format!(
                "{} += {}",
                self.one_of(&["total", "pot", "self.up.m", "self.up.g"]).replace("self", &self.rows[0].0),
                self.number(1)
            ),
            8 => {
                let (local, test) = (self.name(), self.value(Kind::Bool, 1));
                format!(
                    "let {local}: fixed = {}\nif {test} {{ {local} /= {} }}\n{row}.g = {local}",
                    self.number(1),
                    self.number(0)
                )
            }
            9..=12 if self.is_wild() => self.rare_statement(&row, is_a, depth),
            _ => format!("{row}.{} {operator} {}", self.one_of(&["n", "m", "f", "g"]), self.number(2)),
        }
    }

    fn rare_statement(&mut self, row: &str, is_a: bool, depth: u32) -> String {
        let (kind, item, rarely) =
            (self.one_of(&["@K1", "@K2", "@K3"]), self.name(), format!("mod({row}.id + tick, 23) == 0"));
        match self.below(20) {
            0 => format!("{row}.up = {}", self.row_of(false)),
            1 => format!("{row}.peer = {}", self.row_of(true)),
            2 => format!("chosen = {}", self.row_of(true)),
            3 => format!(
                "if size({row}.items) < 9 {{ {row}.items.add(mod({}, 4)) }} else {{ {row}.items.remove(1) }}",
                self.leaf(Kind::Int)
            ),
            4 => format!("{row}.bag[mod({}, 30)] += 1", self.leaf(Kind::Int)),
            5 | 6 => format!(
                "for {item} in {row}.bag where {item} != 3 {{ {row}.bag[{item}] = toward({row}.bag[{item}], 0, {}) }}",
                self.value(Kind::Int, 1)
            ),
            7 => format!("apply {kind} to {row} for {} ticks", 1 + self.below(3)),
            8 => format!("lift {kind} from {row}"),
            9 => format!("{row}.kind = {kind}"),
            10 if is_a => format!("for {item} in $Kind where {item}.Worth({row}) > 1 {{ {item}.Deed({row}) }}"),
            11 if is_a => format!("send Soothe to {row}"),
            12 if is_a => format!("if {rarely} {{ {row}.goal = tiles[mod({row}.n, 9), mod({row}.id, 7)] }}"),
            13 if self.may_raise => format!("if {rarely} {{ remove {row} }}"),
            14 if self.may_raise => {
                format!("if {rarely} {{ spawn(a, up: {}, n: {}) }}", self.row_of(false), self.number(0))
            }
            15 if self.may_raise => format!("if {rarely} {{ emit Heard({}, {}) }}", self.row_of(true), self.number(0)),
            16 if self.may_raise => format!("if {rarely} {{ after 2 ticks do Later({}) }}", self.row_of(true)),
            17 if self.may_raise => format!(
                "if {rarely} and try Push({}) as {} {{ Later({}) }}",
                self.row_of(true),
                self.row_of(false),
                self.row_of(true)
            ),
            18 if depth > 0 && !is_a => {
                let outer = self.with_row((item.clone(), true));
                let body = self.block(0);
                self.rows = outer;
                format!("for {item} in a where {item}.up == {row} {body}")
            }
            // It passes a limit in the middle of a rule.
            19 if self.may_raise => format!(
                "if {row}.id == 20 {{ let {item} = \"xxxxxxxxxxxxxxxx\"; for i in range(0, 99) {{ {item} = \"{{{item}}}{{{item}}}\" }} }}"
            ),
            _ => format!("tiles[mod({row}.id, 9), 3].wall = {}", self.value(Kind::Bool, 0)),
        }
    }

    fn scope(&mut self, row: &str, is_a: bool, level: u64) {
        (self.rows, self.level) = (vec![(row.into(), is_a)], level);
    }

    fn table(&mut self, is_a: bool) -> String {
        let mut text = String::from(
            "n: int = random(-3, 40); m: int; f: fixed = uniform(-5, 90); g: fixed = 2; on: bool = chance(50%)\n",
        );
        text += "up: b; peer: a; kind: $Kind; items: list[int]; bag: map[int, int]\n";
        for level in 0..4 {
            self.scope("self", is_a, level);
            let formula = if level % 2 == 1 && self.below(3) > u64::from(is_a) {
                self.total(1)
            } else {
                self.value(Kind::Fixed, 2)
            };
            text += &format!("d{level}: fixed => {formula}\n");
        }
        text + "stat s => d0, min -50\nstat t => n\nstat u => t\nsome => each(i in items where i != n: i + m)\nmodified by kind, up\nmodified by @K1 when on\n"
    }

    pub fn game(&mut self) -> String {
        let (a, b, rows) = (self.table(true), self.table(false), [40, 300, 700][self.below(3) as usize]);
        let cascade = self.one_of(&["", ", cascade"]);
        let mut text = format!(
            "global {{ total: int; pot: fixed; chosen: a }}
            grid tiles(9, 7, square8) {{ wall: bool }}
            route Walk(who: b) on tiles => blocked if wall else 1 + mod(x + who.n, 3)
            route Stroll on tiles => blocked if wall else mod(x * y, 3)
            rule Seek every tick for a where mod(id + tick, 3) == 0 {{
              m += nearest(Stroll, place, t in tiles where t.wall == false and mod(t.id + floor(pot), 29) == 0).id
              peer = nearest(Stroll, place, o in a where o.on and 50 / o.n > 9)
            }}
            table a {{ {} machine mind = @Mind; moves by Walk(up) at 1.5 }}
            table b {{ {b} player: int }}
            event Heard(who: a, what: fixed)
            rule Begin at start {{
              for i in range(0, 24) {{ spawn(b, up: b[random(0, i)], player: i) }}
              for i in range(0, {rows}) {{ spawn(a, up: b[random(0, 24)], peer: a[random(0, i)], kind: pick(k in $Kind), place: tiles[mod(i, 9), 0]) }}
              for x in b {{ x.peer = a[x.id]; for i in range(0, 25) {{ x.bag[i] = random(-4, 9) }} }}
            }}\n",
            a.replace("up: b", &format!("up: b{cascade}"))
        );
        self.scope("x", true, 4);
        text += &format!(
            "func F(x: a, y: fixed) {{ if {} {{ return y }}; return {} }}\n",
            self.value(Kind::Bool, 1),
            self.value(Kind::Fixed, 2)
        );
        self.level = 5;
        let test = self.value(Kind::Bool, 1);
        self.may_roll = true;
        text += &format!(
            "func Later(x: a) {}\naction Push(x: a) for b {{ require {test}\nif true {} }}\n",
            self.block(1),
            self.block(0)
        );
        for (number, (head, row)) in
            [("on Heard", "who"), ("on spawn for a", "self"), ("on remove for a", "self")].into_iter().enumerate()
        {
            self.scope(row, true, 5);
            text += &format!("rule Hook{number} {head} where tick > 0 {}\n", self.block(0));
        }
        (self.may_raise, self.may_look_back) = (true, true);
        for number in 0..8 {
            let is_a = self.below(4) > 0;
            self.wildness = [0, 5, 15, 50][self.below(4) as usize];
            self.scope("self", is_a, 5);
            let when = match self.below(12) {
                0 => self.one_of(&["on change n", "on change d1", "on change up", "on change items"]),
                1 if is_a => self.one_of(&["on enter mind.Wild", "on arrive", "on stuck"]),
                _ => "every tick",
            };
            let test = if self.below(2) == 0 {
                format!("where {} and {}", self.value(Kind::Bool, 1), self.leaf(Kind::Bool))
            } else {
                String::new()
            };
            text +=
                &format!("rule Rule{number} {when} for {} {test} {}\n", if is_a { "a" } else { "b" }, self.block(2));
        }
        // These take from a stock that others have taken from, so their rows must go in turn.
        for (number, stock) in ["self.up.f", "pot", "self.peer.g"].into_iter().enumerate() {
            self.wildness = 5;
            self.scope("self", true, 2 * number as u64);
            let (need, gain, rest) = (self.number(1), self.number(1), self.block(1));
            text += &format!(
                "rule Take{number} every tick for a where {stock} >= {need} or on {{
                  {stock} -= {gain}; self.m += {stock} / 3; if true {rest} }}\n"
            );
        }
        text
    }
}
