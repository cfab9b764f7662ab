//! Evaluates one node. What most rules are made of comes first, in a function with a small frame.

use super::data::lane;
use super::heap::cell_handle;
use super::{Dice, Flow, TraceEntry, Vm};
use crate::base::BeingId;
use crate::map::ProvinceField;
use crate::rules::arithmetic::{self, Math, Undefined};
use crate::rules::expr::{Expr, Op};
use crate::rules::program::ColumnKind;
use crate::rules::types::Type;
use crate::syntax::Span;

impl Vm<'_> {
    /// As [`eval`](Self::eval), with no call for a leaf.
    #[inline(always)]
    pub fn operand(&mut self, expr: &Expr) -> i64 {
        match expr.op {
            Op::Const(value) => value,
            // A row that is gone reads as zero by itself.
            Op::Read(column, Some(slot)) => self.data.read(column, self.stack[self.base + slot as usize]),
            Op::Local(slot) => self.stack[self.base + slot],
            Op::LocalRow(slot, _) if self.removals == 0 => self.stack[self.base + slot],
            _ => self.eval(expr),
        }
    }

    fn eval(&mut self, expr: &Expr) -> i64 {
        match (&expr.op, &*expr.args) {
            (&Op::Math(math), [a, b]) => {
                let (a, b) = (self.operand(a), self.operand(b));
                self.checked(math.apply(a, b), expr.span)
            }
            (&Op::Read(column, _), [row]) => {
                let row = self.operand(row);
                self.data.read(column, row)
            }
            (Op::If, [condition, then, otherwise]) => {
                let chosen = if self.operand(condition) != 0 { then } else { otherwise };
                self.operand(chosen)
            }
            (Op::And, [a, b]) => (self.operand(a) != 0 && self.operand(b) != 0).into(),
            (Op::Or, [a, b]) => (self.operand(a) != 0 || self.operand(b) != 0).into(),
            (Op::Block, lines) => {
                let mut value = 0;
                for line in lines {
                    if self.flow != Flow::Go {
                        return 0;
                    }
                    value = self.eval(line);
                }
                value
            }
            (&(Op::Let(slot) | Op::Assign(slot)), [value]) => {
                self.stack[self.base + slot] = self.operand(value);
                0
            }
            (&Op::Set(column), [row, value]) => {
                let (row, value) = (self.operand(row), self.operand(value));
                self.set(column, row, value, expr.span);
                0
            }
            (&Op::Update(column, math), [row, operand]) => {
                let (row, operand) = (self.operand(row), self.operand(operand));
                self.update(column, math, row, operand, expr.span);
                0
            }
            (&Op::Derived(column), [row]) => {
                let row = self.operand(row);
                self.derived(column, row)
            }
            (Op::Lookup(lookup), [key]) if lookup.constants.is_empty() => lookup.get(self.operand(key)),
            (Op::MulDiv, [a, b, c]) => {
                let (a, b, c) = (self.operand(a), self.operand(b), self.operand(c));
                self.checked(arithmetic::mul_div(a, b, c), expr.span)
            }
            (Op::Chance, [probability]) => {
                let probability = self.operand(probability);
                Dice::chance(self.draw(), probability)
            }
            (Op::Entry, [map, key]) => self.entry(map, key),
            (Op::Contains(_) | Op::Size(_) | Op::Edit(..), _) => self.eval_collection(expr),
            (&Op::Call(body), args) => self.call(body, args),
            (&Op::Total(total), _) => self.total(total, expr.span),
            (Op::Loop(each), _) => self.run_loop(each, expr),
            _ => self.eval_value(expr),
        }
    }

    /// The values of a node's first arguments.
    #[inline]
    pub(super) fn operands<const N: usize>(&mut self, expr: &Expr) -> [i64; N] {
        let mut values = [0; N];
        for (value, arg) in values.iter_mut().zip(&expr.args) {
            *value = self.operand(arg);
        }
        values
    }

    /// Puts the values of some arguments on the stack, in a frame of so many slots.
    pub(super) fn push_all(&mut self, args: &[Expr], slots: usize) -> usize {
        let base = self.reserve(slots);
        for (index, arg) in args.iter().enumerate() {
            self.stack[base + index] = self.operand(arg);
        }
        base
    }

    #[inline(never)]
    fn call(&mut self, body: usize, args: &[Expr]) -> i64 {
        let (body, mark) = (&self.program.bodies[body], self.heap.mark());
        let base = self.push_all(args, body.slots);
        let value = self.enter(body, base);
        if !body.result.is_on_heap() {
            self.heap.release(mark);
        }
        value
    }

    /// A row's id, or none if it is gone.
    #[inline]
    pub fn alive(&self, table: usize, row: i64) -> i64 {
        if u32::try_from(row).is_ok() && self.data.index_of(table, row).is_some() { row } else { 0 }
    }

    #[inline(never)]
    fn eval_value(&mut self, expr: &Expr) -> i64 {
        let (span, time, knowledge) = (expr.span, self.time, self.knowledge);
        let outcome = match expr.op {
            Op::Const(_) | Op::Local(_) => return self.operand(expr),
            Op::LocalRow(slot, table) => return self.local_row(slot, table),
            Op::Now => return time.hours,
            Op::Tick => return time.tick,
            Op::Length(unit) => return time.length(unit),
            Op::DatePart(unit) => time.part(self.operand(&expr.args[0]), unit),
            Op::Wait(unit) => time.wait(self.operand(&expr.args[0]), unit),
            Op::AddTime(unit) => {
                let [date, amount] = self.operands(expr);
                time.add(date, amount, unit)
            }
            Op::Toward => {
                let [x, target, step] = self.operands(expr);
                return arithmetic::toward(x, target, step);
            }
            Op::DecimalOver(fraction_bits) => {
                let [above, below, x] = self.operands(expr);
                arithmetic::decimal_over(above, below, x, fraction_bits)
            }
            Op::Between(includes_high) => {
                let [low, high] = self.operands(expr);
                Dice::between(self.draw(), low, high, includes_high)
            }
            Op::ById(table) => {
                let [id] = self.operands(expr);
                return self.alive(table, id);
            }
            Op::ByBeing(table) => {
                let [being] = self.operands(expr);
                return self.data.row_of_being(self.program, table, being);
            }
            Op::IsMember(concept) => {
                return knowledge.is_member(BeingId(self.operand(&expr.args[0]) as u32), concept).into();
            }
            Op::AsMember(concept) => {
                let [being] = self.operands(expr);
                let is_there = (1..=knowledge.being_count().into()).contains(&being);
                if being == 0
                    || (is_there && concept.is_none_or(|concept| knowledge.is_member(BeingId(being as u32), concept)))
                {
                    return being;
                }
                self.fault(span, &"this being is not of the concept that is needed here, and so gives none");
                return 0;
            }
            Op::Cell(column) => {
                let [row] = self.operands(expr);
                return self.cell(column, row);
            }
            Op::Return(_) => {
                let [value] = self.operands(expr);
                if self.flow == Flow::Go {
                    (self.returned, self.flow) = (value, Flow::Return);
                }
                return 0;
            }
            _ => return self.eval_rare(expr),
        };
        self.checked(outcome, span)
    }

    /// `prior` may know a row that has been removed since, but not by a local.
    fn local_row(&self, slot: usize, table: usize) -> i64 {
        let row = self.stack[self.base + slot];
        if self.removals == 0 { row } else { self.alive(table, row) }
    }

    #[inline(never)]
    fn eval_rare(&mut self, expr: &Expr) -> i64 {
        match expr.op {
            Op::Dispatch(ref bodies) => match bodies.get(self.operand(&expr.args[0])) {
                0 => {
                    expr.args[1..].iter().for_each(|arg| _ = self.operand(arg));
                    0
                }
                body => self.call(body as usize - 1, &expr.args[1..]),
            },
            Op::Prior(ref ty) => self.prior(&expr.args[0], ty),
            Op::Times(total) => self.times(total, expr),
            Op::Place(places, query) => self.place_query(places, query, expr),
            Op::Route(route, query) => self.route_query(route, query, expr),
            Op::Spawn(table, ref columns) => self.spawn(table, columns, expr),
            Op::Attempt(action, only_asks) => self.attempt(action, only_asks, expr),
            Op::Stacks(table) => {
                let [being, row] = self.operands(expr);
                self.stacks(table, row, being).count() as i64
            }
            Op::Require(ref message) => self.require(message, expr),
            Op::Remove(_) | Op::Schedule(_) | Op::Emit(_) | Op::Print | Op::Ask(_) => self.act(expr),
            Op::Apply(_) | Op::Lift(_) | Op::Send(..) | Op::SetGoal(_) | Op::Stop(_) => self.act(expr),
            _ => self.eval_collection(expr),
        }
    }

    #[inline(never)]
    fn act(&mut self, expr: &Expr) -> i64 {
        let (span, base) = (expr.span, self.push_all(&expr.args, expr.args.len().max(3)));
        let [a, b, c] = [0, 1, 2].map(|index| self.stack[base + index]);
        match expr.op {
            _ if self.flow != Flow::Go => {}
            Op::Remove(table) => self.remove(table, a),
            Op::Schedule(body) => self.schedule(body, a, base + 1, span),
            Op::Emit(event) => self.emit(event, base, span),
            Op::Ask(choice) => self.ask(choice, base, span),
            Op::Print if !self.is_previewing() => self.note(false, span, self.text(a).into()),
            Op::Apply(table) => self.apply(table, b, a, c, span),
            Op::Lift(table) => self.lift(table, b, a),
            Op::Send(machine, event) => self.send(machine, event, a, span),
            Op::SetGoal(mover) => self.set_goal(mover, a, b, true, span),
            Op::Stop(mover) => self.set_goal(mover, a, 0, false, span),
            _ => {}
        }
        self.observe(span);
        self.top = base;
        0
    }

    fn prior(&mut self, value: &Expr, ty: &Type) -> i64 {
        if self.is_in_prior {
            return self.operand(value);
        }
        let removals = std::mem::take(&mut self.removals);
        self.swap_with_prior();
        let mut found = self.operand(value);
        if ty.is_on_heap() {
            found = self.copy(found, value.span);
        }
        self.swap_with_prior();
        self.removals = removals;
        match ty {
            Type::Row(table) => self.alive(*table, found),
            _ if ty.is_on_heap() => self.purge(found, ty),
            _ => found,
        }
    }

    pub fn swap_with_prior(&mut self) {
        std::mem::swap(&mut self.data, &mut self.prior);
        self.is_in_prior = !self.is_in_prior;
    }

    /// As [`operand`](Self::operand), for a text or a collection.
    #[inline(always)]
    pub(super) fn handle(&mut self, expr: &Expr) -> i64 {
        let (&Op::Cell(column), [row]) = (&expr.op, &*expr.args) else { return self.operand(expr) };
        let row = self.operand(row);
        self.cell(column, row)
    }

    /// The handle of a stored text or collection.
    #[inline(always)]
    pub fn cell(&mut self, column: usize, row: i64) -> i64 {
        let own = &self.program.columns[column];
        match self.data.index_of(own.table, row) {
            Some(index) if own.ty.is_nested() => self.stored_texts(cell_handle(column, index), own.span),
            Some(index) => cell_handle(column, index),
            None => 0,
        }
    }

    /// The value of any column.
    pub fn value(&mut self, column: usize, row: i64) -> i64 {
        let own = &self.program.columns[column];
        match own.kind {
            ColumnKind::Derived { .. } => self.derived(column, row),
            _ if own.ty.is_on_heap() => self.cell(column, row),
            _ => self.data.read(column, row),
        }
    }

    #[inline(never)]
    pub fn update(&mut self, column: usize, math: Math, row: i64, operand: i64, span: Span) {
        if let Some(index) = self.data.table_of(column).index_of(row as u32) {
            let value = self.checked(math.apply(lane(self.data.cells(column), index), operand), span);
            self.set_at(column, index, value, span);
        }
    }

    #[inline(never)]
    pub fn set(&mut self, column: usize, row: i64, value: i64, span: Span) {
        if let Some(index) = self.data.table_of(column).index_of(row as u32) {
            self.set_at(column, index, value, span);
        }
    }

    #[inline(always)]
    fn set_at(&mut self, column: usize, index: usize, value: i64, span: Span) {
        let is_stored = matches!(self.program.columns[column].kind, ColumnKind::Stored { .. });
        if is_stored && self.flow == Flow::Go && self.removals == 0 && self.trace.is_none() {
            return self.data.write(self.program, column, index, value);
        }
        self.set_with_care(column, index, value, span);
    }

    #[inline(never)]
    fn set_with_care(&mut self, column: usize, index: usize, mut value: i64, span: Span) {
        let (own, before) = (&self.program.columns[column], self.data.cells(column).lane(index));
        let row = self.data.table_of(column).ids()[index];
        value = own.ty.table().map_or(value, |table| self.alive(table, value));
        if self.flow != Flow::Go || before == value {
            return;
        } else if let ColumnKind::MapField(field) = own.kind {
            let mut of_map = value;
            if field == ProvinceField::Development && u16::try_from(value).is_err() {
                self.fault(span, &Undefined::Overflow(true).message());
                value = value.clamp(0, u16::MAX.into());
                of_map = value;
            } else if field == ProvinceField::Terrain && value != 0 {
                let name = self.knowledge.being_name(BeingId(value as u32)).unwrap_or_default();
                let Some(Ok(terrain)) = self.map.map(|map| map.terrain_named(name)) else {
                    return self
                        .fault(span, &format_args!("the map has no terrain `{name}`, so the province keeps its own"));
                };
                of_map = terrain.into();
            }
            self.out.map_writes.push((field, row, of_map));
            if field == ProvinceField::Owner && self.data.cells(column + 1).lane(index) == before {
                self.data.write(self.program, column + 1, index, value);
            }
        }
        self.traced(|vm| TraceEntry::Write {
            column,
            row: row.into(),
            before: vm.export(before, &own.ty),
            after: vm.export(value, &own.ty),
        });
        self.data.write(self.program, column, index, value);
        self.observe_cell(column, row.into(), span);
    }
}
