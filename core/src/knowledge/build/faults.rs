//! Collects a build's faults by byte position. Lines and columns are computed only when they are reported.

use foldhash::HashSet;

use crate::base::names::{same, suggest};
use crate::base::{Diagnostic, Diagnostics, Place, Severity};
use crate::knowledge::Knowledge;
use crate::knowledge::flat::{Node, role};
use crate::knowledge::limits::DIAGNOSTICS;

/// The most name comparisons for suggestions, so that a build with many faults and many names stays fast.
const COMPARISONS: usize = 1_000_000;

#[derive(Debug)]
pub struct Fault {
    severity: Severity,
    code: &'static str,
    at: u32,
    message: String,
    suggestion: Option<String>,
    other: Option<u32>,
    unknown_being: Option<String>,
}

impl Fault {
    /// Adds a "did you mean".
    pub fn near(&mut self, suggestion: Option<String>) {
        self.suggestion = suggestion;
    }

    /// Asks for a "did you mean" among the beings, once they are known.
    pub fn near_being(&mut self, name: &str) {
        self.unknown_being = Some(name.to_owned());
    }

    /// Appends a second place to the message.
    pub fn citing(&mut self, at: u32) {
        self.other = Some(at);
    }
}

/// A position has at most one fault of each code, however many beings inherit it.
#[derive(Debug, Default)]
pub struct Faults {
    list: Vec<Fault>,
    seen: HashSet<(u32, &'static str)>,
    /// Errors and warnings that are listed, and those past the limit.
    listed: [usize; 2],
    unlisted: [usize; 2],
    spare: Option<Fault>,
    compared: usize,
}

impl Faults {
    #[cold]
    pub fn error(&mut self, code: &'static str, at: u32, message: String) -> &mut Fault {
        let severity = Severity::Error;
        self.push(Fault { severity, code, at, message, suggestion: None, other: None, unknown_being: None })
    }

    #[cold]
    pub fn warning(&mut self, code: &'static str, at: u32, message: String) -> &mut Fault {
        let severity = Severity::Warning;
        self.push(Fault { severity, code, at, message, suggestion: None, other: None, unknown_being: None })
    }

    /// Warns of two values in one source where only the order of file names decides which wins.
    pub fn clash(&mut self, name: &str, earlier: u32, later: u32) {
        let message = format!("`{name}` is set by two files of one source; this one counts, not the one at");
        self.warning("clash", later, message).citing(earlier);
    }

    pub(super) fn repeated_key(&mut self, key: &str, earlier: &Node, later: &Node) {
        let message = format!("`{key}` is given twice; this one counts, not the one at");
        self.warning("duplicate-key", later.key_at(), message).citing(earlier.key_at());
    }

    fn push(&mut self, fault: Fault) -> &mut Fault {
        let class = fault.severity as usize;
        if self.listed[class] == DIAGNOSTICS {
            self.unlisted[class] += usize::from(!self.has(fault.code, fault.at));
        } else if self.seen.insert((fault.at, fault.code)) {
            self.listed[class] += 1;
            self.list.push(fault);
            let last = self.list.len() - 1;
            return &mut self.list[last];
        }
        self.spare.insert(fault)
    }

    /// Whether a fault is known already, so that its message need not be made.
    pub fn has(&self, code: &'static str, at: u32) -> bool {
        self.seen.contains(&(at, code))
    }

    pub fn suggest<'a>(&mut self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let affordable = candidates.into_iter().take(if self.compared < COMPARISONS { COMPARISONS } else { 0 });
        suggest(name, affordable.inspect(|_| self.compared += 1)).map(str::to_owned)
    }

    pub fn absorb(&mut self, other: Self) {
        for fault in other.list {
            self.push(fault);
        }
        self.unlisted = [0, 1].map(|class| self.unlisted[class] + other.unlisted[class]);
    }

    /// Lists the faults in the order of the files. `beings` are the names to suggest.
    pub fn report<'a>(
        mut self,
        knowledge: &Knowledge,
        beings: impl Iterator<Item = &'a str> + Clone,
        diagnostics: &mut Diagnostics,
    ) {
        let mut list = std::mem::take(&mut self.list);
        // A migration generates its values, so the user cannot act on a warning about them.
        list.retain(|fault| fault.severity == Severity::Error || knowledge.flat.role_at(fault.at) != Some(role::KEPT));
        list.sort_by_key(|fault| fault.at);
        self.compared = 0;
        for Fault { severity, code, at, mut message, suggestion, other, unknown_being } in list {
            if let Some(other) = other {
                message = format!("{message} {}", knowledge.place(other));
            }
            let near_being = |name: String| self.suggest(&name, beings.clone().filter(|other| !same(other, &name)));
            let suggestion = suggestion.or_else(|| unknown_being.and_then(near_being));
            diagnostics.push(Diagnostic {
                severity,
                suggestion,
                ..Diagnostic::error(code, knowledge.place(at), message)
            });
        }
        for severity in [Severity::Error, Severity::Warning].into_iter().filter(|&it| self.unlisted[it as usize] > 0) {
            let message = format!("more {severity}s follow, past the limit of {DIAGNOSTICS} that are listed");
            diagnostics.push(Diagnostic { severity, ..Diagnostic::error("too-many", Place::default(), message) });
        }
    }
}
