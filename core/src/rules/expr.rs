//! Checked code: one kind of tree for formulas and statements, which both back ends run.

use std::sync::Arc;

use super::arithmetic::Math;
use super::types::Type;
use crate::knowledge::ConceptId;
use crate::syntax::Span;
use crate::syntax::tree::Unit;

#[derive(Clone, Debug, Default)]
pub struct Expr {
    pub op: Op,
    pub args: Box<[Self]>,
    pub span: Span,
}

/// The slot of `self` in every frame.
pub const SELF: usize = 0;

/// What a node does. Its arguments are named in brackets, and are evaluated in that order.
#[derive(Clone, Debug, Default)]
pub enum Op {
    #[default]
    Block,
    Const(i64),
    Constant(Arc<Constant>),
    Local(usize),
    /// A local and its table. It is none once its row is removed.
    LocalRow(usize, usize),
    /// A local collection and its type. It drops removed rows.
    LocalItems(usize, Arc<Type>),
    /// A stored number `[row]`, and the row's slot if it is a local.
    Read(usize, Option<u32>),
    /// A stored text or collection `[row]`.
    Cell(usize),
    /// `[row]`
    Derived(usize),
    /// A value of the data `[being or record]`.
    Lookup(Arc<Lookup>),
    /// `[a, b]`, where a function of one number ignores `b`.
    Math(Math),
    /// `[a, b, c]`: `a * b / c`, rounded down once.
    MulDiv,
    /// `[numerator, denominator, x]`: a decimal divided by a number with so many bits below its point.
    DecimalOver(u32),
    /// `[x, target, step]`
    Toward,
    And,
    Or,
    /// `[condition, then, else]`, for values and statements alike.
    If,
    Now,
    Tick,
    /// How long a unit is on average, in ticks times the months of a year, which makes it whole.
    Length(Unit),
    /// `[date]`
    DatePart(Unit),
    /// `[date, amount]`
    AddTime(Unit),
    /// The ticks from now until `[amount]` of the unit has passed, at least one.
    Wait(Unit),
    /// The row of a table with `[id]`.
    ById(usize),
    /// The row of a table for `[being]`.
    ByBeing(usize),
    /// `[being]`
    IsMember(ConceptId),
    /// `[being]`, or else none and a fault.
    AsMember(Option<ConceptId>),
    /// `[text]`
    BeingNamed,
    /// `[collection]`, as one that nothing else changes.
    Copy,
    /// Drops the rows that are gone from `[a local collection]`.
    Purge,
    /// `[a host's map]` of the first type, as one of the second.
    ConvertMap(Arc<[Type; 2]>),
    /// `[items...]`. The flag leaves none out.
    MakeList(bool),
    /// `[collection]` with entries of so many lanes, or 0 for text.
    Size(usize),
    /// `[list, index]`
    Item,
    /// `[list, item]` with items of this type.
    Contains(Arc<Type>),
    /// `[map, key]`
    Entry,
    /// `[a, b]` of this type.
    Same(Arc<Type>),
    /// `[inserts...]`
    Join(Arc<Template>),
    /// `[condition, value, count, operands of the source...]`
    Loop(Arc<Loop>),
    /// A body `[self, arguments...]`.
    Call(usize),
    /// The body that `[being or record, self, arguments...]` brings, counted from 1.
    Dispatch(Arc<Lookup>),
    /// `[value]` of this type.
    Prior(Arc<Type>),
    /// `[probability]`
    Chance,
    /// `[low, high]`. The flag includes `high`.
    Between(bool),
    /// `[value]`
    Let(usize),
    /// `[value]`
    Assign(usize),
    /// `[value]`, and the number of this `return` in its body.
    Return(usize),
    /// `[row, value]`
    Set(usize),
    /// `[row, operand]`
    Update(usize, Math),
    /// `[row, key, value]` of a collection of this type.
    Edit(Holder, Edit, Arc<Type>),
    /// A table, and the columns that `[values...]` go to.
    Spawn(usize, Arc<[usize]>),
    /// `[row]`
    Remove(usize),
    /// A function `[ticks, arguments...]`.
    Schedule(usize),
    /// An event `[arguments...]`.
    Emit(usize),
    /// `[text]`
    Print,
    /// `[condition, inserts...]`
    Require(Arc<Template>),
    /// An action `[self, arguments...]`. The flag only asks.
    Attempt(usize, bool),
    /// A choice `[who, arguments...]`.
    Ask(usize),
    /// `[being, row, ticks]` in a table, where 0 ticks last.
    Apply(usize),
    /// `[being, row]`
    Lift(usize),
    /// `[being, row]`
    Stacks(usize),
    /// One of the program's totals for `self`. Its arguments are never evaluated, and say what it reads.
    Total(usize),
    /// `[value, factor]`: a value times each `times` of a total.
    Times(usize),
    /// A machine and its event `[row]`.
    Send(usize, u32),
    /// A mover `[row, goal]`.
    SetGoal(usize),
    /// A mover `[row]`.
    Stop(usize),
    /// A question about a table of places.
    Place(usize, PlaceQuery),
    /// A question about a route `[its argument, ...]`.
    Route(usize, RouteQuery),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Local(usize),
    Column(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Replace,
    Add,
    Remove,
    SetItem,
    SetEntry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceQuery {
    /// `[x, y]`
    At,
    /// `[place]`
    X,
    Y,
    Neighbours,
    /// `[province]`
    Name,
    /// `[country]`
    Capital,
    /// `[a, b]`
    Distance,
    /// `[place, radius]`: places, or the rows whose link in this column names one.
    Within(Option<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteQuery {
    /// `[from, to]`
    Cost,
    Path,
    Sees,
    Beside,
    /// `[from, budget]`
    Reach,
    /// `[from, condition]`, with the slot of the item and the link that leads from it to a place.
    Nearest(usize, Option<usize>),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub slot: usize,
    pub source: Source,
    /// Of the value.
    pub value: Type,
    /// Whether what it goes over may change meanwhile.
    pub acts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    For,
    Sum,
    Average,
    Min,
    Max,
    Any,
    All,
    Count,
    First,
    Best,
    Top,
    Pick,
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Table(usize),
    /// The rows whose link in this column is `[row]`.
    Linked(usize),
    /// `[collection]` with entries of so many lanes, whose first lane may link to a table.
    Items(usize, Option<usize>),
    Concept(ConceptId),
    /// `[from, to]`
    Range,
    /// `[row]`, and the column to follow.
    Chain(usize),
}

/// A text or a collection that is known before the game runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Lane(i64),
    Text(String),
    Lanes(Vec<Self>),
}

/// A value for each of a run of keys, and zero for the others.
#[derive(Debug)]
pub struct Lookup {
    pub first: i64,
    /// For a type on the heap, an index of `constants` from 1.
    pub values: Vec<i64>,
    pub constants: Vec<Constant>,
    pub ty: Type,
}

impl Lookup {
    /// `values` are by key, from 0.
    pub fn new(mut values: Vec<i64>, constants: Vec<Constant>, ty: Type) -> Arc<Self> {
        values.truncate(values.iter().rposition(|&value| value != 0).map_or(0, |last| last + 1));
        let first = values.iter().position(|&value| value != 0).unwrap_or(0);
        Arc::new(Self { first: first as i64, values: values[first..].to_vec(), constants, ty })
    }

    #[inline(always)]
    pub fn get(&self, key: i64) -> i64 {
        self.values.get(key.wrapping_sub(self.first) as usize).copied().unwrap_or(0)
    }
}

/// Text with values in it.
#[derive(Debug, Default)]
pub struct Template {
    /// One more than there are inserts.
    pub pieces: Vec<String>,
    /// Each formula as it is written, and its type.
    pub inserts: Vec<(String, Type)>,
}

impl Expr {
    pub fn new(op: Op, args: impl Into<Box<[Self]>>, span: Span) -> Self {
        Self { op, args: args.into(), span }
    }

    pub fn constant(value: i64) -> Self {
        Self::new(Op::Const(value), [], Span::default())
    }

    pub fn as_const(&self) -> Option<i64> {
        if let Op::Const(value) = self.op { Some(value) } else { None }
    }

    pub fn slot(&self) -> Option<usize> {
        if let Op::Local(slot) | Op::LocalRow(slot, _) | Op::LocalItems(slot, _) = self.op { Some(slot) } else { None }
    }

    /// Works it out now if it can, unless that is a fault, which the game reports when it gets there.
    pub fn math(math: Math, a: Self, b: Self, span: Span) -> Self {
        match a.as_const().zip(b.as_const()).map(|(a, b)| math.apply(a, b)) {
            Some(Ok(value)) => Self::new(Op::Const(value), [], span),
            _ => Self::new(Op::Math(math), [a, b], span),
        }
    }

    pub fn unary(math: Math, a: Self, span: Span) -> Self {
        Self::math(math, a, Self::constant(0), span)
    }

    pub fn mul_div(parts: [Self; 3], span: Span) -> Self {
        if let [Some(a), Some(b), Some(c)] = parts.each_ref().map(Self::as_const)
            && let Ok(value) = super::arithmetic::mul_div(a, b, c)
        {
            return Self::new(Op::Const(value), [], span);
        }
        Self::new(Op::MulDiv, parts, span)
    }

    /// Whether this or any node below it passes a test.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// The parts that `and` joins.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self.op {
            Op::And => self.args.iter().flat_map(Self::conjuncts).collect(),
            Op::Const(1) => Vec::new(),
            _ => vec![self],
        }
    }

    /// The slot that this node binds for the nodes below it.
    pub fn bound_slot(&self) -> Option<usize> {
        match &self.op {
            Op::Loop(each) => Some(each.slot),
            Op::Route(_, RouteQuery::Nearest(slot, _)) => Some(*slot),
            _ => None,
        }
    }

    /// Whether it reads a local that it does not bind itself, and that passes a test.
    pub fn uses(&self, test: &dyn Fn(usize) -> bool) -> bool {
        let bound = self.bound_slot();
        let is_free = |slot| Some(slot) != bound && test(slot);
        self.slot().is_some_and(test)
            || (matches!(self.op, Op::Total(_) | Op::Times(_)) && test(SELF))
            || self.args.iter().any(|arg| arg.uses(if bound.is_some() { &is_free } else { test }))
    }
}
