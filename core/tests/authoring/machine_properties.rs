//! Random edits of a machine's text, against the same edits of a graph that refers to its states by number.

use std::collections::BTreeMap;

use keel_core::authoring::UndoHistory;
use keel_core::authoring::machine::{Condition, Influence, MachineEditor, OPERATORS, Transition};
use keel_core::fsm::Machine;
use proptest::prelude::*;

use crate::document_properties::{Scribbler, notes};
use crate::machine::bake;
use crate::{json, open, seeded};

/// The number of the machine itself, and of no state.
const TOP: usize = 0;

#[derive(Clone, Debug, Default)]
struct Node {
    name: String,
    parent: usize,
    /// The machine's is its default state.
    initial: usize,
    history: bool,
    transitions: Vec<(usize, Transition)>,
}

#[derive(Debug)]
struct Graph(BTreeMap<usize, Node>);

impl Graph {
    fn node(&mut self, id: usize) -> &mut Node {
        self.0.get_mut(&id).unwrap()
    }

    /// In another spelling than the file's.
    fn name(&self, id: usize) -> Option<String> {
        (id != TOP).then(|| self.0[&id].name.to_uppercase())
    }

    fn pick(&self, scribbler: &mut Scribbler, first: usize) -> usize {
        *self.0.keys().nth(first + scribbler.below(self.0.len() - first)).unwrap()
    }

    fn is_inside(&self, id: usize, ancestor: usize) -> bool {
        id == ancestor || (id != TOP && self.is_inside(self.0[&id].parent, ancestor))
    }

    fn remove(&mut self, id: usize) {
        let gone = self.0.remove(&id).unwrap();
        let first = *self.0.keys().nth(1).unwrap();
        for (&other, node) in &mut self.0 {
            node.transitions.retain(|transition| transition.0 != id);
            if node.parent == id {
                node.parent = gone.parent;
            }
            if node.initial == id {
                let heirs = if other == TOP { [gone.initial, gone.parent, first] } else { [gone.initial; 3] };
                node.initial = heirs.into_iter().find(|&heir| heir != TOP).unwrap_or(TOP);
            }
        }
    }

    fn transition(&self, scribbler: &mut Scribbler) -> (usize, Transition) {
        let mut conditions = || -> Vec<_> {
            let count = scribbler.below(3);
            let condition = |_| Condition {
                exit_value: [None, Some(0.0), Some(0.7)][scribbler.below(3)],
                ..Condition::new(["Noise", "Light"][scribbler.below(2)], OPERATORS[scribbler.below(6)], 0.1)
            };
            (0..count).map(condition).collect()
        };
        let (all, any, none, target) = (conditions(), conditions(), conditions(), self.pick(scribbler, 1));
        let transition = Transition {
            target: self.name(target).unwrap(),
            priority: scribbler.below(3) as f32 / 3.0,
            all,
            any,
            none,
            influences: vec![Influence { signal: "Fear".into(), weight: -2.5 }; scribbler.below(3)],
            after: scribbler.below(3) as u32,
            event: ["", "Hit"][scribbler.below(2)].into(),
            when: ["", "hunger > kind.Limit", "name == \"Bob\""][scribbler.below(3)].into(),
            reenter: scribbler.below(2) == 0,
        };
        (target, transition)
    }

    /// Makes one edit in both, and gives whether it may cost a comment.
    fn edit(&mut self, scribbler: &mut Scribbler, editor: &mut MachineEditor<'_>) -> bool {
        let (id, other) = (self.pick(scribbler, 1), self.pick(scribbler, 0));
        let (name, other_name) = (self.name(id).unwrap(), self.name(other));
        let other_name = other_name.as_deref();
        let kind = scribbler.below(14);
        match kind {
            0 | 1 => {
                let (name, id) = (scribbler.name("Étät "), self.0.keys().last().unwrap() + 1);
                editor.add_state(&name, other_name).unwrap();
                self.0.insert(id, Node { name, parent: other, ..Node::default() });
            }
            2 => {
                self.node(id).name = scribbler.name("a \"b\" ");
                editor.rename_state(&name, &self.0[&id].name).unwrap();
            }
            3 => {
                editor.set_default_state(&name).unwrap();
                self.node(TOP).initial = id;
            }
            4 => {
                assert_eq!(editor.remove_state(&name).is_ok(), self.0.len() > 2);
                (self.0.len() > 2).then(|| self.remove(id));
            }
            5 => {
                assert_eq!(editor.set_parent(&name, other_name).is_err(), self.is_inside(other, id));
                if !self.is_inside(other, id) {
                    let old = std::mem::replace(&mut self.node(id).parent, other);
                    if old != other && old != TOP && self.0[&old].initial == id {
                        self.node(old).initial = TOP;
                    }
                }
            }
            6 | 7 => {
                let id = if kind == 6 { id } else { self.0[&other].parent };
                let Some(name) = self.name(id) else { return false };
                let is_child = other == TOP || self.0[&other].parent == id;
                assert_eq!(editor.set_initial(&name, other_name).is_ok(), is_child);
                is_child.then(|| self.node(id).initial = other);
            }
            8 => {
                self.node(id).history ^= true;
                editor.set_history(&name, self.0[&id].history).unwrap();
            }
            _ => return self.edit_transitions(scribbler, editor, other),
        }
        kind > 3
    }

    fn edit_transitions(&mut self, scribbler: &mut Scribbler, editor: &mut MachineEditor<'_>, id: usize) -> bool {
        let (source, count, new) = (self.name(id), self.0[&id].transitions.len(), self.transition(scribbler));
        let (source, index) = (source.as_deref(), scribbler.below(count.max(1)));
        let kind = if count == 0 { 0 } else { scribbler.below(4) };
        match kind {
            0 => {
                assert_eq!(editor.add_transition(source, &new.1).unwrap(), count);
                self.node(id).transitions.push(new);
            }
            1 => {
                let (moved, to) = (self.node(id).transitions.remove(index), self.pick(scribbler, 0));
                let place = scribbler.below(self.0[&to].transitions.len() + 1);
                editor.move_transition((source, index), (self.name(to).as_deref(), place)).unwrap();
                self.node(to).transitions.insert(place, moved);
            }
            2 => {
                editor.set_transition(source, index, &new.1).unwrap();
                self.node(id).transitions[index] = new;
            }
            _ => {
                editor.remove_transition(source, index).unwrap();
                self.node(id).transitions.remove(index);
            }
        }
        kind > 1
    }

    fn assert_baked_as(&self, machine: &Machine) {
        let id_of = |id: usize| self.0.keys().position(|&other| other == id).unwrap() as u32;
        assert!(machine.states().eq(self.0.values().skip(1).map(|node| node.name.as_str())));
        assert_eq!(machine.default_state(), id_of(self.0[&TOP].initial));
        for (&id, node) in self.0.iter().skip(1) {
            let info = machine.state_info(id_of(id)).unwrap();
            assert_eq!(
                (info.parent, info.initial, info.history),
                (id_of(node.parent), id_of(node.initial), node.history)
            );
        }
        let drawn = self.0.iter().flat_map(|(&id, node)| node.transitions.iter().map(move |it| (id, it)));
        let drawn = drawn
            .map(|(id, (target, it))| (id_of(id), id_of(*target), Transition { target: String::new(), ..it.clone() }));
        let baked = machine.transitions().iter().map(|it| (it.source, it.target, as_drawn(machine, it)));
        assert_eq!(baked.collect::<Vec<_>>(), drawn.collect::<Vec<_>>());
    }
}

fn as_drawn(machine: &Machine, baked: &keel_core::fsm::Transition) -> Transition {
    let signal = |id| machine.signal_name(id).unwrap();
    let conditions = |key| {
        let listed = baked.conditions.iter().filter(|it| it.list.key() == key);
        listed
            .map(|it| Condition {
                exit_value: it.exit_value,
                ..Condition::new(signal(it.signal), it.operator.symbol(), it.value)
            })
            .collect()
    };
    Transition {
        target: String::new(),
        priority: baked.priority,
        all: conditions("all"),
        any: conditions("any"),
        none: conditions("none"),
        influences: baked
            .influences
            .iter()
            .map(|it| Influence { signal: signal(it.signal).into(), weight: it.weight })
            .collect(),
        after: baked.after,
        when: baked.when.checked_sub(1).map_or(String::new(), |at| machine.formulas()[at as usize].text.clone()),
        event: machine.event_name(baked.event).unwrap_or_default().into(),
        reenter: baked.reenter,
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn an_edited_file_bakes_as_drawn_and_undoing_all_restores_it(seed: u64) {
        let mut scribbler = Scribbler::new(seed);
        let start = r#"{"Guard": {"$Brain": {"StateGroup": {"defaultState": "a", "states": {
            "A": {"transitions": [{"targetState": "b"}, {"targetState": "a"}]}, "B": {"parent": "a"}}}}}}"#;
        let text = format!("\u{FEFF}{}", scribbler.write(&json(start)));
        let original: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let transitions = [2, 1].map(|target| (target, Transition::default())).into();
        let mut graph = Graph(BTreeMap::from([
            (TOP, Node { initial: 1, ..Node::default() }),
            (1, Node { name: "A".into(), transitions, ..Node::default() }),
            (2, Node { name: "B".into(), parent: 1, ..Node::default() }),
        ]));
        let mut history = UndoHistory::default();
        history.push(&original).unwrap();
        for _ in 0..40 {
            let mut document = open(history.current().unwrap());
            let before = document.text();
            let removes = graph.edit(&mut scribbler, &mut MachineEditor::open(&mut document, "Guard").unwrap());
            let after = document.text();
            prop_assert!(removes || notes(&before) == notes(&after), "{before:?} became {after:?}");
            graph.assert_baked_as(&bake(&[("data.json", &after)]));
            history.push(&document.to_bytes()).unwrap();
        }
        prop_assert!(history.undo_count() > 10);
        while history.undo().is_ok() {}
        prop_assert_eq!(history.current().unwrap(), original);
    }
}
