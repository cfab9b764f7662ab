//! The numbers and texts that a call's bytes stand for.

use super::header::Field;
use crate::Dice;

/// Names that the stage uses, and a few that it should refuse. All stay inside the working folder as paths.
const WORDS: [&str; 47] = [
    "Campaign",
    "War",
    "Economy",
    "Rebels",
    "map",
    "guards",
    "armies",
    "men",
    "tax",
    "title",
    "route",
    "men\npay",
    "Land",
    "Guard",
    "Reckoning",
    "Keep",
    "Tower",
    "Attack",
    "Damage",
    "Attack.Damage",
    "Attack.Ammo[0]",
    "Patrol",
    "Hunt",
    "Range",
    "Noise",
    "FRA",
    "Sea",
    "border",
    "New",
    "Other",
    "NEW",
    "War\nEconomy",
    "Game",
    "yaml",
    "1.5",
    "-2147483648.5",
    "1444.11.11",
    "{day} {month} {year}",
    "É",
    "",
    " ",
    "a\0b",
    "1",
    "Goods",
    "Weight",
    "Maker",
    "Look",
];

/// Relative, and never upwards.
const PATHS: [&str; 12] = [
    "base",
    "base/a.json",
    "game.keel",
    "game.sav",
    "edges.csv",
    "b.json",
    "a.csv",
    "a.yaml",
    "keel.json",
    "out/a",
    "provinces.png",
    "definition.csv",
];

/// For the exports whose names contain a key, the texts that they are likely to accept.
const FITTING: [(&str, &[&str]); 18] = [
    ("grid_load", &["grid.csv"]),
    ("find_event", &["Noise"]),
    ("find_signal", &["Range"]),
    ("find_state", &["Hunt"]),
    ("find_being", &["Keep", "Guard"]),
    ("find_concept", &["Tower"]),
    ("find_field", &["Attack.Damage", "Weight"]),
    ("find_value", &["Keep.Attack.Ammo[0]", "Damage"]),
    ("world_find", &["Campaign", "armies"]),
    ("view_find", &["armies", "map", "guards"]),
    ("find_column", &["men", "tax", "route"]),
    ("profile_find", &["Land"]),
    ("subsystem_find", &["War"]),
    ("world_load", &["game.sav"]),
    ("open_path", &["game.keel"]),
    ("KeelMapFile", &["provinces.png", "edges.csv"]),
    ("keel_generators", &["Game", "Other"]),
    ("calendar_parse", &["1444.11.11", "3 Frost 12", "1 January 1 BC"]),
];

/// Each input byte decides one choice, so that a changed byte changes one argument. A random generator takes over when
/// the bytes run out.
pub struct Choices<'a> {
    bytes: std::slice::Iter<'a, u8>,
    rest: Dice,
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), rest: Dice::of(bytes) }
    }

    /// `bound` is at most 256.
    pub fn below(&mut self, bound: usize) -> usize {
        self.bytes.next().map_or_else(|| self.rest.below(bound), |&byte| usize::from(byte) % bound.max(1))
    }

    /// Whether to pass something invalid here. It is rare, since each call has many such places.
    pub fn slips(&mut self) -> bool {
        self.below(48) == 47
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn dice(&mut self) -> Dice {
        Dice::new((self.below(256) << 8 | self.below(256)) as u64)
    }

    /// A text for a parameter or a field of `owner`.
    pub fn word(&mut self, owner: &str, name: &str) -> &'static str {
        let fitting = FITTING.iter().find(|(part, _)| owner.contains(part));
        if let Some((_, words)) = fitting.filter(|_| self.below(4) != 3) {
            return self.pick(words);
        }
        match name {
            "pointer" => self.pick(&["/Speed", "", "/a/0", "~"]),
            "root" => self.pick(&[".", "base", ""]),
            _ if ["path", "inputs"].contains(&name) || name.ends_with("folder") => {
                if self.below(3) == 0 {
                    self.pick(&WORDS)
                } else {
                    self.pick(&PATHS)
                }
            }
            _ if self.below(8) == 7 => self.pick(&PATHS),
            _ => self.pick(&WORDS),
        }
    }

    /// Most often a small id. An option is as often left zero.
    pub fn number(&mut self, field: &Field, in_struct: bool) -> u64 {
        let is_needed = ["start", "goal", "days", "field", "element_type", "kind", "value"].contains(&&*field.name);
        match (&*field.name, &*field.kind) {
            ("reserved", _) => self.slips().into(),
            // Larger grids are no fault, but are slow.
            ("width" | "height", _) => self.pick(&[1, 3, 4, 6, 40, 0, 16_385]),
            ("column_type", _) => self.below(14) as u64,
            _ if in_struct && !is_needed && self.below(4) != 0 => 0,
            (_, "double") => self.pick(&[0.5, -3.0, 2e9, 3e9, 1e-300, f64::NAN, f64::INFINITY]).to_bits(),
            ("elapsed" | "nanoseconds", "uint64_t") => self.integer(8).wrapping_mul(50_000_000),
            ("flags", "uint32_t") if self.below(2) == 0 => 0,
            ("item_type" | "key_type", _) => self.below(14) as u64,
            ("column", _) if self.below(2) == 0 => 1 + self.below(10) as u64,
            ("edit", _) => self.pick(&[1, 2, 3, 1, 2, 3, 0, 4]),
            ("steps", _) => (self.below(256) as u64 * 0x102) & 0xFFFE,
            ("kind", _) if self.below(3) == 0 => keel::runtime::KEEL_EVENT_FIRST_OF_GAME.into(),
            (_, "KeelType") => self.below(11) as u64,
            ("being" | "concept_id", _) if self.below(4) != 0 => 1 + self.below(12) as u64,
            ("field" | "value", "uint32_t") if self.below(2) == 0 => 1 + self.below(40) as u64,
            // Between these, a count of rows is no fault but takes gigabytes.
            (_, "size_t") => self.pick(&[0, 0, 0, 1, 1, 2, 3, 9, 70, 300, 1 << 26, u32::MAX.into(), u64::MAX]),
            (_, kind) => self.element(kind),
        }
    }

    pub fn element(&mut self, kind: &str) -> u64 {
        match kind {
            "KeelFixed" if self.below(4) != 0 => self.integer(4) << 31,
            _ => self.integer(super::header::width(kind)),
        }
    }

    fn integer(&mut self, width: usize) -> u64 {
        match self.below(256) {
            choice @ 0..128 => [1, 2, 1, 3, 0, 4, 1, 2][choice % 8],
            choice @ 128..192 => choice as u64 % 10,
            192..232 => self.below(80) as u64,
            _ => self.dice().odd_number(0, width),
        }
    }
}
