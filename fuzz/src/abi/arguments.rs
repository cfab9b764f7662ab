//! Makes up a call's arguments from their names and types in the header. They may be wrong in any way that Keel
//! promises to refuse, but a pointer is always null or good for the length that comes with it.

use super::HEADER;
use super::choices::Choices;
use super::header::{CALLBACK, Field, Record, width};
use super::host::Holdings;
use super::memory::{Block, put};
use super::{rules, stage};
use crate::mutate;

const EVERY_ROW: u64 = usize::MAX as u64;
/// No array of an agent's words, and no struct that a layout fills, takes more than this.
const WIDEST_ELEMENT: usize = 32;

pub struct Arguments<'a> {
    pub choices: Choices<'a>,
    pub holdings: &'a Holdings,
    pub blocks: Vec<Block>,
}

impl Arguments<'_> {
    /// A word for each field. Numbers come first, since they say how much each pointer needs.
    pub fn fill(&mut self, record: &'static Record) -> Vec<u64> {
        let mut words: Vec<_> = (0..record.fields.len()).map(|index| self.plain(record, index)).collect();
        for (index, field) in record.fields.iter().enumerate().filter(|(_, field)| field.is_pointer) {
            let block = match HEADER.find_struct(&field.kind) {
                Some(element) => self.structs(record, index, element, &mut words),
                None if field.is_const && ["char", "void"].contains(&&*field.kind) => {
                    self.text(record, field, &mut words[index + 1])
                }
                None => self.numbers(record, index, &mut words),
            };
            if let Some(mut block) = block.filter(|_| !self.choices.slips()) {
                words[index] = block.address();
                self.blocks.push(block);
            }
        }
        words
    }

    fn plain(&mut self, record: &Record, index: usize) -> u64 {
        let (field, choices) = (&record.fields[index], &mut self.choices);
        let after_pointer = index.checked_sub(1).map(|before| &record.fields[before]).filter(|it| it.is_pointer);
        if field.is_pointer || field.name == "struct_size" {
            return 0;
        }
        if let Some(number) = rules::number(record, field, self.holdings, choices) {
            return number;
        }
        match after_pointer {
            _ if field.kind == CALLBACK => (!choices.slips()).into(),
            _ if HEADER.is_handle(&field.kind) || field.name == "part" => self.handle(record, field),
            _ if field.is_stride() && choices.slips() => choices.pick(&[3, 17]),
            _ if field.is_stride() => choices.pick(&[0, 0, 0, 16]),
            _ if field.name.ends_with("_words") => choices.pick(&[4, 4, 4, 4, 3, 2, 1, 0]),
            _ if record.name == "KeelAgents" && field.name == "count" => choices.pick(&[1, 9, 0, 2, 33, 70]),
            _ if record.name == "KeelLayoutMember" && field.name == "offset" => choices.pick(&[0, 8, 3, 16, u64::MAX]),
            Some(pointer) if field.is_count() && record.name == "KeelArray" && !pointer.is_const => {
                choices.pick(&[72, 72, 72, 12, 5, 4, 3, 2, 1, 1, 0])
            }
            Some(pointer) if field.is_count() && pointer.is_const => choices.pick(&[1, 2, 2, 3, 0, 0, 6]),
            Some(pointer) if field.is_count() && width(&pointer.kind) == 1 => choices.pick(&[8192, 8192, 300, 4, 0]),
            Some(_) if field.is_count() => choices.pick(&[72, 72, 72, 3, 1, 0]),
            None if field.name == "column" && choices.below(4) != 0 => stage::column_for(&record.name)
                .unwrap_or_else(|| choices.number(field, record.name.starts_with("Keel"))),
            None if field.name == "index" && !choices.slips() => choices.pick(&[0, 0, 0, 1]),
            _ => choices.number(field, record.name.starts_with("Keel")),
        }
    }

    fn handle(&mut self, record: &Record, field: &Field) -> u64 {
        let is_optional = record.name.starts_with("Keel") || field.kind == "KeelDiagnostics";
        let fits = |kind: &str| kind == field.kind || field.name == "part";
        let (all, choices) = (&self.holdings.handles, &mut self.choices);
        let fitting: Vec<_> = all.iter().filter(|held| fits(held.0)).map(|held| held.1).collect();
        match choices.slips() {
            true => [0, u64::MAX, choices.pick(all).1][choices.below(3)],
            false if fitting.is_empty() || is_optional && choices.below(3) == 0 => 0,
            false => choices.pick(&fitting),
        }
    }

    fn text(&mut self, record: &Record, field: &'static Field, length: &mut u64) -> Option<Block> {
        let choices = &mut self.choices;
        let mut bytes = match (rules::bytes(record, field, choices), &*field.name) {
            (Some(bytes), _) => bytes,
            (_, "json" | "value" | "seen" | "defaults" | "metadata") => {
                let mut json = choices.pick(&stage::JSON).as_bytes().to_vec();
                if choices.below(4) == 3 {
                    mutate::json::mutate(&mut json, &mut choices.dice());
                }
                json
            }
            _ if field.kind == "void" => match choices.below(stage::FILES.len() + 4) {
                0..3 => self.holdings.last_file.clone(),
                3 => vec![7; choices.below(12)],
                file => stage::FILES[file - 4].1.clone(),
            },
            (_, name) if record.name.starts_with("Keel") && name != "name" && choices.below(3) != 0 => {
                *length = 0;
                return None;
            }
            (_, name) => choices.word(&record.name, name).into(),
        };
        if choices.slips() {
            bytes.truncate(bytes.len() / 2);
            bytes.push(0xFF);
        }
        *length = bytes.len() as u64;
        if field.kind == "char" && choices.below(4) == 3 {
            *length = keel::KEEL_NUL_TERMINATED as u64;
            bytes.push(0);
        }
        Some(Block::new(field, bytes))
    }

    fn numbers(&mut self, record: &'static Record, index: usize, words: &mut [u64]) -> Option<Block> {
        let field = &record.fields[index];
        let named = |name| record.position(name).map_or(0, |at| words[at] as usize);
        let counted_at = (index..words.len()).find(|&at| !record.fields[at].is_pointer);
        let counted_at = counted_at.filter(|&at| record.fields[at].is_count());
        let count = match (&*record.name, &*field.name, counted_at) {
            (_, "user", _) => return None,
            ("KeelArray", ..) => return Some(self.elements(field, named("element_type"), named("count"))),
            ("KeelAgents", ..) => named("count").max(1) * WIDEST_ELEMENT / 4,
            (_, "structs", _) => named("being_count") * WIDEST_ELEMENT,
            (_, "centres", _) => 2 * named("province_count"),
            (_, "costs", None) => named("start_count") * named("goal_count"),
            (_, "edges" | "charges", None) => named("count"),
            (owner, "rows" | "agents" | "provinces", Some(at))
                if field.is_const && owner.starts_with("keel") && self.choices.below(2) == 0 =>
            {
                words[at] = EVERY_ROW;
                return None;
            }
            ("KeelEdgeList", "lengths" | "kinds" | "provinces", _) if self.choices.below(2) == 0 => return None,
            (.., Some(at)) => words[at] as usize,
            (.., None) => 1,
        };
        let mut bytes = Vec::new();
        if field.is_const && HEADER.is_handle(&field.kind) {
            (0..count).for_each(|_| put(&mut bytes, self.handle(record, field), 8));
        } else if field.is_const || record.name == "KeelAgents" {
            let pattern: Vec<_> = (0..count.min(6)).map(|_| self.choices.element(&field.kind)).collect();
            let distinct = if record.name == "KeelAgents" { 1 + self.choices.below(2) } else { pattern.len() };
            pattern[..distinct].iter().cycle().take(count).for_each(|&it| put(&mut bytes, it, width(&field.kind)));
        }
        bytes.resize(count * width(&field.kind), 0);
        Some(Block::new(field, bytes))
    }

    /// The data of a `KeelArray`, with room for any stride that it is given.
    fn elements(&mut self, field: &'static Field, element_type: usize, count: usize) -> Block {
        let pattern = [(); 3].map(|()| self.choices.element("int64_t"));
        let mut bytes = Vec::new();
        for &value in pattern.iter().cycle().take(count) {
            match element_type as u32 {
                keel::KEEL_TYPE_U8 => put(&mut bytes, value, 1),
                keel::KEEL_TYPE_U16 => put(&mut bytes, value, 2),
                keel::KEEL_TYPE_U32 | keel::KEEL_TYPE_I32 => put(&mut bytes, value, 4),
                keel::KEEL_TYPE_F32 => put(&mut bytes, (value as f32).to_bits().into(), 4),
                keel::KEEL_TYPE_F64 => put(&mut bytes, (value as f64).to_bits(), 8),
                _ => put(&mut bytes, value, 8),
            }
        }
        bytes.resize(count * 17, 0);
        Block::new(field, bytes)
    }

    /// One struct or an array of them, at times of an older or a newer size.
    fn structs(
        &mut self,
        record: &'static Record,
        index: usize,
        element: &'static Record,
        words: &mut [u64],
    ) -> Option<Block> {
        let (field, whole) = (&record.fields[index], element.size());
        if field.name.starts_with("first") && self.choices.below(4) != 0 {
            return None;
        }
        let size = if self.choices.slips() { self.choices.pick(&[whole + 8, (whole - 8).max(8)]) } else { whole };
        let stated = if self.choices.slips() { self.choices.pick(&[3, 1 << 20]) } else { size as u64 };
        let mut count = 1;
        if let Some(next) = record.fields.get(index + 1).filter(|next| next.is_count() || next.is_stride()) {
            count = words[if next.is_count() { index + 1 } else { record.position("count")? }];
            let stride = match field.kind.as_str() {
                "KeelArray" => record.position("signal_array_size"),
                _ => (index..words.len()).chain(0..index).find(|&at| record.fields[at].is_stride()),
            };
            words[stride.expect("an array of structs has a stride")] = stated;
        }
        let mut bytes = Vec::new();
        for _ in 0..count {
            let end = bytes.len() + size;
            put(&mut bytes, stated, 4);
            if field.is_const || element.name == "KeelRandom" {
                let values = element.fields.iter().zip(self.fill(element)).skip(1);
                values.for_each(|(field, word)| put(&mut bytes, word, field.width()));
            }
            bytes.resize(end, 0);
        }
        let mut block = Block::new(field, bytes);
        block.layout = Some((element, size));
        Some(block)
    }
}
