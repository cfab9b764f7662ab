//! Files loaded into tables that a patch has changed.

use keel_core::base::Fixed;
use keel_core::table::{FirstValue, ListEdit, Selection};

use super::*;

#[test]
fn what_a_file_lacks_is_as_the_set_up_left_it_whatever_was_played_since() {
    let old = Store::new(None);
    adopted(&old, "towns", 4).remove_rows(&[1]).unwrap();
    let hashes = [false, true].map(|played| {
        let new = Store::new(None);
        let (towns, ports) = (adopted(&new, "towns", 3), adopted(&new, "ports", 1));
        let first = FirstValue::Values([5][..].into());
        let soil =
            towns.declare_column("soil", &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Int32) }).unwrap();
        put(&towns, soil, &[1, 2, 3]);
        if played {
            new.begin_tick();
            put(&towns, soil, &[9, 9, 9]);
            put(&towns, towns.add_column("late", ColumnType::Int32).unwrap(), &[9, 9, 9]);
            ports.add_rows(3).unwrap();
        }
        let losses = load(&new, StateReader::new(&file_of(&old)));
        assert_eq!((losses.0, losses.1), (vec![], vec!["column `soil` in `towns`".to_owned(), "table `ports`".into()]));
        assert_eq!((integers(&towns, soil, &[2, 3, 4]), ids(&ports)), (vec![2, 3, 5], vec![1]));
        hash_of(&new)
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_renamed_column_follows_its_former_name_and_a_wider_type_converts() {
    let (old, new) = (table(2), table(0));
    for (name, column_type, cells) in
        [("gold", ColumnType::Int32, [-3, 500]), ("huge", ColumnType::Int64, [1, 1 << 40])]
    {
        put(&old, old.add_column(name, column_type).unwrap(), &cells);
    }
    let route = old.declare_column("route", &holding(ColumnType::List, of_type(ColumnType::Int32))).unwrap();
    old.edit_list(route, Selection::default(), ListEdit::Append, [-1, 2][..].into()).unwrap();

    let treasury = ColumnOptions { former_names: &["coins", "GOLD"], ..ColumnOptions::new(ColumnType::Fixed) };
    let treasury = new.declare_column("treasury", &treasury).unwrap();
    let gold = new.add_column("gold", ColumnType::Int32).unwrap();
    new.add_column("huge", ColumnType::Fixed).unwrap();
    let route = new.declare_column("route", &holding(ColumnType::List, of_type(ColumnType::Int64))).unwrap();
    assert_eq!(restore(&new, &state(&old)), ["column of 64-bit integers `huge`"]);
    let mut cells = [Fixed::ZERO; 2];
    new.read(treasury, None, (&mut cells[..]).into()).unwrap();
    assert_eq!(
        (cells, column(&new, gold), items(&new, route, 2)),
        ([-3, 500].map(Fixed::from_int), vec![0, 0], vec![-1, 2])
    );
}

#[test]
fn a_plain_id_becomes_a_link_and_one_that_dangles_is_a_loss() {
    let (old, new) = (Store::new(None), Store::new(None));
    adopted(&old, "lords", 2);
    let armies = adopted(&old, "armies", 2);
    put(&armies, armies.add_column("lord", ColumnType::Row).unwrap(), &[2, 7]);
    let (lords, armies) = (adopted(&new, "lords", 0), adopted(&new, "armies", 0));
    let lord = armies.declare_column("lord", &holding(ColumnType::Link, link(&lords))).unwrap();
    let losses = load(&new, StateReader::new(&file_of(&old)));
    assert_eq!(
        (losses.0, column(&armies, lord)),
        (vec!["what 1 of the rows link to by column `lord` in `armies`".to_owned()], vec![2, 0])
    );
}

#[test]
fn a_column_that_is_declared_after_the_load_still_follows_its_former_name() {
    let (old, new) = (table(2), table(0));
    put(&old, old.add_column("days", ColumnType::Int32).unwrap(), &[40, 2]);
    restore(&new, &state(&old));
    let renamed = ColumnOptions { former_names: &["days"], ..ColumnOptions::new(ColumnType::Int64) };
    assert_eq!(column(&new, new.declare_column("length", &renamed).unwrap()), [40, 2]);
    // A column that the host has declared is its own.
    assert_eq!(column(&old, old.declare_column("length", &renamed).unwrap()), [0, 0]);
}

#[test]
fn a_link_that_only_the_set_up_wrote_is_no_loss_and_takes_no_saved_row() {
    let (old, new) = (Store::new(None), Store::new(None));
    adopted(&old, "lords", 2).remove_rows(&[2]).unwrap();
    adopted(&old, "armies", 2);
    let (lords, armies) = (adopted(&new, "lords", 2), adopted(&new, "armies", 2));
    let lord =
        armies.declare_column("lord", &ColumnOptions { cascade: true, ..holding(ColumnType::Link, link(&lords)) });
    put(&armies, lord.clone().unwrap(), &[1, 2]);
    assert!(load(&new, StateReader::new(&file_of(&old))).0.is_empty());
    assert_eq!(column(&armies, lord.unwrap()), [1, 0]);
}

#[test]
fn nothing_that_is_written_to_a_tick_s_table_counts_as_set_up() {
    let store = Store::new(None);
    let sieges = adopted(&store, "sieges", 1);
    store.forgo_set_up("sieges");
    let (file, hash) = (file_of(&store), hash_of(&store));
    put(&sieges, sieges.add_column("later", ColumnType::Int32).unwrap(), &[77]);
    store.begin_tick();
    load(&store, StateReader::new(&file));
    assert_eq!(hash_of(&store), hash);
}

#[test]
fn a_saved_column_that_the_table_lacks_comes_with_its_declaration() {
    let (old, new) = (table(2), table(0));
    let first = FirstValue::Text("nobody");
    old.declare_column("name", &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Text) }).unwrap();
    let liege = old.declare_column("liege", &ColumnOptions { cascade: true, ..holding(ColumnType::Link, link(&old)) });
    put(&old, liege.unwrap(), &[0, 1]);
    assert!(restore(&new, &state(&old)).is_empty());
    new.add_rows(1).unwrap();
    new.remove_rows(&[1]).unwrap();
    assert_eq!(
        (ids(&new), text(&new, new.inspect(|table| table.find_column("name")).unwrap(), 3)),
        (vec![3], "nobody".into())
    );
}

#[test]
fn two_keys_that_name_one_being_add_up() {
    let table = table(1);
    let first = FirstValue::Entries([3, 3][..].into(), [30, 400][..].into());
    let stock = ColumnOptions {
        key: of_type(ColumnType::Being),
        first,
        ..holding(ColumnType::Map, of_type(ColumnType::Int32))
    };
    assert_eq!(entries(&table, table.declare_column("stock", &stock).unwrap(), 1), [(3, 430)]);
}
