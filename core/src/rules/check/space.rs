//! Declares grids, routes and movers, and checks questions about places.

use super::declare::{Declared, Group};
use super::{Checker, Code, Typed};
use crate::grid::{Layout, Shape};
use crate::rules::expr::{Expr, Op, PlaceQuery, RouteQuery};
use crate::rules::program::{Body, Meaning, Mover, NameKind, Route, Rows};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Call, DeclarationKind, Each, ExprKind, Name, Period};

const LAYOUTS: [(&str, Layout); 6] = [
    ("square4", Layout::Square4),
    ("square8", Layout::Square8),
    ("hex", Layout::HexOddRows),
    ("hex_even_rows", Layout::HexEvenRows),
    ("hex_odd_columns", Layout::HexOddColumns),
    ("hex_even_columns", Layout::HexEvenColumns),
];

impl<'a> Checker<'a> {
    /// A grid's shape. After an error it is one cell, so that uses of the table as a grid cause no further errors.
    pub(super) fn shape(&mut self, [width, height]: [i64; 2], words: &[Name<'_>], span: Span) -> Shape {
        let (mut layout, mut wraps) = (None, [false; 2]);
        for word in words {
            match (LAYOUTS.iter().find(|known| known.0 == word.text), word.text) {
                (Some(known), _) if layout.is_none() => layout = Some(known.1),
                (_, "wrap_x") => wraps[0] = true,
                (_, "wrap_y") => wraps[1] = true,
                _ => {
                    let message = "a grid has one layout, such as `square4`, `square8` or `hex`, and then perhaps `wrap_x` and `wrap_y`";
                    self.unknown(*word, message.into(), |_| {
                        LAYOUTS.map(|it| it.0).into_iter().chain(["wrap_x", "wrap_y"]).collect()
                    });
                    layout.get_or_insert(Layout::Square4);
                }
            }
        }
        if layout.is_none() {
            self.wrong(span, "a grid needs its layout: `square4`, `square8` or `hex`");
        }
        let layout = layout.unwrap_or(Layout::Square4);
        let shape = Shape::new(width as u32, height as u32, layout).and_then(|it| it.wrapping(wraps[0], wraps[1]));
        shape.unwrap_or_else(|cause| {
            self.error("limit", span, cause.to_string());
            Shape::new(1, 1, layout).expect("a single cell is within the limits")
        })
    }

    fn has_places(&self, table: usize) -> bool {
        matches!(self.program.tables[table].rows, Rows::Grid(_) | Rows::Map(crate::map::PROVINCE_TABLE))
    }

    pub(super) fn declare_routes(&mut self, routes: Group<'a>) {
        for Declared { source, key, declaration, .. } in routes.list {
            let (name, DeclarationKind::Route(function)) = (declaration.name, declaration.kind) else { continue };
            self.scope.source = source;
            let parameters = self.parameters(&function.parameters);
            let Some((written, places)) = function.table.and_then(|table| Some((table, self.find_table(table)?)))
            else {
                self.note_failed(name.text);
                continue;
            };
            if !self.has_places(places) {
                self.wrong(written.span, "a route is on a grid, or on `provinces` after `use map`");
            } else if parameters.len() > 1 || parameters.iter().any(|parameter| parameter.ty.is_on_heap()) {
                self.wrong(name.span, "a route takes at most one argument: a row, a being or a number");
            }
            let is_plain = parameters.is_empty();
            let body = self.add_task(
                Body::new(key, name.span, Some(places), parameters),
                source,
                Code::Block(function.body),
                Some(Type::Fixed),
            );
            let column =
                if is_plain { self.add_column_of(places, "$route", body) } else { self.add_marker(places, "$route") };
            let meaning = Meaning { index: self.program.routes.len(), ..routes.names.all(name.text)[0] };
            self.edit().names.routes.add(name.text, meaning);
            self.edit().routes.push(Route { places, column, body, lazy: None });
        }
    }

    fn find_route(&mut self, formula: &tree::Expr<'_>) -> Option<usize> {
        let name = match &formula.kind {
            ExprKind::Name(text) => Name { text, span: formula.span },
            ExprKind::Call(call) if call.receiver.is_none() => call.name,
            _ => {
                self.wrong(formula.span, "expected a route, such as `Walk` or `March(country)`");
                return None;
            }
        };
        self.require_declared(NameKind::Route, name)
    }

    /// The argument in `March(country)`, or zero for a route that takes none.
    fn route_argument(&mut self, route: usize, formula: &tree::Expr<'_>) -> Expr {
        let parameters = self.program.bodies[self.program.routes[route].body].parameters.clone();
        let found = match &formula.kind {
            ExprKind::Call(call) => self.arguments(call, &parameters).pop(),
            _ => parameters
                .first()
                .map(|it| self.wrong(formula.span, format!("this route needs its `{}`, in brackets", it.name)).expr),
        };
        found.unwrap_or(Expr::constant(0))
    }

    pub(super) fn route_argument_code(&mut self, mover: usize, formula: &tree::Expr<'_>) -> Typed {
        Typed::new(self.route_argument(self.program.movers[mover].route, formula), Type::Int)
    }

    pub(super) fn declare_mover(
        &mut self,
        table: usize,
        [by, speed]: [tree::Expr<'a>; 2],
        period: Period,
        seen_from: u32,
        span: Span,
    ) {
        let (index, route) = (self.program.movers.len(), self.find_route(&by));
        let link = route.map_or(Type::Unknown, |route| Type::Row(self.program.routes[route].places));
        let [place, goal, next, progress] = ["place", "goal", "next", "progress"].map(|name| {
            let column =
                self.add_stored(table, name, if name == "progress" { Type::Fixed } else { link.clone() }, false);
            self.edit().columns[column].is_read_only = name == "next";
            self.name_column(column, seen_from, span);
            column
        });
        let Some(route) = route else { return self.note_failed("moves") };
        let is_grid = matches!(self.program.tables[self.program.routes[route].places].rows, Rows::Grid(_));
        let plan = Type::list(if is_grid { Type::Int } else { link.clone() });
        let hidden = [("$plan", plan), ("$planned", link), ("$lost", Type::Bool), ("$ahead", Type::Int)];
        let [plan, planned, is_lost, ahead] = hidden.map(|(name, ty)| self.add_stored(table, name, ty, false));
        let argument = self.add_derived(table, "$moves by", Code::RouteArgument(index, by), Some(Type::Int), span);
        let speed = self.add_derived(table, "$moves at", Code::Formula(speed), Some(Type::Fixed), span);
        self.edit().tables[table].mover = Some(index);
        self.edit().movers.push(Mover {
            table,
            period,
            route,
            argument,
            speed,
            place,
            goal,
            next,
            progress,
            plan,
            ahead,
            planned,
            is_lost,
        });
    }

    pub(super) fn mover_of(&mut self, table: usize, span: Span) -> Option<usize> {
        if self.program.tables[table].mover.is_none() && !self.has_failed("moves") {
            self.wrong(
                span,
                format!("the rows of `{}` do not move; give it a `moves by`", self.program.tables[table].name),
            );
        }
        self.program.tables[table].mover
    }

    pub(super) fn stop(&mut self, row: &tree::Expr<'_>, span: Span) -> Expr {
        let found = self.row(Some(row), span).and_then(|(row, table)| Some((row, self.mover_of(table, span)?)));
        found.map_or_else(Expr::default, |(row, mover)| Expr::new(Op::Stop(mover), [row], span))
    }

    /// The column `place` of a table, and the table that it links to. A grid or `provinces` is its own, with no column.
    fn place_link(&mut self, table: usize, span: Span) -> Option<(Option<usize>, usize)> {
        if self.has_places(table) {
            return Some((None, table));
        }
        let column = self.column_of(table, "place").filter(|&column| self.program.columns[column].has_cells());
        let places =
            column.and_then(|column| self.program.columns[column].ty.table()).filter(|&places| self.has_places(places));
        if places.is_none() {
            self.wrong(
                span,
                format!(
                    "the rows of `{}` are no places, and have no stored link `place` to one",
                    self.program.tables[table].name
                ),
            );
        }
        Some((column, places?))
    }

    /// A place, or the place of a row that has one.
    fn place(&mut self, value: Typed) -> Option<(Expr, usize)> {
        let span = value.expr.span;
        let (row, table) = self.as_row(value)?;
        let (link, places) = self.place_link(table, span)?;
        Some((link.into_iter().fold(row, |row, link| self.program.read(link, row, span)), places))
    }

    fn place_in(&mut self, formula: &tree::Expr<'_>, places: usize) -> Expr {
        let mut value = self.value(formula);
        if let (Type::Row(_), Some((expr, table))) =
            (&value.ty, value.ty.table().and_then(|_| self.place(value.clone())))
        {
            value = Typed::new(expr, Type::Row(table));
        } else if value.ty.table().is_some() {
            value = Typed::unknown();
        }
        self.coerce(value, &Type::Row(places))
    }

    pub(super) fn distance(&mut self, mut args: Vec<Typed>, span: Span) -> Typed {
        let (b, a) = (self.place(args.remove(1)), self.place(args.remove(0)));
        let Some(((a, places), (b, other))) = a.zip(b) else { return Typed::unknown() };
        let b = self.coerce(Typed::new(b, Type::Row(other)), &Type::Row(places));
        Typed::of(Op::Place(places, PlaceQuery::Distance), [a, b], Type::Fixed, span)
    }

    pub(super) fn within(&mut self, call: &Call<'_>) -> Typed {
        let table = call.arguments.first().and_then(|first| self.bare_table(&first.value, true));
        let (Some(table), [_, centre, radius]) = (table, &call.arguments[..]) else {
            return self.misused(call, "table, place, radius");
        };
        let Some((link, places)) = self.place_link(table, call.span) else { return Typed::unknown() };
        let args = [self.place_in(&centre.value, places), self.value_of(&radius.value, &Type::Fixed)];
        Typed::of(Op::Place(places, PlaceQuery::Within(link)), args, Type::list(Type::Row(table)), call.span)
    }

    pub(super) fn route_call(&mut self, name: &str, call: &Call<'_>) -> Typed {
        let [by, from, last] = &call.arguments[..] else {
            return self.misused(call, if name == "reach" { "route, from, budget" } else { "route, from, to" });
        };
        let Some(route) = self.find_route(&by.value) else { return Typed::unknown() };
        let places = self.program.routes[route].places;
        let (query, ty) = match name {
            "cost" => (RouteQuery::Cost, Type::Fixed),
            "path" => (RouteQuery::Path, Type::list(Type::Row(places))),
            "reach" => (RouteQuery::Reach, Type::list(Type::Row(places))),
            _ if !matches!(self.program.tables[places].rows, Rows::Grid(_)) => {
                return self.wrong(call.span, format!("`{name}` needs a route on a grid"));
            }
            "sees" => (RouteQuery::Sees, Type::Bool),
            _ => (RouteQuery::Beside, Type::Row(places)),
        };
        let (argument, from) = (self.route_argument(route, &by.value), self.place_in(&from.value, places));
        let last = if query == RouteQuery::Reach {
            self.value_of(&last.value, &Type::Fixed)
        } else {
            self.place_in(&last.value, places)
        };
        Typed::of(Op::Route(route, query), [argument, from, last], ty, call.span)
    }

    pub(super) fn nearest(&mut self, call: &Call<'_>, each: &Each<'_>, has_value: bool) -> Typed {
        let (Some(table), [by, from], false) = (self.bare_table(&each.source, true), &call.arguments[..], has_value)
        else {
            return self.misused(call, "route, from, x in table where condition");
        };
        let Some((route, (link, places))) = self.find_route(&by.value).zip(self.place_link(table, each.source.span))
        else {
            return Typed::unknown();
        };
        if places != self.program.routes[route].places {
            return self.wrong(each.source.span, "these are not among the places of this route");
        }
        let (argument, from) = (self.route_argument(route, &by.value), self.place_in(&from.value, places));
        let slot = self.add_local(each.item, Type::Row(table));
        let condition = each.condition.as_ref().map_or(Expr::constant(1), |it| self.value_of(it, &Type::Bool));
        self.scope.locals.pop();
        Typed::of(
            Op::Route(route, RouteQuery::Nearest(slot, link)),
            [argument, from, condition],
            Type::Row(table),
            call.span,
        )
    }
}
