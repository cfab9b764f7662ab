//! A game's rules, checked and ready to run. Things refer to each other by their index in these lists.

use std::sync::Arc;

use foldhash::HashMap;

use super::analysis::{Effects, Hop};
use super::expr::{Expr, Lookup, Op};
use super::types::Type;
use crate::base::events::EventKind;
use crate::base::names::NameTable;
use crate::knowledge::{ConceptId, ValueId};
use crate::map::ProvinceField;
use crate::syntax::Span;
use crate::syntax::tree::Period;

/// The table of the globals, which has one row.
pub const GLOBALS: usize = 0;
/// The marker that each tick writes.
pub const CLOCK: usize = 2;
/// The marker of the map's edges.
pub const EDGES: usize = 3;

/// The compiled rules of one knowledge.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(super) tables: Vec<Table>,
    pub(super) columns: Vec<Column>,
    pub(super) bodies: Vec<Body>,
    pub(super) rules: Vec<Rule>,
    /// The rules that are no hooks, in the order that they run.
    pub(super) order: Vec<usize>,
    pub(super) events: Vec<Event>,
    pub(super) actions: Vec<Action>,
    pub(super) choices: Vec<Choice>,
    pub(super) timers: Vec<Timer>,
    pub(super) calls: Option<Calls>,
    pub(super) stats: Vec<Stat>,
    pub(super) totals: Vec<Total>,
    /// By being, `Stacking.Max`, or 0 for the default.
    pub(super) stacking: Option<Arc<Lookup>>,
    pub(super) machines: Vec<Machine>,
    pub(super) routes: Vec<Route>,
    pub(super) movers: Vec<Mover>,
    pub(super) names: Names,
    /// The body of each formula or effect in the data.
    pub(super) logic: HashMap<ValueId, usize>,
    /// By the declaration in the schema.
    pub(super) signatures: HashMap<ValueId, Signature>,
    /// What was replaced or dropped: the declaration that lost, and the one that won.
    pub(super) conflicts: Vec<(Span, Span)>,
    pub(super) uses_map: bool,
    pub(super) uses_prior: bool,
}

/// Names that match as all Keel's do, each with its meanings and the source that declared each.
#[derive(Clone, Debug, Default)]
pub struct Namespace {
    names: NameTable,
    meanings: Vec<Vec<Meaning>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub index: usize,
    pub source: u32,
    /// Where it was declared last.
    pub span: Span,
}

/// The source of a host's formula, which sees everything.
pub const HOST: u32 = u32::MAX;

impl Namespace {
    pub fn add(&mut self, name: &str, meaning: Meaning) {
        let index = self.names.intern(name).0 as usize;
        self.meanings.resize(self.names.len(), Vec::new());
        self.meanings[index].push(meaning);
    }

    pub fn all(&self, name: &str) -> &[Meaning] {
        self.names.find(name).map_or(&[], |index| &self.meanings[index as usize])
    }

    pub fn latest_mut(&mut self, name: &str) -> Option<&mut Meaning> {
        self.meanings[self.names.find(name)? as usize].last_mut()
    }

    /// What a source means by a name.
    pub fn find(&self, name: &str, source: u32) -> Option<usize> {
        self.all(name).iter().rfind(|meaning| meaning.source <= source).map(|meaning| meaning.index)
    }

    pub fn visible(&self, source: u32) -> impl Iterator<Item = &str> {
        let is_visible = move |meanings: &[Meaning]| meanings.iter().any(|meaning| meaning.source <= source);
        self.names.iter().zip(&self.meanings).filter(move |pair| is_visible(pair.1)).map(|pair| pair.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub tables: Namespace,
    pub functions: Namespace,
    pub rules: Namespace,
    pub events: Namespace,
    pub actions: Namespace,
    pub choices: Namespace,
    pub routes: Namespace,
}

/// Which of the [`Names`] a name is among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Table,
    Function,
    Rule,
    Event,
    Action,
    Choice,
    Route,
}

impl NameKind {
    /// A choice is first, since it is also a table and an event.
    pub const ALL: [Self; 7] =
        [Self::Choice, Self::Table, Self::Function, Self::Rule, Self::Event, Self::Action, Self::Route];

    /// The keyword that declares one.
    pub fn keyword(self) -> &'static str {
        ["table", "func", "rule", "event", "action", "choice", "route"][self as usize]
    }
}

impl Names {
    pub fn of(&self, kind: NameKind) -> &Namespace {
        let Self { tables, functions, rules, events, actions, choices, routes } = self;
        [tables, functions, rules, events, actions, choices, routes][kind as usize]
    }
}

/// The name of a rule or a function, as saves know it. Two sources may each have one of a name.
#[derive(Clone, Debug, Default)]
pub struct Key {
    pub name: String,
    /// The name, with a number if an earlier source has one too.
    pub unique: String,
    /// The mod that declared it, or nothing for the first source.
    pub origin: String,
    pub was: Vec<String>,
}

impl Key {
    /// The same on every machine, and for every spelling.
    pub fn number(&self) -> i64 {
        number_of(&self.unique)
    }
}

pub fn number_of(name: &str) -> i64 {
    crate::base::names::with_folded(name, crate::base::hash::hash_bytes) as i64
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub was: Vec<String>,
    pub rows: Rows,
    /// It is Keel's own, for waiting calls or applied modifiers.
    pub is_hidden: bool,
    /// In order of declaration.
    pub columns: Vec<usize>,
    pub names: Namespace,
    /// The marker that adding or removing a row writes.
    pub members: usize,
    /// The marker that a row's removal writes in that row.
    pub gone: usize,
    /// The column that says which being a row stands for.
    pub being: Option<usize>,
    pub on_spawn: Vec<usize>,
    pub on_remove: Vec<usize>,
    /// Its cached columns, and the indexed links into it, all of which have a place for each row.
    pub followers: Vec<usize>,
    /// The stored columns that link into it.
    pub referrers: Vec<usize>,
    pub modified_by: Vec<Modifying>,
    /// Its totals that can be added up in one pass over a row's modifiers.
    pub plain_totals: Vec<usize>,
    /// By being, the place of each of those that it gives to, and the amount.
    pub gifts: HashMap<i64, Vec<(usize, i64)>>,
    pub applied: Option<Applied>,
    pub mover: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    Global,
    Spawned,
    From(ConceptId),
    Grid(crate::grid::Shape),
    /// The slot of the map's table.
    Map(u32),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub was: Vec<String>,
    pub table: usize,
    pub ty: Type,
    pub kind: ColumnKind,
    pub span: Span,
    pub is_read_only: bool,
    /// The cached columns that a write makes stale.
    pub dependents: Vec<Dependent>,
    /// It is a link, and the rows that link to each row are listed.
    pub is_indexed: bool,
    /// Something follows its writes.
    pub is_watched: bool,
    /// The timer whose ticks it holds.
    pub timer: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnKind {
    Stored {
        first: Option<usize>,
        cascade: bool,
    },
    /// A copy of a field of the map, whose writes are passed on.
    MapField(ProvinceField),
    Derived {
        body: usize,
        is_cached: bool,
    },
    /// It has no cells, and stands for something else that is read and written.
    Marker,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dependent {
    pub column: usize,
    /// The way from its row to the row that it reads, or nothing if that may be any.
    pub steps: Option<Vec<Hop>>,
}

/// Code with a frame of its own, whose slots are `self`, the parameters and then the locals.
#[derive(Clone, Debug)]
pub struct Body {
    pub key: Key,
    pub span: Span,
    pub table: Option<usize>,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub expr: Expr,
    pub slots: usize,
    /// A part of a formula that was given a cache of its own, and so has a value even if `self` is gone.
    pub is_lifted: bool,
    pub effects: Effects,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub is_optional: bool,
    /// Where rules name it, if they do.
    pub span: Span,
}

impl Parameter {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.into(), ty, is_optional: false, span: Span::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub table: Option<usize>,
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub when: When,
    /// It is always an `if`, whose condition is the `where`.
    pub body: usize,
    /// What its dice depend on.
    pub dice: u64,
    /// For `on change`, the columns that must have been written for it to find anything.
    pub triggers: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Start,
    Load,
    Every(Period),
    /// The column, and the one that holds what the rule saw last.
    Change(usize, usize),
    /// A machine and its state.
    Enter(usize, u32),
    Exit(usize, u32),
    Arrive(usize),
    Stuck(usize),
    Hook,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub name: String,
    pub kind: EventKind,
    pub parameters: Vec<Parameter>,
    pub hooks: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    /// The table after `for`, and its column `player`.
    pub actors: Option<(usize, usize)>,
    pub parameters: Vec<Parameter>,
    /// Its own `require` lines, whose frame `effect` goes on in, and then those of mods.
    pub checks: Vec<usize>,
    pub effect: usize,
    pub hooks: Vec<usize>,
    /// The choice that it is an option of.
    pub choice: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub table: usize,
    /// `who`, the parameters, the tick that it is due at, and `deadline`.
    pub columns: Vec<usize>,
    pub player: usize,
    pub parameters: Vec<Parameter>,
    /// Gives the ticks to answer in.
    pub wait: Option<usize>,
    pub event: usize,
    /// Each action, and the body of its weight.
    pub options: Vec<(usize, usize)>,
}

/// A table whose rows each wait for a tick.
#[derive(Clone, Debug)]
pub struct Timer {
    pub table: usize,
    /// The column of that tick, which is 0 for never.
    pub due: usize,
    pub kind: TimerKind,
}

#[derive(Clone, Debug)]
pub enum TimerKind {
    Lapse,
    Call,
    Choice(usize),
}

/// The table of the waiting calls. Functions share its columns of arguments, by type.
#[derive(Clone, Debug)]
pub struct Calls {
    pub table: usize,
    /// The column of the function's [`Key::number`].
    pub function: usize,
    pub due: usize,
    pub dice: usize,
    /// By that number, the body and the column of each argument.
    pub functions: HashMap<i64, (usize, Vec<usize>)>,
}

/// The table of the modifiers that are applied to another's rows.
#[derive(Clone, Copy, Debug)]
pub struct Applied {
    pub table: usize,
    pub row: usize,
    pub being: usize,
    pub until: usize,
    /// Written in the modified row.
    pub marker: usize,
}

/// One item of a `modified by` line. Both are columns, perhaps made for the purpose.
#[derive(Clone, Debug)]
pub struct Modifying {
    pub value: usize,
    pub condition: Option<usize>,
    /// The being, if it is always the same.
    pub constant: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Stat {
    pub column: usize,
    /// The columns of its formula, its `min` and its `max`.
    pub base: usize,
    pub bounds: [Option<usize>; 2],
    /// Its totals of `add`, `percent` and `times`, where any being has such an amount.
    pub totals: [Option<usize>; 3],
}

/// All that the modifiers of a row give to one part of a stat.
#[derive(Clone, Debug)]
pub struct Total {
    pub column: usize,
    pub is_product: bool,
    /// One of its formulas or conditions counts stacks, and so any being may change it.
    pub counts_stacks: bool,
    /// By being, an index of `amounts` from 1.
    pub beings: Arc<Lookup>,
    pub amounts: Vec<Amount>,
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Number(i64),
    /// The column of a formula.
    Formula(usize),
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub table: usize,
    pub being: crate::base::BeingId,
    pub period: Period,
    pub machine: Arc<crate::fsm::RowMachine>,
    /// The columns of an agent's memory, its state first.
    pub memory: Vec<usize>,
    pub inputs: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub places: usize,
    /// Its cost, as a column of the places. For a route with an argument, a marker that stands for what it reads.
    pub column: usize,
    /// `self` is the place.
    pub body: usize,
    pub lazy: Option<LazyRoute>,
}

/// A route whose costs may be worked out as a search comes to them.
#[derive(Clone, Debug)]
pub struct LazyRoute {
    /// The cells of a province that decide its cost, if those are all that the route knows of it.
    pub inputs: Option<super::analysis::Inputs>,
    /// The columns of all else that it reads.
    pub others: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Mover {
    pub table: usize,
    pub period: Period,
    pub route: usize,
    /// The columns of the route's argument and of the speed.
    pub argument: usize,
    pub speed: usize,
    pub place: usize,
    pub goal: usize,
    pub next: usize,
    pub progress: usize,
    /// Its way after `next`, the end first: provinces, or on a grid words of directions.
    pub plan: usize,
    /// On a grid, the word of directions that it is following.
    pub ahead: usize,
    /// The goal that the plan leads to.
    pub planned: usize,
    /// `none` was assigned to the goal.
    pub is_lost: usize,
}

impl Program {
    /// The code that reads a column of a row.
    pub(super) fn read(&self, column: usize, row: Expr, span: Span) -> Expr {
        let op = match &self.columns[column] {
            Column { kind: ColumnKind::Derived { .. }, .. } => Op::Derived(column),
            Column { ty, .. } if ty.is_on_heap() => Op::Cell(column),
            _ => Op::Read(column, row.slot().map(|slot| slot as u32)),
        };
        Expr::new(op, [row], span)
    }

    /// The code that gives `self` in a body of a table.
    pub(super) fn own_row(&self, table: usize, span: Span) -> Expr {
        Expr::new(if table == GLOBALS { Op::Const(1) } else { Op::LocalRow(super::expr::SELF, table) }, [], span)
    }

    /// A table and those whose rows its removals take along.
    pub(super) fn cascade_of(&self, table: usize) -> Vec<usize> {
        let (mut tables, mut at) = (vec![table], 0);
        while let Some(&table) = tables.get(at) {
            for column in self.tables[table].referrers.iter().map(|&column| &self.columns[column]) {
                if matches!(column.kind, ColumnKind::Stored { cascade: true, .. }) && !tables.contains(&column.table) {
                    tables.push(column.table);
                }
            }
            at += 1;
        }
        tables
    }
}

impl Table {
    /// Whether a host may add rows, which the rules then complete.
    pub fn takes_hosts_rows(&self) -> bool {
        !self.is_hidden && matches!(self.rows, Rows::Spawned | Rows::Map(1))
    }
}

impl Column {
    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('$')
    }

    /// Whether it is a link, or a collection of links.
    pub fn is_link(&self) -> bool {
        self.ty.links() != [None; 2]
    }

    pub fn is_cached(&self) -> bool {
        matches!(self.kind, ColumnKind::Derived { is_cached: true, .. })
    }

    pub fn has_cells(&self) -> bool {
        matches!(self.kind, ColumnKind::Stored { .. } | ColumnKind::MapField(_))
    }

    pub fn formula(&self) -> Option<usize> {
        if let ColumnKind::Derived { body, .. } = self.kind { Some(body) } else { None }
    }

    pub fn first(&self) -> Option<usize> {
        if let ColumnKind::Stored { first, .. } = self.kind { first } else { None }
    }
}
