//! What a file says about the rules that wrote it. It is JSON, and no part of the hash.

use serde::{Deserialize, Serialize};

use super::fields::bytes_of;
use crate::base::codec::StateReader;
use crate::base::{Result, names};
use crate::error;
use crate::grid::Shape;
use crate::knowledge::Knowledge;
use crate::rules::program::{ColumnKind, Key, Program, Rows, When};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub tables: Vec<TableLayout>,
    /// The `at load` rules.
    pub migrations: Vec<Named>,
    /// The `on change` rules, each with its column's name and type.
    pub watchers: Vec<Named>,
    /// The functions that calls can wait for, each with the types of its parameters.
    pub functions: Vec<Named>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableLayout {
    /// The part that holds it, and its slot there.
    pub part: String,
    pub slot: usize,
    /// The stored columns of the rules, with their types. Any other is the host's.
    pub columns: Vec<(String, String)>,
    pub size: Option<[u32; 2]>,
    /// The beings of the concept that it is `from`.
    pub members: Option<Vec<String>>,
    /// Each machine's name, and the meaning of its memory.
    pub machines: Vec<(String, String)>,
}

/// A rule or a function.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub unique: String,
    /// The mod that it is from, or nothing for the base game.
    pub origin: String,
    pub details: Vec<String>,
}

impl Named {
    fn new(key: &Key, details: Vec<String>) -> Self {
        Self { name: key.name.clone(), unique: key.unique.clone(), origin: key.origin.clone(), details }
    }
}

/// The layout as the fields of a state.
pub fn layout(program: &Program, knowledge: &Knowledge, shapes: &[Option<Shape>]) -> Vec<u8> {
    bytes_of(|out| {
        out.text("json", &serde_json::to_string(&Layout::of(program, knowledge, shapes)).unwrap_or_default())
    })
}

impl Layout {
    pub fn read(fields: StateReader<'_>) -> Result<Self> {
        serde_json::from_str(fields.text("json")?)
            .map_err(|cause| error!(Corrupt, "what the save says of its rules is damaged: {cause}"))
    }

    pub fn of(program: &Program, knowledge: &Knowledge, shapes: &[Option<Shape>]) -> Self {
        let typed = |column: usize| {
            (program.columns[column].name.clone(), program.spell(knowledge, &program.columns[column].ty))
        };
        let table = |(index, own): (usize, &crate::rules::program::Table)| TableLayout {
            part: program.home(index).0.into(),
            slot: program.home(index).1,
            columns: own
                .columns
                .iter()
                .copied()
                .filter(|&it| matches!(program.columns[it].kind, ColumnKind::Stored { .. }))
                .map(typed)
                .collect(),
            size: shapes[index].map(|shape| [shape.width(), shape.height()]),
            members: match own.rows {
                Rows::From(concept) => knowledge
                    .members(concept)
                    .iter()
                    .map(|&being| knowledge.being_name(being).map(String::from))
                    .collect(),
                _ => None,
            },
            machines: program
                .machines
                .iter()
                .filter(|it| it.table == index)
                .map(|it| (typed(it.memory[0]).0, it.machine.layout()))
                .collect(),
        };
        let mut layout = Self { tables: program.tables.iter().enumerate().map(table).collect(), ..Self::default() };
        for rule in &program.rules {
            match (rule.when, &program.bodies[rule.body].key) {
                (When::Load, key) => layout.migrations.push(Named::new(key, Vec::new())),
                (When::Change(column, _), key) => {
                    layout.watchers.push(Named::new(key, <[_; 2]>::from(typed(column)).into()))
                }
                _ => {}
            }
        }
        let mut functions: Vec<_> =
            program.calls.iter().flat_map(|calls| calls.functions.values()).map(|function| function.0).collect();
        functions.sort_unstable();
        for body in functions.into_iter().map(|body| &program.bodies[body]) {
            layout.functions.push(Named::new(
                &body.key,
                body.parameters.iter().map(|it| program.spell(knowledge, &it.ty)).collect(),
            ));
        }
        layout
    }

    /// Whether a state of this layout is one of `new` as it stands.
    pub fn fits(&self, new: &Self) -> bool {
        (&self.tables, &self.migrations, &self.watchers) == (&new.tables, &new.migrations, &new.watchers)
            && self.functions.iter().all(|function| new.functions.contains(function))
    }

    pub fn has_part(&self, name: &str) -> bool {
        self.find(name, 0).is_some()
    }

    pub fn find(&self, part: &str, slot: usize) -> Option<usize> {
        self.tables.iter().position(|table| table.slot == slot && names::same(&table.part, part))
    }
}

/// For each of today's keys, the index of the saved one that it goes on from.
pub fn match_keys(keys: &[&Key], saved: &[Named], knowledge: &Knowledge) -> Vec<Option<usize>> {
    let (mut found, mut is_taken) = (vec![None; keys.len()], vec![false; saved.len()]);
    // What a mod had is another's if that mod is still there. If it is not, the mod may have been renamed or merged.
    let is_orphan = |old: &Named| {
        !old.origin.is_empty() && !knowledge.sources().any(|source| names::same(source.name, &old.origin))
    };
    for (by_former_name, by_origin) in [(false, true), (true, true), (false, false), (true, false)] {
        for (key, found) in keys.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            let has_name = |old: &Named| {
                if by_former_name {
                    key.was.iter().any(|was| names::same(was, &old.name))
                } else {
                    names::same(&key.name, &old.name)
                }
            };
            let has_origin =
                |old: &Named| if by_origin { names::same(&key.origin, &old.origin) } else { is_orphan(old) };
            *found = (0..saved.len()).find(|&at| !is_taken[at] && has_name(&saved[at]) && has_origin(&saved[at]));
            found.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    found
}
