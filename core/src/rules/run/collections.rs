//! Lists, maps and texts: making them, looking into them and editing them.

use super::{Flow, TraceEntry, Vm};
use crate::base::tracked::MOST_LIST_BYTES;
use crate::rules::expr::{Constant, Edit, Expr, Holder, Op};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::table::LONGEST_TEXT;

#[inline]
fn find_key(lanes: &[i64], key: i64) -> Result<usize, usize> {
    let entries = lanes.as_chunks::<2>().0;
    let (Some(&[first, _]), Some(&[last, _])) = (entries.first(), entries.last()) else { return Err(0) };
    if key < first || key > last {
        return Err(if key < first { 0 } else { entries.len() });
    }
    // Keys ascend by at least one, so a map that has most of the ids leaves little to search.
    let count = entries.len() as u64;
    let (low, high) = ((count - 1).saturating_sub(last.abs_diff(key)), key.abs_diff(first).min(count - 1));
    let found = entries[low as usize..=high as usize].binary_search_by_key(&key, |entry| entry[0]);
    found.map(|at| at + low as usize).map_err(|at| at + low as usize)
}

/// The value of a key among a map's lanes.
#[inline]
pub fn entry(lanes: &[i64], key: i64) -> i64 {
    find_key(lanes, key).map_or(0, |at| lanes[2 * at + 1])
}

impl Vm<'_> {
    #[inline(never)]
    pub(super) fn entry(&mut self, map: &Expr, key: &Expr) -> i64 {
        let (map, key) = (self.handle(map), self.operand(key));
        entry(self.lanes(map), key)
    }

    #[inline(never)]
    pub(super) fn eval_collection(&mut self, expr: &Expr) -> i64 {
        let span = expr.span;
        match &expr.op {
            Op::Constant(constant) => self.constant(constant, span),
            Op::Lookup(lookup) => match lookup.get(self.operand(&expr.args[0])) {
                0 => 0,
                number => self.constant(&lookup.constants[number as usize - 1], span),
            },
            Op::LocalItems(slot, ty) => {
                let handle = self.stack[self.base + slot];
                let is_behind = handle > 0
                    && std::mem::replace(&mut self.heap.buffer(handle).purged_at, self.removals) != self.removals;
                if is_behind && !self.is_in_prior { self.purge(handle, ty) } else { handle }
            }
            Op::Purge => {
                let ([handle], Op::LocalItems(_, ty)) = (self.operands(expr), &expr.args[0].op) else { return 0 };
                self.purge(handle, ty)
            }
            Op::ConvertMap(types) => {
                let [handle] = self.operands(expr);
                self.convert_map(handle, types, span)
            }
            Op::Copy => {
                let [handle] = self.operands(expr);
                self.copy(handle, span)
            }
            Op::MakeList(skips_none) => {
                let mut list = self.heap.blank();
                list.lanes
                    .extend(expr.args.iter().map(|item| self.operand(item)).filter(|&item| item != 0 || !skips_none));
                self.keep(list, span)
            }
            Op::Size(lanes) => {
                let handle = self.handle(&expr.args[0]);
                (if *lanes == 0 { self.text(handle).chars().count() } else { self.lanes(handle).len() / lanes }) as i64
            }
            Op::Item => {
                let [list, index] = self.operands(expr);
                usize::try_from(index).ok().and_then(|index| self.lanes(list).get(index)).copied().unwrap_or(0)
            }
            Op::Contains(ty) => {
                let (list, item) = (self.handle(&expr.args[0]), self.operand(&expr.args[1]));
                self.step(self.lanes(list).len() as u64 / 16, span);
                self.position(list, item, ty).is_some().into()
            }
            Op::Same(ty) => {
                let [a, b] = self.operands(expr);
                self.same(a, b, ty).into()
            }
            Op::Join(template) => self.join(template, expr),
            Op::BeingNamed => {
                let [name] = self.operands(expr);
                let found = self.knowledge.find_being(self.text(name));
                if found.is_none() && !self.text(name).is_empty() {
                    self.fault(span, &format!("there is no being `{}`, so this gives none", self.text(name)));
                }
                found.unwrap_or_default().0.into()
            }
            Op::Edit(holder, edit, ty) => {
                let [row, key, value] = self.operands(expr);
                match *holder {
                    _ if self.flow != Flow::Go => {}
                    Holder::Local(slot) => {
                        let handle = self.stack[self.base + slot];
                        let handle =
                            if self.removals > 0 && *edit == Edit::SetItem { self.purge(handle, ty) } else { handle };
                        self.edit_local(handle, *edit, ty, [key, value], span);
                    }
                    Holder::Column(column) => self.edit_cell(column, row, *edit, [key, value], span),
                }
                0
            }
            other => unreachable!("{other:?} has been evaluated by now"),
        }
    }

    fn constant(&mut self, constant: &Constant, span: Span) -> i64 {
        match constant {
            Constant::Lane(lane) => *lane,
            Constant::Text(text) => self.keep_text(text, span),
            Constant::Lanes(lanes) => {
                let mut list = self.heap.blank();
                list.lanes.extend(lanes.iter().map(|lane| self.constant(lane, span)));
                self.keep(list, span)
            }
        }
    }

    fn same(&self, a: i64, b: i64, ty: &Type) -> bool {
        match ty {
            Type::Text => self.bytes(a) == self.bytes(b),
            _ if ty.is_nested() => {
                let (a, b) = (self.lanes(a), self.lanes(b));
                a.len() == b.len()
                    && a.iter().zip(b).zip(ty.lanes().iter().cycle()).all(|((&a, &b), ty)| self.same(a, b, ty))
            }
            _ if ty.is_on_heap() => self.lanes(a) == self.lanes(b),
            _ => a == b,
        }
    }

    fn position(&self, list: i64, item: i64, ty: &Type) -> Option<usize> {
        let mut items = self.lanes(list).iter();
        if ty.is_on_heap() {
            items.position(|&other| self.same(other, item, ty))
        } else {
            items.position(|&other| other == item)
        }
    }

    /// Drops the entries of a buffer that name a removed row, and returns its handle.
    pub(super) fn purge(&mut self, handle: i64, ty: &Type) -> i64 {
        let (links, stride) = (ty.links(), ty.lanes().len());
        if handle > 0 && links != [None; 2] {
            let (mut lanes, mut kept) = (std::mem::take(&mut self.heap.buffer(handle).lanes), 0);
            for at in (0..lanes.len()).step_by(stride) {
                if links
                    .iter()
                    .zip(&lanes[at..])
                    .all(|(table, &row)| table.is_none_or(|table| self.alive(table, row) != 0))
                {
                    lanes.copy_within(at..at + stride, kept);
                    kept += stride;
                }
            }
            lanes.truncate(kept);
            self.heap.buffer(handle).lanes = lanes;
        }
        handle
    }

    /// The lanes that an edit replaces in a collection, and how many of `[key, value]`, from the end, take their place.
    fn splice_for(
        &mut self,
        whole: i64,
        edit: Edit,
        ty: &Type,
        entry: [i64; 2],
        span: Span,
    ) -> Option<(std::ops::Range<usize>, usize)> {
        let (lanes, len, [key, value]) = (ty.lanes(), self.lanes(whole).len(), entry);
        let is_none =
            |ty: &Type, lane| ty.table().map_or(ty.is_reference() && lane == 0, |table| self.alive(table, lane) == 0);
        let is_gone = is_none(&lanes[lanes.len() - 1], value);
        let (replaced, count) = match edit {
            Edit::Add => (len..len, usize::from(!is_gone)),
            Edit::Remove => self.position(whole, key, &lanes[0]).map(|at| (at..at + 1, 0))?,
            Edit::SetItem => {
                usize::try_from(key).ok().filter(|&at| at < len).map(|at| (at..at + 1, usize::from(!is_gone)))?
            }
            _ if is_none(&lanes[0], key) => return None,
            _ => {
                let is_zero = is_gone || value == 0 || (lanes[1].is_on_heap() && self.same(value, 0, &lanes[1]));
                match find_key(self.lanes(whole), key) {
                    Ok(at) if !is_zero => (2 * at + 1..2 * at + 2, 1),
                    Ok(at) => (2 * at..2 * at + 2, 0),
                    Err(at) => (2 * at..2 * at, if is_zero { 0 } else { 2 }),
                }
            }
        };
        let moved = if replaced.len() == count { 0 } else { len - replaced.start };
        let fits =
            self.has_room((len + count - replaced.len()) / lanes.len(), span) && self.step(moved as u64 / 16, span);
        fits.then_some((replaced, count))
    }

    fn edit_local(&mut self, handle: i64, edit: Edit, ty: &Type, entry: [i64; 2], span: Span) {
        if ty.is_nested() {
            self.heap.pin();
        }
        if edit == Edit::Replace {
            // The new value is a copy that nothing else holds, or else empty.
            let from = if entry[1] > 0 { entry[1] } else { self.copy(0, span) };
            let (lanes, text) =
                (std::mem::take(&mut self.heap.buffer(from).lanes), std::mem::take(&mut self.heap.buffer(from).text));
            let own = self.heap.buffer(handle);
            let (lanes, text) = (std::mem::replace(&mut own.lanes, lanes), std::mem::replace(&mut own.text, text));
            own.purged_at = 0;
            (self.heap.buffer(from).lanes, self.heap.buffer(from).text) = (lanes, text);
        } else if let Some((replaced, count)) = self.splice_for(handle, edit, ty, entry, span) {
            self.heap.buffer(handle).lanes.splice(replaced, entry[2 - count..].iter().copied());
        }
        self.recount(handle, span);
    }

    pub fn edit_cell(&mut self, column: usize, row: i64, edit: Edit, mut entry: [i64; 2], span: Span) {
        let (program, ty) = (self.program, &self.program.columns[column].ty);
        let Some(index) = self.data.table_of(column).index_of(row as u32) else { return };
        // Most writes to a map only give one of its keys another number.
        if edit == Edit::SetEntry && entry[1] != 0 && self.trace.is_none() && ty.lanes()[1].is_number() {
            let lanes = self.data.lists(column).lanes(index);
            match find_key(lanes, entry[0]).map(|at| 2 * at + 1) {
                Ok(at) if lanes[at] == entry[1] => return,
                Ok(at) => return self.data.edit(program, column, index, |maps| maps.set_lane(index, at, entry[1])),
                Err(_) => {}
            }
        }
        let whole = self.cell(column, row);
        let before = self.is_previewing().then(|| self.export(whole, ty));
        if ty.is_nested() && edit != Edit::Replace {
            self.edit_local(whole, edit, ty, entry, span);
            entry[1] = whole;
        }
        let mut new = self.heap.blank();
        let replaced = match edit {
            _ if ty.is_nested() => self.write_texts(entry[1], &mut new.text).then_some(None),
            Edit::Replace if *ty == Type::Text => {
                new.text.extend_from_slice(self.bytes(entry[1]));
                Some(None)
            }
            Edit::Replace => {
                let value = if self.removals > 0 { self.purge(entry[1], ty) } else { entry[1] };
                new.lanes.extend_from_slice(self.lanes(value));
                self.has_room(new.lanes.len() / ty.lanes().len(), span).then(|| Some(0..self.lanes(whole).len()))
            }
            _ => self.splice_for(whole, edit, ty, entry, span).map(|(replaced, count)| {
                new.lanes.extend_from_slice(&entry[2 - count..]);
                Some(replaced)
            }),
        };
        if new.text.len() > LONGEST_TEXT {
            self.stop(span, &format_args!("a text, or a stored list of texts, has at most {LONGEST_TEXT} bytes"));
        } else if !self.data.lists(column).has_room(1, 8 * new.lanes.len() + new.text.len()) {
            self.stop(span, &format_args!("the cells of a column hold at most {MOST_LIST_BYTES} bytes together"));
        }
        if let Some(replaced) = replaced.filter(|_| self.flow == Flow::Go) {
            self.data.edit(program, column, index, |lists| match replaced {
                Some(replaced) => lists.splice(index, replaced, &new.lanes),
                None => lists.set(index, &new.text),
            });
            self.observe_cell(column, row, span);
            if let Some(before) = before {
                let after = self.cell(column, row);
                self.traced(|vm| TraceEntry::Write { column, row, before, after: vm.export(after, ty) });
            }
        }
        self.heap.recycle(new);
    }

    /// A list of texts lies in its cell as JSON, which is how hosts see it too.
    pub(super) fn stored_texts(&mut self, cell: i64, span: Span) -> i64 {
        let texts = serde_json::from_slice::<Vec<String>>(self.bytes(cell)).unwrap_or_else(|_| {
            if !self.bytes(cell).is_empty() {
                self.fault(span, &"this column holds a list of texts as JSON, and the host has written something else");
            }
            Vec::new()
        });
        self.step(texts.len() as u64, span);
        self.constant(&Constant::Lanes(texts.into_iter().map(Constant::Text).collect()), span)
    }

    fn write_texts(&self, list: i64, out: &mut Vec<u8>) -> bool {
        let texts: Vec<_> = self.lanes(list).iter().map(|&text| self.text(text)).collect();
        texts.is_empty() || serde_json::to_writer(out, &texts).is_ok()
    }
}
