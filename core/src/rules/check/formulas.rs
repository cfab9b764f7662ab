//! Checks formulas: literals, names, members and indexes.

use std::sync::Arc;

use super::coerce::{local, owned};
use super::{Checker, Problem, Referent, Typed};
use crate::base::{BeingId, Severity, names};
use crate::map::{COUNTRY_TABLE, PROVINCE_TABLE};
use crate::rules::arithmetic::{Math, nearest};
use crate::rules::expr::{Constant, Expr, Op, PlaceQuery, Template};
use crate::rules::limits::MOST_VALUE_DEPTH;
use crate::rules::program::{GLOBALS, HOST, NameKind, Rows};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, ExprKind, Name, TextPart, Unit};
use crate::table::LONGEST_TEXT;

pub const VALUES: [(&str, Type); 3] = [("now", Type::Date), ("tick", Type::Int), ("blocked", Type::Fixed)];
pub const BUILT_IN_MEMBERS: [&str; 6] = ["id", "x", "y", "neighbours", "name", "capital"];
const DATE_PARTS: [(&str, Unit); 5] =
    [("year", Unit::Year), ("month", Unit::Month), ("day", Unit::Day), ("hour", Unit::Hour), ("weekday", Unit::Week)];

impl Checker<'_> {
    /// A formula that must give something.
    pub(super) fn value(&mut self, formula: &tree::Expr<'_>) -> Typed {
        match self.formula(formula) {
            Typed { ty: Type::Nothing, .. } => self.wrong(formula.span, "this gives no value"),
            found => found,
        }
    }

    pub(super) fn formula(&mut self, formula: &tree::Expr<'_>) -> Typed {
        let mut found = self.deeper(formula.span, |checker| checker.formula_of_kind(formula));
        if found.ty.nesting() > MOST_VALUE_DEPTH {
            let message = format!("this nests lists or maps deeper than the limit of {MOST_VALUE_DEPTH} levels");
            return self.error("limit", formula.span, message);
        }
        found.expr.span = formula.span;
        found
    }

    fn formula_of_kind(&mut self, formula: &tree::Expr<'_>) -> Typed {
        let span = formula.span;
        let constant = |value, ty| Typed::of(Op::Const(value), [], ty, span);
        match &formula.kind {
            ExprKind::Invalid => Typed::unknown(),
            ExprKind::Int(value) => constant(*value, Type::Int),
            &ExprKind::Decimal(above, below) => decimal(above, below, span),
            ExprKind::Bool(value) => constant((*value).into(), Type::Bool),
            ExprKind::None => constant(0, Type::None),
            ExprKind::Text(parts) => self.text(parts, span),
            ExprKind::Being(text) => {
                self.find_being(Name { text, span }).map_or_else(Typed::unknown, |it| self.being(it, span))
            }
            ExprKind::Concept(text) => {
                self.offer(text, || self.knowledge.concepts().map(Referent::Concept));
                self.wrong(span, format!("a concept is no value; it stands after `in` or `is`, as in `x in ${text}`"))
            }
            ExprKind::Name(text) => self.name(Name { text, span }),
            ExprKind::List(items) => self.list(items, span),
            ExprKind::Member(owner, name) => {
                let owner = self.value(owner);
                self.member(owner, *name)
            }
            ExprKind::Index(owner, keys) => self.index(owner, keys, span),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Negate(inner) => self.negate(inner, span),
            ExprKind::Not(inner) => {
                Typed::new(Expr::unary(Math::Not, self.value_of(inner, &Type::Bool), span), Type::Bool)
            }
            ExprKind::Binary(operator, parts) => self.binary(*operator, parts, span),
            ExprKind::Is(subject, path) => self.is(subject, path, span),
            ExprKind::If(parts) => self.conditional(parts, span),
            ExprKind::Duration(amount, unit) => Typed::new(self.value_of(amount, &Type::Fixed), Type::Duration(*unit)),
            ExprKind::Attempt { is_dry_run, call, actor } => self.attempt(*is_dry_run, call, actor.as_deref()),
        }
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[tree::Expr<'_>; 3], span: Span) -> Typed {
        let (condition, values) =
            (self.value_of(condition, &Type::Bool), vec![self.value(then), self.value(otherwise)]);
        let (mut args, ty) = self.unify(values);
        args.insert(0, condition);
        Typed::of(Op::If, args, ty, span)
    }

    fn list(&mut self, items: &[tree::Expr<'_>], span: Span) -> Typed {
        let items = items.iter().map(|item| self.value(item)).collect();
        let (items, ty) = self.unify(items);
        let items: Vec<_> = items.into_iter().map(|item| owned(item, &ty)).collect();
        Typed::of(Op::MakeList(ty.is_reference() || ty == Type::None), items, Type::list(ty), span)
    }

    fn text(&mut self, parts: &[TextPart<'_>], span: Span) -> Typed {
        if let [TextPart::Plain(text)] = parts {
            if text.len() > LONGEST_TEXT {
                return self.error("limit", span, format!("a text has at most {LONGEST_TEXT} bytes"));
            }
            return Typed::of(Op::Constant(Arc::new(Constant::Text(text.clone()))), [], Type::Text, span);
        }
        let (template, inserts) = self.template(parts);
        Typed::of(Op::Join(template), inserts, Type::Text, span)
    }

    pub(super) fn template(&mut self, parts: &[TextPart<'_>]) -> (Arc<Template>, Vec<Expr>) {
        let (mut template, mut inserts) = (Template::default(), Vec::new());
        for part in parts {
            match part {
                TextPart::Plain(text) => template.pieces.push(text.clone()),
                TextPart::Insert(formula, written) => {
                    let value = self.value(formula);
                    template.inserts.push((written.trim().into(), value.ty));
                    inserts.push(value.expr);
                }
            }
        }
        (Arc::new(template), inserts)
    }

    pub(super) fn find_being(&mut self, name: Name<'_>) -> Option<BeingId> {
        let found = self.knowledge.find_being(name.text);
        found.inspect(|&being| self.resolved(name, || Referent::Being(being)));
        if found.is_none() {
            self.offer(name.text, || self.knowledge.beings().map(Referent::Being));
            self.unknown(name, format!("there is no being `{}`", name.text), |it| it.knowledge.being_names().collect());
        }
        found
    }

    fn being(&self, being: BeingId, span: Span) -> Typed {
        let concept = if let [only] = self.knowledge.concepts_of(being) { Some(*only) } else { None };
        Typed::of(Op::Const(being.0.into()), [], Type::Being(concept), span)
    }

    pub(super) fn column_of(&self, table: usize, name: &str) -> Option<usize> {
        self.program.tables[table].names.find(name, self.scope.source)
    }

    /// Like [`column_of`](Self::column_of), for a name that stands in the rules.
    pub(super) fn find_column(&self, table: usize, name: Name<'_>) -> Option<usize> {
        self.column_of(table, name.text).inspect(|&column| self.resolved(name, || Referent::Column(column)))
    }

    /// The column that a bare name means, unless a local has that name.
    pub(super) fn bare_column(&self, name: &str) -> Option<usize> {
        self.scope.table.and_then(|table| self.column_of(table, name)).or_else(|| self.column_of(GLOBALS, name))
    }

    /// The table that a formula names. Unless the table `comes_first`, a local or a column of that name hides it.
    pub(super) fn bare_table(&self, formula: &tree::Expr<'_>, comes_first: bool) -> Option<usize> {
        let ExprKind::Name(name) = formula.kind else { return None };
        let is_hidden = !comes_first && (self.scope.find(name).is_some() || self.bare_column(name).is_some());
        if is_hidden { None } else { self.find(NameKind::Table, Name { text: name, span: formula.span }) }
    }

    pub(super) fn own_row(&mut self, span: Span) -> Typed {
        match self.scope.table.filter(|&table| table != GLOBALS) {
            Some(table) => Typed::new(self.program.own_row(table, span), Type::Row(table)),
            None => self.error("no-self", span, "there is no `self` here, so name the row".into()),
        }
    }

    fn name(&mut self, name: Name<'_>) -> Typed {
        let Name { text, span } = name;
        if text == "self" {
            let row = self.own_row(span);
            return self.resolved_value(name, row);
        } else if let Some(found) = self.find_local(name) {
            return Typed::new(local(found.slot, &found.ty, span), found.ty.clone());
        } else if let Some(column) = self.bare_column(text) {
            self.resolved(name, || Referent::Column(column));
            self.warn_of_early_read(column, span);
            return self.read(column, self.program.own_row(self.program.columns[column].table, span), span);
        } else if self.find(NameKind::Table, name).is_some() {
            return self.wrong(
                span,
                format!("`{text}` is a table; write `{text}[id]` for a row, or go over it with `x in {text}`"),
            );
        }
        let own = self.scope.table.filter(|&table| table != GLOBALS);
        if let Some(found) = own.and_then(|table| self.built_in_member(table, self.program.own_row(table, span), name))
        {
            return found;
        }
        let found = match (&*names::fold(text), self.scope.this) {
            ("now", _) => Typed::of(Op::Now, [], Type::Date, span),
            ("tick", _) => Typed::of(Op::Tick, [], Type::Int, span),
            ("blocked", _) => Typed::of(Op::Const(i64::MAX), [], Type::Fixed, span),
            ("this", Some(being)) => self.being(being, span),
            _ => return self.unknown_name(name),
        };
        self.resolved_value(name, found)
    }

    fn resolved_value(&self, name: Name<'_>, value: Typed) -> Typed {
        self.resolved(name, || Referent::BuiltInValue(names::fold(name.text).into(), value.ty.clone()));
        value
    }

    /// Warns of a first value that reads a later column, unless a `spawn` could have given that one.
    fn warn_of_early_read(&mut self, column: usize, span: Span) {
        let (read, Some(&body)) = (&self.program.columns[column], self.under_way.last()) else { return };
        let table = &self.program.tables[read.table];
        let is_first_value = || table.columns.iter().any(|&other| self.program.columns[other].first() == Some(body));
        if read.first().is_some_and(|first| first > body) && table.rows != Rows::Spawned && is_first_value() {
            let message = format!("`{}` is still zero here, since it is declared later; move it up", read.name);
            self.problems.push(Problem { severity: Severity::Warning, ..Problem::error("early-read", span, message) });
        }
    }

    pub(super) fn unknown_name(&mut self, name: Name<'_>) -> Typed {
        self.offer(name.text, || self.names_in_scope());
        let tables = self.scope.table.into_iter().chain([GLOBALS]);
        let is_later = tables.clone().any(|table| self.program.tables[table].names.find(name.text, HOST).is_some());
        let hint = match name.text {
            _ if is_later => {
                "; a later source declares it, and a source sees only its own names and earlier ones".into()
            }
            text if self.knowledge.find_being(text).is_some() => format!("; for the being, write `@{text}`"),
            text if self.program.names.functions.find(text, HOST).is_some() => {
                format!("; to call it, write `{text}()`")
            }
            text => {
                let has_it = |local: &&super::Local| local.ty.table().and_then(|it| self.column_of(it, text)).is_some();
                let row = self.scope.locals.iter().rfind(has_it);
                row.map_or(String::new(), |row| format!("; for that row's column, write `{}.{text}`", row.name))
            }
        };
        self.unknown(name, format!("nothing here is called `{}`{hint}", name.text), |it| {
            let columns = tables.flat_map(|table| it.program.tables[table].names.visible(it.scope.source));
            let locals = it.scope.locals.iter().rev().map(|local| &*local.name);
            let tables = it.program.names.tables.visible(it.scope.source);
            locals
                .chain(columns)
                .chain(tables)
                .chain(VALUES.map(|it| it.0))
                .chain(["self", "true", "false", "none"])
                .collect()
        })
    }

    pub(super) fn column_type(&mut self, column: usize, span: Span) -> Type {
        if let (Type::Unknown, Some(body)) = (&self.program.columns[column].ty, self.program.columns[column].formula())
        {
            self.edit().columns[column].ty = self.result_of(body, span);
        }
        self.program.columns[column].ty.clone()
    }

    pub(super) fn read(&mut self, column: usize, row: Expr, span: Span) -> Typed {
        let ty = self.column_type(column, span);
        Typed::new(self.program.read(column, row, span), ty)
    }

    /// A member that no source declares, such as `id`. A column of that name hides it.
    pub(super) fn built_in_member(&self, table: usize, row: Expr, name: Name<'_>) -> Option<Typed> {
        let place = |query, ty| Typed::of(Op::Place(table, query), [row.clone()], ty, name.span);
        let found = match (&*names::fold(name.text), self.program.tables[table].rows) {
            ("id", _) => Some(Typed::new(Expr::math(Math::Max, row, Expr::constant(0), name.span), Type::Int)),
            ("x", Rows::Grid(_) | Rows::Map(0)) | ("y", Rows::Grid(_) | Rows::Map(0)) => {
                let ty = if self.program.tables[table].rows == Rows::Map(0) { Type::Fixed } else { Type::Int };
                Some(place(if names::same(name.text, "x") { PlaceQuery::X } else { PlaceQuery::Y }, ty))
            }
            ("neighbours" | "neighbors", Rows::Grid(_) | Rows::Map(0)) => {
                Some(place(PlaceQuery::Neighbours, Type::list(Type::Row(table))))
            }
            ("name", Rows::Map(PROVINCE_TABLE)) => Some(place(PlaceQuery::Name, Type::Text)),
            ("capital", Rows::Map(COUNTRY_TABLE)) => {
                let provinces = self.program.tables.iter().position(|it| it.rows == Rows::Map(PROVINCE_TABLE))?;
                // Peers may differ in a cosmetic field, so rules must not read one.
                let field = self.knowledge.find_field("Capital");
                let is_cosmetic = field.is_some_and(|field| self.knowledge.is_cosmetic(field));
                (!is_cosmetic).then(|| place(PlaceQuery::Capital, Type::Row(provinces)))
            }
            _ => None,
        };
        found.map(|found| self.resolved_value(name, found))
    }

    /// Converts a host's text argument to the being of that name, before a `.` or inside `[ ]`.
    fn as_owner(&mut self, owner: Typed) -> Typed {
        if owner.ty == Type::Text && self.is_loose(&owner) {
            return Typed::new(self.coerce(owner, &Type::Being(None)), Type::Being(None));
        }
        owner
    }

    pub(super) fn member(&mut self, owner: Typed, name: Name<'_>) -> Typed {
        let owner = self.as_owner(owner);
        let span = owner.expr.span.to(name.span);
        match owner.ty {
            Type::Unknown => Typed::unknown(),
            Type::Row(table) => match self.find_column(table, name) {
                Some(column) => self.read(column, owner.expr, span),
                None => self.built_in_member(table, owner.expr, name).unwrap_or_else(|| self.no_column(table, name)),
            },
            Type::Being(_) | Type::Record(_) => self.data_member(owner, name),
            Type::Date => match DATE_PARTS.iter().find(|(word, _)| names::same(word, name.text)) {
                Some(&(_, unit)) => {
                    self.resolved_value(name, Typed::of(Op::DatePart(unit), [owner.expr], Type::Int, span))
                }
                None => {
                    self.unknown(name, format!("a date has no `{}`", name.text), |_| DATE_PARTS.map(|it| it.0).into())
                }
            },
            _ => {
                let edits = match owner.ty {
                    Type::List(_) => &["add", "remove", "clear"][..],
                    Type::Map(_) => &["remove", "clear"],
                    _ => &[],
                };
                self.offer(name.text, || edits.iter().map(|&edit| Referent::Word(edit.into())));
                let hint = match owner.ty {
                    Type::Int if self.is_loose(&owner) => "; name its table, as in `towns[x]`",
                    _ if owner.ty.is_on_heap() => "; for its length, write `size(x)`",
                    _ => "",
                };
                self.wrong(name.span, format!("{} has no `{}`{hint}", self.describe(&owner.ty), name.text))
            }
        }
    }

    pub(super) fn no_column(&mut self, table: usize, name: Name<'_>) -> Typed {
        self.offer(name.text, || self.members(table));
        let message = format!("`{}` has no column `{}`", self.program.tables[table].name, name.text);
        self.unknown(name, message, |it| {
            it.program.tables[table].names.visible(it.scope.source).chain(["id"]).collect()
        })
    }

    fn index(&mut self, owner: &tree::Expr<'_>, keys: &[tree::Expr<'_>], span: Span) -> Typed {
        let table = self.bare_table(owner, false);
        match (table, keys) {
            (Some(table), [key]) => self.row_by_key(table, key, span),
            (Some(table), [x, y]) if matches!(self.program.tables[table].rows, Rows::Grid(_)) => {
                let at = [self.value_of(x, &Type::Int), self.value_of(y, &Type::Int)];
                Typed::of(Op::Place(table, PlaceQuery::At), at, Type::Row(table), span)
            }
            (None, [key]) => {
                let owner = self.value(owner);
                let (op, key_type, ty) = match &owner.ty {
                    Type::List(item) => (Op::Item, Type::Int, (**item).clone()),
                    Type::Map(entry) => (Op::Entry, entry[0].clone(), entry[1].clone()),
                    Type::Unknown => return Typed::unknown(),
                    Type::Record(_) => {
                        return self.wrong(span, "to look this up by a being, declare it as a `map` with `keys`");
                    }
                    other => return self.wrong(span, format!("{} has no items", self.describe(other))),
                };
                let key = self.key(key, &key_type);
                Typed::of(op, [before(owner, &key), key], ty, span)
            }
            (None, _) if self.value(owner).ty == Type::Unknown => Typed::unknown(),
            _ => self.wrong(span, "one value stands in these brackets, or `x, y` for a grid"),
        }
    }

    /// A key to look for. A being of another concept is not found, which is no fault.
    pub(super) fn key(&mut self, key: &tree::Expr<'_>, ty: &Type) -> Expr {
        let key = self.value(key);
        let mut key = self.coerce(key, ty);
        if matches!(key.op, Op::AsMember(Some(_))) {
            key.op = Op::AsMember(None);
        }
        key
    }

    fn row_by_key(&mut self, table: usize, key: &tree::Expr<'_>, span: Span) -> Typed {
        let key = self.value(key);
        let key = self.as_owner(key);
        let (op, key) = match (&key.ty, self.program.tables[table].being) {
            (Type::Being(_), Some(column)) => {
                let ty = self.program.columns[column].ty.clone();
                (Op::ByBeing(table), if key.expr.as_const().is_some() { self.coerce(key, &ty) } else { key.expr })
            }
            (Type::Being(_), None) => {
                return self.wrong(span, "only a table that is `from` a concept has a row for each being");
            }
            _ => (Op::ById(table), self.coerce(key, &Type::Int)),
        };
        Typed::of(op, [key], Type::Row(table), span)
    }
}

pub(super) fn decimal(above: i64, below: i64, span: Span) -> Typed {
    Typed { decimal: Some((above, below)), ..Typed::of(Op::Const(nearest(above, below)), [], Type::Fixed, span) }
}

/// Whether evaluating it might change something.
pub(super) fn may_act(expr: &Expr) -> bool {
    expr.any(&mut |node| matches!(node.op, Op::Call(_) | Op::Dispatch(_) | Op::Spawn(..) | Op::Attempt(..)))
}

/// Copies a value if `later`, which is evaluated after it, might change it.
pub(super) fn before(value: Typed, later: &Expr) -> Expr {
    if may_act(later) { owned(value.expr, &value.ty) } else { value.expr }
}
