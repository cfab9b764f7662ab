//! Multiple inheritance: merges a being's later parents into its first.
//!
//! Parents that share an ancestor both hold its values. A value's history says who changed it, so a later parent
//! contributes only the changes that the earlier ones lack.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Budget;
use super::beings::BeingTable;
use super::merge::Merger;
use crate::knowledge::flat::{Node, tag};
use crate::knowledge::{Action, Type};

/// For the budget, this many visits to ancestors cost as much as one value.
const VISITS_PER_VALUE: usize = 8;

/// The parents so far and the next one, each with all its ancestors.
#[derive(Default)]
pub struct Ancestors {
    earlier: HashSet<u32>,
    next: HashSet<u32>,
}

/// What is known of a parent that shares an ancestor with the earlier ones.
#[derive(Clone, Copy)]
struct SharedAncestry<'a> {
    being_table: &'a BeingTable,
    ancestors: &'a Ancestors,
}

/// The history of one value, latest first.
type History = SmallVec<[Node; 4]>;

fn is_default(step: &Node) -> bool {
    Action::of(step) == Action::Default
}

impl Merger<'_> {
    /// Merges the parents after the first into the open object. Returns false if the budget ran out.
    pub fn inherit_rest(&mut self, open: usize, being_table: &BeingTable, being: usize, budget: &Budget) -> bool {
        let (mut ancestors, mut walked, mut roots) = (std::mem::take(&mut self.scratch.ancestors), 0, 0);
        let parents: SmallVec<[usize; 4]> = being_table.effective_parents(being).collect();
        ancestors.earlier.clear();
        for (index, &parent) in parents.iter().enumerate() {
            let mut is_related = roots & being_table.beings[parent].roots != 0;
            roots |= being_table.beings[parent].roots;
            if is_related {
                ancestors.next.clear();
                let visits = being_table.add_ancestors(parents[walked..index].iter().copied(), &mut ancestors.earlier)
                    + being_table.add_ancestors([parent], &mut ancestors.next);
                self.scratch.work += visits / VISITS_PER_VALUE;
                (walked, is_related) = (index, !ancestors.next.is_disjoint(&ancestors.earlier));
            }
            if index > 0 {
                let given = being_table.root(self.drafts, parent, being_table.beings[parent].resolved);
                let kin = is_related.then_some(SharedAncestry { being_table, ancestors: &ancestors });
                self.inherit_object(open, &given, Some(&self.drafts.root_type), kin);
            }
            if !budget.allows(&mut self.scratch.work) {
                return false;
            }
        }
        self.scratch.ancestors = ancestors;
        true
    }

    fn inherit_object(&mut self, open: usize, given: &Node, ty: Option<&Type>, kin: Option<SharedAncestry<'_>>) {
        let values = self.drafts.children(given);
        let mut is_given = SmallVec::<[bool; 32]>::new();
        if kin.is_some() {
            is_given.resize(self.scratch.open[open].nodes.len(), false);
        }
        self.scratch.work += values.len() + is_given.len();
        for value in values {
            let position = self.position(open, value, values);
            let base = position.map(|index| self.scratch.open[open].nodes[index]);
            if let Some(flag) = kin.and(position).and_then(|index| is_given.get_mut(index)) {
                *flag = true;
            }
            // Only an operator that is applied again needs the type.
            let ty = kin.and_then(|_| ty?.inner(self.drafts.flat().name_of(value.key)));
            if let Some(merged) = self.inherit_value(base, value, ty, kin) {
                self.put(open, position, value.key, merged);
            }
        }
        let Some(kin) = kin else { return };
        for index in (0..is_given.len()).filter(|&index| !is_given[index]) {
            self.scratch.open[open].nodes[index] = self.prune(self.scratch.open[open].nodes[index], given, kin);
        }
    }

    /// Merges a parent's `value` into `base`. Returns `None` if `base` is unchanged.
    fn inherit_value(
        &mut self,
        base: Option<Node>,
        value: &Node,
        ty: Option<&Type>,
        kin: Option<SharedAncestry<'_>>,
    ) -> Option<Node> {
        match (base, kin) {
            _ if value.tag == tag::NULL => Some(self.prune(base?, value, kin?)),
            (Some(base), _) if (base.at, base.data, base.earlier) == (value.at, value.data, value.earlier) => None,
            (Some(mut object @ Node { tag: tag::OBJECT, .. }), _) if value.tag == tag::OBJECT => {
                let inner = self.make_mut(&mut object);
                self.inherit_object(inner, value, ty, kin);
                Some(object)
            }
            (Some(base), Some(kin)) if !matches!(base.tag, tag::NULL | tag::OBJECT) && value.tag != tag::OBJECT => {
                if self.has_seen(&base, kin) {
                    return Some(self.replace_with_history(Some(base), value, Some(kin)));
                }
                self.unapplied(value, kin)?;
                Some(
                    self.reapply(base, value, ty, kin)
                        .unwrap_or_else(|| self.replace_with_history(Some(base), value, Some(kin))),
                )
            }
            (_, Some(kin)) => {
                self.unapplied(value, kin).map(|value| self.replace_with_history(base, &value, Some(kin)))
            }
            (_, None) => Some(self.replace_with_history(base, value, None)),
        }
    }

    /// The history that produced a value: its latest operators, and the write that they were applied to.
    fn shaping_steps(&mut self, value: &Node) -> History {
        let mut steps: History = smallvec::smallvec![*value];
        while let Some(last) = steps.last().filter(|last| Action::of(last).is_operator()) {
            let Some(earlier) = self.step_before(last) else { break };
            steps.push(earlier);
        }
        self.scratch.work += steps.len() - 1;
        steps
    }

    fn step_before(&self, step: &Node) -> Option<Node> {
        let index = step.earlier.checked_sub(1)?;
        Some(match index.checked_sub(self.scratch.history_base) {
            Some(own) => self.scratch.history[own as usize],
            None => self.drafts.flat().history[index as usize],
        })
    }

    /// Whether one of `beings`, or the schema, wrote a step.
    fn is_by(&self, step: &Node, beings: &HashSet<u32>, kin: SharedAncestry<'_>) -> bool {
        is_default(step) || beings.contains(&kin.being_table.author(self.drafts, step.at))
    }

    fn is_applied(&self, step: &Node, kin: SharedAncestry<'_>) -> bool {
        self.is_by(step, &kin.ancestors.earlier, kin)
    }

    /// Whether the next parent inherited everything that went into a value, in which case its own version wins.
    fn has_seen(&mut self, value: &Node, kin: SharedAncestry<'_>) -> bool {
        self.shaping_steps(value).iter().all(|step| self.is_by(step, &kin.ancestors.next, kin))
    }

    /// A parent's value, without the parts that come only from ancestors that are already applied.
    fn unapplied(&mut self, value: &Node, kin: SharedAncestry<'_>) -> Option<Node> {
        if value.tag != tag::OBJECT {
            let is_new = self.shaping_steps(value).iter().any(|step| !self.is_applied(step, kin));
            return (is_new || value.tag == tag::NULL).then_some(*value);
        }
        let fields = self.drafts.children(value);
        self.scratch.work += fields.len();
        let kept: History = fields.iter().filter_map(|field| self.unapplied(field, kin)).collect();
        if self.is_applied(value, kin) && kept.iter().all(|field| field.tag == tag::NULL) {
            return None;
        }
        let mut object = Node { data: 0, ..*value };
        let open = self.make_mut(&mut object);
        self.scratch.open[open].nodes.extend(kept);
        Some(object)
    }

    /// Applies to `base` the operators that a parent applied to a shared value. `None` if the parent set the value
    /// outright.
    fn reapply(&mut self, base: Node, value: &Node, ty: Option<&Type>, kin: SharedAncestry<'_>) -> Option<Node> {
        let steps = self.shaping_steps(value);
        let (start, operators) = steps.split_last()?;
        let fits = if value.tag == tag::LIST { base.tag == tag::LIST } else { base.as_float().is_some() };
        if !fits || !self.is_applied(start, kin) {
            return None;
        }
        // Both parents may remove the same item, which is no error.
        let (was_lenient, mut result) = (std::mem::replace(&mut self.is_lenient, true), base);
        for step in operators.iter().rev() {
            if let Some(operand) = self.drafts.operand_at(step.at).filter(|_| !self.is_applied(step, kin)) {
                result = self.apply(result, &Node { action: step.action, ..operand }, value.key, ty);
            }
        }
        self.is_lenient = was_lenient;
        Some(result)
    }

    /// Removes from `value` the keys that the next parent inherited and then removed. Keys that it never had are kept.
    fn prune(&mut self, mut value: Node, cause: &Node, kin: SharedAncestry<'_>) -> Node {
        if value.tag == tag::OBJECT {
            let open = self.make_mut(&mut value);
            for index in 0..self.scratch.open[open].nodes.len() {
                self.scratch.open[open].nodes[index] = self.prune(self.scratch.open[open].nodes[index], cause, kin);
            }
            if self.scratch.open[open].nodes.iter().any(|field| field.tag != tag::NULL) {
                return value;
            }
        }
        if value.tag == tag::NULL || !self.has_seen(&value, kin) {
            return value;
        }
        Node { tag: tag::NULL, data: 0, ..self.succeed(&value, cause, Action::Set) }
    }

    /// Replaces `base` by a parent's `value`, and joins their histories.
    fn replace_with_history(&mut self, base: Option<Node>, value: &Node, kin: Option<SharedAncestry<'_>>) -> Node {
        let Some(base) = base else { return *value };
        if value.earlier == 0 && base.at != value.at {
            return Node { earlier: self.remember(&base), ..*value };
        }
        let (mut steps, shared) = (self.shaping_steps(value), self.shaping_steps(&base));
        let own = steps.len().saturating_sub(shared.len());
        if steps[own..].iter().map(|step| step.at).eq(shared.iter().map(|step| step.at)) {
            if own == 0 {
                return Node { earlier: base.earlier, ..*value };
            }
            steps.truncate(own);
        } else {
            let mut step = steps[steps.len() - 1];
            while let Some(overridden) = self.step_before(&step) {
                steps.extend(kin.is_none_or(|kin| !self.is_applied(&overridden, kin)).then_some(overridden));
                (step, self.scratch.work) = (overridden, self.scratch.work + 1);
            }
        }
        let first = self.remember(&base);
        let earlier = steps[1..].iter().rfold(first, |earlier, step| self.scratch.record(Node { earlier, ..*step }));
        Node { earlier, ..*value }
    }
}
