//! Ids are checked on the way in, and never dangle.

use ErrorKind::*;
use keel_core::knowledge::Pipeline;
use keel_core::table::{FirstValue, ListEdit, Operation, Selection};

use super::*;

#[test]
fn a_link_takes_only_rows_of_its_table_by_any_way_in() {
    let store = Store::new(None);
    let (lords, armies) = (adopted(&store, "lords", 2), adopted(&store, "armies", 3));
    let lord = armies.declare_column("lord", &holding(ColumnType::Link, link(&lords))).unwrap();
    let plain = armies.add_column("plain", ColumnType::Row).unwrap();
    put(&armies, lord, &[2, 0, 1]);
    put(&armies, plain, &[1, 3, 3]);
    refused(armies.write(lord, None, [1, 99_999, 1][..].into()), NotFound, "no row 99999");
    refused(armies.compute(lord, Operation::Copy, Operand::Column(plain), Operand::Int(0)), NotFound, "no row 3");
    refused(armies.gather(lord, plain, &armies, plain), NotFound, "no row 3");
    refused(armies.compute(lord, Operation::Add, Operand::Column(lord), Operand::Int(1)), WrongType, "links");
    assert_eq!(column(&armies, lord), [2, 0, 1]);

    lords.remove_rows(&[1]).unwrap();
    assert_eq!((column(&armies, lord), column(&armies, plain)), (vec![2, 0, 0], vec![1, 3, 3]));
}

#[test]
fn a_link_stays_within_one_store() {
    let (store, alone) = (Store::new(None), table(3));
    let armies = adopted(&store, "armies", 1);
    refused(armies.declare_column("to", &holding(ColumnType::Link, link(&alone))), WrongState, "adopt both");
    refused(armies.add_column("to", ColumnType::Link), InvalidArgument, "needs the table");

    let liege =
        alone.declare_column("liege", &ColumnOptions { cascade: true, ..holding(ColumnType::Link, link(&alone)) });
    put(&alone, liege.unwrap(), &[2, 1, 0]);
    store.adopt("lords", alone.own().unwrap()).unwrap();
    alone.remove_rows(&[1]).unwrap();
    assert_eq!(ids(&alone), [3]);
}

#[test]
fn a_part_that_ends_takes_its_links_along() {
    let store = Store::new(None);
    let (sieges, armies) = (adopted(&store, "sieges", 1), adopted(&store, "armies", 2));
    let siege = armies.declare_column("siege", &holding(ColumnType::Link, link(&sieges))).unwrap();
    put(&armies, siege, &[1, 0]);
    store.release("sieges");
    assert_eq!((column(&armies, siege), sieges.has_ended()), (vec![0, 0], true));
    refused(armies.write(siege, None, [1, 0][..].into()), NotFound, "no row 1");
}

#[test]
fn a_rollback_cuts_the_links_of_a_part_that_came_later() {
    let store = Store::new(None);
    let (lords, before) = (adopted(&store, "lords", 1), snapshot_of(&store));
    let armies = adopted(&store, "armies", 2);
    let lord = armies.declare_column("lord", &holding(ColumnType::Link, link(&lords))).unwrap();
    lords.add_rows(1).unwrap();
    put(&armies, lord, &[1, 2]);
    load(&store, before.reader());
    assert_eq!(column(&armies, lord), [1, 0]);
}

#[test]
fn beings_are_checked_against_the_knowledge_and_the_concept() {
    let knowledge = Pipeline::build_json(r#"{"Axe": {"$Item": {}}, "Knight": {"$Unit": {}}}"#).unwrap();
    let [axe, knight] = ["Axe", "Knight"].map(|name| i64::from(knowledge.find_being(name).unwrap().0));
    let store = Store::new(Some(knowledge.into()));
    let armies = adopted(&store, "armies", 1);
    let any = armies.add_column("any", ColumnType::Being).unwrap();
    refused(armies.write(any, None, [9999][..].into()), NotFound, "no being 9999");
    let concept = |name| ItemOptions { concept: Some(name), ..of_type(ColumnType::Being) };
    refused(armies.declare_column("units", &holding(ColumnType::List, concept("Unti"))), NotFound, "Unit");
    let units = armies.declare_column("units", &holding(ColumnType::List, concept("Unit"))).unwrap();
    let append = |being: i64| armies.edit_list(units, Selection::default(), ListEdit::Append, [being][..].into());
    refused(append(axe), WrongType, "`Axe` is not one");
    refused(append(0), InvalidArgument, "names no being");
    assert_eq!((append(knight), items(&armies, units, 1)), (Ok(()), vec![knight]));
    let first = FirstValue::Values([77][..].into());
    refused(
        armies.declare_column("kind", &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Being) }),
        NotFound,
        "77",
    );

    let alone = table(1);
    put(&alone, alone.add_column("kind", ColumnType::Being).unwrap(), &[9999]);
    refused(store.adopt("alone", alone.own().unwrap()), NotFound, "no being 9999");
    refused(Store::new(None).adopt("alone", alone.own().unwrap()), WrongState, "with its knowledge");
    let unnamed = Store::new(None);
    refused(adopted(&unnamed, "armies", 0).add_column("kind", ColumnType::Being), WrongState, "with its knowledge");
}

#[test]
fn a_bulk_call_may_pass_over_rows_that_are_gone() {
    let table = table(3);
    let men = table.add_column("men", ColumnType::Int32).unwrap();
    table.remove_rows(&[2]).unwrap();
    let (strict, lenient) = (Selection::of(Some(&[1, 2, 3])), Selection { ids: Some(&[1, 2, 3]), skip_gone: true });
    refused(table.fill(men, strict, [5][..].into()), NotFound, "no row 2");
    table.write_selected(men, lenient, [4, 5, 6][..].into()).unwrap();
    let mut cells = [-1; 3];
    table.read_with(|reader| reader.read_selected(men, lenient, (&mut cells[..]).into())).unwrap().unwrap();
    assert_eq!(cells, [4, 0, 6]);
    refused(table.fill(men, lenient, [1, 2][..].into()), InvalidArgument, "in place of one");
    table.remove_selected(lenient).unwrap();
    assert!(ids(&table).is_empty());
}
