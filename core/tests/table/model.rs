//! A store under random play against a plain model: cells, links, hashes, snapshots, files, changes and views.

use std::collections::{BTreeMap, BTreeSet};

use keel_core::table::{FirstValue, ListEdit, MapEdit, Operation, Selection};

use super::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    men: i64,
    /// A link to a lord, which cascades for an army and not for a lord.
    lord: i64,
    name: String,
    /// Links to armies.
    allies: Vec<i64>,
    /// By lord.
    opinion: BTreeMap<i64, i64>,
}

/// Lords and armies.
type Model = [BTreeMap<u32, Row>; 2];

const NAMES: [&str; 2] = ["lords", "armies"];
const COLUMNS: [ColumnId; 5] = [ColumnId(1), ColumnId(2), ColumnId(3), ColumnId(4), ColumnId(5)];

fn game() -> (Store, [TableRef; 2]) {
    let store = Store::new(None);
    let tables = NAMES.map(|name| adopted(&store, name, 0));
    for (table, cascade) in tables.iter().zip([false, true]) {
        let columns = [
            (
                "men",
                ColumnOptions { first: FirstValue::Values([7i64][..].into()), ..ColumnOptions::new(ColumnType::Int32) },
            ),
            ("lord", ColumnOptions { cascade, ..holding(ColumnType::Link, link(&tables[0])) }),
            ("name", ColumnOptions { first: FirstValue::Text("new"), ..ColumnOptions::new(ColumnType::Text) }),
            ("allies", holding(ColumnType::List, link(&tables[1]))),
            (
                "opinion",
                ColumnOptions { key: link(&tables[0]), ..holding(ColumnType::Map, of_type(ColumnType::Int64)) },
            ),
        ];
        columns.iter().for_each(|(name, options)| _ = table.declare_column(name, options).unwrap());
    }
    (store, tables)
}

fn read(tables: &[TableRef; 2]) -> Model {
    let [men, lord, name, allies, opinion] = COLUMNS;
    tables.each_ref().map(|table| {
        let row = |id| Row {
            men: integers(table, men, &[id])[0],
            lord: integers(table, lord, &[id])[0],
            name: text(table, name, id),
            allies: items(table, allies, id),
            opinion: entries(table, opinion, id).into_iter().collect(),
        };
        ids(table).into_iter().map(|id| (id, row(id))).collect()
    })
}

fn remove(model: &mut Model, which: usize, ids: &[u32]) {
    model[which].retain(|id, _| !ids.contains(id));
    let [lords, armies] = model;
    armies.retain(|_, army| army.lord == 0 || lords.contains_key(&(army.lord as u32)));
    let [lords, armies] = model.each_ref().map(|rows| rows.keys().map(|&id| i64::from(id)).collect::<BTreeSet<_>>());
    for row in model.iter_mut().flat_map(BTreeMap::values_mut) {
        row.lord = if lords.contains(&row.lord) { row.lord } else { 0 };
        row.allies.retain(|ally| armies.contains(ally));
        row.opinion.retain(|lord, _| lords.contains(lord));
    }
}

fn some(random: &mut Random, rows: &BTreeMap<u32, Row>, one_in: u64) -> Vec<u32> {
    rows.keys().copied().filter(|_| random.below(one_in) == 0).collect()
}

fn play(random: &mut Random, tables: &[TableRef; 2], model: &mut Model) {
    let [men, lord, name, allies, opinion] = COLUMNS;
    let which = random.below(2) as usize;
    let (table, chosen) = (&tables[which], some(random, &model[which], 6));
    let rows = Selection::of(Some(&chosen));
    let [lords, armies] =
        model.each_ref().map(|rows| some(random, rows, 9).into_iter().map(i64::from).collect::<Vec<_>>());
    let number = random.below(5) as i64 - 2;
    let mut each = |change: &dyn Fn(&mut Row)| chosen.iter().for_each(|id| change(model[which].get_mut(id).unwrap()));
    match random.below(11) {
        0 => {
            table.fill(men, rows, [number][..].into()).unwrap();
            each(&|row| row.men = number);
        }
        1 | 2 => {
            let new = lords.first().copied().unwrap_or(0);
            table.fill(lord, rows, [new][..].into()).unwrap();
            each(&|row| row.lord = new);
        }
        3 => {
            let new = "é".repeat(random.below(12) as usize);
            table.write_text(name, rows, &new).unwrap();
            each(&|row| row.name.clone_from(&new));
        }
        4 => {
            table.edit_list(allies, rows, ListEdit::Append, armies[..].into()).unwrap();
            each(&|row| row.allies.extend(&armies));
        }
        5 => {
            table.edit_list(allies, rows, ListEdit::Remove, armies[..].into()).unwrap();
            each(&|row| {
                armies.iter().for_each(|gone| {
                    _ = row.allies.iter().position(|ally| ally == gone).map(|at| row.allies.remove(at))
                })
            });
        }
        6 => {
            table
                .edit_map(opinion, rows, MapEdit::Add, lords[..].into(), vec![number; lords.len()][..].into())
                .unwrap();
            each(&|row| {
                lords.iter().for_each(|&lord| *row.opinion.entry(lord).or_default() += number);
                row.opinion.retain(|_, value| *value != 0);
            });
        }
        7 => {
            table.compute(men, Operation::Max, Operand::Column(men), Operand::Int(number)).unwrap();
            model[which].values_mut().for_each(|row| row.men = row.men.max(number));
        }
        8 => {
            for id in table.add_rows(random.below(12) as usize).unwrap() {
                model[which].insert(id, Row { men: 7, name: "new".into(), ..Row::default() });
            }
        }
        _ => {
            // One at a time, so that the index of referrers is built and used.
            for id in some(random, &model[which], 14) {
                table.remove_selected(Selection { ids: Some(&[id]), skip_gone: true }).unwrap();
                remove(model, which, &[id]);
            }
        }
    }
}

/// Asks one column what has changed since `seen`, and checks the answer against the model.
fn check_changes(table: &TableRef, which: usize, seen: &mut (u64, BTreeMap<u32, Row>), now: &BTreeMap<u32, Row>) {
    let cell = |row: &Row| {
        [format!("{}", row.men), format!("{}", row.lord), row.name.clone(), format!("{:?}", row.allies)][which].clone()
    };
    let changed: Vec<_> = now.keys().copied().filter(|id| seen.1.get(id).map(cell) != Some(cell(&now[id]))).collect();
    let removed: Vec<_> = seen.1.keys().copied().filter(|id| !now.contains_key(id)).collect();
    let asked = table.read_with(|reader| {
        reader.changes(COLUMNS[which], seen.0, |changes| {
            assert_eq!((changes.changed, changes.removed, changes.everything), (&*changed, &*removed, seen.0 == 0));
            changes.revision
        })
    });
    *seen = (asked.unwrap().unwrap(), now.clone());
}

#[test]
fn a_store_equals_its_model_through_play_rollbacks_and_loads() {
    for seed in 0..12 {
        let ((store, tables), mut random, mut model) = (game(), Random::new(seed), Model::default());
        let mut view = store.view_source().view().unwrap();
        let viewed = NAMES.map(|name| TableRef::new(view.part(name).unwrap()));
        let (mut kept, mut seen) = (Vec::<(Snapshot, Model, u64)>::new(), vec![(0, BTreeMap::new()); 8]);
        for tick in 1..=150 {
            store.begin_tick();
            let before = model.clone();
            (0..4).for_each(|_| play(&mut random, &tables, &mut model));
            if random.below(4) == 0 {
                assert_eq!((view.update(), read(&viewed)), (Ok(tick - 1), before));
            }
            store.settle(tick);
            match (random.below(8), kept.get(random.below(6) as usize)) {
                (0, Some((snapshot, then, hash))) => {
                    load(&store, snapshot.reader());
                    assert_eq!(hash_of(&store), *hash);
                    model = then.clone();
                }
                (1, Some((snapshot, then, hash))) => {
                    assert_eq!(load(&store, StateReader::new(&snapshot.to_bytes().unwrap())), Losses::default());
                    assert_eq!(hash_of(&store), *hash);
                    model = then.clone();
                }
                (2, _) => {
                    let (other, other_tables) = game();
                    load(&other, StateReader::new(&file_of(&store)));
                    assert_eq!((hash_of(&other), read(&other_tables)), (hash_of(&store), model.clone()));
                }
                _ => {
                    kept.insert(0, (snapshot_of(&store), model.clone(), hash_of(&store)));
                    kept.truncate(6);
                }
            }
            assert_eq!(read(&tables), model, "seed {seed}, tick {tick}");
            let asked = random.below(8) as usize;
            check_changes(&tables[asked / 4], asked % 4, &mut seen[asked], &model[asked / 4]);
        }
    }
}

#[test]
fn a_revision_that_is_too_old_gets_every_row() {
    let table = table(2000);
    let men = table.add_column("men", ColumnType::Int64).unwrap();
    let ask = |since| {
        table.read_with(|reader| reader.changes(men, since, |all| (all.revision, all.everything, all.changed.len())))
    };
    let mut revisions = vec![ask(0).unwrap().unwrap().0];
    for value in 1..4i64 {
        table.fill(men, Selection::default(), [value][..].into()).unwrap();
        let (revision, everything, count) = ask(revisions[revisions.len() - 1]).unwrap().unwrap();
        assert_eq!((everything, count), (false, 2000));
        revisions.push(revision);
    }
    assert_eq!(
        [revisions[0], revisions[3]].map(|since| ask(since).unwrap().unwrap()),
        [(revisions[3], true, 2000), (revisions[3], false, 0)]
    );
}
