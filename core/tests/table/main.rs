//! Tables against a plain model, and through saves.

mod arithmetic;
mod collections;
mod keyed;
mod links;
mod model;
mod patches;
mod threads;
mod tracked;

use std::collections::BTreeMap;

use keel_core::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use keel_core::base::hash::Hasher;
use keel_core::base::{ErrorKind, Random};
use keel_core::table::{
    ColumnId, ColumnOptions, ColumnType, ItemOptions, Operand, Operation, Shared, Store, Table, TableRef,
};

fn table(rows: usize) -> TableRef {
    let table = TableRef::new(Shared::new(Table::default()));
    table.add_rows(rows).unwrap();
    table
}

fn state(table: &TableRef) -> Vec<u8> {
    let mut bytes = Vec::new();
    table.own().unwrap().read().write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

fn restore(table: &TableRef, state: &[u8]) -> Vec<String> {
    let mut losses = Losses::default();
    table.own().unwrap().write().unwrap().read_state(StateReader::new(state), &mut losses).unwrap();
    losses.0
}

fn adopted(store: &Store, name: &str, rows: usize) -> TableRef {
    let table = table(rows);
    store.adopt(name, table.own().unwrap()).unwrap();
    table
}

fn link(target: &TableRef) -> ItemOptions<'_> {
    ItemOptions { scalar: Some(ColumnType::Link), table: Some(target), concept: None }
}

fn of_type(scalar: ColumnType) -> ItemOptions<'static> {
    ItemOptions { scalar: Some(scalar), ..Default::default() }
}

fn holding(column_type: ColumnType, item: ItemOptions<'_>) -> ColumnOptions<'_> {
    ColumnOptions { item, ..ColumnOptions::new(column_type) }
}

fn put(table: &TableRef, column: ColumnId, cells: &[i64]) {
    table.write(column, None, cells.into()).unwrap();
}

fn ids(table: &TableRef) -> Vec<u32> {
    table.inspect(|table| Ok(table.ids().to_vec())).unwrap()
}

fn column(table: &TableRef, column: ColumnId) -> Vec<i64> {
    integers(table, column, &ids(table))
}

fn items(table: &TableRef, column: ColumnId, row: u32) -> Vec<i64> {
    let read = table.read_with(|reader| {
        let mut items = vec![0i64; reader.item_count(column, row).unwrap()];
        reader.read_items(column, row, items.as_mut_slice().into()).map(|_| items)
    });
    read.unwrap().unwrap()
}

fn entries(table: &TableRef, column: ColumnId, row: u32) -> Vec<(i64, i64)> {
    let [mut keys, mut values] = [(); 2].map(|()| items(table, column, row));
    let read =
        table.read_with(|reader| reader.read_entries(column, row, (&mut keys[..]).into(), (&mut values[..]).into()));
    read.unwrap().unwrap();
    keys.into_iter().zip(values).collect()
}

fn text(table: &TableRef, column: ColumnId, row: u32) -> String {
    table.read_with(|reader| reader.text(column, row).unwrap().to_owned()).unwrap()
}

fn file_of(store: &Store) -> Vec<u8> {
    let mut bytes = Vec::new();
    store.read().write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

fn snapshot_of(store: &Store) -> Snapshot {
    let mut snapshot = Snapshot::default();
    store.read().write_state(&mut StateWriter::to_snapshot(&mut snapshot));
    snapshot
}

fn hash_of(store: &Store) -> u64 {
    let mut hasher = Hasher::new();
    store.read().write_state(&mut StateWriter::to_hash(&mut hasher));
    hasher.digest()
}

/// Loads a file or a snapshot of a store of tables.
fn load(store: &Store, state: StateReader<'_>) -> Losses {
    let parts = || state.fields().map(|field| field.and_then(|field| Ok((field.name, "table", field.group()?))));
    let mut losses = Losses::default();
    if !state.is_snapshot() {
        store.try_load(parts(), &mut losses).unwrap();
    }
    store.load(parts(), state.is_snapshot()).unwrap();
    losses
}

#[track_caller]
fn refused<T>(result: keel_core::base::Result<T>, kind: ErrorKind, words: &str) {
    let refusal = result.err().expect("it should be refused");
    assert!(refusal.kind() == kind && refusal.message().contains(words), "{refusal:?}");
}

fn integers(table: &TableRef, column: ColumnId, rows: &[u32]) -> Vec<i64> {
    let mut cells = vec![0i64; rows.len()];
    table.read(column, Some(rows), cells.as_mut_slice().into()).unwrap();
    cells
}

#[test]
fn rows_follow_a_map_through_churn_and_rollbacks() {
    let (table, mut random) = (table(0), Random::new(3));
    let column = table.add_column("Value", ColumnType::Int64).unwrap();
    let mut model = BTreeMap::<u32, i64>::new();
    let mut kept = (state(&table), model.clone());
    for round in 0..120 {
        let ids: Vec<u32> = table.add_rows(random.below(600) as usize).unwrap().collect();
        let values: Vec<i64> = ids.iter().map(|_| random.next_u64() as i64).collect();
        table.write(column, Some(&ids), values.as_slice().into()).unwrap();
        model.extend(ids.into_iter().zip(values));
        let gone: Vec<u32> = model.keys().copied().filter(|_| random.below(2) == 0).collect();
        table.remove_rows(&gone).unwrap();
        model.retain(|id, _| gone.binary_search(id).is_err());
        if round % 7 == 0 {
            kept = (state(&table), model.clone());
        } else if round % 11 == 0 {
            restore(&table, &kept.0);
            model = kept.1.clone();
            assert_eq!(state(&table), kept.0);
        }
        let (ids, values): (Vec<u32>, Vec<i64>) = model.iter().unzip();
        assert_eq!(integers(&table, column, &ids), values);
        assert!(
            gone.iter()
                .all(|id| table.inspect(|table| Ok(table.index_of(*id).is_some())) == Ok(model.contains_key(id)))
        );
    }
}

#[test]
fn columns_load_by_name_and_keep_their_ids() {
    let (old, new) = (table(1), table(3));
    for (name, column_type) in [("Gold", ColumnType::Int32), ("Age", ColumnType::Int64), ("Rank", ColumnType::Fixed)] {
        old.write(old.add_column(name, column_type).unwrap(), None, [7i32].as_slice().into()).unwrap();
    }
    let [added, rank, gold] = ["Added", "Rank", "Gold"].map(|name| new.add_column(name, ColumnType::Int32).unwrap());
    new.write(added, None, [1i32, 2, 3].as_slice().into()).unwrap();
    assert_eq!(restore(&new, &state(&old)), ["column of fixed point `Rank`"]);
    let age = new.inspect(|table| table.find_column("age")).unwrap();
    assert_eq!([gold, age, added, rank].map(|column| integers(&new, column, &[1])[0]), [7, 7, 1, 0]);
}

#[test]
fn the_state_ignores_the_order_of_declaration_and_columns_added_after_a_snapshot() {
    let (first, second) = (table(2), table(2));
    for (table, names) in [(&first, ["b", "A"]), (&second, ["A", "b"])] {
        names.iter().for_each(|name| assert!(table.add_column(name, ColumnType::Row).is_ok()));
    }
    let later = first.add_column("Later", ColumnType::Signal).unwrap();
    let snapshot = StateWriter::lone_snapshot(|out| second.own().unwrap().read().write_state(out));
    first.own().unwrap().write().unwrap().read_state(snapshot.reader(), &mut Losses::default()).unwrap();
    assert_eq!(state(&first), state(&second));
    first.write(later, None, [f32::from_bits(0xFFC0_0001), 0.0].as_slice().into()).unwrap();
    assert_ne!(state(&first), state(&second));
    assert_eq!(first.inspect(|table| Ok(table.signals(later)?[0].to_bits())), Ok(0x7FC0_0000));
}

#[test]
fn a_state_with_any_byte_changed_is_refused_or_sound() {
    let source = table(3);
    source.add_column("Gold", ColumnType::Int32).unwrap();
    let mut refusals = 0;
    for at in 0..state(&source).len() {
        let (mut bytes, mut table) = (state(&source), Table::default());
        bytes[at] ^= 3;
        match table.read_state(StateReader::new(&bytes), &mut Losses::default()) {
            Err(refusal) => refusals += usize::from(refusal.kind() == ErrorKind::Corrupt),
            Ok(()) => {
                let ids = table.ids().to_vec();
                table.remove_rows(&ids, |_| {}).unwrap();
            }
        }
    }
    assert!(refusals > 50);
}

#[test]
fn a_column_of_ids_is_filled_with_any_id_and_nothing_else() {
    let table = table(2);
    for kind in [ColumnType::Being, ColumnType::Row] {
        let column = table.add_column(&kind.to_string(), kind).unwrap();
        let apply = |operation, id| table.compute(column, operation, Operand::Int(id), Operand::Int(0));
        apply(Operation::Copy, u32::MAX.into()).unwrap();
        for (operation, id) in [(Operation::Copy, -1), (Operation::Copy, 1 << 32), (Operation::Add, 1)] {
            assert!(apply(operation, id).is_err(), "{operation:?} {id}");
        }
        assert_eq!(integers(&table, column, &[1, 2]), [i64::from(u32::MAX); 2]);
    }
}

#[test]
fn a_gather_from_its_own_target_sees_the_old_cells() {
    let table = table(600);
    let [next, value] =
        [ColumnType::Row, ColumnType::Int32].map(|kind| table.add_column(&kind.to_string(), kind).unwrap());
    let (up, down): (Vec<u32>, Vec<u32>) = (1..=600).map(|id| (id, 601 - id)).unzip();
    table.write(next, None, down.as_slice().into()).unwrap();
    table.write(value, None, up.as_slice().into()).unwrap();
    table.gather(value, next, &table, value).unwrap();
    assert!(integers(&table, value, &up).into_iter().eq((1..=600).rev()));
}

#[test]
fn opposite_operations_on_two_threads_do_not_deadlock() {
    let tables = [table(1), table(1)];
    let columns = tables.each_ref().map(|table| table.add_column("Row", ColumnType::Int32).unwrap());
    tables.iter().for_each(|table| table.write(columns[0], None, [1i32].as_slice().into()).unwrap());
    std::thread::scope(|scope| {
        for (to, from) in [(&tables[0], &tables[1]), (&tables[1], &tables[0])] {
            scope.spawn(move || {
                (0..3000).for_each(|_| to.sum_by(columns[0], from, columns[1], Operand::Int(1)).unwrap())
            });
        }
    });
    assert_eq!(integers(&tables[0], columns[0], &[1]), [1]);
}
