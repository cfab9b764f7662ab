//! Using what a reader accepted, as a game would, and checking what must hold of it.

pub mod calendar;
pub mod document;
pub mod knowledge;
pub mod machine;
pub mod map;
pub mod table;

use keel_core::base::codec::{Losses, State, StateReader, StateWriter};
use keel_core::base::{Diagnostics, ErrorKind, Result};

/// Checks that a reader refuses exactly when it names an error, and that each diagnostic can be shown.
pub fn verdict<T>(read: impl FnOnce(&mut Diagnostics) -> Result<T>) -> Option<T> {
    let mut diagnostics = Diagnostics::default();
    let result = read(&mut diagnostics);
    for found in diagnostics.as_slice() {
        assert!(found.place.excerpt.get(found.place.marked.clone()).is_some(), "{found:?} marks no text");
        assert!(found.to_string().contains(&found.message));
    }
    match &result {
        Ok(_) => assert_eq!(diagnostics.error_count(), 0, "{diagnostics:?}"),
        Err(cause) => assert!(diagnostics.error_count() > 0 || cause.kind() != ErrorKind::BadData, "{cause}"),
    }
    result.ok()
}

fn state_of(part: &impl State) -> Vec<u8> {
    let mut bytes = Vec::new();
    part.write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

/// Checks that `blank` reads what `part` writes with no loss, and then writes the same.
pub fn round_trip<T: State>(part: &T, mut blank: T) {
    let (state, mut losses) = (state_of(part), Losses::default());
    blank.read_state(StateReader::new(&state), &mut losses).expect("a part's own state should load");
    assert_eq!(losses, Losses::default());
    assert!(state_of(&blank) == state, "a state changed on its way through a load");
}
