//! The editors' view of a file, which keeps its text.

use keel_core::authoring::document::{Document, JsonPath};
use keel_core::authoring::json::{Json, Keys};
use keel_core::authoring::machine::{MachineEditor, Transition, machines_in};
use keel_core::base::{NamedBytes, Result};

use super::verdict;
use crate::Dice;

pub fn run(file: &NamedBytes, dice: &mut Dice) {
    let keys = dice.pick(&[Keys::Names, Keys::Names, Keys::Exact]);
    let open = |bytes: &[u8]| verdict(|found| Document::open(&file.name, bytes, keys, found));
    let Some(mut document) = open(&file.bytes) else { return };
    assert!(document.to_bytes() == file.bytes, "opening changed the file");
    for _ in 0..2 {
        let before = document.text();
        let edited = if dice.one_in(2) { edit_value(&mut document, dice) } else { edit_machine(&mut document, dice) };
        assert!(edited.is_ok() || document.text() == before, "a refused edit changed the file: {edited:?}");
    }
    let reopened = open(&document.to_bytes()).unwrap_or_else(|| panic!("an edit broke:\n{}", document.text()));
    assert_eq!(reopened.get(&JsonPath::default()), document.get(&JsonPath::default()));
}

fn any_path(document: &Document, dice: &mut Dice) -> JsonPath {
    let mut path = JsonPath::default();
    while let Some(view) = document.view(&path).filter(|_| !dice.one_in(5)) {
        let index = dice.below(view.entries().len());
        let Some((key, _)) = view.entries().nth(index) else { break };
        path = if view.is_list() { path.index(index) } else { path.key(key) };
    }
    path
}

fn edit_value(document: &mut Document, dice: &mut Dice) -> Result<()> {
    let [path, other] = [(); 2].map(|()| any_path(document, dice));
    let value = document.get(&other).unwrap_or(Json::Null);
    document.place(&path);
    match dice.below(6) {
        0 => document.set(&path, &value),
        1 => document.set(&path.key("New"), &value),
        2 => document.insert(&path, dice.below(3), &value),
        3 => document.remove(&path),
        4 => document.rename(&path, "Renamed"),
        _ => document.move_entry(&path, &other, dice.below(3)),
    }
}

fn edit_machine(document: &mut Document, dice: &mut Dice) -> Result<()> {
    let Some(being) = machines_in(document).pop() else { return Ok(()) };
    let mut editor = MachineEditor::open(document, &being)?;
    let names: Vec<_> = editor.states().into_iter().map(|state| state.name).chain(["New".to_owned()]).collect();
    let [state, other] = [(); 2].map(|()| dice.pick(&names));
    editor.transitions(Some(&state)).or_else(|_| editor.transitions(None))?;
    match dice.below(8) {
        0 => editor.add_state("New", Some(&state)),
        1 => editor.remove_state(&state),
        2 => editor.rename_state(&state, "New"),
        3 => editor.set_parent(&state, Some(&other)),
        4 => editor.set_initial(&state, Some(&other)),
        5 => editor.add_transition(Some(&state), &Transition::to(&other)).map(drop),
        6 => editor.set_transition(Some(&state), 0, &Transition::to(&other)),
        _ => editor.move_transition((Some(&state), 0), (None, 0)),
    }
}
