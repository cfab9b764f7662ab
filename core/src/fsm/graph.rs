//! A machine as a Mermaid state diagram.

use super::Machine;
use super::definition::{ConditionList, GROUP, Transition};

const DEEPEST_INDENT: usize = 16;

impl Machine {
    /// The machine as a Mermaid state diagram. Names appear only in labels, escaped.
    pub fn to_mermaid(&self) -> String {
        let mut text = "stateDiagram-v2\n".to_owned();
        let mut line = |depth: usize, line: String| {
            text.extend(["    ".repeat(depth.min(DEEPEST_INDENT) + 1), line, "\n".to_owned()]);
        };
        let mut children = vec![Vec::new(); self.definition.states.len()];
        (1..=self.state_count()).for_each(|state| children[self.tree.node(state).parent as usize].push(state));
        let mut open = vec![(GROUP, children[GROUP as usize].iter())];
        while let Some((parent, rest)) = open.last_mut() {
            let (node, depth) = (self.tree.node(*parent), self.tree.node(*parent).depth as usize);
            if let Some(&state) = rest.next() {
                let history = if self.tree.node(state).history.is_some() { " (history)" } else { "" };
                line(depth, format!("state \"{}{history}\" as s{state}", escape(self.source_name(state))));
                if !children[state as usize].is_empty() {
                    line(depth, format!("state s{state} {{"));
                    open.push((state, children[state as usize].iter()));
                }
                continue;
            }
            if node.initial != 0 {
                line(depth, format!("[*] --> s{}", node.initial));
            }
            if depth > 0 {
                line(depth - 1, "}".to_owned());
            }
            open.pop();
        }
        line(0, format!("[*] --> s{}", self.default_state()));
        if !self.definition.states[GROUP as usize].transitions.is_empty() {
            line(0, format!("state \"{}\" as s{GROUP}", self.source_name(GROUP)));
        }
        for transition in self.transitions() {
            let label = self.label(transition);
            let colon = if label.is_empty() { "" } else { " : " };
            line(0, format!("s{} --> s{}{colon}{label}", transition.source, transition.target));
        }
        text
    }

    fn label(&self, transition: &Transition) -> String {
        let signal = |signal| escape(self.signal_name(signal).unwrap_or_default());
        let mut parts = Vec::new();
        parts.extend(self.event_name(transition.event).ok().map(|event| format!("on {}", escape(event))));
        parts.extend((transition.after > 0).then(|| format!("after {}", transition.after)));
        let formula = self.formulas().get((transition.when as usize).wrapping_sub(1));
        parts.extend(formula.map(|formula| format!("when {}", escape(&formula.line()))));
        for conditions in self.split_conditions(transition).1.chunk_by(|a, b| a.list == b.list) {
            let each = conditions.iter().map(|condition| {
                let exit = condition.exit_value.map_or_else(String::new, |exit| format!(" (exit {exit})"));
                format!("{} {} {}{exit}", signal(condition.signal), condition.operator.symbol(), condition.value)
            });
            let each: Vec<_> = each.collect();
            parts.push(match conditions[0].list {
                ConditionList::All => each.join(" and "),
                ConditionList::Any => format!("({})", each.join(" or ")),
                ConditionList::None => format!("not ({})", each.join(" or ")),
            });
        }
        if transition.priority != 0.0 || !transition.influences.is_empty() {
            let terms =
                transition.influences.iter().map(|term| format!(" + {} x {}", term.weight, signal(term.signal)));
            parts.push(format!("score {}{}", transition.priority, terms.collect::<String>()));
        }
        parts.extend(transition.reenter.then(|| "reenter".to_owned()));
        parts.join(", ")
    }
}

/// Writes as an entity whatever Mermaid, Markdown or HTML could take for syntax.
fn escape(name: &str) -> String {
    // Mermaid obeys `direction LR` anywhere in a line.
    let plain = if name.to_ascii_lowercase().contains("direction") { "." } else { ". " };
    let letters: Vec<_> = name.chars().collect();
    let joins_words = |at: usize| {
        at > 0 && letters[at - 1].is_alphanumeric() && letters.get(at + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let escaped = letters.iter().enumerate().map(|(at, &letter)| {
        if letter.is_alphanumeric() || plain.contains(letter) || ("_-".contains(letter) && joins_words(at)) {
            letter.to_string()
        } else {
            format!("#{};", u32::from(letter))
        }
    });
    escaped.collect()
}
