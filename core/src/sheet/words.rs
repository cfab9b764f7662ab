//! The words that spreadsheets write by themselves.

use crate::base::names::same;

/// The words for true and false, in each language that spreadsheets translate them into.
const TRUTHS: [[&str; 2]; 18] = [
    ["TRUE", "FALSE"],
    ["WAHR", "FALSCH"],
    ["VRAI", "FAUX"],
    ["VERDADERO", "FALSO"],
    ["VERDADEIRO", "FALSO"],
    ["VERO", "FALSO"],
    ["WAAR", "ONWAAR"],
    ["PRAWDA", "FAŁSZ"],
    ["PRAVDA", "NEPRAVDA"],
    ["SANT", "FALSKT"],
    ["SAND", "FALSK"],
    ["SANN", "USANN"],
    ["TOSI", "EPÄTOSI"],
    ["IGAZ", "HAMIS"],
    ["DOĞRU", "YANLIŞ"],
    ["ИСТИНА", "ЛОЖЬ"],
    ["ІСТИНА", "ХИБНІСТЬ"],
    ["ΑΛΗΘΕΣ", "ΨΕΥΔΕΣ"],
];

/// What a spreadsheet's word for true or false says, in any letter case.
pub fn truth(cell: &str) -> Option<bool> {
    const LONGEST: usize = 24;
    let words = TRUTHS.iter().filter(|_| cell.len() <= LONGEST).flat_map(|&[yes, no]| [(yes, true), (no, false)]);
    // Folding a word that is not ASCII is slow, and it can only match such a cell.
    words.filter(|(word, _)| word.is_ascii() == cell.is_ascii()).find(|(word, _)| same(word, cell)).map(|found| found.1)
}

/// Whether a spreadsheet wrote this in place of a formula's result, as `#N/A` or `#DIV/0!`, in any language.
pub fn is_failed_formula(cell: &str) -> bool {
    // LibreOffice writes `Err:502`.
    let is_numbered = || cell.strip_prefix("Err:").is_some_and(|code| code.len() == 3 && code.parse::<u16>().is_ok());
    let Some(word) = cell.strip_prefix('#') else { return is_numbered() };
    let is_shouted = |word: &str| word.chars().all(|letter| letter.is_uppercase() || "/0¡¿".contains(letter));
    ["N/A", "NV", "N/D", "Н/Д", "N/B", "I/T", "YOK", "HIÁNYZIK", "Δ/Υ"].contains(&word)
        || word.strip_suffix(['!', '?']).is_some_and(|it| it.len() > 2 && is_shouted(it))
}

/// A cell up to its `#`, unless it is a failed formula.
pub fn without_comment(cell: &str) -> &str {
    if is_failed_formula(cell) { cell } else { cell.split('#').next().unwrap_or_default().trim_end() }
}
