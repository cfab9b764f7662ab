//! Machines that step columns of integers.

use keel_core::base::codec::Losses;
use keel_core::base::{ErrorKind, Fixed, Random};
use keel_core::fsm::limits::MOST_QUEUED_EVENTS;
use keel_core::fsm::{Change, RowFault, RowMachine, RowScratch, SignalKind};

use crate::completion::{ARCHER, RING, completing};
use crate::model::{Model, Shape, below};
use crate::{bake, population_of, write_signal};

struct Rows {
    machine: RowMachine,
    columns: Vec<Vec<i64>>,
    scratch: RowScratch,
}

impl Rows {
    fn new(group: &str, kind: SignalKind, count: usize) -> Self {
        let machine = RowMachine::new(&bake(group), |_| kind);
        let columns = machine.words().iter().map(|word| vec![word.1; count]).collect();
        Self { machine, columns, scratch: RowScratch::default() }
    }

    fn row(&self, row: usize) -> Vec<i64> {
        self.columns.iter().map(|column| column[row]).collect()
    }

    fn send(&mut self, row: usize, event: u32) {
        let mut words = self.row(row);
        self.machine.send(&mut words, event).unwrap();
        self.columns.iter_mut().zip(words).for_each(|(column, word)| column[row] = word);
    }

    fn step(&mut self, inputs: &[&[i64]]) -> (Vec<Change>, Option<RowFault>) {
        let (mut memory, mut changes) = (self.columns.iter_mut().map(|it| &mut it[..]).collect::<Vec<_>>(), Vec::new());
        let fault = self.machine.step(&mut memory, inputs, &mut self.scratch, &mut changes).unwrap();
        (changes, fault)
    }
}

fn on(keys: &str) -> String {
    format!(
        r#"{{"defaultState": "A", "states": {{"A": {{"transitions": [{{"targetState": "B", {keys}}}]}}, "B": {{}}}}}}"#
    )
}

#[test]
fn rows_do_what_a_population_does() {
    const SHAPE: Shape =
        Shape { states: 9, signals: 3, events: 70, transitions: 3, conditions: 2, influences: 1, remembers: true };
    let mut random = Random::new(41);
    let mut taken = [0; 2];
    for round in 0..200 {
        let (group, completes) = (Model::random(&mut random, SHAPE).to_json(), round % 4 != 0);
        let (group, count) = if completes { (completing(&group), 1) } else { (group, [1100, 20][(round / 4).min(1)]) };
        let (mut rows, mut twin) =
            (Rows::new(&group, SignalKind::Fixed, count), population_of(&[("M", &group)], count));
        let machine = twin.machine(0).unwrap().clone();
        for _ in 0..8 {
            let mut inputs = Vec::new();
            for name in machine.signals() {
                let quarters: Vec<_> = (0..count).map(|_| below(&mut random, 17) as i64 - 8).collect();
                write_signal(&mut twin, name, &quarters.iter().map(|&it| it as f32 / 4.0).collect::<Vec<_>>());
                inputs.push(quarters.iter().map(|it| it << 30).collect::<Vec<_>>());
            }
            for _ in 0..machine.events().len().min(6) {
                let (row, event) = (below(&mut random, count), 1 + below(&mut random, machine.events().len()) as u32);
                rows.send(row, event);
                twin.send_event(event, Some(&[row as u32 + 1])).unwrap();
            }
            let first: Vec<_> = inputs.iter().map(|column| column[0]).collect();
            let told = rows.machine.explain(&rows.row(0), &first).map(|it| it.to_string());
            // Rows print a number as it is written, and a population as the nearest float.
            let alike = |text: String| {
                text.split(' ')
                    .map(|word| word.parse().map_or(word.to_owned(), |it: f32| (it + 0.0).to_string()))
                    .collect::<Vec<_>>()
            };
            assert_eq!(told.map(alike), twin.explain(0, 1, 1).map(|it| alike(it.to_string())));
            let (changes, fault) = rows.step(&inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
            assert_eq!(fault.is_some(), twin.step(1).is_err());
            if fault.is_some() {
                break;
            }
            taken[usize::from(completes)] += changes.len();
            assert!(twin.changes(0).unwrap().map(|it| Change { agent: it.agent - 1, ..it }).eq(changes));
            assert!(twin.states(0).unwrap().iter().map(|&state| i64::from(state)).eq(rows.columns[0].iter().copied()));
        }
    }
    assert!(taken[0] > 1000 && taken[1] > 100, "the machines hardly moved: {taken:?}");
}

#[test]
fn no_comparison_is_rounded() {
    let tenth = "0.1".parse::<Fixed>().unwrap().to_bits();
    // Each threshold, with twice its value in the column's own unit.
    for (kind, text, doubled) in [
        (SignalKind::Int, "16777217", 2 * 16_777_217),
        (SignalKind::Int, "9007199254740993", 2 * 9_007_199_254_740_993),
        (SignalKind::Int, "9223372036854775807", 2 * i128::from(i64::MAX)),
        (SignalKind::Int, "-9223372036854775808", 2 * i128::from(i64::MIN)),
        (SignalKind::Int, "-2.5", -5),
        (SignalKind::Int, "3000000000.5", 6_000_000_001),
        (SignalKind::Int, "1e30", 1 << 100),
        (SignalKind::Fixed, "0.1", 2 * i128::from(tenth)),
        (SignalKind::Fixed, "1000", 2000 << 32),
        (SignalKind::Fixed, "-3000000000", -6_000_000_000 << 32),
    ] {
        let near = [-1, 0, 1].map(|step| (doubled / 2 + step).clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        let values = [&near[..], &[i64::MIN, 0, i64::MAX]].concat().repeat(4);
        for (operator, passes) in
            [("<", &[-1][..]), ("<=", &[-1, 0]), (">", &[1]), (">=", &[0, 1]), ("==", &[0]), ("!=", &[-1, 1])]
        {
            let group =
                on(&format!(r#""conditions": {{"all": [{{"signal": "X", "op": "{operator}", "value": {text}}}]}}"#));
            let mut rows = Rows::new(&group, kind, values.len());
            rows.step(&[&values]);
            let wanted = values
                .iter()
                .map(|&value| 1 + i64::from(passes.contains(&((2 * i128::from(value)).cmp(&doubled) as i32))));
            assert_eq!(rows.columns[0], wanted.collect::<Vec<_>>(), "{operator} {text}");
        }
    }
}

#[test]
fn formulas_follow_the_signals_and_are_explained_with_exact_values() {
    let group = on(r#""when": "a < b", "conditions": {"all": [{"signal": "gold", "op": ">", "value": 16777216}]}"#);
    let mut rows = Rows::new(&group, SignalKind::Int, 2);
    let told = rows.machine.explain(&rows.row(0), &[16_777_217, 0]).unwrap().to_string();
    assert!(told.ends_with("when a < b: false\n      all: gold (16777217) > 16777216 is true"), "{told}");
    let (changes, _) = rows.step(&[&[16_777_217; 2], &[0, 1]]);
    assert_eq!((&rows.columns[0][..], changes.len()), (&[1, 2][..], 1));
    let asked = |state| {
        (rows.machine.exits(&changes[0], state), rows.machine.enters(&changes[0], state), rows.machine.is_in(2, state))
    };
    assert_eq!([1, 2].map(asked), [(true, false, false), (false, true, true)]);
    assert!(rows.machine.explain(&[3], &[0, 0]).is_err() && rows.machine.explain(&[1], &[0]).is_err());
}

#[test]
fn a_row_in_a_ring_stops_no_other() {
    let mut rows = Rows::new(RING, SignalKind::Int, 3);
    rows.columns[0][2] = 3;
    let fault = rows.step(&[&[0, 1, 0]]).1.unwrap();
    assert!(fault.row == 1 && fault.error.message().contains("A -> B -> A"), "{fault:?}");
    assert_eq!(rows.columns[0], [2, 1, 2]);
}

#[test]
fn rows_migrate_by_name() {
    let mut rows = Rows::new(ARCHER, SignalKind::Int, 3);
    [(0, 1), (0, 2), (1, 1)].into_iter().for_each(|(row, event)| rows.send(row, event));
    rows.step(&[]);
    (0..MOST_QUEUED_EVENTS).for_each(|at| rows.send(2, 1 + u32::from(at > 0)));
    assert_eq!(rows.machine.send(&mut rows.row(2), 1).unwrap_err().kind(), ErrorKind::LimitExceeded);

    let patch = ARCHER.replace("Draw", "Aim").replace(
        r#""states": {"#,
        r#""states": {"Dead": {"transitions": [{"targetState": "Idle", "event": "release"}]},"#,
    );
    let (mut patched, mut losses) = (Rows::new(&patch, SignalKind::Int, 0), Losses::default());
    let migration = patched.machine.migration(&rows.machine.layout()).unwrap();
    assert!(migration.old_words().iter().eq(rows.machine.words().iter().map(|word| &word.0)));
    assert!(migration.carry(&[&[1]], &mut losses).is_err());
    patched.columns =
        migration.carry(&rows.columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut losses).unwrap();
    assert_eq!(
        (&patched.row(0)[..2], patched.row(1)[0], losses.0),
        (&[5, 1][..], 2, vec!["state `M.Draw`".to_owned()])
    );
    patched.step(&[]);
    assert_eq!(patched.columns[0], [5, 2, 5]);
    let forged = rows.machine.layout().replace(r#""parents":[0,"#, r#""parents":[9,"#);
    assert!(["", &forged].iter().all(|layout| patched.machine.migration(layout).is_err()));
}
