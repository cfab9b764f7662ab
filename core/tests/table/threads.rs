//! One lock: loans, loads and views beside other threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;

use ErrorKind::*;
use keel_core::table::Membership;

use super::*;

#[test]
fn a_borrower_writes_other_parts_but_not_its_own() {
    let store = Store::new(None);
    let (map, armies) = (adopted(&store, "map", 1), adopted(&store, "armies", 1));
    let lent = map.own().unwrap().lend();
    refused(map.add_rows(1), Busy, "cost callback");
    armies.add_rows(1).unwrap();
    drop(lent);
    assert_eq!([map.add_rows(1), armies.add_rows(1)], [Ok(2..3), Ok(3..4)]);
}

#[test]
fn another_thread_gets_its_turn_even_if_the_borrower_waits_for_it() {
    let map = table(1);
    let lent = map.own().unwrap().lend();
    std::thread::scope(|scope| scope.spawn(|| map.add_rows(1).unwrap()).join().unwrap());
    assert_eq!((lent.ids(), ids(&map)), (&[1][..], vec![1, 2]));
}

#[test]
fn a_view_never_shows_half_a_tick_or_half_a_load() {
    let (store, done) = (Store::new(None), AtomicBool::new(false));
    let tables = ["a", "b"].map(|name| adopted(&store, name, 500));
    let gold = tables.each_ref().map(|table| table.add_column("gold", ColumnType::Int64).unwrap())[0];
    let (start, source, (seen, looks)) = (snapshot_of(&store), store.view_source(), channel());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut view = source.view().unwrap();
            let [a, b] = ["a", "b"].map(|name| TableRef::new(view.part(name).unwrap()));
            while !done.load(Ordering::Relaxed) {
                view.update().unwrap();
                seen.send(column(&a, gold) == column(&b, gold)).unwrap();
            }
        });
        let mut whole = Vec::new();
        for tick in 1.. {
            store.begin_tick();
            for table in &tables {
                table.write(gold, Some(&[tick as u32 % 500 + 1]), [tick][..].into()).unwrap();
                std::thread::yield_now();
            }
            store.settle(tick);
            if tick % 7 == 0 {
                load(&store, start.reader());
            }
            whole.extend(looks.try_iter());
            if whole.len() > 200 {
                break;
            }
        }
        done.store(true, Ordering::Relaxed);
        assert!(whole.iter().all(|&is_whole| is_whole));
    });
}

#[test]
fn a_view_is_read_only_and_follows_parts_and_columns() {
    let store = Store::new(None);
    let towns = adopted(&store, "towns", 1);
    store.begin_tick();
    refused(store.view_source().view(), Busy, "first view");
    store.settle(1);
    let mut view = store.view_source().view().unwrap();
    let viewed = TableRef::new(view.part("towns").unwrap());
    refused(viewed.add_rows(1), WrongState, "only be read");

    let [_, age] = ["size", "age"].map(|name| towns.add_column(name, ColumnType::Int32).unwrap());
    put(&towns, age, &[4]);
    adopted(&store, "ports", 2);
    view.update().unwrap();
    let ports = view.part::<Table>("ports").unwrap();
    assert_eq!((column(&viewed, age), ports.read().ids().len()), (vec![4], 2));
    store.release("ports");
    assert_eq!((view.update(), ports.membership()), (Ok(1), Membership::Ended));
    drop(store);
    refused(view.update(), WrongState, "destroyed");
    assert_eq!(column(&viewed, age), [4]);
}

#[test]
fn only_a_panic_while_writing_poisons() {
    let part = Shared::new(Table::default());
    let fails = |work: &dyn Fn()| std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err();
    assert!(fails(&|| assert_eq!(part.read().ids().len(), 2)) && !part.is_poisoned());
    assert!(fails(&|| assert_eq!(part.write().unwrap().ids().len(), 2)) && part.is_poisoned());
}
