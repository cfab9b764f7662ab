//! Why an agent's next step takes the transition that it does, or none.

use std::ffi::c_char;

use keel_core::fsm::{ConditionList, Explanation, Judgement, Operator, Reason, Verdict};

use super::agents::{KeelAgents, with_agents};
use super::machine::{KeelMachine, MACHINES};
use super::population::{KeelPopulation, POPULATIONS};
use crate::abi::{KeelStatus, OutStructs, Outcome, TextBuffer, growable};

/// A candidate: `subject` is its target, `value` its reported score, and its outcome a `KEEL_VERDICT_*`.
pub const KEEL_REASON_CANDIDATE: u32 = 1;
/// Its event: `subject` is the event, and its outcome is true if it was sent.
pub const KEEL_REASON_EVENT: u32 = 2;
/// Its `after`: its outcome is true if the `value` units waited in the state `subject` reach `operand`.
pub const KEEL_REASON_AFTER: u32 = 3;
/// A condition in `all`: its outcome is that of comparing the `value` of the signal `subject` with `operand`.
pub const KEEL_REASON_ALL: u32 = 4;
/// Likewise in `any`.
pub const KEEL_REASON_ANY: u32 = 5;
/// Likewise in `none`, where true makes the candidate fail.
pub const KEEL_REASON_NONE: u32 = 6;
/// An influence: the `value` of the signal `subject`, times `operand`, is added to the score.
pub const KEEL_REASON_INFLUENCE: u32 = 7;

/// It wins.
pub const KEEL_VERDICT_TAKEN: u32 = 1;
/// It passes, and its target is active.
pub const KEEL_VERDICT_HOLDS: u32 = 2;
/// It passes, but loses to `rival`.
pub const KEEL_VERDICT_OUTRANKED: u32 = 3;
/// It passes, but would leave the target of `rival`, which holds and ranks higher.
pub const KEEL_VERDICT_VETOED: u32 = 4;
/// Its event, timer or conditions do not pass.
pub const KEEL_VERDICT_FAILED: u32 = 5;
/// Its target is not viable.
pub const KEEL_VERDICT_NOT_VIABLE: u32 = 6;
/// Its score is NaN.
pub const KEEL_VERDICT_NOT_A_NUMBER: u32 = 7;

/// `<`.
pub const KEEL_COMPARE_LESS: u32 = 1;
/// `<=`.
pub const KEEL_COMPARE_LESS_OR_EQUAL: u32 = 2;
/// `>`.
pub const KEEL_COMPARE_GREATER: u32 = 3;
/// `>=`.
pub const KEEL_COMPARE_GREATER_OR_EQUAL: u32 = 4;
/// `==`.
pub const KEEL_COMPARE_EQUAL: u32 = 5;
/// `!=`.
pub const KEEL_COMPARE_NOT_EQUAL: u32 = 6;

/// One line of an explanation. Candidates come in the order that breaks ties, each followed by its parts.
/// With `runToCompletion`, those of each decision of the step follow one another.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelReason {
    /// `sizeof(KeelReason)`.
    pub struct_size: u32,
    /// A `KEEL_REASON_*`, which says what the other fields mean.
    pub kind: u32,
    /// The candidate's transition.
    pub transition: u32,
    /// The state that declares it, or 0 for one that starts from any state.
    pub source_state: u32,
    /// A state, signal or event.
    pub subject: u32,
    /// A verdict, or 1 for true.
    pub outcome: u32,
    /// The transition that outranks or vetoes a candidate, or 0.
    pub rival: u32,
    /// A condition's `KEEL_COMPARE_*`, or 0.
    pub comparison: u32,
    /// What the agent has.
    pub value: f64,
    /// What the data says. For a condition it is the `exitValue` where that applies.
    pub operand: f64,
}
growable!(KeelReason);

fn candidate_line(judged: &Judgement, line: KeelReason) -> KeelReason {
    let (outcome, rival) = match judged.verdict {
        Verdict::Taken => (KEEL_VERDICT_TAKEN, 0),
        Verdict::Holds => (KEEL_VERDICT_HOLDS, 0),
        Verdict::Outranked(rival) => (KEEL_VERDICT_OUTRANKED, rival),
        Verdict::Vetoed(rival) => (KEEL_VERDICT_VETOED, rival),
        Verdict::Failed => (KEEL_VERDICT_FAILED, 0),
        Verdict::NotViable => (KEEL_VERDICT_NOT_VIABLE, 0),
        Verdict::NotANumber => (KEEL_VERDICT_NOT_A_NUMBER, 0),
    };
    KeelReason { kind: KEEL_REASON_CANDIDATE, subject: judged.target, outcome, rival, value: judged.score, ..line }
}

fn reason_line(reason: Reason, mut line: KeelReason) -> Option<KeelReason> {
    let (kind, subject, is_true, value, operand) = match reason {
        Reason::Event { event, sent } => (KEEL_REASON_EVENT, event, sent, 0.0, 0.0),
        // Unreachable from C: only machines inside rules evaluate formulas, and they have no handle.
        Reason::Formula { .. } => return None,
        Reason::After { waited, wanted } => {
            (KEEL_REASON_AFTER, line.source_state, waited >= wanted, waited.into(), wanted.into())
        }
        Reason::Influence { signal, value, weight } => {
            (KEEL_REASON_INFLUENCE, signal, false, value.into(), weight.into())
        }
        Reason::Condition { list, signal, value, operator, threshold, is_true } => {
            line.comparison = match operator {
                Operator::Less => KEEL_COMPARE_LESS,
                Operator::LessOrEqual => KEEL_COMPARE_LESS_OR_EQUAL,
                Operator::Greater => KEEL_COMPARE_GREATER,
                Operator::GreaterOrEqual => KEEL_COMPARE_GREATER_OR_EQUAL,
                Operator::Equal => KEEL_COMPARE_EQUAL,
                Operator::NotEqual => KEEL_COMPARE_NOT_EQUAL,
            };
            let kind = match list {
                ConditionList::All => KEEL_REASON_ALL,
                ConditionList::Any => KEEL_REASON_ANY,
                ConditionList::None => KEEL_REASON_NONE,
            };
            (kind, signal, is_true, value.into(), threshold.into())
        }
    };
    Some(KeelReason { kind, subject, outcome: is_true.into(), value, operand, ..line })
}

fn set_reasons(out: &OutStructs<KeelReason>, explanation: &Explanation<'_>) -> Outcome {
    let mut lines = Vec::new();
    for judged in [explanation].into_iter().chain(&explanation.later).flat_map(|decision| &decision.candidates) {
        let line = KeelReason { transition: judged.transition, source_state: judged.source, ..Default::default() };
        lines.push(candidate_line(judged, line));
        lines.extend(judged.reasons.iter().filter_map(|&reason| reason_line(reason, line)));
    }
    out.set_from(lines.into_iter())
}

/// Judges the agent at `index` as `keel_machine_step` would with these arguments, and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_explain(
    machine: KeelMachine,
    agents: *const KeelAgents,
    index: usize,
    elapsed: u32,
    reasons: *mut KeelReason,
    capacity: usize,
    stride: usize,
    needed: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let reasons = OutStructs::new(reasons, capacity, stride, needed, "reasons")?;
        with_agents(agents, |agents| set_reasons(&reasons, &machine.explain(agents, index, elapsed)?))
    })
}

/// `keel_machine_explain` as text for a person. Its wording may change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_explain_text(
    machine: KeelMachine,
    agents: *const KeelAgents,
    index: usize,
    elapsed: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        with_agents(agents, |agents| buffer.set(&machine.explain(agents, index, elapsed)?.to_string()))
    })
}

/// Judges an agent as the next `keel_population_step` of `elapsed` would, and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_explain(
    population: KeelPopulation,
    machine_index: u32,
    agent: u32,
    elapsed: u32,
    reasons: *mut KeelReason,
    capacity: usize,
    stride: usize,
    needed: *mut usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let reasons = OutStructs::new(reasons, capacity, stride, needed, "reasons")?;
        set_reasons(&reasons, &population.read().explain(machine_index as usize, agent, elapsed)?)
    })
}

/// `keel_population_explain` as text for a person. Its wording may change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_explain_text(
    population: KeelPopulation,
    machine_index: u32,
    agent: u32,
    elapsed: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        buffer.set(&population.read().explain(machine_index as usize, agent, elapsed)?.to_string())
    })
}
