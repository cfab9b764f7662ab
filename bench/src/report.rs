use std::fmt::Display;
use std::process::ExitCode;

/// Prints figures, and each goal beside its result.
pub struct Report {
    misses: usize,
}

impl Report {
    /// Starts the report of one part.
    pub fn new(title: &str) -> Self {
        println!("\n{title}");
        Self { misses: 0 }
    }

    /// A figure with no goal.
    pub fn figure(&self, what: &str, value: impl Display) {
        println!("  {what:<72} {value}");
    }

    /// A time with no goal, in a fitting unit.
    pub fn time(&self, what: &str, seconds: f64) {
        let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")];
        let (scale, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
        self.figure(what, format!("{:.2} {unit}", seconds / scale));
    }

    /// A figure that should reach `goal`.
    pub fn at_least(&mut self, what: &str, value: f64, goal: f64) {
        self.goal(what, value, &format!("at least {goal}"), value >= goal);
    }

    /// A figure that should stay within `goal`.
    pub fn at_most(&mut self, what: &str, value: f64, goal: f64) {
        self.goal(what, value, &format!("at most {goal}"), value <= goal);
    }

    /// The exit status: a failure only if a goal was missed and `--check` was given.
    pub fn finish(self) -> ExitCode {
        let checked = std::env::args().any(|argument| argument == "--check");
        ExitCode::from(u8::from(checked && self.misses > 0))
    }

    fn goal(&mut self, what: &str, value: f64, goal: &str, met: bool) {
        self.misses += usize::from(!met);
        self.figure(what, format!("{value:.2}  (goal: {goal})  {}", if met { "met" } else { "MISSED" }));
    }
}
