//! Lets an editor ask the checker about one name: what it resolves to, or what could be written in its place.
//!
//! An ordinary check has no probe, and each hook then costs one test of an `Option`.

use std::cell::RefCell;
use std::ops::Range;

use super::{Checker, Local};
use crate::base::{BeingId, names};
use crate::knowledge::{ConceptId, ValueId};
use crate::rules::program::{GLOBALS, NameKind, Signature};
use crate::rules::types::Type;
use crate::syntax::tree::{Call, Name};
use crate::syntax::{CURSOR, Span};

/// What a name refers to.
#[derive(Clone, Debug)]
pub enum Referent {
    Local(Local),
    Column(usize),
    /// With its index among those of its kind.
    Declared(NameKind, String, usize),
    Being(BeingId),
    Concept(ConceptId),
    Field(Field),
    /// A value or a member that no source declares, such as `now` or `id`.
    BuiltInValue(String, Type),
    /// With the type of its result, which is unknown until it is called.
    BuiltInFunction(String, Type),
    /// Any other name, such as a machine's state.
    Word(String),
    Keyword(&'static str),
}

/// An aspect or a field of the data.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// The dotted path of the object that it is in, which is empty for an aspect.
    pub parent: String,
    /// Its value in the first being that has one.
    pub first: ValueId,
    pub ty: Type,
    /// For a `formula` or an `effect`.
    pub signature: Option<Signature>,
}

/// The name that a hover or a jump asks about.
#[derive(Default)]
pub struct Focus {
    /// From the start of its line to a position in the name.
    pub line: Range<u32>,
    pub word: String,
}

impl Focus {
    pub fn is_on(&self, Name { text, span }: Name<'_>) -> bool {
        match span.len {
            // A formula with escapes, or a key of the data, knows only where it starts.
            0 => (self.line.start..=self.line.end).contains(&span.start) && names::same(text, &self.word),
            len => (span.start..=span.start + len).contains(&self.line.end),
        }
    }
}

#[derive(Default)]
pub struct Probe {
    pub focus: Focus,
    pub findings: RefCell<Findings>,
}

#[derive(Default)]
pub struct Findings {
    /// What the name in focus resolves to, and where that name starts.
    pub referent: Option<(u32, Referent)>,
    /// The text before the [`CURSOR`] in the name that holds it, and what that name could be.
    pub candidates: Option<(String, Vec<Referent>)>,
    pub keywords: Vec<&'static str>,
}

impl Checker<'_> {
    /// Tells the probe what a name has resolved to.
    #[inline]
    pub(super) fn resolved(&self, name: Name<'_>, referent: impl FnOnce() -> Referent) {
        if let Some(probe) = self.probe.filter(|probe| probe.focus.is_on(name)) {
            let (referent, mut findings) = (referent(), probe.findings.borrow_mut());
            if findings.referent.as_ref().is_none_or(|known| known.0 < name.span.start) {
                findings.referent = Some((name.span.start, referent));
            }
        }
    }

    /// Whether a name holds the cursor, and nothing has been offered for it yet.
    #[inline]
    pub(super) fn wants_candidates(&self, name: &str) -> bool {
        self.probe.is_some_and(|probe| name.contains(CURSOR) && probe.findings.borrow().candidates.is_none())
    }

    /// Tells the probe what could be written in place of a name, if that holds the cursor. The first offer counts.
    #[inline]
    pub(super) fn offer<R: IntoIterator<Item = Referent>>(&self, name: &str, candidates: impl FnOnce() -> R) {
        if let Some(probe) = self.probe.filter(|_| self.wants_candidates(name)) {
            let typed = name.split(CURSOR).next().unwrap_or_default().to_owned();
            let candidates = candidates().into_iter().collect();
            probe.findings.borrow_mut().candidates = Some((typed, candidates));
        }
    }

    /// Checks the arguments of a call that has been refused, since one that is being typed has too few.
    pub(super) fn probe_arguments(&mut self, call: &Call<'_>) {
        if self.probe.is_some() {
            call.arguments.iter().for_each(|argument| _ = self.formula(&argument.value));
        }
    }

    pub(super) fn declared(&self, kind: NameKind) -> impl Iterator<Item = Referent> {
        let (names, source) = (self.program.names.of(kind), self.scope.source);
        names
            .visible(source)
            .filter_map(move |name| Some(Referent::Declared(kind, name.into(), names.find(name, source)?)))
    }

    /// All that may follow a row of a table and a dot.
    pub(super) fn members(&self, table: usize) -> impl Iterator<Item = Referent> {
        let columns = self.program.tables[table].names.visible(self.scope.source);
        let columns = columns.filter(|name| !name.starts_with('$')).filter_map(move |name| self.column_of(table, name));
        let built_in =
            super::formulas::BUILT_IN_MEMBERS.into_iter().filter(move |_| table != GLOBALS).filter_map(move |text| {
                let found = self.built_in_member(table, Default::default(), Name { text, span: Span::default() })?;
                Some(Referent::BuiltInValue(text.into(), found.ty))
            });
        columns.map(Referent::Column).chain(built_in)
    }

    /// All the names that may start a formula here, those that hide others first.
    pub(super) fn names_in_scope(&self) -> Vec<Referent> {
        let own = self.scope.table.filter(|&table| table != GLOBALS);
        let values = super::formulas::VALUES.into_iter().chain(own.map(|table| ("self", Type::Row(table))));
        let values = values.chain(self.scope.this.map(|_| ("this", Type::Being(None))));
        let functions = super::built_in_functions().chain(["range", "chain"]);
        let locals = self.scope.locals.iter().rev().cloned().map(Referent::Local);
        locals
            .chain(own.into_iter().chain([GLOBALS]).flat_map(|table| self.members(table)))
            .chain(
                [NameKind::Table, NameKind::Function, NameKind::Route].into_iter().flat_map(|kind| self.declared(kind)),
            )
            .chain(values.map(|(name, ty)| Referent::BuiltInValue(name.into(), ty)))
            .chain(functions.map(|name| Referent::BuiltInFunction(name.into(), Type::Unknown)))
            .collect()
    }
}
