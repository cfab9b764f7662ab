//! Declares stats, reads the modifiers in the data, and builds the formula that joins the two.

use super::{Checker, Code, Typed};
use crate::base::{BeingId, Fixed, names};
use crate::knowledge::{Kind, Value};
use crate::rules::arithmetic::{Math, ONE};
use crate::rules::expr::{Expr, Lookup, Op, SELF};
use crate::rules::program::{Amount, Applied, Body, HOST, Key, Modifying, Rows, Stat, Timer, TimerKind, Total};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Name};

pub const PARTS: [&str; 3] = ["add", "percent", "times"];
/// How many chains of `modified by` links a stat's cache tracks. Past that, any write to a table invalidates all rows.
const MOST_WAYS: usize = 32;

impl<'a> Checker<'a> {
    pub(super) fn declare_stat(
        &mut self,
        table: usize,
        name: Name<'_>,
        formula: tree::Expr<'a>,
        bounds: [Option<tree::Expr<'a>>; 2],
    ) -> usize {
        let mut part = |formula| {
            self.add_derived(table, &format!("${}", name.text), Code::Formula(formula), Some(Type::Fixed), name.span)
        };
        let (base, bounds) = (part(formula), bounds.map(|bound| bound.map(&mut part)));
        let body = self.add_body(Body {
            result: Type::Fixed,
            ..Body::new(Key::plain(name.text), name.span, Some(table), Vec::new())
        });
        let column = self.add_column_of(table, name.text, body);
        self.edit().stats.push(Stat { column, base, bounds, totals: [None; 3] });
        self.applied_of(table);
        column
    }

    pub(super) fn declare_modified_by(
        &mut self,
        table: usize,
        values: Vec<tree::Expr<'a>>,
        condition: Option<tree::Expr<'a>>,
    ) {
        let mut part = |formula: tree::Expr<'a>, ty| {
            let span = formula.span;
            self.add_derived(table, "$modified by", Code::Formula(formula), ty, span)
        };
        let condition = condition.map(|condition| part(condition, Some(Type::Bool)));
        let lines: Vec<_> =
            values.into_iter().map(|value| Modifying { value: part(value, None), condition, constant: None }).collect();
        self.edit().tables[table].modified_by.extend(lines);
        self.applied_of(table);
    }

    /// The table of the modifiers on a table's rows. It is made when first needed, but not for a host's formula.
    fn applied_of(&mut self, table: usize) -> Option<Applied> {
        if self.program.tables[table].applied.is_none() && matches!(self.program, std::borrow::Cow::Owned(_)) {
            let own = self.add_table(&format!("$applied {}", self.program.tables[table].name), Rows::Spawned);
            self.edit().tables[own].was =
                self.program.tables[table].was.iter().map(|was| format!("$applied {was}")).collect();
            let row = self.add_stored(own, "row", Type::Row(table), true);
            let [being, until] = [("being", Type::Being(None)), ("until", Type::Int)]
                .map(|(name, ty)| self.add_stored(own, name, ty, false));
            self.edit().columns[row].is_indexed = true;
            self.add_timer(Timer { table: own, due: until, kind: TimerKind::Lapse });
            let marker = self.add_marker(table, "$applied");
            self.edit().tables[table].applied = Some(Applied { table: own, row, being, until, marker });
        }
        self.program.tables[table].applied
    }

    /// Checks `apply` if `time` is `Some`, with its optional duration inside, and `lift` if it is `None`.
    pub(super) fn apply(
        &mut self,
        being: &tree::Expr<'_>,
        row: Option<&tree::Expr<'_>>,
        time: Option<Option<&tree::Expr<'_>>>,
        span: Span,
    ) -> Expr {
        let being = self.value_of(being, &Type::Being(None));
        let Some((row, table)) = self.row(row, span) else { return Expr::default() };
        if self.applied_of(table).is_none() {
            return self.wrong(span, "the rules give the rows of this table no modifiers").expr;
        }
        match time.map(|time| time.map_or(Expr::constant(0), |time| self.ticks_until(time))) {
            Some(ticks) => Expr::new(Op::Apply(table), [being, row, ticks], span),
            None => Expr::new(Op::Lift(table), [being, row], span),
        }
    }

    pub(super) fn stacks(&mut self, mut args: Vec<Typed>, span: Span) -> Typed {
        let being = self.coerce(args.remove(1), &Type::Being(None));
        match self.as_row(args.remove(0)) {
            Some((row, table)) if self.applied_of(table).is_some() => {
                Typed::of(Op::Stacks(table), [being, row], Type::Int, span)
            }
            _ => Typed::new(Expr::constant(0), Type::Int),
        }
    }

    fn entries(&mut self, object: Value<'a>, example: &str) -> Vec<(Name<'a>, Value<'a>)> {
        if object.kind() != Kind::Object {
            self.wrong(object.span(), format!("expected an object such as {example}, found {}", object.describe()));
        }
        object.entries().map(|(text, value)| (Name { text, span: value.key_span() }, value)).collect()
    }

    /// Reads the aspects `Modifiers` and `Stacking`. A game whose rules have no stat may mean something else by them.
    pub(super) fn declare_modifiers(&mut self) {
        let knowledge = self.knowledge;
        let mut amounts = vec![[(); 3].map(|()| Vec::new()); self.program.stats.len()];
        for (being, modifiers) in knowledge.beings_with("Modifiers").filter(|_| !amounts.is_empty()).collect::<Vec<_>>()
        {
            for (table, stats) in self.entries(modifiers, r#"{"towns": {"tax": {"add": 2}}}"#) {
                self.scope.source = HOST;
                let Some(table) = self.find_table(table) else { continue };
                for (stat, parts) in self.entries(stats, r#"{"tax": {"add": 2}}"#) {
                    let Some(stat) = self.find_stat(table, stat) else { continue };
                    for (part, value) in self.entries(parts, r#"{"add": 2, "percent": 10, "times": 0.5}"#) {
                        match PARTS.iter().position(|known| names::same(known, part.text)) {
                            Some(part) => {
                                amounts[stat][part].extend(self.amount(table, being, value, part).map(|it| (being, it)))
                            }
                            None => {
                                _ = self.unknown(
                                    part,
                                    format!("a modifier has `add`, `percent` and `times`, but no `{}`", part.text),
                                    |_| PARTS.into(),
                                )
                            }
                        }
                    }
                }
            }
        }
        for (stat, parts) in amounts.into_iter().enumerate() {
            self.edit().stats[stat].totals = parts.map(|amounts| self.add_total(stat, amounts));
            let product = self.program.stats[stat].totals[2];
            product.into_iter().for_each(|total| self.edit().totals[total].is_product = true);
        }
    }

    fn find_stat(&mut self, table: usize, name: Name<'_>) -> Option<usize> {
        let column = self.find_column(table, name);
        let found = self.program.stats.iter().position(|stat| Some(stat.column) == column);
        if found.is_none() {
            let hint = if column.is_some() { "; only a column that is declared with `stat` is modified" } else { "" };
            self.unknown(
                name,
                format!("`{}` has no stat `{}`{hint}", self.program.tables[table].name, name.text),
                |it| {
                    let columns = it.program.stats.iter().map(|stat| &it.program.columns[stat.column]);
                    columns.filter(|column| column.table == table).map(|column| &*column.name).collect()
                },
            );
        }
        found
    }

    fn amount(&mut self, table: usize, being: BeingId, value: Value<'a>, part: usize) -> Option<Amount> {
        // As a formula, `10%` under `percent` would be a tenth of one percent.
        let written =
            value.as_text().map(str::trim).or_else(|| Some(value.written()).filter(|text| text.ends_with('%')));
        let percent = written.and_then(|text| text.strip_suffix('%')).filter(|_| PARTS[part] == "percent");
        // A sheet's column that has a formula in it gives its numbers as text.
        let is_clear = |text: &&str| text.split_once(',').is_none_or(|(_, fraction)| fraction.len() != 3);
        let number = percent
            .or(value.as_text())
            .filter(is_clear)
            .and_then(|text| text.trim().replace(',', ".").parse::<Fixed>().ok());
        if let Some(number) = number.or(value.as_fixed()) {
            return Some(Amount::Number(number.to_bits()));
        }
        let name = format!("{}.Modifiers", self.knowledge.being_name(being).unwrap_or_default());
        let body = self.add_data_task(
            Body::new(Key::plain(&name), value.span(), Some(table), Vec::new()),
            value,
            Type::Fixed,
            being,
        )?;
        Some(Amount::Formula(self.add_column_of(table, "$amount", body)))
    }

    fn add_total(&mut self, stat: usize, amounts: Vec<(BeingId, Amount)>) -> Option<usize> {
        let mut beings = vec![0; amounts.last()?.0.0 as usize + 1];
        amounts.iter().zip(1..).for_each(|((being, _), number)| beings[being.0 as usize] = number);
        let stat = self.program.columns[self.program.stats[stat].column].clone();
        let body = self.add_body(Body {
            result: Type::Fixed,
            ..Body::new(Key::plain(&stat.name), stat.span, Some(stat.table), Vec::new())
        });
        let column = self.add_column_of(stat.table, "$total", body);
        let (beings, amounts) =
            (Lookup::new(beings, Vec::new(), Type::Int), Vec::from_iter(amounts.into_iter().map(|pair| pair.1)));
        self.edit().totals.push(Total { column, is_product: false, counts_stacks: false, beings, amounts });
        Some(self.program.totals.len() - 1)
    }

    fn read_stacking(&mut self) {
        let mut most = vec![0; self.knowledge.being_count() as usize + 1];
        for (being, stacking) in self.knowledge.beings_with("Stacking") {
            for (key, value) in self.entries(stacking, r#"{"Max": 3}"#) {
                match value.as_int().filter(|count| (1..=crate::table::MOST_ITEMS as i64).contains(count)) {
                    _ if !names::same(key.text, "Max") => {
                        _ = self.unknown(key, format!("`Stacking` has no `{}`", key.text), |_| vec!["Max"])
                    }
                    Some(count) => most[being.0 as usize] = count,
                    None => {
                        _ = self.wrong(
                            value.span(),
                            format!(
                                "expected a whole number from 1 to {}, found {}",
                                crate::table::MOST_ITEMS,
                                value.describe()
                            ),
                        )
                    }
                }
            }
        }
        self.edit().stacking = Some(Lookup::new(most, Vec::new(), Type::Int));
    }

    /// Builds the code of the stats, once all their parts have been checked.
    pub(super) fn finish_stats(&mut self) {
        for column in 0..self.program.columns.len() {
            self.column_type(column, Span::default());
        }
        for table in 0..self.program.tables.len() {
            let lines = std::mem::take(&mut self.edit().tables[table].modified_by);
            self.edit().tables[table].modified_by =
                lines.into_iter().filter_map(|line| self.settle_modifying(line)).collect();
        }
        if self.program.tables.iter().any(|table| table.applied.is_some()) {
            self.read_stacking();
        }
        for (index, total) in self.program.totals.clone().into_iter().enumerate() {
            let (table, span) = (self.program.columns[total.column].table, self.program.columns[total.column].span);
            let own = self.program.own_row(table, span);
            let formulas = total
                .amounts
                .iter()
                .filter_map(|amount| if let Amount::Formula(column) = amount { Some(*column) } else { None });
            let mut reads: Vec<_> = formulas.map(|column| self.program.read(column, own.clone(), span)).collect();
            self.modifier_reads(&total, table, own, &mut reads);
            self.set_formula(total.column, Expr::new(Op::Total(index), reads, span));
        }
        for stat in self.program.stats.clone() {
            let expr = self.stat_code(&stat);
            self.set_formula(stat.column, expr);
        }
    }

    fn set_formula(&mut self, column: usize, expr: Expr) {
        let body = self.program.columns[column].formula();
        body.into_iter().for_each(|body| self.edit().bodies[body].expr = expr.clone());
    }

    fn settle_modifying(&mut self, mut line: Modifying) -> Option<Modifying> {
        let column = &self.program.columns[line.value];
        let (ty, span, expr) = (column.ty.clone(), column.span, &self.program.bodies[column.formula()?].expr);
        let item = if let Type::List(item) = &ty { item } else { &ty };
        line.constant = expr.as_const();
        if let (Op::Read(own, _) | Op::Cell(own), Some(SELF)) = (&expr.op, expr.args.first().and_then(Expr::slot)) {
            line.value = *own;
        }
        match item {
            Type::Row(linked) => _ = self.applied_of(*linked),
            Type::Being(_) => {}
            Type::Unknown => return None,
            _ => {
                self.wrong(
                    span,
                    format!(
                        "a row is modified by a being, a list of beings or a link, but this is {}",
                        self.describe(&ty)
                    ),
                );
                return None;
            }
        }
        Some(line)
    }

    /// Lists the cells that a total depends on: in its own row, and in the rows that `modified by` links lead to.
    fn modifier_reads(&self, total: &Total, table: usize, own: Expr, reads: &mut Vec<Expr>) {
        let (program, span) = (&*self.program, own.span);
        let (mut ways, mut at) = (vec![(table, own, vec![table])], 0);
        while let Some((table, row, passed)) = ways.get(at).cloned() {
            reads.extend(
                program.tables[table]
                    .applied
                    .map(|_| Expr::new(Op::Stacks(table), [Expr::constant(0), row.clone()], span)),
            );
            for line in program.tables[table]
                .modified_by
                .iter()
                .filter(|line| line.constant.is_none_or(|it| total.beings.get(it) != 0))
            {
                reads.extend(
                    line.condition
                        .into_iter()
                        .chain([line.value])
                        .map(|column| program.read(column, row.clone(), span)),
                );
                let ty = &program.columns[line.value].ty;
                let Some(linked) = ty.links()[0] else { continue };
                if ty.table().is_some()
                    && !passed.contains(&linked)
                    && ways.len() < MOST_WAYS
                    && row.as_const().is_none()
                {
                    ways.push((linked, program.read(line.value, row.clone(), span), [&passed[..], &[linked]].concat()));
                } else if !ways.iter().any(|way| way.0 == linked && way.1.as_const().is_some()) {
                    ways.push((linked, Expr::constant(0), Vec::new()));
                }
            }
            at += 1;
        }
    }

    fn stat_code(&self, stat: &Stat) -> Expr {
        let (program, span) = (&*self.program, self.program.columns[stat.column].span);
        let read = |column| program.read(column, program.own_row(program.columns[stat.column].table, span), span);
        let [add, percent, times] =
            stat.totals.map(|total| total.map(|total| (total, read(program.totals[total].column))));
        let mut value = read(stat.base);
        if let Some((_, add)) = add {
            value = Expr::math(Math::Add, value, add, span);
        }
        if let Some((_, percent)) = percent {
            let whole = Expr::math(Math::Add, percent, Expr::constant(100 * ONE), span);
            value = Expr::mul_div(
                [value, Expr::math(Math::Max, whole, Expr::constant(0), span), Expr::constant(100 * ONE)],
                span,
            );
        }
        if let Some((total, factor)) = times {
            value = Expr::new(Op::Times(total), [value, factor], span);
        }
        for (math, bound) in [Math::Max, Math::Min].into_iter().zip(stat.bounds) {
            value = bound.into_iter().fold(value, |value, bound| Expr::math(math, value, read(bound), span));
        }
        value
    }
}
