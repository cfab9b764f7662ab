//! What code reads and writes, and in which rows. Caches and the block back end both rest on it.

use smallvec::SmallVec;

use super::graph::callees;
use crate::map::ProvinceField;
use crate::rules::expr::{Expr, Holder, LoopKind, Op, PlaceQuery, RouteQuery, SELF, Source};
use crate::rules::program::{CLOCK, ColumnKind, EDGES, Program, Rows};

/// From one row to others, by a column of links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hop {
    /// To the row that it links to.
    Link(u32),
    /// To the rows that link to it.
    Back(u32),
}

/// How a row is reached from a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Way {
    pub slot: u32,
    steps: [Option<Hop>; 3],
}

impl Way {
    fn of(slot: usize) -> Self {
        Self { slot: slot as u32, steps: [None; 3] }
    }

    pub fn steps(self) -> impl Iterator<Item = Hop> {
        self.steps.into_iter().flatten()
    }

    fn then(mut self, step: Hop) -> Option<Self> {
        let free = self.steps.iter().position(Option::is_none)?;
        self.steps[free] = Some(step);
        Some(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    /// Read by a cached column, or in some other way that no cache need follow.
    Indirect,
    /// Read as it was when the run began.
    Prior,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    pub column: u32,
    pub kind: Use,
    /// Nothing if it may be any row.
    pub way: Option<Way>,
}

impl Access {
    pub fn is_in(&self, slot: usize) -> bool {
        self.way == Some(Way::of(slot))
    }

    pub fn is_own(&self) -> bool {
        self.is_in(SELF)
    }

    pub fn is_read(&self) -> bool {
        matches!(self.kind, Use::Read | Use::Indirect)
    }
}

/// All that some code may do, with everything that it runs.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Sorted.
    pub accesses: Vec<Access>,
    /// The way to the row that it gives.
    result: Option<Way>,
    pub acts: bool,
    pub rolls: bool,
    pub uses_prior: bool,
    pub uses_routes: bool,
    /// These two do not count what cached columns do.
    pub has_loop: bool,
    pub has_range: bool,
    /// It may pass a limit, which ends its run.
    pub can_stop: bool,
    /// A table that it goes over whole.
    pub scans: Option<usize>,
    pub operations: u64,
    pub depth: u32,
}

impl Effects {
    pub fn is_pure(&self) -> bool {
        !(self.acts || self.rolls || self.uses_prior)
    }

    pub fn of(&self, column: usize) -> &[Access] {
        let start = self.accesses.partition_point(|access| (access.column as usize) < column);
        &self.accesses[start..start + self.accesses[start..].partition_point(|access| access.column as usize == column)]
    }

    pub fn writes(&self, column: usize) -> bool {
        self.of(column).iter().any(|access| access.kind == Use::Write)
    }
}

/// The effects of code whose callees have theirs. Its ways start at the locals that it does not bind.
pub fn effects_of(program: &Program, expr: &Expr) -> Effects {
    let mut walk =
        Walk { program, bound: Vec::new(), assigned: Vec::new(), is_prior: false, depth: 0, found: Effects::default() };
    expr.any(&mut |node| {
        walk.assigned.extend(if let Op::Assign(slot) = node.op { Some(slot) } else { None });
        false
    });
    let result = walk.expr(expr).filter(|_| !matches!(expr.op, Op::Block));
    walk.tidy();
    Effects { result, ..walk.found }
}

struct Walk<'a> {
    program: &'a Program,
    bound: Vec<(usize, Option<Way>)>,
    assigned: Vec<usize>,
    is_prior: bool,
    depth: u32,
    found: Effects,
}

impl Walk<'_> {
    fn tidy(&mut self) {
        self.found.accesses.sort_unstable();
        self.found.accesses.dedup();
    }

    fn note(&mut self, column: usize, kind: Use, way: Option<Way>) {
        let kind = if self.is_prior && kind != Use::Write { Use::Prior } else { kind };
        self.found.acts |= kind == Use::Write;
        if self.found.accesses.len() == self.found.accesses.capacity() && self.found.accesses.len() > 1024 {
            self.tidy();
            self.found.accesses.reserve(self.found.accesses.len());
        }
        self.found.accesses.push(Access { column: column as u32, kind, way });
    }

    /// Adds what a body does, given the ways to its `self` and its arguments. Returns the way to its result.
    fn include(&mut self, body: usize, ways: &[Option<Way>], is_cached: bool) -> Option<Way> {
        let callee = &self.program.bodies[body].effects;
        let follow = |way: Option<Way>| way?.steps().try_fold((*ways.get(way?.slot as usize)?)?, Way::then);
        for access in &callee.accesses {
            let kind = if is_cached && access.kind == Use::Read { Use::Indirect } else { access.kind };
            self.note(access.column as usize, kind, follow(access.way));
        }
        let found = &mut self.found;
        found.uses_routes |= callee.uses_routes;
        found.depth = found.depth.max(self.depth + callee.depth + 1);
        if is_cached {
            return None;
        }
        (found.acts, found.rolls) = (found.acts | callee.acts, found.rolls | callee.rolls);
        (found.has_loop, found.has_range) = (found.has_loop | callee.has_loop, found.has_range | callee.has_range);
        (found.uses_prior, found.can_stop) = (found.uses_prior | callee.uses_prior, found.can_stop | callee.can_stop);
        (found.scans, found.operations) =
            (found.scans.or(callee.scans), found.operations.saturating_add(callee.operations));
        follow(callee.result)
    }

    fn read(&mut self, column: usize, way: Option<Way>) -> Option<Way> {
        match self.program.columns[column].kind {
            ColumnKind::Derived { body, is_cached } => {
                if is_cached {
                    self.note(column, Use::Read, way);
                }
                self.include(body, &[way], is_cached)
            }
            _ => {
                self.note(column, Use::Read, way);
                self.program.columns[column].ty.table().and(way?.then(Hop::Link(column as u32)))
            }
        }
    }

    fn write(&mut self, column: usize, way: Option<Way>) {
        self.note(column, Use::Write, way);
        // The map lets a province's controller follow its owner, and the next column is that one.
        if self.program.columns[column].kind == ColumnKind::MapField(ProvinceField::Owner) {
            [Use::Read, Use::Write].into_iter().for_each(|kind| self.note(column + 1, kind, way));
        }
    }

    fn remove(&mut self, table: usize, mut way: Option<Way>) {
        let program = self.program;
        for table in
            program.cascade_of(table).into_iter().map(|table| &program.tables[table]).filter(|it| !it.is_hidden)
        {
            self.note(table.members, Use::Write, None);
            self.note(table.gone, Use::Write, way.take());
            for column in table.referrers.iter().map(|&column| (column, &program.columns[column])) {
                if !program.tables[column.1.table].is_hidden {
                    self.note(column.0, Use::Write, None);
                }
                if matches!(column.1.kind, ColumnKind::Stored { cascade: true, .. }) {
                    self.note(program.tables[column.1.table].gone, Use::Write, None);
                }
            }
        }
    }

    fn expr(&mut self, expr: &Expr) -> Option<Way> {
        self.depth += 1;
        (self.found.depth, self.found.operations) =
            (self.found.depth.max(self.depth), self.found.operations.saturating_add(1));
        let way = match expr.op {
            Op::Loop(_) | Op::Route(_, RouteQuery::Nearest(..)) | Op::Prior(_) => self.enclosing(expr),
            _ => {
                let ways: SmallVec<[_; 4]> = expr.args.iter().map(|arg| self.expr(arg)).collect();
                self.node(&expr.op, &ways)
            }
        };
        self.depth -= 1;
        way
    }

    /// A node that says how its arguments are to be taken.
    fn enclosing(&mut self, expr: &Expr) -> Option<Way> {
        let (program, was_prior) = (self.program, self.is_prior);
        let (outer, inner) = match expr.op {
            Op::Loop(_) => (&expr.args[2..], &expr.args[..2]),
            Op::Prior(_) => (&[][..], &expr.args[..]),
            _ => expr.args.split_at(2),
        };
        let (start, mut item) = (outer.iter().fold(None, |_, arg| self.expr(arg)), None);
        if let Op::Loop(each) = &expr.op {
            self.found.rolls |= each.kind == LoopKind::Pick;
            match each.source {
                Source::Table(table) => {
                    self.note(program.tables[table].members, Use::Read, None);
                    self.found.scans = Some(table);
                }
                Source::Linked(link) => {
                    item = start.and_then(|start| start.then(Hop::Back(link as u32)));
                    self.note(link, Use::Read, item);
                    self.note(program.tables[program.columns[link].table].members, Use::Read, item);
                }
                Source::Chain(link) => _ = self.read(link, None),
                Source::Range => self.found.has_range = true,
                Source::Items(..) | Source::Concept(_) => {}
            }
        }
        self.node(&expr.op, &[]);
        self.bound.extend(expr.bound_slot().map(|slot| (slot, item)));
        self.is_prior |= matches!(expr.op, Op::Prior(_));
        inner.iter().for_each(|arg| _ = self.expr(arg));
        self.is_prior = was_prior;
        None
    }

    fn node(&mut self, op: &Op, ways: &[Option<Way>]) -> Option<Way> {
        let (program, found) = (self.program, &mut self.found);
        found.can_stop |= matches!(
            op,
            Op::Loop(_) | Op::Edit(..) | Op::Join(_) | Op::Copy | Op::Route(..) | Op::Place(_, PlaceQuery::Within(_))
        );
        found.can_stop |= matches!(
            op,
            Op::Spawn(..) | Op::Schedule(_) | Op::Emit(_) | Op::Ask(_) | Op::Apply(_) | Op::MakeList(_) | Op::Cell(_)
        );
        found.has_loop |= matches!(op, Op::Loop(_) | Op::Route(..) | Op::Place(_, PlaceQuery::Within(_)));
        found.acts |= matches!(op, Op::Print | Op::Schedule(_) | Op::Emit(_) | Op::Attempt(_, false));
        found.rolls |= matches!(op, Op::Chance | Op::Between(_) | Op::Ask(_));
        found.uses_prior |= matches!(op, Op::Prior(_));
        match *op {
            Op::LocalRow(slot, _) if !self.assigned.contains(&slot) => {
                return self.bound.iter().rfind(|bound| bound.0 == slot).map_or(Some(Way::of(slot)), |bound| bound.1);
            }
            Op::Read(column, _) | Op::Cell(column) | Op::Derived(column) => return self.read(column, ways[0]),
            Op::Call(body) => return self.include(body, ways, false),
            Op::Let(slot) => self.bound.push((slot, ways[0])),
            Op::Now | Op::Tick | Op::Wait(_) => self.note(CLOCK, Use::Read, None),
            Op::ById(table) | Op::ByBeing(table) => {
                let being = program.tables[table].being.filter(|_| matches!(op, Op::ByBeing(_)));
                being
                    .into_iter()
                    .chain([program.tables[table].members])
                    .for_each(|column| self.note(column, Use::Read, None));
            }
            Op::Set(column) => self.write(column, ways[0]),
            Op::Update(column, _) | Op::Edit(Holder::Column(column), ..) => {
                self.note(column, Use::Read, ways[0]);
                self.write(column, ways[0]);
            }
            Op::Apply(table) | Op::Lift(table) | Op::Stacks(table) => {
                let applied = program.tables[table].applied?;
                self.note(applied.marker, if matches!(op, Op::Stacks(_)) { Use::Read } else { Use::Write }, ways[1]);
                [applied.row, applied.being].into_iter().for_each(|column| self.note(column, Use::Indirect, None));
            }
            Op::Send(machine, _) => {
                program.machines[machine].memory[1..].iter().for_each(|&column| self.write(column, ways[0]))
            }
            Op::SetGoal(mover) | Op::Stop(mover) => {
                let it = &program.movers[mover];
                [it.goal, it.next, it.progress, it.plan, it.ahead, it.planned, it.is_lost]
                    .into_iter()
                    .for_each(|column| self.write(column, ways[0]));
            }
            Op::Times(total) => {
                // It reads the modifiers again, as its total has done.
                self.include(program.columns[program.totals[total].column].formula()?, &[Some(Way::of(SELF))], true);
            }
            Op::Place(places, query) => {
                self.note(
                    if let Rows::Map(_) = program.tables[places].rows { EDGES } else { program.tables[places].members },
                    Use::Read,
                    None,
                );
                if let PlaceQuery::Within(Some(link)) = query {
                    self.read(link, None);
                }
            }
            Op::Route(route, query) => {
                let route = &program.routes[route];
                self.found.uses_routes = true;
                [route.column, EDGES].into_iter().for_each(|column| self.note(column, Use::Read, None));
                self.include(route.body, &[], true);
                if let RouteQuery::Nearest(_, Some(link)) = query {
                    self.read(link, None);
                }
            }
            Op::Loop(_) => {}
            _ => self.indirect(op, ways),
        }
        None
    }

    /// A node that runs other bodies.
    fn indirect(&mut self, op: &Op, ways: &[Option<Way>]) {
        let program = self.program;
        let mut own = Vec::new();
        match *op {
            Op::Spawn(table, _) => self.note(program.tables[table].members, Use::Write, None),
            Op::Remove(table) => self.remove(table, ways[0]),
            Op::Ask(choice) => self.remove(program.choices[choice].table, None),
            Op::Attempt(action, only_asks) => {
                let action = &program.actions[action];
                own.extend(action.checks.iter().chain([&action.effect]));
                action
                    .choice
                    .filter(|_| !only_asks)
                    .into_iter()
                    .for_each(|choice| self.remove(program.choices[choice].table, None));
            }
            _ => {}
        }
        // Only one of the bodies that beings bring is run.
        let (before, mut most) = (self.found.operations, 0);
        callees(program, op, &mut |body| match op {
            Op::Dispatch(_) => {
                self.include(body, &ways[1..], false);
                most = most.max(std::mem::replace(&mut self.found.operations, before));
            }
            _ => _ = self.include(body, if own.contains(&body) { ways } else { &[] }, false),
        });
        self.found.operations = self.found.operations.max(most);
    }
}
