//! Steps the machines of tables.

use smallvec::SmallVec;

use super::Vm;
use crate::base::tracked::Tracked;
use crate::syntax::Span;
use crate::table::Cells;

fn wide(cells: &mut Cells) -> &mut Tracked<i64> {
    let Cells::Wide(cells) = cells else { unreachable!("a machine's memory is in ints") };
    cells
}

impl Vm<'_> {
    pub(super) fn send(&mut self, machine: usize, event: u32, row: i64, span: Span) {
        let machine = &self.program.machines[machine];
        let Some(index) = self.data.index_of(machine.table, row) else { return };
        let mut words: SmallVec<[i64; 16]> =
            machine.memory.iter().map(|&column| self.data.cells(column).lane(index)).collect();
        match machine.machine.send(&mut words, event) {
            Ok(()) => machine
                .memory
                .iter()
                .zip(words)
                .for_each(|(&column, word)| self.data.write(self.program, column, index, word)),
            Err(cause) => self.fault(span, &cause),
        }
    }

    /// Leaves the transitions in the scratch, with each row's id for its `agent`.
    pub(super) fn step_machine(&mut self, index: usize) {
        let (program, machine) = (self.program, &self.program.machines[index]);
        let state = &program.columns[machine.memory[0]];
        self.begin_stage(&state.name);
        machine
            .inputs
            .iter()
            .filter(|&&input| program.columns[input].is_cached())
            .for_each(|&input| self.derive_all(input));
        let mut taken: SmallVec<[_; 8]> =
            machine.memory.iter().map(|&column| std::mem::take(wide(self.data.cells_mut(column)))).collect();
        let input = |&column: &usize| match program.columns[column].has_cells().then(|| self.data.cells(column)) {
            Some(Cells::Wide(cells)) => &cells[..],
            _ => &self.data.caches[column].values[..],
        };
        let inputs: SmallVec<[&[i64]; 16]> = machine.inputs.iter().map(input).collect();
        let mut memory: SmallVec<[&mut [i64]; 8]> = taken.iter_mut().map(Tracked::edit).collect();
        let changes = &mut self.scratch.changes[index];
        let outcome = machine.machine.step(&mut memory, &inputs, &mut self.scratch.agents, changes);
        drop((inputs, memory));
        machine.memory.iter().zip(taken).for_each(|(&column, cells)| *wide(self.data.cells_mut(column)) = cells);
        for change in changes.iter_mut() {
            self.data.written(program, machine.memory[0], change.agent as usize, 0);
            change.agent = self.data.tables[machine.table].ids()[change.agent as usize];
        }
        match outcome {
            Ok(None) => {}
            Ok(Some(fault)) => {
                self.dice.row = self.data.tables[machine.table].ids()[fault.row];
                self.fault(state.span, &fault.error);
            }
            Err(cause) => self.fault(state.span, &cause),
        }
    }
}
