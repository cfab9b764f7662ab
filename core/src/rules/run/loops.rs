//! Goes over many items: `for`, and `sum`, `best` and the like.

use std::cmp::Reverse;

use super::heap::Buffer;
use super::{Flow, Vm};
use crate::base::BeingId;
use crate::base::cpu::with_wide_vectors;
use crate::rules::Backend;
use crate::rules::arithmetic::{Outcome, divide, narrow};
use crate::rules::block::FEWEST_ROWS;
use crate::rules::expr::{Expr, Loop, LoopKind, Source};
use crate::rules::types::Type;

/// The items that a loop has yet to visit, by position.
struct Cursor<'a> {
    items: Items<'a>,
    at: i64,
    end: i64,
}

#[derive(Clone, Copy)]
enum Items<'a> {
    Table(usize),
    /// A link, and the index of the row that it names.
    Linked(usize, usize),
    /// A handle, the lanes of an entry, and the table that its first lane links to.
    Lanes(i64, usize, Option<usize>),
    Beings(&'a [BeingId]),
    Range,
}

/// A sum, a least value or the like, as far as it has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    total: i128,
    count: i64,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, kind: LoopKind, value: i64) {
        self.merge(kind, Self { total: value.into(), count: 1 });
    }

    pub fn add_all(&mut self, kind: LoopKind, values: &[i64]) {
        if !matches!(kind, LoopKind::Sum | LoopKind::Average | LoopKind::Count) {
            return values.iter().for_each(|&value| self.add(kind, value));
        }
        // The halves are added up apart, as unsigned numbers, which vector units can do.
        let halves = values.iter().map(|&value| (value ^ i64::MIN) as u64).map(|bits| (bits >> 32, bits & 0xFFFF_FFFF));
        let (high, low) = with_wide_vectors(
            #[inline(always)]
            || halves.fold((0, 0), |sum, (high, low)| (sum.0 + high, sum.1 + low)),
        );
        let count = values.len() as i64;
        self.merge(kind, Self { total: (i128::from(high) << 32) + i128::from(low) - (i128::from(count) << 63), count });
    }

    #[inline(always)]
    pub fn merge(&mut self, kind: LoopKind, other: Self) {
        self.total = match kind {
            LoopKind::Sum | LoopKind::Average | LoopKind::Count => self.total + other.total,
            _ if self.count == 0 => other.total,
            _ if other.count == 0 => self.total,
            LoopKind::Min | LoopKind::All => self.total.min(other.total),
            _ => self.total.max(other.total),
        };
        self.count += other.count;
    }

    pub fn result(self, each: &Loop) -> Outcome {
        match each.kind {
            kind if self.count == 0 => Ok((kind == LoopKind::All).into()),
            LoopKind::Average => divide(self.total << if each.value == Type::Int { 32 } else { 0 }, self.count.into()),
            _ => narrow(self.total),
        }
    }
}

/// Keeps the first `count` of some entries of a value, a number in turn and an item, by falling value.
fn keep_best(entries: &mut Vec<i64>, count: usize) {
    entries.as_chunks_mut::<3>().0.sort_unstable_by_key(|entry| (Reverse(entry[0]), entry[1]));
    entries.truncate(3 * count);
}

impl<'a> Vm<'a> {
    fn cursor(&mut self, each: &Loop, expr: &Expr) -> Cursor<'a> {
        let (program, span) = (self.program, expr.span);
        let first = expr.args.get(3).map_or(0, |operand| self.operand(operand));
        let mut list = match each.source {
            Source::Table(table) => {
                return Cursor { items: Items::Table(table), at: 0, end: self.data.order(table).ids.len() as i64 };
            }
            Source::Range => return Cursor { items: Items::Range, at: first, end: self.operand(&expr.args[4]) },
            Source::Concept(concept) => {
                let members = self.knowledge.members(concept);
                return Cursor { items: Items::Beings(members), at: 0, end: members.len() as i64 };
            }
            Source::Items(stride, table) => {
                let handle = if each.acts { self.copy(first, span) } else { first };
                return Cursor {
                    items: Items::Lanes(handle, stride, table),
                    at: 0,
                    end: (self.lanes(handle).len() / stride) as i64,
                };
            }
            Source::Linked(_) | Source::Chain(_) => self.heap.blank(),
        };
        let (Source::Linked(link) | Source::Chain(link)) = each.source else {
            unreachable!("the others have returned")
        };
        let (table, targets) = (program.columns[link].table, program.columns[link].ty.table().unwrap_or_default());
        match self.data.index_of(targets, first).filter(|_| self.backend != Backend::Plain) {
            _ if each.source == Source::Chain(link) => self.chain(link, first, &mut list),
            Some(target) if !each.acts => {
                self.heap.recycle(list);
                return Cursor {
                    items: Items::Linked(link, target),
                    at: 0,
                    end: self.data.linked(program, link, target).len() as i64,
                };
            }
            Some(target) => list.lanes.extend(self.data.linked(program, link, target).iter().map(|&id| i64::from(id))),
            None => {
                self.data.unlinked_reads += 1;
                self.data.order(table);
                let rows = self.data.orders[table].ids.iter().map(|&id| i64::from(id));
                list.lanes
                    .extend(rows.filter(|&row| self.alive(table, row) != 0 && self.data.read(link, row) == first));
                self.step(if first == 0 { self.data.tables[table].ids().len() as u64 / 4 } else { 0 }, span);
            }
        }
        let end = list.lanes.len() as i64;
        Cursor { items: Items::Lanes(self.keep(list, span), 1, Some(table)), at: 0, end }
    }

    fn chain(&mut self, link: usize, start: i64, list: &mut Buffer) {
        let (mut seen, mut row) = (std::mem::take(&mut self.scratch.seen), start);
        seen.clear();
        loop {
            row = self.value(link, row);
            if row == 0 || row == start || !seen.insert((link, row)) {
                return self.scratch.seen = seen;
            }
            list.lanes.push(row);
        }
    }

    /// Puts the next item that passes the condition in the loop's slot.
    #[inline(always)]
    fn next(&mut self, cursor: &mut Cursor<'a>, each: &Loop, expr: &Expr) -> Option<i64> {
        while cursor.at < cursor.end {
            let at = cursor.at as usize;
            cursor.at += 1;
            let (item, table) = match cursor.items {
                Items::Table(table) => (
                    self.data.orders[table].ids[at].into(),
                    Some(table).filter(|_| self.data.orders[table].removed > 0),
                ),
                Items::Linked(link, target) => (self.data.links[link].rows(target)[at].into(), None),
                Items::Lanes(handle, stride, table) => {
                    (self.lanes(handle)[at * stride], table.filter(|_| self.removals > 0))
                }
                Items::Beings(beings) => (beings[at].0.into(), None),
                Items::Range => {
                    self.range_step(expr.span);
                    (cursor.at - 1, None)
                }
            };
            if table.is_some_and(|table| self.alive(table, item) == 0) {
                continue;
            } else if !self.step(1, expr.span) {
                break;
            }
            self.stack[self.base + each.slot] = item;
            let mark = self.heap.mark();
            let passes = self.operand(&expr.args[0]) != 0;
            self.heap.release(mark);
            if passes {
                return Some(item);
            }
        }
        None
    }

    /// Takes as many of a loop's first items on blocks as it can. `take` gets those that pass, and their values.
    #[inline(always)]
    fn scan(&mut self, cursor: &mut Cursor<'a>, each: &Loop, expr: &Expr, mut take: impl FnMut(&[u32], &[i64])) {
        if let (Items::Table(target) | Items::Linked(_, target), FEWEST_ROWS..) = (cursor.items, cursor.end as usize) {
            cursor.at = self.scan_on_blocks(each, expr, (target, cursor.end as usize), &mut take) as i64;
        }
    }

    /// The loop's value for its item, if that is a number.
    #[inline(always)]
    fn measure(&mut self, expr: &Expr) -> i64 {
        let mark = self.heap.mark();
        let value = self.operand(&expr.args[1]);
        self.heap.release(mark);
        value
    }

    #[inline(never)]
    pub(super) fn run_loop(&mut self, each: &Loop, expr: &Expr) -> i64 {
        let (count, mark) = (self.operand(&expr.args[2]), self.heap.mark());
        if matches!((each.kind, each.source), (LoopKind::For, Source::Items(2, _))) && self.rewrite_entries(each, expr)
        {
            return 0;
        }
        let mut cursor = self.cursor(each, expr);
        let found = match each.kind {
            LoopKind::For => {
                while self.next(&mut cursor, each, expr).is_some() {
                    let mark = self.heap.mark();
                    self.operand(&expr.args[1]);
                    // What is being returned must stay.
                    if self.flow != Flow::Go {
                        return 0;
                    }
                    self.heap.release(mark);
                }
                Ok(0)
            }
            LoopKind::First => return self.next(&mut cursor, each, expr).unwrap_or(0),
            LoopKind::Best => {
                let mut best = None;
                let mut offer = |item: i64, value: i64| {
                    best = best.filter(|&(highest, _)| highest >= value).or(Some((value, item)));
                };
                self.scan(&mut cursor, each, expr, |ids, values| {
                    ids.iter().zip(values).for_each(|(&id, &value)| offer(id.into(), value));
                });
                while let Some(item) = self.next(&mut cursor, each, expr) {
                    offer(item, self.measure(expr));
                }
                return best.map_or(0, |best| best.1);
            }
            LoopKind::Top | LoopKind::Pick | LoopKind::Each => return self.gather(cursor, each, expr, count),
            kind => {
                let mut tally = Tally::default();
                // These two stop at the first row that decides them.
                if !matches!(kind, LoopKind::Any | LoopKind::All) {
                    self.scan(&mut cursor, each, expr, |_, values| tally.add_all(kind, values));
                }
                while self.next(&mut cursor, each, expr).is_some() {
                    let value = self.measure(expr);
                    tally.add(kind, value);
                    if matches!((kind, value), (LoopKind::Any, 1) | (LoopKind::All, 0)) {
                        break;
                    }
                }
                tally.result(each)
            }
        };
        self.heap.release(mark);
        self.checked(found, expr.span)
    }

    /// The loops that keep many items.
    #[inline(never)]
    fn gather(&mut self, mut cursor: Cursor<'a>, each: &Loop, expr: &Expr, count: i64) -> i64 {
        let (mut list, count) = (self.heap.blank(), count.clamp(0, 1 << 32) as usize);
        let (mut lowest, mut turn) = (None, 0);
        let mut offer = |lanes: &mut Vec<i64>, item: i64, value: i64| match each.kind {
            LoopKind::Each if value != 0 || !each.value.is_reference() => lanes.push(value),
            LoopKind::Pick if value > 0 => lanes.extend([value, item]),
            LoopKind::Top if count > 0 && lowest.is_none_or(|lowest| value > lowest) => {
                turn += 1;
                lanes.extend([value, turn, item]);
                if lanes.len() >= 6 * count {
                    keep_best(lanes, count);
                    lowest = Some(lanes[3 * count - 3]);
                }
            }
            _ => {}
        };
        self.scan(&mut cursor, each, expr, |ids, values| {
            ids.iter().zip(values).for_each(|(&id, &value)| offer(&mut list.lanes, id.into(), value));
        });
        while (each.kind != LoopKind::Each || self.has_room(list.lanes.len(), expr.span))
            && let Some(item) = self.next(&mut cursor, each, expr)
        {
            let value = if each.value.is_on_heap() { self.operand(&expr.args[1]) } else { self.measure(expr) };
            offer(&mut list.lanes, item, value);
        }
        if each.kind == LoopKind::Pick {
            let picked = self.pick(list.lanes.iter().copied().step_by(2)).map_or(0, |at| list.lanes[2 * at + 1]);
            self.heap.recycle(list);
            return picked;
        } else if each.kind == LoopKind::Top {
            keep_best(&mut list.lanes, count);
            let kept = list.lanes.len() / 3;
            (0..kept).for_each(|at| list.lanes[at] = list.lanes[3 * at + 2]);
            list.lanes.truncate(kept);
            self.has_room(kept, expr.span);
        }
        self.keep(list, expr.span)
    }
}
