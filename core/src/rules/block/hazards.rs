//! When a block may read or write a column, given all that its rule does.
//!
//! Blocks run before the rows that are left over, and in any order among themselves. So what a block does must not be
//! seen by another row's turn, nor see what one does.

use super::plan::Obstacle;
use crate::rules::analysis::{Access, Effects, Use};
use crate::rules::program::{ColumnKind, Program};
use crate::syntax::Span;

/// All that a rule does. A formula, which writes nothing, has none.
#[derive(Clone, Copy)]
pub struct Hazards<'a> {
    pub program: &'a Program,
    pub effects: Option<&'a Effects>,
}

impl Hazards<'_> {
    fn of(&self, column: usize) -> impl Iterator<Item = &Access> {
        self.effects.into_iter().flat_map(move |effects| effects.of(column))
    }

    fn clash(&self, column: usize, span: Span) -> Result<(), Obstacle> {
        let (own, table) =
            (&self.program.columns[column], &self.program.tables[self.program.columns[column].table].name);
        let why = match (own.kind, &*own.name) {
            (ColumnKind::Marker, "$applied") => {
                format!("one row's turn changes modifiers in `{table}` that another's sees")
            }
            (ColumnKind::Marker, _) => format!("one row's turn adds or removes rows of `{table}` that another's sees"),
            (_, name) => format!("one row's turn may write a cell of `{table}.{name}` that another's uses"),
        };
        Err(Obstacle { why, span })
    }

    /// A read of the row's own cell, or else of any.
    pub fn read(&self, column: usize, is_own: bool, span: Span) -> Result<(), Obstacle> {
        let is_seen = |access: &Access| access.kind == Use::Write && !(is_own && access.is_own());
        if self.of(column).any(is_seen) { self.clash(column, span) } else { Ok(()) }
    }

    /// All the reads of some code, whose `self` may be the row itself.
    pub fn reads(&self, effects: &Effects, is_own: bool, span: Span) -> Result<(), Obstacle> {
        let mut reads = effects.accesses.iter().filter(|access| access.is_read());
        reads.try_for_each(|access| self.read(access.column as usize, is_own && access.is_own(), span))
    }

    /// Whether a column of stored numbers is written, and not only used by each cell's own row.
    pub fn is_shared(&self, column: usize) -> bool {
        let own = &self.program.columns[column];
        matches!(own.kind, ColumnKind::Stored { .. })
            && !own.ty.is_on_heap()
            && self.of(column).any(|access| access.kind == Use::Write)
            && self.write(column, own.span).is_err()
    }

    /// A write to the row's own cell.
    pub fn write(&self, column: usize, span: Span) -> Result<(), Obstacle> {
        if self.of(column).any(|access| access.kind != Use::Prior && !access.is_own()) {
            self.clash(column, span)
        } else {
            Ok(())
        }
    }
}
