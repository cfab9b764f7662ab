//! Changes to the fields of a save or a replay.

use keel_core::base::codec::FieldType::{self, *};
use keel_core::base::hash::hash_bytes;
use keel_core::save::{PREFIX_SIZE, header_size};

use super::ODD_TEXTS;
use super::bytes::{change_element, put_sized, resize, take_sized};
use crate::Dice;

/// A field, or a marker at either end of a group.
#[derive(Clone)]
struct Field {
    kind: FieldType,
    name: Vec<u8>,
    payload: Vec<u8>,
}

const KINDS: [FieldType; 14] = [Group, End, Texts, Names, U8, U16, U32, U64, I32, I64, F32, Fixed, Being, Date];

fn read(mut rest: &[u8]) -> Vec<Field> {
    let take = || {
        let tag = *rest.split_off_first()?;
        let kind = KINDS.into_iter().find(|&kind| kind as u8 == tag)?;
        Some(Field { kind, name: take_sized::<4>(&mut rest)?.into(), payload: take_sized::<8>(&mut rest)?.into() })
    };
    std::iter::from_fn(take).collect()
}

fn write(fields: &[Field], out: &mut Vec<u8>) {
    for field in fields {
        out.push(field.kind as u8);
        put_sized::<4>(out, &field.name);
        put_sized::<8>(out, &field.payload);
    }
}

fn texts(mut rest: &[u8]) -> Vec<Vec<u8>> {
    std::iter::from_fn(|| take_sized::<4>(&mut rest).map(<[u8]>::to_vec)).collect()
}

impl Field {
    fn count(&self) -> usize {
        if matches!(self.kind, Texts | Names) {
            texts(&self.payload).len()
        } else {
            self.payload.len() / self.kind.width()
        }
    }

    fn edit_texts(&mut self, edit: impl FnOnce(&mut Vec<Vec<u8>>)) {
        let mut list = texts(&std::mem::take(&mut self.payload));
        edit(&mut list);
        list.iter().for_each(|text| put_sized::<4>(&mut self.payload, text));
    }

    fn resize(&mut self, grow: bool, word: &[u8]) {
        match self.kind {
            Group | End => {}
            Texts | Names => self.edit_texts(|list| if grow { list.push(word.into()) } else { drop(list.pop()) }),
            kind => resize(&mut self.payload, kind.width(), grow),
        }
    }
}

pub fn mutate(file: &mut Vec<u8>, dice: &mut Dice) {
    mutate_last(usize::MAX, file, dice);
}

/// Mutates the end of a replay, where its commands and hashes are.
pub fn mutate_end(file: &mut Vec<u8>, dice: &mut Dice) {
    mutate_last(30, file, dice);
}

fn mutate_last(count: usize, file: &mut Vec<u8>, dice: &mut Dice) {
    let Some((head, body)) = header_size(file).ok().and_then(|size| file.split_at_checked(size)) else { return };
    let mut parts = [read(&head[PREFIX_SIZE..]), read(body)];
    change(&mut parts[usize::from(!dice.one_in(12))], count, dice);
    if dice.one_in(30) {
        // The header and the clock must agree on the tick, so a change to one of them alone gets nowhere.
        let tick = dice.odd_number(u64::MAX - 20, 8).to_le_bytes();
        let ticks = parts.iter_mut().flatten().filter(|field| field.name.ends_with(b"tick"));
        ticks.for_each(|field| field.payload.chunks_exact_mut(8).for_each(|old| old.copy_from_slice(&tick)));
    }
    file.truncate(PREFIX_SIZE);
    write(&parts[0], file);
    let header_length = (file.len() - PREFIX_SIZE) as u32;
    file[12..16].copy_from_slice(&header_length.to_le_bytes());
    write(&parts[1], file);
}

fn change(fields: &mut Vec<Field>, among_last: usize, dice: &mut Dice) {
    let openers: Vec<_> = (0..fields.len()).rev().take(among_last).filter(|&index| fields[index].kind != End).collect();
    if openers.is_empty() {
        return;
    }
    let (index, other) = (dice.pick(&openers), &fields[dice.pick(&openers)]);
    let word = match texts(&other.payload) {
        _ if dice.one_in(4) => dice.pick(&ODD_TEXTS).into(),
        list if matches!(other.kind, Texts | Names) && !list.is_empty() => dice.pick(&list),
        _ => other.name.clone(),
    };
    let (whole, grow) = (index..end_of(fields, index), dice.one_in(2));
    match (dice.below(16), fields[index].kind) {
        (0, _) | (8..12, Group) => _ = fields.drain(whole),
        (1, _) | (12.., Group) => _ = fields.splice(index..index, fields[whole].to_vec()),
        (2, _) | (_, Group) => fields[index].name = word,
        (3, _) => fields[index].kind = dice.pick(&KINDS[2..]),
        (4, _) => fields[index].resize(grow, &word),
        (5 | 6, _) => {
            // Neighbours of one length are columns of one list, and must stay as long as each other.
            let (count, near) = (fields[index].count(), index.saturating_sub(dice.below(8))..index + 1 + dice.below(8));
            let columns = fields.iter_mut().take(near.end).skip(near.start).filter(|field| field.count() == count);
            columns.for_each(|field| field.resize(grow, &word));
        }
        (_, Texts | Names) => fields[index].edit_texts(|list| match [(); 2].map(|()| dice.below(list.len())) {
            _ if list.is_empty() => list.push(word),
            [one, other] if grow && one != other => list[one] = list[other].to_ascii_uppercase(),
            [one, other] if dice.one_in(3) => list.swap(one, other),
            [one, _] => list[one] = word,
        }),
        (_, kind) => change_element(&mut fields[index].payload, kind.width(), dice),
    }
}

/// The index after a field, or after the whole of a group.
fn end_of(fields: &[Field], start: usize) -> usize {
    let mut depth = 0;
    let closes = |field: &Field| {
        depth += i32::from(field.kind == Group) - i32::from(field.kind == End);
        depth <= 0
    };
    fields[start..].iter().position(closes).map_or(fields.len(), |offset| start + offset + 1)
}

/// The file with a length and checksums that match, as anyone can forge them.
pub fn resealed(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    if let Some(size) = header_size(&file).ok().filter(|&size| size <= file.len()) {
        let (length, checksum) = ((file.len() - size) as u64, hash_bytes(&file[size..]));
        file[16..24].copy_from_slice(&length.to_le_bytes());
        file[24..32].copy_from_slice(&checksum.to_le_bytes());
        let checksum = hash_bytes(&[&file[..32], &file[PREFIX_SIZE..size]].concat());
        file[32..PREFIX_SIZE].copy_from_slice(&checksum.to_le_bytes());
    }
    file
}
