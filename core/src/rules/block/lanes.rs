//! Runs a plan's instructions over one block.

use std::ops::Range;

use foldhash::HashSet;

use super::kernels::{Kernels, Lanes, each_set};
use super::plan::{Code, Input, Instruction, Plan};
use crate::grid::Shape;
use crate::rules::arithmetic::{Outcome, mul_div};
use crate::rules::program::Program;
use crate::rules::run::{Data, Dice, draw, entry};
use crate::syntax::Span;
use crate::table::Cells;

/// The rows of a block: few enough that its registers stay in the first-level cache.
pub const BLOCK: usize = 256;
/// A longer list is searched by the interpreter, which counts that work against its limit.
const LONGEST_SEARCHED: usize = 1024;

/// What all the blocks of a run read.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub program: &'a Program,
    pub plan: &'a Plan,
    /// The present, and what `prior` reads.
    pub data: [&'a Data; 2],
    /// Nothing for one with a fault that is still to be reported.
    pub uniforms: &'a [Option<i64>],
    pub reported: &'a HashSet<Span>,
    pub shapes: &'a [Option<Shape>],
    pub dice: u64,
    /// The indexes of the rows that are watched, and so are left over.
    pub watched: &'a [usize],
    pub kernels: Kernels,
}

/// The rows of one block.
#[derive(Clone)]
pub enum Rows<'a> {
    Run(Range<usize>),
    /// The indexes of the few that have passed a filter.
    Picked(&'a [u32]),
    /// Entries of a map.
    Entries(&'a [[i64; 2]]),
}

/// One thread's stretch of a column that the plan writes.
pub enum Stretch<'a> {
    Wide(&'a mut [i64]),
    Ids(&'a mut [u32]),
    Bools(&'a mut [u8]),
}

#[derive(Clone, Copy)]
enum Register {
    One(i64),
    /// In its buffer.
    Many,
    /// A run of a column of 64 bits, which is read where it lies.
    Column(Input),
}

/// The registers of one thread.
pub struct Machine {
    registers: Vec<Register>,
    pub buffers: Vec<Vec<i64>>,
    spare: Vec<i64>,
    /// The lanes that are left over, while `has_left`.
    pub left: Vec<i64>,
    pub has_left: bool,
    ids: Vec<u32>,
}

impl Default for Machine {
    fn default() -> Self {
        Self {
            registers: Vec::new(),
            buffers: Vec::new(),
            spare: vec![0; BLOCK],
            left: vec![0; BLOCK],
            has_left: false,
            ids: vec![0; BLOCK],
        }
    }
}

/// How a block has ended.
pub enum Ending {
    Done,
    /// So few rows have passed the filter whose mask is in this register that they should wait for others.
    Thin(usize),
    Empty,
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::Picked(picked) => picked.len(),
            Self::Entries(entries) => entries.len(),
        }
    }

    #[inline(always)]
    pub fn index(&self, lane: usize) -> usize {
        match self {
            Self::Run(run) => run.start + lane,
            Self::Picked(picked) => picked[lane] as usize,
            Self::Entries(_) => lane,
        }
    }

    /// Fills lanes with these rows' cells, of a stretch that begins at `start`.
    #[inline(always)]
    fn load<T: Copy + Into<i64>>(&self, kernels: Kernels, cells: &[T], start: usize, out: &mut [i64]) {
        match self {
            Self::Run(run) => kernels.widen(out, &cells[run.start - start..]),
            Self::Picked(picked) => {
                out.iter_mut().zip(*picked).for_each(|(out, &index)| *out = cells[index as usize - start].into());
            }
            Self::Entries(_) => unreachable!("entries have no columns"),
        }
    }
}

impl<'a> Shared<'a> {
    fn data(&self, input: Input) -> &'a Data {
        self.data[usize::from(input.is_prior)]
    }

    fn wide(&self, input: Input) -> Option<&'a [i64]> {
        match self.program.columns[input.index].has_cells().then(|| self.data(input).cells(input.index)) {
            Some(Cells::Wide(cells)) => Some(cells),
            Some(_) => None,
            None => Some(&self.data(input).caches[input.index].values),
        }
    }

    pub fn ids(&self) -> &'a [u32] {
        self.data[0].tables[self.plan.table].ids()
    }
}

#[inline(always)]
fn map_lanes(out: &mut [i64], keys: Lanes<'_>, apply: impl Fn(i64) -> i64) -> Register {
    match keys {
        Lanes::One(key) => return Register::One(apply(key)),
        Lanes::Many(keys) => out.iter_mut().zip(keys).for_each(|(out, &key)| *out = apply(key)),
    }
    Register::Many
}

#[inline(always)]
fn gather<T: Copy + Into<i64>>(out: &mut [i64], indexes: Lanes<'_>, cells: &[T]) -> Register {
    map_lanes(out, indexes, |index| cells.get(index as usize).map_or(0, |&cell| cell.into()))
}

impl Machine {
    #[inline]
    pub fn lanes<'s>(&'s self, shared: &Shared<'s>, rows: &Rows<'_>, register: usize) -> Lanes<'s> {
        match (self.registers[register], rows) {
            (Register::One(value), _) => Lanes::One(value),
            (Register::Column(input), Rows::Run(run)) => {
                Lanes::Many(&shared.wide(input).unwrap_or_default()[run.clone()])
            }
            _ => Lanes::Many(&self.buffers[register][..rows.len()]),
        }
    }

    #[inline(always)]
    fn operands<'s>(&'s self, shared: &Shared<'s>, rows: &Rows<'_>, instruction: &Instruction) -> [Lanes<'s>; 3] {
        let [a, b, c] = instruction.operands;
        [self.lanes(shared, rows, a), self.lanes(shared, rows, b), self.lanes(shared, rows, c)]
    }

    /// The lanes of a mask that are not left over.
    pub fn staying(&mut self, shared: &Shared<'_>, rows: &Rows<'_>, mask: usize) -> usize {
        if self.has_left {
            let (mut out, len) = (std::mem::take(&mut self.spare), rows.len());
            shared.kernels.and(&mut out[..len], self.lanes(shared, rows, mask), Lanes::Many(&self.left), true);
            let own = shared.plan.registers;
            (self.spare, self.registers[own]) = (std::mem::replace(&mut self.buffers[own], out), Register::Many);
            return own;
        }
        mask
    }

    /// Runs the plan. `stored` has the columns that it writes, from the row at `start` on.
    pub fn run(&mut self, shared: &Shared<'_>, rows: &Rows<'_>, stored: &[Stretch<'_>], start: usize) -> Ending {
        self.begin(shared.plan);
        self.run_part(shared, rows, 0..shared.plan.instructions.len(), (stored, start))
    }

    /// Makes a register's lanes lie in its buffer.
    pub fn buffer(&mut self, shared: &Shared<'_>, rows: &Rows<'_>, register: usize) {
        match (
            std::mem::replace(&mut self.registers[register], Register::Many),
            &mut self.buffers[register][..rows.len()],
        ) {
            (Register::One(value), out) => out.fill(value),
            (Register::Column(input), out) => rows.load(shared.kernels, shared.wide(input).unwrap_or_default(), 0, out),
            (Register::Many, _) => {}
        }
    }

    pub fn begin(&mut self, plan: &Plan) {
        self.registers.clear();
        self.registers.resize(plan.registers + 1, Register::One(0));
        self.buffers.resize_with(self.buffers.len().max(plan.registers + 1), || vec![0; BLOCK]);
        if std::mem::take(&mut self.has_left) {
            self.left.fill(0);
        }
    }

    pub fn run_part(
        &mut self,
        shared: &Shared<'_>,
        rows: &Rows<'_>,
        part: Range<usize>,
        (stored, start): (&[Stretch<'_>], usize),
    ) -> Ending {
        let (plan, len, mut at) = (shared.plan, rows.len(), part.start);
        while let Some(instruction) = plan.instructions[..part.end].get(at) {
            at += 1;
            match instruction.code {
                Code::Const(value) => self.registers[instruction.register] = Register::One(value),
                Code::Leave => self.leave(shared, rows, instruction, |_| true),
                Code::Skip(to) if shared.kernels.count(self.lanes(shared, rows, instruction.mask), len) == 0 => at = to,
                Code::Skip(_) => {}
                Code::Filter => match shared.kernels.count(self.lanes(shared, rows, instruction.mask), len) {
                    0 => return Ending::Empty,
                    count if matches!(rows, Rows::Run(_)) && count * 10 < len && plan.instructions.len() - at > 1 => {
                        return Ending::Thin(instruction.mask);
                    }
                    _ => {}
                },
                _ => {
                    let mut out = std::mem::take(&mut self.spare);
                    let register = self.evaluate(shared, rows, instruction, (stored, start), &mut out[..len]);
                    if let Register::Many = register {
                        std::mem::swap(&mut out, &mut self.buffers[instruction.register]);
                    }
                    (self.spare, self.registers[instruction.register]) = (out, register);
                }
            }
        }
        Ending::Done
    }

    /// Leaves over the lanes of an instruction's mask that pass a test.
    fn leave(
        &mut self,
        shared: &Shared<'_>,
        rows: &Rows<'_>,
        instruction: &Instruction,
        is_left: impl Fn(usize) -> bool,
    ) {
        let (mut left, mut has_left) = (std::mem::take(&mut self.left), self.has_left);
        each_set(self.lanes(shared, rows, instruction.mask), rows.len(), |lane| {
            if is_left(lane) {
                (left[lane], has_left) = (1, true);
            }
        });
        (self.left, self.has_left) = (left, has_left);
    }

    /// Works lanes out one by one. One with a fault that is still to be reported is left over.
    fn exactly(
        &mut self,
        shared: &Shared<'_>,
        rows: &Rows<'_>,
        instruction: &Instruction,
        out: &mut [i64],
        apply: impl Fn(usize, [i64; 3]) -> Outcome,
    ) -> Register {
        let (operands, mut failed) = (self.operands(shared, rows, instruction), [false; BLOCK]);
        out.fill(0);
        each_set(self.lanes(shared, rows, instruction.mask), out.len(), |lane| {
            out[lane] = apply(lane, [operands[0].at(lane), operands[1].at(lane), operands[2].at(lane)]).unwrap_or_else(
                |undefined| {
                    failed[lane] = true;
                    undefined.value()
                },
            );
        });
        if failed.contains(&true) && !shared.reported.contains(&instruction.span) {
            self.leave(shared, rows, instruction, |lane| failed[lane]);
        }
        Register::Many
    }

    fn evaluate(
        &mut self,
        shared: &Shared<'_>,
        rows: &Rows<'_>,
        instruction: &Instruction,
        (stored, start): (&[Stretch<'_>], usize),
        out: &mut [i64],
    ) -> Register {
        let (kernels, [a, b, c]) = (shared.kernels, self.operands(shared, rows, instruction));
        let uniform = match (instruction.code, a, b, c) {
            (Code::Math(math), Lanes::One(a), Lanes::One(b), _) => math.apply(a, b).ok(),
            (Code::MulDiv, Lanes::One(a), Lanes::One(b), Lanes::One(c)) => mul_div(a, b, c).ok(),
            _ => None,
        };
        if let Some(value) = uniform {
            return Register::One(value);
        }
        match (instruction.code, a, b, c) {
            (Code::Math(math), ..) if !kernels.math(math, out, a, b) => {
                return self.exactly(shared, rows, instruction, out, |_, [a, b, _]| math.apply(a, b));
            }
            (Code::MulDiv, ..) if !kernels.mul_div(out, a, b, c) => {
                return self.exactly(shared, rows, instruction, out, |_, [a, b, c]| mul_div(a, b, c));
            }
            (Code::Math(_) | Code::MulDiv, ..) => {}
            (Code::Toward, ..) => kernels.toward(out, a, b, c),
            (Code::Select, Lanes::Many(mask), ..) => kernels.select(out, mask, b, c),
            (Code::Select, Lanes::One(mask), ..) => {
                return map_lanes(out, if mask != 0 { b } else { c }, |value| value);
            }
            (Code::And | Code::AndNot, ..) => kernels.and(out, a, b, instruction.code == Code::AndNot),
            (Code::Lookup(lookup), ..) => return map_lanes(out, a, |key| shared.plan.lookups[lookup].get(key)),
            (Code::Uniform(uniform), ..) => {
                return Register::One(shared.uniforms[uniform].unwrap_or_else(|| {
                    self.leave(shared, rows, instruction, |_| true);
                    0
                }));
            }
            (Code::LoadStored(store), ..) => match &stored[store] {
                Stretch::Wide(cells) => rows.load(kernels, cells, start, out),
                Stretch::Ids(cells) => rows.load(kernels, cells, start, out),
                Stretch::Bools(cells) => rows.load(kernels, cells, start, out),
            },
            (Code::Chance | Code::Between(_), ..) => return self.roll(shared, rows, instruction, out),
            (Code::Coordinate(table, _) | Code::Distance(table) | Code::CellAt(table), ..) => {
                let Some(shape) = shared.shapes[table] else { return Register::One(0) };
                let cell = |id: i64| {
                    u32::try_from(id.wrapping_sub(1)).ok().filter(|&cell| (cell as usize) < shape.cell_count())
                };
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = match instruction.code {
                        Code::Coordinate(_, is_x) => cell(a.at(lane))
                            .map(|cell| shape.xy(cell))
                            .map_or(0, |(x, y)| if is_x { x } else { y }.into()),
                        Code::Distance(_) => {
                            cell(a.at(lane)).zip(cell(b.at(lane))).map_or(0, |(a, b)| shape.distance(a, b).to_bits())
                        }
                        _ => shape.cell(a.at(lane), b.at(lane)).map_or(0, |cell| i64::from(cell) + 1),
                    };
                }
            }
            _ => return self.read(shared, rows, instruction, out),
        }
        Register::Many
    }

    fn roll(&mut self, shared: &Shared<'_>, rows: &Rows<'_>, instruction: &Instruction, out: &mut [i64]) -> Register {
        let mut picked = std::mem::take(&mut self.ids);
        let ids = if let Rows::Run(run) = rows {
            &shared.ids()[run.clone()]
        } else {
            picked.iter_mut().zip(0..out.len()).for_each(|(id, lane)| *id = shared.ids()[rows.index(lane)]);
            &picked
        };
        if let Code::Between(includes_high) = instruction.code {
            self.exactly(shared, rows, instruction, out, |lane, [count, low, high]| {
                Dice::between(draw(shared.dice, ids[lane], count as u32), low, high, includes_high)
            });
        } else {
            let [count, probability, _] = self.operands(shared, rows, instruction);
            shared.kernels.chance(out, shared.dice, ids, count, probability);
        }
        self.ids = picked;
        Register::Many
    }

    /// An instruction that reads the tables.
    fn read(&mut self, shared: &Shared<'_>, rows: &Rows<'_>, instruction: &Instruction, out: &mut [i64]) -> Register {
        let (kernels, [a, b, _]) = (shared.kernels, self.operands(shared, rows, instruction));
        let input = match (instruction.code, rows) {
            (Code::Load(input) | Code::Gather(input), _) => input,
            (Code::Ids | Code::Entries, Rows::Entries(entries)) => {
                kernels.part(out, entries, instruction.code == Code::Entries);
                return Register::Many;
            }
            (Code::Find(input), _) => {
                let table = &shared.data(input).tables[input.index];
                return match table.direct_index() {
                    Some(indexes) => {
                        map_lanes(out, a, |id| indexes.get(id as usize).map_or(-1, |&index| (index as i32).into()))
                    }
                    None => map_lanes(out, a, |id| {
                        u32::try_from(id).ok().and_then(|id| table.index_of(id)).map_or(-1, |index| index as i64)
                    }),
                };
            }
            (Code::Size(input, _) | Code::Contains(input) | Code::Entry(input), _) => {
                let (lists, mut is_long) = (shared.data(input).lists(input.index), [false; BLOCK]);
                for (lane, out) in out.iter_mut().enumerate() {
                    let items = if (a.at(lane) as usize) < lists.digests().len() {
                        lists.lanes(a.at(lane) as usize)
                    } else {
                        &[]
                    };
                    is_long[lane] = items.len() > LONGEST_SEARCHED;
                    *out = match instruction.code {
                        Code::Size(_, lanes) => (items.len() / lanes) as i64,
                        Code::Entry(_) => entry(items, b.at(lane)),
                        _ => (!is_long[lane] && items.contains(&b.at(lane))).into(),
                    };
                }
                if let Code::Contains(_) = instruction.code {
                    self.leave(shared, rows, instruction, |lane| is_long[lane]);
                }
                return Register::Many;
            }
            _ => {
                rows.load(kernels, shared.ids(), 0, out);
                return Register::Many;
            }
        };
        let (data, is_load) = (shared.data(input), matches!(instruction.code, Code::Load(_)));
        let register = match (shared.wide(input).ok_or_else(|| data.cells(input.index)), is_load) {
            (Ok(_), true) if matches!(rows, Rows::Run(_)) => Register::Column(input),
            (Ok(cells), false) => gather(out, a, cells),
            (Err(Cells::Ids(cells)), false) => gather(out, a, cells),
            (Err(Cells::Bools(cells)), false) => gather(out, a, cells),
            (cells, _) => {
                match cells {
                    Ok(cells) => rows.load(kernels, cells, 0, out),
                    Err(Cells::Ids(cells)) => rows.load(kernels, cells, 0, out),
                    Err(Cells::Bools(cells)) => rows.load(kernels, cells, 0, out),
                    Err(_) => unreachable!("rules store numbers in no other cells"),
                }
                Register::Many
            }
        };
        let cache = &data.caches[input.index];
        if !cache.is_whole() {
            let index = |lane| if is_load { rows.index(lane) } else { a.at(lane) as usize };
            let mut is_stale = [false; BLOCK];
            for (lane, is_stale) in is_stale[..out.len()].iter_mut().enumerate() {
                *is_stale = cache.stamps.get(index(lane)).is_some_and(|&stamp| stamp != cache.epoch);
            }
            self.leave(shared, rows, instruction, |lane| is_stale[lane]);
        }
        register
    }
}
