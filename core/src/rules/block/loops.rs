//! Runs a `sum`, a `best` or the like over many rows on blocks.

use super::Job;
use super::kernels::{Lanes, each_set};
use super::lanes::{BLOCK, Ending, Rows};
use super::worker::Refresh;
use crate::rules::expr::{Expr, Loop, Source};
use crate::rules::run::{Flow, Vm};

impl Vm<'_> {
    /// Gives `take` the ids and the values of the rows that pass, a block at a time and in order of id. For a loop over
    /// a link, `target` is the index of the row that they link to. It stops before the first block with a row that is
    /// left over, and returns how many of the loop's `count` items it has done.
    pub fn scan_on_blocks(
        &mut self,
        each: &Loop,
        expr: &Expr,
        (target, count): (usize, usize),
        take: &mut dyn FnMut(&[u32], &[i64]),
    ) -> usize {
        let is_wanted = self.uses_blocks(count) && self.flow == Flow::Go && self.has_steps_left(count as u64);
        let Some(plan) = is_wanted.then(|| self.plan_for(Job::of_loop(each), |it| it.scan(each, expr))).flatten()
        else {
            return 0;
        };
        let is_whole = matches!(each.source, Source::Table(_));
        let uniforms = self.prepare(&plan, if is_whole { Refresh::All } else { Refresh::Few });
        let (mut team, _) = self.team(&plan, 0, 0);
        let (shared, machine) = (self.shared(&plan, &uniforms), &mut team[0].machine);
        let (table, order) = (&self.data.tables[plan.table], &self.data.orders[plan.table]);
        let items =
            if let Source::Linked(link) = each.source { self.data.links[link].rows(target) } else { &order.ids };
        let (mut indexes, mut ids, mut values) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
        let (mut done, mut steps) = (0, 0);
        for items in items[..count].chunks(BLOCK) {
            let mut rows = Rows::Run(done..done + items.len());
            if !(is_whole && order.is_stored_so) {
                let found = indexes.iter_mut().zip(items.iter().filter_map(|&id| table.index_of(id)));
                let len = found.map(|(slot, index)| *slot = index as u32).count();
                rows = Rows::Picked(&indexes[..len]);
            }
            let (visited, mut ending) = (rows.len(), machine.run(&shared, &rows, &[], 0));
            let mut passing = [0; BLOCK];
            if let (Ending::Thin(mask), false) = (&ending, machine.has_left) {
                let mut len = 0;
                each_set(machine.lanes(&shared, &rows, *mask), visited, |lane| {
                    (passing[len], len) = (rows.index(lane) as u32, len + 1);
                });
                rows = Rows::Picked(&passing[..len]);
                ending = machine.run(&shared, &rows, &[], 0);
            }
            if machine.has_left {
                break;
            } else if let Ending::Done = ending {
                match (machine.lanes(&shared, &rows, plan.mask), machine.lanes(&shared, &rows, plan.results[0]), &rows)
                {
                    (Lanes::One(1), Lanes::Many(values), Rows::Run(_)) => take(items, values),
                    (mask, found, _) => {
                        let mut len = 0;
                        each_set(mask, rows.len(), |lane| {
                            (ids[len], values[len], len) = (table.ids()[rows.index(lane)], found.at(lane), len + 1);
                        });
                        take(&ids[..len], &values[..len]);
                    }
                }
            }
            (done, steps) = (done + items.len(), steps + visited as u64);
        }
        self.scratch.blocks.give_back(uniforms, team);
        self.step(steps, expr.span);
        done
    }
}
