//! Reads and writes of columns.

use super::{Compiled, Compiler, Variable, obstacle};
use crate::rules::analysis::Effects;
use crate::rules::arithmetic::Math;
use crate::rules::block::plan::{Code, Deferred, FALSE, Input, TRUE};
use crate::rules::expr::{Edit, Expr, Holder, Op};
use crate::rules::program::{ColumnKind, GLOBALS};
use crate::syntax::Span;

impl Compiler<'_> {
    pub(super) fn is_shared(&self, column: usize) -> bool {
        self.in_turn.is_some() && !self.is_prior && self.hazards.is_shared(column)
    }

    pub(super) fn reads_shared(&self, effects: &Effects) -> bool {
        effects.accesses.iter().any(|access| self.is_shared(access.column as usize))
    }

    pub(super) fn input(&self, index: usize) -> Input {
        Input { index, is_prior: self.is_prior }
    }

    pub(super) fn load(&mut self, column: usize, span: Span) -> usize {
        self.emit(Code::Load(Input { index: column, is_prior: false }), &[], span)
    }

    pub(super) fn find(&mut self, table: usize, row: usize) -> usize {
        self.emit(Code::Find(self.input(table)), &[row], Span::default())
    }

    pub(super) fn check_read(&self, column: usize, row: usize, span: Span) -> Compiled<()> {
        match self.entries {
            Some(entries) if entries.0 == column && !self.is_prior => obstacle("", span),
            _ if self.is_prior => Ok(()),
            _ => self.hazards.read(column, Some(row) == self.own_row, span),
        }
    }

    /// A stored or cached number.
    pub(super) fn read(&mut self, column: usize, row: usize, span: Span) -> Compiled {
        if let Some(writes) = self.in_turn.filter(|_| self.is_shared(column)) {
            let index = self.find(self.program.columns[column].table, row);
            return Ok(self.emit(Code::ReadInTurn(column, writes), &[index], span));
        }
        self.check_read(column, row, span)?;
        if Some(row) != self.own_row {
            let index = self.find(self.program.columns[column].table, row);
            return Ok(self.emit(Code::Gather(self.input(column)), &[index], span));
        }
        let written = self.variables.get(&Variable::Own(column)).copied().filter(|_| !self.is_prior);
        Ok(written.unwrap_or_else(|| self.emit(Code::Load(self.input(column)), &[], span)))
    }

    pub(super) fn derived(&mut self, column: usize, row: usize, span: Span) -> Compiled {
        let (own, is_own) = (&self.program.columns[column], Some(row) == self.own_row);
        let ColumnKind::Derived { body: index, is_cached } = own.kind else { return self.read(column, row, span) };
        if is_cached && own.ty.is_on_heap() {
            return obstacle("it reads a derived text or collection", span);
        }
        let body = &self.program.bodies[index];
        let is_written = |column: u32| {
            self.variables.contains_key(&Variable::Own(column as usize))
                || self.entries.is_some_and(|it| it.0 == column as usize)
        };
        let is_stale = !self.is_prior && body.effects.accesses.iter().any(|access| is_written(access.column));
        if is_cached
            && !is_stale
            && !self.reads_shared(&body.effects)
            && (is_own || !body.is_lifted || own.table == GLOBALS)
        {
            if !self.is_prior {
                self.hazards.reads(&body.effects, is_own, span)?;
            }
            let cached = (self.input(column), self.mask == TRUE);
            if !self.plan.cached.iter().any(|known| known.0 == cached.0) {
                self.plan.cached.push(cached);
            }
            return self.read(column, row, span);
        } else if is_own || body.is_lifted {
            return self.call(index, &[row]);
        }
        let index_there = self.find(own.table, row);
        let is_there = self.math(Math::AtLeast, index_there, FALSE, span);
        self.branch(is_there, |compiler| compiler.call(index, &[row]), |_| Ok(FALSE))
    }

    pub(super) fn write(
        &mut self,
        column: usize,
        math: Option<Math>,
        row: usize,
        value: usize,
        span: Span,
    ) -> Compiled {
        if self.hazards.effects.is_none() {
            return obstacle("", span);
        } else if self.is_shared(column) {
            let (index, value) =
                (self.find(self.program.columns[column].table, row), self.updated(column, math, row, value, span)?);
            self.in_turn = self.in_turn.map(|writes| writes + 1);
            self.push(Code::WriteInTurn(column), [index, value, self.mask], span);
            return Ok(FALSE);
        } else if Some(row) != self.own_row && self.in_turn.is_some() {
            return obstacle("", span);
        } else if Some(row) != self.own_row {
            self.variables.insert(Variable::Reached(self.plan.deferred.len()), TRUE);
            self.plan.deferred.push(Deferred { column, math, row, value, mask: FALSE, span });
            // Its analysis may have taken this row for the rule's own, and so have let a block read the column.
            return self
                .hazards
                .read(column, true, span)
                .map_or(Ok(FALSE), |()| obstacle("it writes a row that may be its own", span));
        } else if let ColumnKind::MapField(_) = self.program.columns[column].kind {
            return obstacle("it writes a field of the map", span);
        }
        self.hazards.write(column, span)?;
        let value = self.updated(column, math, row, value, span)?;
        self.variables.insert(Variable::Own(column), value);
        Ok(FALSE)
    }

    /// What a write leaves in its cell.
    pub(super) fn updated(
        &mut self,
        column: usize,
        math: Option<Math>,
        row: usize,
        value: usize,
        span: Span,
    ) -> Compiled {
        math.map_or(Ok(value), |math| self.read(column, row, span).map(|before| self.math(math, before, value, span)))
    }

    pub(super) fn collection(&mut self, expr: &Expr) -> Compiled {
        let (args, span) = (&*expr.args, expr.span);
        let is_entry = |compiler: &Self, column: usize, row: &Expr| {
            compiler.frame == 0
                && !compiler.is_prior
                && compiler
                    .entries
                    .is_some_and(|it| (it.0, Some(it.1), Some(it.2)) == (column, row.slot(), args[1].slot()))
        };
        match (&expr.op, &args[0].op) {
            (&Op::Edit(Holder::Column(column), Edit::SetEntry, _), _)
                if is_entry(self, column, &args[0]) && self.program.columns[column].ty.lanes()[1].is_number() =>
            {
                let value = self.expr(&args[2])?;
                self.variables.insert(Variable::Entry, value);
                Ok(FALSE)
            }
            (Op::Entry, &Op::Cell(column)) if is_entry(self, column, &args[0].args[0]) => {
                Ok(self.variable(Variable::Entry))
            }
            (Op::Contains(_), _) if self.is_in_loop => obstacle("", span),
            (Op::Size(1..) | Op::Contains(_) | Op::Entry, &Op::Cell(column))
                if !self.program.columns[column].ty.is_nested() =>
            {
                let row = self.expr(&args[0].args[0])?;
                self.check_read(column, row, span)?;
                let (index, key) = (self.find(self.program.columns[column].table, row), self.all(&args[1..])?);
                let code = match expr.op {
                    Op::Size(lanes) => Code::Size(self.input(column), lanes),
                    Op::Entry => Code::Entry(self.input(column)),
                    _ => Code::Contains(self.input(column)),
                };
                Ok(self.emit(code, &[&[index], &key[..]].concat(), span))
            }
            _ => obstacle("it works with a list, a map or a text", span),
        }
    }
}
