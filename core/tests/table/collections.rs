//! Text, lists, maps and bools: what they refuse, and what the model does not try.

use ErrorKind::*;
use keel_core::base::Fixed;
use keel_core::table::{FirstValue, LONGEST_TEXT, ListEdit, MOST_ITEMS, MapEdit, Operation, Selection};

use super::*;

const ALL: Selection<'static> = Selection { ids: None, skip_gone: false };

fn map_of(value: ColumnType) -> ColumnOptions<'static> {
    ColumnOptions { key: of_type(ColumnType::Int64), ..holding(ColumnType::Map, of_type(value)) }
}

#[test]
fn a_map_keeps_its_keys_in_order_and_holds_no_zero() {
    let table = table(1);
    let stock = table.declare_column("stock", &map_of(ColumnType::Int32)).unwrap();
    let edit = |edit, keys: &[i64], values: &[i64]| table.edit_map(stock, ALL, edit, keys.into(), values.into());
    edit(MapEdit::Replace, &[9, -2, 9, 4], &[1, 2, 3, 0]).unwrap();
    assert_eq!(entries(&table, stock, 1), [(-2, 2), (9, 3)]);
    edit(MapEdit::Add, &[9, -2, 5], &[i32::MAX.into(), -2, 1]).unwrap();
    assert_eq!(entries(&table, stock, 1), [(5, 1), (9, i32::MAX.into())]);
    refused(edit(MapEdit::Set, &[1, 2], &[1, 1 << 40]), Overflow, "at index 1");
    refused(edit(MapEdit::Set, &[1, 2], &[1]), InvalidArgument, "1 values were given for 2 keys");
    let mut found = [Fixed::ONE; 2];
    table.read_with(|reader| reader.look_up(stock, 1, [1, 5][..].into(), (&mut found[..]).into())).unwrap().unwrap();
    assert_eq!(found, [Fixed::ZERO, Fixed::ONE]);
}

#[test]
fn an_edit_of_many_items_equals_as_many_edits_of_one() {
    let (table, mut random) = (table(2), Random::new(2));
    let stock = table.declare_column("stock", &map_of(ColumnType::Int64)).unwrap();
    let route = table.declare_column("route", &holding(ColumnType::List, of_type(ColumnType::Int64))).unwrap();
    for round in 0..200 {
        let count = random.below(60);
        let [keys, values] =
            [40, 5].map(|bound| (0..count).map(|_| random.below(bound) as i64 - 2).collect::<Vec<_>>());
        let (map_edit, list_edit) = [(MapEdit::Add, ListEdit::Append), (MapEdit::Set, ListEdit::Remove)][round % 2];
        let edit = |row: u32, keys: &[i64], values: &[i64]| {
            table.edit_map(stock, Selection::of(Some(&[row])), map_edit, keys.into(), values.into()).unwrap();
            table.edit_list(route, Selection::of(Some(&[row])), list_edit, keys.into()).unwrap();
        };
        edit(1, &keys, &values);
        keys.iter().zip(&values).for_each(|(&key, &value)| edit(2, &[key], &[value]));
        assert_eq!(
            (entries(&table, stock, 1), items(&table, route, 1)),
            (entries(&table, stock, 2), items(&table, route, 2))
        );
    }
}

#[test]
fn every_row_starts_with_the_first_value() {
    let table = table(1);
    let first = FirstValue::Entries([3, 1][..].into(), [30, 10][..].into());
    let stock = table.declare_column("stock", &ColumnOptions { first, ..map_of(ColumnType::Int64) }).unwrap();
    let first = FirstValue::Values([1][..].into());
    let alive =
        table.declare_column("alive", &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Bool) }).unwrap();
    table.add_rows(1).unwrap();
    assert_eq!([1, 2].map(|row| entries(&table, stock, row)), [[(1, 10), (3, 30)]; 2]);
    assert_eq!(column(&table, alive), [1, 1]);
    refused(table.write(alive, None, [0, 2][..].into()), Overflow, "bools");
    refused(
        table.declare_column("name", &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Text) }),
        WrongType,
        "first value",
    );
}

#[test]
fn a_collection_is_no_number_and_has_limits() {
    let table = table(2);
    let (name, men) =
        (table.add_column("name", ColumnType::Text).unwrap(), table.add_column("men", ColumnType::Int64).unwrap());
    refused(table.write(name, None, [1, 2][..].into()), WrongType, "holds text");
    refused(table.read(name, None, (&mut [0i64; 2][..]).into()), WrongType, "holds text");
    refused(table.compute(men, Operation::Copy, Operand::Column(name), Operand::Int(0)), WrongType, "do not read");
    refused(table.compute(name, Operation::Copy, Operand::Int(1), Operand::Int(0)), WrongType, "do not write");
    refused(table.write_text(men, ALL, ""), WrongType, "not text");
    refused(table.write_text(name, ALL, &"x".repeat(LONGEST_TEXT + 1)), LimitExceeded, "1048576");
    refused(
        table.declare_column("names", &holding(ColumnType::List, of_type(ColumnType::Text))),
        InvalidArgument,
        "not text",
    );

    let route = table.declare_column("route", &holding(ColumnType::List, of_type(ColumnType::Bool))).unwrap();
    let half = vec![1u8; MOST_ITEMS / 2 + 1];
    refused(
        table.edit_list(route, Selection::of(Some(&[1, 1])), ListEdit::Append, half[..].into()),
        LimitExceeded,
        "1048576",
    );
    table.add_rows(2000).unwrap();
    refused(table.write_text(name, ALL, &"x".repeat(LONGEST_TEXT)), LimitExceeded, "1073741824");
    assert_eq!((text(&table, name, 1), items(&table, route, 1)), (String::new(), vec![]));
}

#[test]
fn a_saved_collection_with_any_byte_changed_is_refused_or_sound() {
    let source = table(2);
    let first = FirstValue::Text("é");
    source.declare_column("name", &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Text) }).unwrap();
    let opinion = source.declare_column("opinion", &ColumnOptions { key: link(&source), ..map_of(ColumnType::Bool) });
    source.edit_map(opinion.unwrap(), ALL, MapEdit::Set, [1, 2][..].into(), [1, 1][..].into()).unwrap();
    let mut loaded = 0;
    for (at, bits) in (0..state(&source).len()).flat_map(|at| [(at, 3), (at, 0x80)]) {
        let (mut bytes, table) = (state(&source), table(0));
        bytes[at] ^= bits;
        let read = table.own().unwrap().write().unwrap().read_state(StateReader::new(&bytes), &mut Losses::default());
        if read.is_ok() {
            table.add_rows(1).unwrap();
            table.remove_selected(ALL).unwrap();
            loaded += 1;
        }
    }
    assert!(loaded > 20 && loaded < state(&source).len());
}
