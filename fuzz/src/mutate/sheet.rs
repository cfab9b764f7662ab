//! Changes to a CSV text by rows and cells.

use super::{ODD_NUMBERS, ODD_TEXTS};
use crate::Dice;

const CELLS: [&str; 24] = [
    "$key",
    "$concepts",
    "$inherits",
    "$abstract",
    "$renamedFrom",
    "Attack.Element",
    "Attack.Bonus.Wall",
    "Attack.Arc.Low",
    "Attack.Arc",
    "Attack",
    "Levy.Unit",
    "$Tower.Attack",
    "null",
    "true",
    "[1]",
    "{}",
    "1,5",
    "1.234,5",
    "50%",
    "1 000",
    "kind",
    "sea",
    "impassable",
    "\"a\nb\"",
];

pub fn mutate(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    let separators = [",", ";", "\t"];
    let mut separator = separators.into_iter().max_by_key(|&it| text.matches(it).count()).unwrap_or(",");
    let mut rows: Vec<Vec<&str>> = text.split('\n').map(|row| row.split(separator).collect()).collect();
    let [row, other_row] = [(); 2].map(|()| dice.below(rows.len()));
    let column = dice.below(rows[row].len());
    let cell = match dice.below(5) {
        0 => dice.pick(&ODD_TEXTS),
        1 => dice.pick(&ODD_NUMBERS),
        2 => dice.pick(&CELLS),
        3 => dice.pick(&rows[other_row]),
        _ => rows[other_row].get(column).copied().unwrap_or_default(),
    };
    match dice.below(16) {
        0 => _ = rows.remove(row),
        1 | 2 => rows.insert(other_row, rows[row].clone()),
        3 => rows.iter_mut().filter(|cells| cells.len() > column).for_each(|cells| _ = cells.remove(column)),
        4 => rows.iter_mut().for_each(|cells| cells.push(cells.get(column).copied().unwrap_or_default())),
        5 => rows[row].insert(column, cell),
        6 => separator = dice.pick(&separators),
        _ => rows[row][column] = cell,
    }
    *bytes = rows.iter().map(|cells| cells.join(separator)).collect::<Vec<_>>().join("\n").into_bytes();
}
