//! Changes to arrays of little-endian numbers.

use crate::Dice;

/// Changes a number at any offset, most often in the header.
pub fn change_number(bytes: &mut [u8], dice: &mut Dice) {
    let reach = if dice.one_in(2) { bytes.len().min(70) } else { bytes.len() };
    let (start, width) = (dice.below(reach), dice.pick(&[1, 1, 2, 4]));
    if let Some(element) = bytes.get_mut(start..start + width) {
        change_element(element, width, dice);
    }
}

/// Changes one element of an array, or swaps it with another.
pub fn change_element(array: &mut [u8], width: usize, dice: &mut Dice) {
    let count = array.len() / width;
    if count == 0 {
        return;
    }
    let [one, other] = [(); 2].map(|()| dice.below(count) * width);
    match dice.below(if count > 1 { 6 } else { 1 }) {
        4 => array.copy_within(other..other + width, one),
        5 => (0..width).for_each(|byte| array.swap(one + byte, other + byte)),
        _ => {
            let mut old = [0; 8];
            old[..width].copy_from_slice(&array[one..one + width]);
            let new = dice.odd_number(u64::from_le_bytes(old), width);
            array[one..one + width].copy_from_slice(&new.to_le_bytes()[..width]);
        }
    }
}

/// Drops the last `size` bytes, or repeats them.
pub fn resize(array: &mut Vec<u8>, size: usize, grow: bool) {
    let last = array.len().saturating_sub(size);
    match grow {
        true if array.len() < size => array.resize(size, 0),
        true => array.extend_from_within(last..),
        false => array.truncate(last),
    }
}

/// Takes a piece that stands behind its length, which has `N` bytes.
pub fn take_sized<'a, const N: usize>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut length = [0; 8];
    length[..N].copy_from_slice(rest.split_off(..N)?);
    rest.split_off(..usize::try_from(u64::from_le_bytes(length)).ok()?)
}

/// The reverse of [`take_sized`].
pub fn put_sized<const N: usize>(out: &mut Vec<u8>, piece: &[u8]) {
    out.extend_from_slice(&(piece.len() as u64).to_le_bytes()[..N]);
    out.extend_from_slice(piece);
}
