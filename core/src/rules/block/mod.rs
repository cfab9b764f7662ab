use super::program::Program;
use super::run::{Time, Vm};
#[derive(Default)]
pub struct Blocks;
impl Blocks {
    pub fn new(_: &Program) -> Self {
        Self
    }
    pub fn verdict(
        &mut self,
        _: &Program,
        _: &crate::knowledge::Knowledge,
        _: &Time,
        _: usize,
    ) -> (bool, Option<(String, crate::syntax::Span)>) {
        (false, None)
    }
}
impl Vm<'_> {
    pub fn run_on_blocks(&mut self, _: usize) -> Option<usize> {
        None
    }
    pub fn fill_on_blocks(&mut self, _: usize) -> bool {
        false
    }
    pub fn route_costs(&mut self, route: usize, argument: i64, mut take: impl FnMut(i64)) {
        let route = &self.program.routes[route];
        for index in 0..self.data.tables[route.places].ids().len() {
            take(self.run_apart(
                &self.program.bodies[route.body],
                self.data.tables[route.places].ids()[index].into(),
                argument,
            ));
        }
    }
    pub fn derive_into(&mut self, column: usize, out: &mut [i64]) {
        for (index, value) in out.iter_mut().enumerate() {
            let row = self.data.table_of(column).ids()[index];
            self.begin_turn(row);
            *value = self.derived(column, row.into());
        }
    }
}
