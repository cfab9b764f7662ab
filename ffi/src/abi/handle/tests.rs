use std::cell::Cell;

use keel_core::table::{Shared, Store, Table};

use super::*;
use crate::abi::status::*;

fn status<T: Object>(registry: &Registry<T>, handle: u64) -> KeelStatus {
    registry.with(handle, |_| Ok(()))
}

#[test]
fn a_reused_slot_does_not_revive_its_old_handle() {
    static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF0, "number");
    let handles: Vec<_> = (0..100).map(|number| NUMBERS.insert(Arc::new(number)).unwrap()).collect();
    assert!(handles.iter().map(|&handle| **NUMBERS.get(handle).unwrap()).eq(0..100));
    assert_eq!([NUMBERS.destroy(handles[70]), NUMBERS.destroy(handles[70])], [KEEL_OK, KEEL_ERROR_STALE_HANDLE]);
    let reused = NUMBERS.insert(Arc::new(7)).unwrap();
    assert_eq!(locate(reused), locate(handles[70]));
    assert_eq!([status(&NUMBERS, reused), status(&NUMBERS, handles[70])], [KEEL_OK, KEEL_ERROR_STALE_HANDLE]);
    assert_eq!(status(&NUMBERS, u64::MAX), KEEL_ERROR_WRONG_HANDLE_KIND);
}

#[test]
fn a_panic_poisons_only_its_object() {
    static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF1, "number");
    let [hit, other] = [1, 2].map(|number| NUMBERS.insert(Arc::new(number)).unwrap());
    assert_eq!(NUMBERS.with(hit, |_| NUMBERS.get(other).map(|_held| panic!("planted"))), KEEL_ERROR_PANIC);
    assert_eq!([status(&NUMBERS, hit), status(&NUMBERS, other)], [KEEL_ERROR_POISONED, KEEL_OK]);
    assert_eq!(NUMBERS.destroy(hit), KEEL_OK);
}

#[test]
fn an_object_outlives_a_destroy_during_a_call_and_no_longer() {
    static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF2, "number");
    let number = Arc::new(1);
    let handle = NUMBERS.insert(number.clone()).unwrap();
    let held = NUMBERS.get(handle).unwrap();
    assert_eq!((NUMBERS.destroy(handle), Arc::strong_count(&number)), (KEEL_OK, 2));
    drop(held);
    assert_eq!(Arc::strong_count(&number), 1);
}

#[test]
fn a_recent_object_answers_as_a_lookup_does_and_is_let_go_at_the_next_read() {
    static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF4, "number");
    thread_local!(static RECENT: Recent<Arc<u32>> = const { Cell::new(None) });
    let read = |handle| {
        let mut seen = 0;
        let status = NUMBERS.with_recent(&RECENT, handle, |number| {
            seen = **number;
            Ok(())
        });
        (status, seen)
    };
    let number = Arc::new(1);
    let [one, two] = [number.clone(), Arc::new(2)].map(|number| NUMBERS.insert(number).unwrap());
    assert_eq!([one, one, two, one].map(read), [1, 1, 2, 1].map(|number| (KEEL_OK, number)));
    assert_eq!(std::thread::spawn(move || NUMBERS.destroy(one)).join().unwrap(), KEEL_OK);
    assert_eq!((read(one), Arc::strong_count(&number)), ((KEEL_ERROR_STALE_HANDLE, 0), 1));
    assert_eq!(NUMBERS.with_recent(&RECENT, two, |_| panic!("planted")), KEEL_ERROR_PANIC);
    assert_eq!([read(two).0, status(&NUMBERS, two)], [KEEL_ERROR_POISONED; 2]);
}

#[test]
fn an_adopted_part_is_freed_when_its_world_ends() {
    static PARTS: Registry<Shared<Table>> = Registry::new(0xF3, "part");
    let (store, part) = (Store::new(None), Shared::new(Table::default()));
    let handle = PARTS.insert(part.clone()).unwrap();
    store.adopt("part", &part).unwrap();
    assert_eq!(PARTS.destroy(handle), KEEL_ERROR_WRONG_STATE);
    drop(store);
    assert_eq!(status(&PARTS, handle), KEEL_ERROR_STALE_HANDLE);
    sweep_ended();
    assert!(PARTS.slot(handle).unwrap().load().is_none());
}
