//! `keel run --profile`: where the ticks' time went.

use keel_core::rules::RuleProfile;

use crate::console::Console;

/// The line for the time that no rule, machine or mover accounts for.
const OTHER: &str = "(other)";

/// How many ticks were played, and how long they took in all.
#[derive(Clone, Copy, Default)]
pub struct TickCost {
    ticks: u64,
    nanoseconds: u64,
}

impl TickCost {
    pub fn measure<R>(&mut self, tick: impl FnOnce() -> R) -> R {
        let (began, result) = (keel_files::nanoseconds(), tick());
        self.ticks += 1;
        self.nanoseconds += keel_files::nanoseconds().saturating_sub(began);
        result
    }
}

/// Prints the rules, costliest first, and then the rest of the ticks' time.
pub fn print(mut rules: Vec<RuleProfile>, cost: TickCost, console: &mut Console) {
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.nanoseconds));
    let width = rules.iter().map(|rule| rule.name.chars().count()).fold(OTHER.len(), usize::max);
    let other = cost.nanoseconds.saturating_sub(rules.iter().map(|rule| rule.nanoseconds).sum());
    let mut line = |name: &str, [time, runs, rows, one_by_one]: [&dyn std::fmt::Display; 4], how: &str| {
        console.text(&format!("{name:width$} {time:>10} {runs:>8} {rows:>12} {one_by_one:>12}  {how}"));
    };
    let milliseconds = |nanoseconds: u64| format!("{:.3}", nanoseconds as f64 / 1e6);
    line("rule", [&"ms", &"runs", &"rows", &"one by one"], "runs on");
    for RuleProfile { name, runs, rows, rows_one_by_one, nanoseconds, is_on_blocks, reason, .. } in rules {
        let how = match (is_on_blocks, &*reason) {
            (true, "") => "blocks".into(),
            (true, reason) => format!("blocks, but for the rows where {reason}"),
            (false, reason) => format!("rows, since {reason}"),
        };
        line(&name, [&milliseconds(nanoseconds), &runs, &rows, &rows_one_by_one], &how);
    }
    line(OTHER, [&milliseconds(other), &cost.ticks, &"", &""], "actions, waiting calls and the tick's own work");
}
