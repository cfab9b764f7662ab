//! Code for blocks. Each instruction gives one value for all the rows of a block, and is named by its index.

use std::ops::Range;
use std::sync::Arc;

use crate::rules::arithmetic::Math;
use crate::rules::expr::{Expr, Lookup};
use crate::syntax::Span;

/// Why some code cannot run on blocks, in words that follow "since" or "where".
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub why: String,
    pub span: Span,
}

/// A column or a table, as it is now or as `prior` sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub index: usize,
    pub is_prior: bool,
}

/// Operands are named in brackets. A bool, and so a mask, is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    Nothing,
    Const(i64),
    /// One of the plan's values that are the same for all rows.
    Uniform(usize),
    /// The rows' ids, or the keys of a map's entries.
    Ids,
    /// The values of a map's entries.
    Entries,
    Load(Input),
    /// The same for the column of one of the plan's stores.
    LoadStored(usize),
    /// The index in a table of `[id]`, or -1.
    Find(Input),
    /// `[index]`
    Gather(Input),
    /// `[index]` of a column that other rows' turns write, after so many such writes in the plan.
    ReadInTurn(usize, usize),
    /// `[index, value, mask]` of such a column.
    WriteInTurn(usize),
    /// Of the collection at `[index]`, whose entries have so many lanes.
    Size(Input, usize),
    /// `[index, item]`
    Contains(Input),
    /// `[index, key]`
    Entry(Input),
    /// `[key]`
    Lookup(usize),
    /// The `x` or else the `y` of `[cell]` in a table.
    Coordinate(usize, bool),
    /// `[cell, cell]` of a table.
    Distance(usize),
    /// `[x, y]` of a table.
    CellAt(usize),
    Math(Math),
    MulDiv,
    Toward,
    /// `[mask, then, else]`
    Select,
    And,
    /// `[a, b]`: `a` and not `b`.
    AndNot,
    /// `[draw, probability]`
    Chance,
    /// `[draw, low, high]`
    Between(bool),
    /// Leaves over the rows of its mask.
    Leave,
    /// Only the rows of its mask matter from here on.
    Filter,
    /// Goes on at an instruction if its mask has no row.
    Skip(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub code: Code,
    pub operands: [usize; 3],
    /// The rows that really get here.
    pub mask: usize,
    pub span: Span,
    /// Where its value goes. Once a plan is finished, operands and masks are such registers too.
    pub register: usize,
}

/// A write to another row, which is made afterwards, in order of id.
#[derive(Clone, Copy, Debug)]
pub struct Deferred {
    pub column: usize,
    /// How the value is joined with the cell's. With none it takes its place.
    pub math: Option<Math>,
    pub row: usize,
    pub value: usize,
    pub mask: usize,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub table: usize,
    pub instructions: Vec<Instruction>,
    pub registers: usize,
    /// Formulas that the interpreter works out first, each with whether it is inside `prior`.
    pub uniforms: Vec<(Expr, bool)>,
    pub lookups: Vec<Arc<Lookup>>,
    /// The cached columns that it reads, each with whether every row does.
    pub cached: Vec<(Input, bool)>,
    /// The rows that pass every filter.
    pub mask: usize,
    /// Each column of the row's own that is written, and its last value.
    pub stores: Vec<(usize, usize)>,
    pub deferred: Vec<Deferred>,
    /// What a formula gives. For a total over a link, the index of the row that it is for comes second.
    pub results: [usize; 2],
    /// The instructions that go row by row, if the rows depend on each other.
    pub in_turn: Option<Range<usize>>,
    /// The first thing that leaves rows over.
    pub obstacle: Option<Obstacle>,
}

/// The first two instructions of every plan, which are also its first two registers.
pub const FALSE: usize = 0;
pub const TRUE: usize = 1;

impl Code {
    /// Whether it may leave a row over, or decides what runs, and so is needed even if nothing uses its value.
    pub fn uses_mask(self, plan: &Plan) -> bool {
        match self {
            Self::Math(math) => math.can_fail(),
            Self::Load(input) | Self::Gather(input) => plan.cached.iter().any(|cached| cached.0 == input),
            Self::Uniform(_)
            | Self::MulDiv
            | Self::Between(_)
            | Self::Contains(_)
            | Self::WriteInTurn(_)
            | Self::Leave
            | Self::Filter
            | Self::Skip(_) => true,
            _ => false,
        }
    }
}

impl Plan {
    pub fn outputs(&mut self) -> impl Iterator<Item = &mut usize> {
        let deferred = self.deferred.iter_mut().flat_map(|it| [&mut it.row, &mut it.value, &mut it.mask]);
        [&mut self.mask]
            .into_iter()
            .chain(&mut self.results)
            .chain(self.stores.iter_mut().map(|store| &mut store.1))
            .chain(deferred)
    }

    /// Drops what is not needed, and shares registers between values, so that a block stays in the first-level cache.
    pub fn finish(mut self) -> Self {
        let count = self.instructions.len();
        let mut last_use = vec![0; count];
        self.outputs().for_each(|value| last_use[*value] = count);
        [FALSE, TRUE].into_iter().for_each(|value| last_use[value] = count);
        for at in (0..count).rev() {
            let uses_mask = self.instructions[at].code.uses_mask(&self);
            let instruction = &mut self.instructions[at];
            instruction.mask = if uses_mask { instruction.mask } else { TRUE };
            if uses_mask || last_use[at] > 0 {
                instruction
                    .operands
                    .iter()
                    .chain([&instruction.mask])
                    .for_each(|&value| last_use[value] = last_use[value].max(at));
            } else {
                *instruction = Instruction { code: Code::Nothing, operands: [FALSE; 3], ..*instruction };
            }
        }
        let (mut free, mut registers, mut kept_before) = (Vec::new(), vec![0; count], vec![0; count + 1]);
        for at in 0..count {
            let instruction = &mut self.instructions[at];
            kept_before[at + 1] = kept_before[at] + usize::from(instruction.code != Code::Nothing);
            registers[at] = free.pop().unwrap_or(self.registers);
            self.registers = self.registers.max(registers[at] + 1);
            free.extend((last_use[at] <= at).then_some(registers[at]));
            for value in instruction.operands.iter_mut().chain([&mut instruction.mask]) {
                free.extend((last_use[*value] == at).then(|| {
                    last_use[*value] = usize::MAX;
                    registers[*value]
                }));
                *value = registers[*value];
            }
            instruction.register = registers[at];
        }
        self.outputs().for_each(|value| *value = registers[*value]);
        self.instructions.retain(|instruction| instruction.code != Code::Nothing);
        if let Some(run) = &mut self.in_turn {
            *run = kept_before[run.start]..kept_before[run.end];
            return self;
        }
        for instruction in &mut self.instructions {
            let stored = |input: Input| self.stores.iter().position(|store| store.0 == input.index && !input.is_prior);
            instruction.code = match instruction.code {
                Code::Skip(to) => Code::Skip(kept_before[to]),
                Code::Load(input) => stored(input).map_or(Code::Load(input), Code::LoadStored),
                code => code,
            };
        }
        self
    }
}
