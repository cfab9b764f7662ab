//! Changes to the sections of a baked file.

use keel_core::base::hash::hash_bytes;

use super::bytes::{change_element, put_sized, resize, take_sized};
use crate::Dice;

/// The offset of the bytes that the checksum covers. The checksum comes just before them.
const CHECKED: usize = 24;
/// The offset of the sections, which follow the content hash.
const SECTIONS: usize = CHECKED + 8;

pub fn mutate(file: &mut Vec<u8>, dice: &mut Dice) {
    let Some(mut rest) = file.get(SECTIONS..) else { return };
    let mut sections: Vec<_> = std::iter::from_fn(|| take_sized::<8>(&mut rest).map(<[u8]>::to_vec)).collect();
    let index = dice.below(sections.len());
    let Some(section) = sections.get_mut(index) else { return };
    match dice.below(12) {
        0 => resize(section, dice.pick(&[1, 4, 8, 12, 16, 20, 24, 32]), dice.one_in(2)),
        1 => section.truncate(dice.below(section.len() / 4) * 4),
        _ => change_element(section, dice.pick(&[1, 4, 4, 4, 8]), dice),
    }
    file.truncate(SECTIONS);
    sections.iter().for_each(|section| put_sized::<8>(file, section));
}

/// The file with a checksum that matches, as anyone can forge it.
pub fn resealed(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    if let Some(body) = file.get(CHECKED..) {
        let checksum = hash_bytes(body);
        file[CHECKED - 8..CHECKED].copy_from_slice(&checksum.to_le_bytes());
    }
    file
}
