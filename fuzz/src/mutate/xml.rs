//! Changes to one attribute or text of a workbook's XML, which leave it well formed.

use crate::Dice;

const VALUES: [&str; 20] = [
    "",
    "0",
    "1",
    "-1",
    "60",
    "4294967295",
    "99999999999999999999",
    "1e308",
    "NaN",
    "A0",
    "A1",
    "XFD1048576",
    "ZZZZZZZZ1",
    "s",
    "b",
    "e",
    "d",
    "#N/A",
    "&#10;",
    "_x001F_",
];

pub fn mutate(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let starts: Vec<usize> = (0..=bytes.len())
        .filter(|&at| [&b"=\""[..], b"<v>", b"<t>"].iter().any(|opening| bytes[..at].ends_with(opening)))
        .collect();
    let Some(&start) = starts.get(dice.below(starts.len())) else { return };
    let length = bytes[start..].iter().take_while(|byte| !b"\"<".contains(byte)).count();
    bytes.splice(start..start + length, dice.pick(&VALUES).bytes());
}
