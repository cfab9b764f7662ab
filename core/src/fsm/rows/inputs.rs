//! Turns columns of integers into floats that the kernels compare exactly.
//!
//! A condition only needs to know where a value lies among the thresholds of its signal. So the kernels get that
//! rank, which a float holds exactly: `2 * n + 1` for a value equal to threshold `n`, and `2 * n` just below it.

use std::ops::Range;

use crate::base::Fixed;
use crate::base::cpu::with_wide_vectors;
use crate::base::names::NameTable;
use crate::fsm::{Machine, Number, Reason};

/// What the column behind a signal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalKind {
    /// Whole numbers, or bools as 0 and 1.
    Int,
    /// The bits of fixed numbers.
    Fixed,
}

/// The arrays for the kernels: each signal's rank, each formula, and then each signal that has an influence.
#[derive(Clone, Debug)]
pub(super) struct Inputs {
    scales: Vec<Scale>,
    formulas: usize,
    /// The indexes of the signals that an influence reads.
    weighed: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Scale {
    kind: SignalKind,
    /// Distinct and ascending.
    thresholds: Vec<Number>,
    /// A value's rank is `lowest` plus the number of `bounds` that it is above.
    bounds: Vec<i64>,
    lowest: usize,
}

impl Scale {
    fn new(kind: SignalKind, mut thresholds: Vec<Number>) -> Self {
        thresholds.sort_by_key(|threshold| threshold.scaled());
        thresholds.dedup_by_key(|threshold| threshold.scaled());
        let shift = if kind == SignalKind::Int { 32 } else { 0 };
        let all =
            thresholds.iter().flat_map(|threshold| [(threshold.scaled() - 1) >> shift, threshold.scaled() >> shift]);
        let lowest = all.clone().filter(|&bound| bound < i128::from(i64::MIN)).count();
        Self { kind, bounds: all.filter_map(|bound| bound.try_into().ok()).collect(), lowest, thresholds }
    }

    fn rank_of(&self, threshold: Number) -> f32 {
        (2 * self.thresholds.partition_point(|lower| lower.scaled() < threshold.scaled()) + 1) as f32
    }

    #[inline(always)]
    fn fill_ranks(&self, values: &[i64], ranks: &mut [f32]) {
        let rank = |above: i32| (self.lowest as i32 + above) as f32;
        if self.bounds.len() > 16 {
            let above = |value: i64| self.bounds.partition_point(|&bound| value > bound) as i32;
            return ranks.iter_mut().zip(values).for_each(|(out, &value)| *out = rank(above(value)));
        }
        // A pass for a few bounds at a time has no branch, and becomes vector instructions.
        ranks.fill(rank(0));
        for bounds in self.bounds.chunks(4) {
            let mut four = [i64::MAX; 4];
            four[..bounds.len()].copy_from_slice(bounds);
            for (out, &value) in ranks.iter_mut().zip(values) {
                *out += four.iter().fold(0, |above, &bound| above + i64::from(value > bound)) as i32 as f32;
            }
        }
    }

    fn number(&self, value: i64) -> Number {
        match self.kind {
            SignalKind::Int => Number::Int(value),
            SignalKind::Fixed => Number::Fixed(Fixed::from_bits(value)),
        }
    }

    fn float(&self, value: i64) -> f32 {
        match self.kind {
            SignalKind::Int => value as f32,
            SignalKind::Fixed => Fixed::from_bits(value).to_f32(),
        }
    }
}

impl Inputs {
    /// Also bakes the machine that reads these arrays.
    pub fn new(machine: &Machine, kinds: Vec<SignalKind>) -> (Self, Machine) {
        let mut definition = machine.definition.clone();
        let (mut thresholds, mut weighed) = (vec![Vec::new(); kinds.len()], Vec::new());
        for transition in &definition.transitions {
            transition.conditions.iter().for_each(|it| thresholds[it.signal as usize - 1].extend(it.written));
            weighed.extend(transition.influences.iter().map(|it| it.signal as usize - 1));
        }
        weighed.sort_unstable();
        weighed.dedup();
        let scales: Vec<_> = kinds.into_iter().zip(thresholds).map(|(kind, all)| Scale::new(kind, all)).collect();
        let (signals, formulas) = (scales.len() as u32, definition.formulas.len() as u32);
        for transition in &mut definition.transitions {
            for condition in &mut transition.conditions {
                let [value, exit] = condition.written.map(|it| scales[condition.signal as usize - 1].rank_of(it));
                (condition.value, condition.exit_value) = (value, condition.exit_value.and(Some(exit)));
            }
            for influence in &mut transition.influences {
                let at = weighed.partition_point(|&other| other < influence.signal as usize - 1);
                influence.signal = signals + formulas + at as u32 + 1;
            }
        }
        if !definition.reads_formulas {
            definition.read_formulas_from(&(signals + 1..=signals + formulas).collect::<Vec<_>>());
        }
        definition.signal_names = NameTable::default();
        for array in 0..signals + formulas + weighed.len() as u32 {
            definition.signal_names.intern(&array.to_string());
        }
        (Self { scales, formulas: formulas as usize, weighed }, Machine::new(definition, machine.tree.clone()))
    }

    /// Fills `arrays` with one array after the other, for some rows.
    pub fn convert(&self, columns: &[&[i64]], rows: Range<usize>, arrays: &mut Vec<f32>) {
        arrays.resize((columns.len() + self.weighed.len()) * rows.len(), 0.0);
        let (plain, weighed) = arrays.split_at_mut(columns.len() * rows.len());
        with_wide_vectors(
            #[inline(always)]
            || {
                for (at, (column, array)) in columns.iter().zip(plain.chunks_mut(rows.len())).enumerate() {
                    match (self.scales.get(at), &column[rows.clone()]) {
                        (Some(scale), values) => scale.fill_ranks(values, array),
                        (None, values) => array.iter_mut().zip(values).for_each(|(out, &it)| *out = f32::from(it != 0)),
                    }
                }
            },
        );
        for (&signal, array) in self.weighed.iter().zip(weighed.chunks_mut(rows.len())) {
            let values = columns[signal][rows.clone()].iter();
            array.iter_mut().zip(values).for_each(|(out, &value)| *out = self.scales[signal].float(value));
        }
    }

    /// Restates a reason in terms of the row's own inputs, rather than the ranks that the kernels saw.
    pub fn restore(&self, mut reason: Reason, inputs: &[i64]) -> Reason {
        match &mut reason {
            Reason::Condition { signal, value, threshold, .. } => {
                let scale = &self.scales[*signal as usize - 1];
                *value = scale.number(inputs[*signal as usize - 1]);
                *threshold = scale.thresholds[f64::from(*threshold) as usize / 2];
            }
            Reason::Influence { signal, .. } => {
                *signal = self.weighed[*signal as usize - 1 - self.scales.len() - self.formulas] as u32 + 1;
            }
            Reason::Event { .. } | Reason::After { .. } | Reason::Formula { .. } => {}
        }
        reason
    }
}
