//! Questions about the cells of a grid and the provinces of a map, which need no route.

use super::Vm;
use crate::base::Fixed;
use crate::grid::Shape;
use crate::rules::expr::{Expr, PlaceQuery};

impl Vm<'_> {
    /// The shape of a table's grid, at the size that this world has it.
    #[inline]
    pub fn shape(&self, places: usize) -> Option<Shape> {
        self.record.shapes[places]
    }

    pub(super) fn place_id(&self, places: usize, index: u32) -> i64 {
        self.data.tables[places].ids()[index as usize].into()
    }

    pub(super) fn place_query(&mut self, places: usize, query: PlaceQuery, expr: &Expr) -> i64 {
        let (first, second) = (self.operand(&expr.args[0]), expr.args.get(1).map_or(0, |arg| self.operand(arg)));
        let (shape, span) = (self.shape(places), expr.span);
        if query == PlaceQuery::At {
            return shape.and_then(|shape| shape.cell(first, second)).map_or(0, |cell| i64::from(cell) + 1);
        }
        let Some(place) = self.data.index_of(places, first).map(|index| index as u32) else { return 0 };
        match (query, shape, self.map) {
            (PlaceQuery::X, Some(shape), _) => shape.xy(place).0.into(),
            (PlaceQuery::Y, Some(shape), _) => shape.xy(place).1.into(),
            (PlaceQuery::X | PlaceQuery::Y, None, Some(map)) => {
                match map.centres().map(|centres| centres[place as usize]) {
                    Some(centre) => if query == PlaceQuery::X { centre.x } else { centre.y }.to_bits(),
                    None => 0,
                }
            }
            (PlaceQuery::Name, _, map) => {
                let details = map.and_then(|map| map.province_details(first as _).ok());
                self.keep_text(details.unwrap_or_default().name, span)
            }
            (PlaceQuery::Capital, _, map) => {
                map.and_then(|map| map.country_details(first as _).ok()).map_or(0, |details| details.capital.into())
            }
            (PlaceQuery::Distance, ..) => {
                self.data.index_of(places, second).map_or(0, |other| self.distance(shape, place, other as u32, span))
            }
            (PlaceQuery::Within(link), ..) => self.within(places, link, place, second, span),
            _ => {
                let mut list = self.heap.blank();
                match (shape, self.map) {
                    (Some(shape), _) => {
                        list.lanes.extend(shape.sorted_neighbours(place).iter().map(|&cell| i64::from(cell) + 1))
                    }
                    (None, Some(map)) => list
                        .lanes
                        .extend(map.edges_from(first as u32).into_iter().flatten().map(|edge| i64::from(edge.to))),
                    (None, None) => {}
                }
                list.lanes.dedup();
                self.keep(list, span)
            }
        }
    }

    fn distance(&mut self, shape: Option<Shape>, a: u32, b: u32, span: crate::syntax::Span) -> i64 {
        let found = shape.map(|shape| Ok(shape.distance(a, b))).or_else(|| self.map.map(|map| map.distance_at(a, b)));
        found
            .transpose()
            .unwrap_or_else(|cause| {
                self.fault(span, &format_args!("{cause}, so this gives 0"));
                None
            })
            .map_or(0, Fixed::to_bits)
    }

    /// The rows that have a place, by the index of that place.
    pub(super) fn rows_at(&mut self, link: usize, place: u32, rows: &mut Vec<i64>) {
        rows.extend(self.data.linked(self.program, link, place as usize).iter().map(|&id| i64::from(id)));
    }

    fn within(
        &mut self,
        places: usize,
        link: Option<usize>,
        centre: u32,
        radius: i64,
        span: crate::syntax::Span,
    ) -> i64 {
        let (shape, mut list) = (self.shape(places), self.heap.blank());
        let count = self.data.tables[places].ids().len();
        let side = (2 * (radius >> 32).clamp(0, 1 << 20) + 1) as usize;
        let area = if shape.is_some() { side.saturating_mul(side).min(count) } else { count };
        let is_near = |vm: &mut Self, place: u32| match shape {
            Some(shape) => shape.is_within(centre, place, Fixed::from_bits(radius)),
            None => vm.distance(None, centre, place, span) <= radius,
        };
        let rows = link.map_or(usize::MAX, |link| self.data.table_of(link).ids().len());
        match (link, shape) {
            // It goes over the rows or over the places, whichever are fewer.
            (Some(link), _) if rows < area => {
                for index in 0..rows {
                    let place = self.data.index_of(places, self.data.cells(link).lane(index));
                    if place.is_some_and(|place| is_near(self, place as u32)) {
                        list.lanes.push(self.data.table_of(link).ids()[index].into());
                    }
                }
            }
            (_, Some(shape)) => shape
                .within(centre, Fixed::from_bits(radius))
                .for_each(|cell| self.add_place(places, link, cell, &mut list.lanes)),
            (_, None) => (0..count as u32).for_each(|place| {
                if is_near(self, place) {
                    self.add_place(places, link, place, &mut list.lanes);
                }
            }),
        }
        list.lanes.sort_unstable();
        self.step(area.min(rows) as u64, span);
        self.has_room(list.lanes.len(), span);
        self.keep(list, span)
    }

    fn add_place(&mut self, places: usize, link: Option<usize>, place: u32, list: &mut Vec<i64>) {
        match link {
            Some(link) => self.rows_at(link, place, list),
            None => list.push(self.place_id(places, place)),
        }
    }
}
