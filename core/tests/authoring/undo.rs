//! The undo history.

use keel_core::authoring::UndoHistory;
use keel_core::base::ErrorKind::*;
use proptest::prelude::*;

use crate::{assert_refused, seeded};

#[test]
fn a_refused_call_changes_nothing() {
    let mut history = UndoHistory::new(0, 10);
    assert_refused(history.undo(), WrongState, "nothing to undo");
    assert!(history.push(b"1").unwrap() && history.push(b"2 // two").unwrap());
    assert_refused(history.redo(), WrongState, "nothing to redo");
    assert_eq!(history.undo().unwrap(), b"1");
    assert_refused(history.push(b"[1"), BadData, "the snapshot:1:3");
    assert_refused(history.push(b"12345678901"), LimitExceeded, "11 bytes");
    assert_eq!(history.redo().unwrap(), b"2 // two");
    history.clear();
    assert_eq!((history.current(), history.bytes()), (None, 0));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_behaves_as_a_bounded_list_with_a_cursor(calls in prop::collection::vec((0..4, 1..6usize), 0..60)) {
        let (mut history, mut list, mut cursor) = (UndoHistory::new(4, 14), Vec::<Vec<u8>>::new(), 0);
        for (call, length) in calls {
            let snapshot = vec![b'7'; length];
            match call {
                0 if history.undo().is_ok() => cursor -= 1,
                1 if history.redo().is_ok() => cursor += 1,
                0 => prop_assert_eq!(cursor, 0),
                1 => prop_assert!(cursor + 1 >= list.len()),
                _ if history.push(&snapshot).unwrap() => {
                    list.truncate(cursor + 1);
                    prop_assert_ne!(list.last(), Some(&snapshot));
                    list.push(snapshot);
                    while list.len() > 5 || list.concat().len() > 14 {
                        list.remove(0);
                    }
                    cursor = list.len() - 1;
                }
                _ => prop_assert_eq!(&list[cursor], &snapshot),
            }
            prop_assert_eq!(history.current(), list.get(cursor).map(Vec::as_slice));
            let counts = (history.undo_count(), history.redo_count(), history.bytes());
            prop_assert_eq!(counts, (cursor, list.len().saturating_sub(cursor + 1), list.concat().len()));
        }
    }
}
