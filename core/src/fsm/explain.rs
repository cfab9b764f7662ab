//! Why an agent's next step takes the transition that it does, or none.

use std::fmt;

use super::candidates::Candidate;
use super::completion::Outcome;
use super::definition::{ConditionList, Operator};
use super::interpreter::Agent;
use super::{Agents, Machine, Number};
use crate::base::Result;
use crate::refuse;

/// The most decisions of one step that are explained.
const MOST_DECISIONS: usize = 64;

/// What an agent's next step would do. It prints as text for a person.
#[derive(Clone, Debug)]
pub struct Explanation<'a> {
    machine: &'a Machine,
    /// The agent's state before the step.
    pub state: u32,
    /// Every candidate, in the order that breaks ties.
    pub candidates: Vec<Judgement>,
    /// With `runToCompletion`, the step's later decisions: one for each event and each further transition.
    pub later: Vec<Self>,
    /// Why the agent cannot finish the step, if it cannot.
    pub overrun: Option<String>,
}

/// The evaluation of one candidate.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// The transition's id.
    pub transition: u32,
    /// The state that declares it, or 0 for one that starts from any state.
    pub source: u32,
    /// The state that it enters.
    pub target: u32,
    /// Whether it is taken, and if not, why.
    pub verdict: Verdict,
    /// Its score plus `priorityTier * tierScale`, whether it passes or not.
    pub score: f64,
    /// Its event, timer, conditions and influences.
    pub reasons: Vec<Reason>,
}

/// Whether a candidate is taken, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It wins.
    Taken,
    /// It passes, and its target is active.
    Holds,
    /// It passes, but loses to the transition with this id.
    Outranked(u32),
    /// It passes, but would leave the target of the higher-ranked transition with this id, which holds.
    Vetoed(u32),
    /// Its event, timer or conditions do not pass.
    Failed,
    /// Its target is not viable.
    NotViable,
    /// Its score is NaN.
    NotANumber,
}

/// One part of a candidate, with the agent's value for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Reason {
    /// Whether the event was sent.
    Event { event: u32, sent: bool },
    /// The units waited, this step's included, and those wanted.
    After { waited: u32, wanted: u32 },
    /// Whether `value operator threshold` is true. The threshold is the `exitValue` where that applies.
    Condition { list: ConditionList, signal: u32, value: Number, operator: Operator, threshold: Number, is_true: bool },
    /// Whether its `when` is true.
    Formula { formula: u32, is_true: bool },
    /// `value * weight` is added to the score.
    Influence { signal: u32, value: f32, weight: f32 },
}

impl Machine {
    /// Judges the agent at `index` as a step of `elapsed` would, and changes nothing.
    pub fn explain(&self, agents: &Agents<'_>, index: usize, elapsed: u32) -> Result<Explanation<'_>> {
        self.check_arrays(agents)?;
        if index >= agents.count {
            refuse!(InvalidArgument, "there is no index {index} among {} agents", agents.count);
        }
        let stored = self.state_at(agents, index)?;
        let agent = Agent { machine: self, agents, index };
        if !self.runs_to_completion() {
            return Ok(self.decision(agent, stored, elapsed));
        }
        let (mut outcome, mut decisions) = (Outcome::default(), Vec::new());
        let mut watch = |now: Agent<'_>| {
            if decisions.len() < MOST_DECISIONS {
                decisions.push(self.decision(now, now.agents.states.get(index, 0), 0));
            }
        };
        agent.simulate(elapsed, &mut outcome, Some(&mut watch));
        let overrun = outcome.overrun.map(|overrun| self.overrun_error(&overrun).to_string());
        let mut decisions = decisions.into_iter();
        let at_rest = || self.decision(Agent { agents: &Agents { events: None, ..*agents }, ..agent }, stored, elapsed);
        let first = decisions.next().unwrap_or_else(at_rest);
        Ok(Explanation { later: decisions.collect(), overrun, ..first })
    }

    /// One choice among the candidates of a state, which is 0 for an agent that is yet to start.
    fn decision(&self, agent: Agent<'_>, stored: u32, elapsed: u32) -> Explanation<'_> {
        let state = if stored == 0 { self.start_state() } else { stored };
        let competing = self.candidates.of(state);
        let mut judged: Vec<_> =
            competing.iter().map(|candidate| judge(agent, candidate, stored != 0, elapsed)).collect();

        // Go from the highest rank down. The deepest hold so far vetoes what would leave it, and the first other
        // candidate wins.
        let scores: Vec<_> = competing.iter().map(|candidate| agent.score(candidate)).collect();
        let mut ranking: Vec<_> = (0..judged.len()).filter(|&at| judged[at].verdict == Verdict::Taken).collect();
        ranking.sort_by(|&a, &b| {
            (scores[b] + 0.0).total_cmp(&(scores[a] + 0.0)).then(competing[a].order.cmp(&competing[b].order))
        });
        let (mut hold, mut winner) = ((0, 0), None);
        for at in ranking {
            let (depth, id) = (self.tree.node(competing[at].kept).depth, judged[at].transition);
            judged[at].verdict = if competing[at].holds {
                hold = if depth > hold.0 { (depth, id) } else { hold };
                Verdict::Holds
            } else if depth < hold.0 {
                Verdict::Vetoed(hold.1)
            } else if *winner.get_or_insert(id) == id {
                Verdict::Taken
            } else {
                Verdict::Outranked(winner.unwrap_or(id))
            };
        }
        let mut ordered: Vec<_> = competing.iter().zip(judged).collect();
        ordered.sort_by_key(|(candidate, _)| candidate.order);
        let candidates = ordered.into_iter().map(|pair| pair.1).collect();
        Explanation { machine: self, state, candidates, later: Vec::new(), overrun: None }
    }
}

impl Explanation<'_> {
    /// The same explanation for another machine that has the same states and transitions.
    pub(super) fn reworded<'m>(mut self, machine: &'m Machine, reword: &impl Fn(Reason) -> Reason) -> Explanation<'m> {
        self.candidates.iter_mut().flat_map(|judged| &mut judged.reasons).for_each(|reason| *reason = reword(*reason));
        let later = self.later.into_iter().map(|later| later.reworded(machine, reword)).collect();
        Explanation { machine, state: self.state, candidates: self.candidates, later, overrun: self.overrun }
    }
}

/// Evaluates a candidate without its rivals, so `Taken` only means that it passes.
fn judge(agent: Agent<'_>, candidate: &Candidate, started: bool, elapsed: u32) -> Judgement {
    let transition = agent.machine.transition_of(candidate);
    let sent = transition.event == 0 || agent.has_event(transition.event);
    let waited = if started { agent.waited(transition) } else { 0 }.saturating_add(elapsed);
    let mut reasons = Vec::new();
    reasons.extend((transition.event != 0).then_some(Reason::Event { event: transition.event, sent }));
    reasons.extend((transition.after > 0).then_some(Reason::After { waited, wanted: transition.after }));
    let (formula, conditions) = agent.machine.split_conditions(transition);
    reasons.extend(formula.iter().map(|condition| Reason::Formula {
        formula: transition.when,
        is_true: condition.operator.compare(agent.signal(condition.signal), condition.value),
    }));
    reasons.extend(conditions.iter().map(|condition| {
        let (list, signal, operator) = (condition.list, condition.signal, condition.operator);
        let (value, threshold) = (agent.signal(signal), condition.threshold(candidate.holds));
        let is_true = operator.compare(value, threshold);
        Reason::Condition { list, signal, value: value.into(), operator, threshold: threshold.into(), is_true }
    }));
    reasons.extend(transition.influences.iter().map(|influence| Reason::Influence {
        signal: influence.signal,
        value: agent.signal(influence.signal),
        weight: influence.weight,
    }));
    let score = f64::from(agent.score(candidate)) + agent.machine.tier_score();
    let verdict = if !agent.is_viable(transition.target) {
        Verdict::NotViable
    } else if !sent || waited < transition.after || !agent.conditions_pass(transition, candidate.holds) {
        Verdict::Failed
    } else if score.is_nan() {
        Verdict::NotANumber
    } else {
        Verdict::Taken
    };
    let (source, target) = (transition.source, transition.target);
    Judgement { transition: candidate.transition + 1, source, target, verdict, score, reasons }
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let machine = self.machine;
        let signal_name = |signal| machine.signal_name(signal).unwrap_or_default();
        write!(out, "in {}", machine.source_name(self.state))?;
        if self.candidates.is_empty() {
            out.write_str(", which has no transitions")?;
        }
        for judged in &self.candidates {
            let (source, target) = (machine.source_name(judged.source), machine.source_name(judged.target));
            let score = Number::Float(judged.score);
            write!(out, "\n  #{} {source} -> {target}, score {score}: {}", judged.transition, judged.verdict)?;
            for reason in &judged.reasons {
                out.write_str("\n      ")?;
                match *reason {
                    Reason::Event { event, sent } => {
                        let (name, not) =
                            (machine.event_name(event).unwrap_or_default(), if sent { "" } else { "not " });
                        write!(out, "event {name}: {not}sent")
                    }
                    Reason::After { waited, wanted } => write!(out, "after {wanted}: waited {waited}"),
                    Reason::Condition { list, signal, value, operator, threshold, is_true } => {
                        let (list, name, symbol) = (list.key(), signal_name(signal), operator.symbol());
                        write!(out, "{list}: {name} ({value}) {symbol} {threshold} is {is_true}")
                    }
                    Reason::Formula { formula, is_true } => {
                        write!(out, "when {}: {is_true}", machine.formulas()[formula as usize - 1].line())
                    }
                    Reason::Influence { signal, value, weight } => {
                        write!(out, "influence: {} ({value}) * {weight} adds {}", signal_name(signal), value * weight)
                    }
                }?;
            }
        }
        self.later.iter().try_for_each(|later| write!(out, "\nthen {later}"))?;
        self.overrun.iter().try_for_each(|overrun| write!(out, "\n{overrun}"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Taken => out.write_str("taken"),
            Self::Holds => out.write_str("holds"),
            Self::Outranked(winner) => write!(out, "outranked by #{winner}"),
            Self::Vetoed(hold) => write!(out, "vetoed by #{hold}"),
            Self::Failed => out.write_str("does not pass"),
            Self::NotViable => out.write_str("its target is not viable"),
            Self::NotANumber => out.write_str("a NaN score never wins"),
        }
    }
}
