//! Where two states first differ.

use std::collections::BTreeMap;
use std::fmt;

use super::beings::{self, BeingNames};
use super::{FileKind, SaveFile, Stamp, read_commands};
use crate::base::codec::{Field, FieldType, StateReader};
use crate::base::{Fixed, Result, names};
use crate::refuse;

/// Real states nest only a few groups deep, so anything deeper is forged.
const DEEPEST: usize = 32;
const ABSENT: &str = "nothing";

/// The first place where two saves or replays differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Difference {
    /// An adopted part by its name, or one of the world's own, such as `clock`, `random` or `subsystems`.
    pub part: String,
    /// The field within the part, with dots between its groups. It is empty for the part as a whole.
    pub field: String,
    /// The index in an array, from 0.
    pub index: Option<usize>,
    /// In a table's column, the id of the row at that index.
    pub row: Option<u32>,
    /// For two replays, the tick of the command or the hash.
    pub tick: Option<u64>,
    /// What the first has there.
    pub left: String,
    /// What the second has there.
    pub right: String,
}

/// `armies.columns.men[17] (row 20): 3 against 4`
impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.part, if self.field.is_empty() { "" } else { "." }, self.field)?;
        self.index.map_or(Ok(()), |index| write!(out, "[{index}]"))?;
        self.row.map_or(Ok(()), |row| write!(out, " (row {row})"))?;
        self.tick.map_or(Ok(()), |tick| write!(out, " (tick {tick})"))?;
        write!(out, ": {} against {}", self.left, self.right)
    }
}

/// Where two files first differ, or nothing if they hold the same game. What is hashed is compared first,
/// beings are compared by name, and headers are not compared.
pub fn diff(left: &SaveFile<'_>, right: &SaveFile<'_>) -> Result<Option<Difference>> {
    let mut walk = Walk { beings: [beings::read(left.body)?, beings::read(right.body)?], path: Vec::new() };
    let found = walk.groups([left.body.group("world")?, right.body.group("world")?])?;
    match [left.header.kind, right.header.kind] {
        _ if found.is_some() => Ok(found),
        [FileKind::Save, FileKind::Save] => Ok(None),
        [FileKind::Replay, FileKind::Replay] => {
            walk.path.push("replay");
            walk.replays([left.body.group("replay")?, right.body.group("replay")?], left.header.tick)
        }
        kinds => {
            walk.path.push("file");
            Ok(Some(walk.here(None, kinds.map(|kind| format!("a {}", kind.name())))))
        }
    }
}

/// Where two states that were written with one knowledge first differ.
pub(crate) fn diff_states(left: &[u8], right: &[u8]) -> Result<Option<Difference>> {
    Walk::default().groups([left, right].map(StateReader::new))
}

#[derive(Default)]
struct Walk<'a> {
    beings: [BeingNames<'a>; 2],
    path: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn groups(&mut self, [left, right]: [StateReader<'a>; 2]) -> Result<Option<Difference>> {
        if self.path.len() > DEEPEST {
            refuse!(Corrupt, "the saved state nests deeper than {DEEPEST} groups");
        }
        let mut unmatched = BTreeMap::<_, Vec<_>>::new();
        for field in right.fields().collect::<Result<Vec<_>>>()?.into_iter().enumerate().rev() {
            unmatched.entry(names::fold(field.1.name)).or_default().push(field);
        }
        for field in left.fields() {
            let field = field?;
            let other = unmatched.get_mut(&names::fold(field.name)).and_then(Vec::pop).map(|(_, other)| other);
            if let Some(mut found) = self.named(field.name, [Some(field), other])? {
                // The items of a column of lists or maps lie in one array, behind the size of each cell.
                if let ("keys" | "items", Some(index), Ok(sizes)) =
                    (field.name, found.index, left.values::<u32>("size"))
                {
                    let ends =
                        sizes.iter().scan(0, |end, size| Some(*end + size as usize).inspect(|&next| *end = next));
                    found.index = Some(ends.take_while(|&end| end <= index).count());
                }
                // A table writes its ids ahead of its columns, so both sides have the same ones.
                if let ("columns", Some(index), Ok(ids)) = (field.name, found.index, left.values::<u32>("ids")) {
                    found.row = found.row.or(ids.iter().nth(index));
                }
                return Ok(Some(found));
            }
        }
        let mut extra: Vec<_> = unmatched.into_values().flatten().collect();
        extra.sort_by_key(|&(order, _)| order);
        extra.into_iter().find_map(|(_, field)| self.named(field.name, [None, Some(field)]).transpose()).transpose()
    }

    fn named(&mut self, name: &'a str, fields: [Option<Field<'a>>; 2]) -> Result<Option<Difference>> {
        self.path.push(name);
        let found = match fields {
            [Some(left), Some(right)] => self.fields([left, right]),
            // A save that was made from a snapshot has none.
            _ if self.path == ["contributions"] => Ok(None),
            _ => Ok(Some(self.here(None, fields.map(|field| field.map_or(ABSENT, |_| "something").into())))),
        };
        self.path.pop();
        found
    }

    fn fields(&mut self, fields: [Field<'a>; 2]) -> Result<Option<Difference>> {
        let [left, right] = fields;
        let field_type = left.field_type;
        if field_type != right.field_type {
            return Ok(Some(self.here(None, fields.map(|field| format!("type {:?}", field.field_type)))));
        }
        if field_type == FieldType::Group {
            return self.groups([left.group()?, right.group()?]);
        }
        if matches!(field_type, FieldType::Texts | FieldType::Names) {
            let texts: [Vec<_>; 2] = [left.texts()?.collect(), right.texts()?.collect()];
            let equal = |a: &&&str, b: &&&str| if field_type == FieldType::Names { names::same(a, b) } else { a == b };
            let found = first_unequal(texts.each_ref().map(|texts| texts.iter()), equal);
            return Ok(found.map(|(index, pair)| {
                self.here(Some(index), pair.map(|text| text.map_or(ABSENT.into(), |text| format!("{text:?}"))))
            }));
        }
        let name_of = |side: usize, value: &[u8]| {
            let id = (field_type == FieldType::Being).then(|| bytemuck::pod_read_unaligned(value))?;
            self.beings[side].get(&id).copied()
        };
        let elements = fields.map(|field| field.payload.chunks_exact(field_type.width()));
        let is_array = elements.iter().any(|elements| elements.len() != 1);
        let found = first_unequal(elements, |a, b| match (name_of(0, a), name_of(1, b)) {
            (Some(a), Some(b)) => names::same(a, b),
            _ => a == b,
        });
        Ok(found.map(|(index, pair)| {
            let shown = [0, 1].map(|side| match pair[side] {
                Some(value) => name_of(side, value).map_or_else(|| show(field_type, value), |name| format!("`{name}`")),
                None => ABSENT.into(),
            });
            self.here(is_array.then_some(index), shown)
        }))
    }

    /// The earlier of the first differing command and the first differing hash. A command comes before the hash of its
    /// tick. The flag that it was applied early is ignored, since it does not affect the game.
    fn replays(&mut self, [left, right]: [StateReader<'a>; 2], first_tick: u64) -> Result<Option<Difference>> {
        let commands = |replay: StateReader<'a>| read_commands(replay.group("commands")?);
        let command = first_unequal([commands(left)?, commands(right)?], |a, b| a == b).map(|(index, pair)| {
            let shown = pair.map(|command| {
                command.map_or(ABSENT.into(), |(stamp, kind, bytes)| {
                    let Stamp { tick, player, sequence } = stamp;
                    let start = &bytes[..bytes.len().min(32)];
                    format!("tick {tick} player {player} sequence {sequence} kind {kind} bytes {start:02x?}")
                })
            });
            let tick = pair.into_iter().flatten().map(|(stamp, ..)| stamp.tick).min();
            Difference { field: "commands".into(), tick, ..self.here(Some(index), shown) }
        });
        let hashes = [left.values::<u64>("hashes")?.iter(), right.values::<u64>("hashes")?.iter()];
        let hash = first_unequal(hashes, |a, b| a == b).map(|(index, pair)| {
            let shown = pair.map(|hash| hash.map_or(ABSENT.into(), |hash| format!("{hash:016x}")));
            let tick = Some(first_tick.saturating_add(index as u64 + 1));
            Difference { field: "hashes".into(), tick, ..self.here(Some(index), shown) }
        });
        match command.into_iter().chain(hash).min_by_key(|found| found.tick) {
            None => self.named("waiting", [left.find("waiting")?, right.find("waiting")?]),
            found => Ok(found),
        }
    }

    fn here(&self, index: Option<usize>, [left, right]: [String; 2]) -> Difference {
        let path = self.path.strip_prefix(&["parts"]).filter(|within| !within.is_empty()).unwrap_or(&self.path);
        let (part, field) = path.split_first().unwrap_or((&"", &[]));
        Difference { part: (*part).into(), field: field.join("."), index, row: None, tick: None, left, right }
    }
}

/// The first index at which the two differ or only one goes on, and what each has there.
fn first_unequal<I: Iterator>(
    [mut left, mut right]: [I; 2],
    equal: impl Fn(&I::Item, &I::Item) -> bool,
) -> Option<(usize, [Option<I::Item>; 2])> {
    let pairs =
        std::iter::from_fn(|| Some([left.next(), right.next()]).filter(|pair| pair.iter().any(Option::is_some)));
    pairs.enumerate().find(|(_, pair)| !matches!(pair, [Some(a), Some(b)] if equal(a, b)))
}

fn show(field_type: FieldType, value: &[u8]) -> String {
    let mut wide = [0; 8];
    wide[..value.len()].copy_from_slice(value);
    let bits = u64::from_le_bytes(wide);
    match field_type {
        FieldType::I32 => (bits as i32).to_string(),
        FieldType::I64 | FieldType::Date => (bits as i64).to_string(),
        FieldType::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        // Neighbouring values can print alike, and a desync is often in the last bit.
        FieldType::Fixed => format!("{} ({bits:#x})", Fixed::from_bits(bits as i64)),
        _ => bits.to_string(),
    }
}
