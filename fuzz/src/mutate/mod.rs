//! Changes that keep enough of an input's form for it to get past the first check.

pub mod bytes;
pub mod json;
mod rules;
pub mod sections;
pub mod sheet;
pub mod state;
mod xml;

use crate::{Dice, bundle};

/// Texts that readers get wrong.
const ODD_TEXTS: [&str; 28] = [
    "", " ", "$", "$$x", ".", "a.b", "a[0]", "0", "-1", "1e400", "É", "E\u{301}", "ß", "İ", "\u{0}", "\u{FEFF}", "𝒳",
    "\n", "\"", "*/", "\\", "{year}", "%s", "class", "#N/A", "#FFF", "a|b", "NaN",
];

/// Numbers at the edges of the types that they are read into.
const ODD_NUMBERS: [&str; 26] = [
    "0",
    "-0.0",
    "1",
    "-1",
    "2",
    "3",
    "0.5",
    "255",
    "256",
    "1000",
    "65535",
    "65536",
    "2147483647",
    "-2147483648",
    "2147483647.9999999999",
    "4294967295",
    "4294967296",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
    "1e-10",
    "3.4e38",
    "-3.5e38",
    "1.7e308",
    "5e-324",
];

/// Changes one file of a bundle, as its extension suggests, or copies or drops one.
pub fn bundle(input: &mut Vec<u8>, dice: &mut Dice) {
    let mut files = bundle::split(input);
    if files.is_empty() {
        return;
    }
    let index = dice.below(files.len());
    let file = &mut files[index];
    match (dice.below(40), file.name.rsplit('.').next()) {
        (0, _) => _ = files.remove(index),
        (1, _) => {
            let mut copy = file.clone();
            copy.name.insert_str(0, dice.pick(&["mod/", "last/", "base/z"]));
            files.push(copy);
        }
        (_, Some("csv" | "tsv")) => sheet::mutate(&mut file.bytes, dice),
        (_, Some("png" | "bmp")) => bytes::change_number(&mut file.bytes, dice),
        (_, Some("rules")) => rules::mutate(&mut file.bytes, dice),
        (_, Some("xml" | "rels")) => xml::mutate(&mut file.bytes, dice),
        _ => json::mutate(&mut file.bytes, dice),
    }
    *input = bundle::join(&files);
}
