//! A machine as its designer wrote it, with every name turned into an id.

use super::formulas::Formula;
use super::number::Number;
use crate::base::names::NameTable;

/// The id that stands for the machine's group: the root above the top states, always active.
pub(super) const GROUP: u32 = 0;

/// A checked machine. States are indexed by id, and so begin with [`GROUP`].
#[derive(Clone, Debug, Default)]
pub(super) struct Definition {
    pub name: String,
    /// What the being was called in older saves.
    pub former_names: Vec<String>,
    pub group_id: String,
    pub default_state: u32,
    /// `priorityTier * tierScale`.
    pub tier_score: f64,
    pub depth_penalty: f32,
    pub runs_to_completion: bool,
    pub states: Vec<StateDefinition>,
    pub transitions: Vec<Transition>,
    pub state_names: NameTable,
    /// What states were called in older saves, and the id of the state that each name now means.
    pub former_state_names: NameTable,
    pub renamed_states: Vec<u32>,
    pub signal_names: NameTable,
    pub event_names: NameTable,
    pub formulas: Vec<Formula>,
    /// Whether each formula has become a condition on a signal. Until then a machine with formulas cannot step.
    pub reads_formulas: bool,
}

impl Definition {
    /// The id of the state that has a name, or else of the one that had it.
    pub fn state_or_renamed(&self, name: &str) -> Option<u32> {
        let renamed = || Some(self.renamed_states[self.former_state_names.find(name)? as usize]);
        self.state_names.find(name).map(|index| index + 1).or_else(renamed)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct StateDefinition {
    pub parent: u32,
    /// A child, or 0.
    pub initial: u32,
    pub history: bool,
    /// Its own, as indexes into [`Definition::transitions`].
    pub transitions: std::ops::Range<usize>,
}

/// A transition between two states.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transition {
    /// The state that declares it, or 0 for one that starts from any state.
    pub source: u32,
    /// The state that it enters.
    pub target: u32,
    /// Its score before depth and influences.
    pub priority: f32,
    /// In the order `all`, `any`, `none`, and then that of the file.
    pub conditions: Vec<Condition>,
    /// What signals add to its score.
    pub influences: Vec<Influence>,
    /// The units that must have gone by since `source` was entered.
    pub after: u32,
    /// The event that it waits for, or 0.
    pub event: u32,
    /// The formula that must be true, or 0.
    pub when: u32,
    /// Whether it is taken even when its target is active.
    pub reenter: bool,
}

/// A comparison of a signal with a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    /// The list that it stands in.
    pub list: ConditionList,
    /// The signal's id.
    pub signal: u32,
    /// The comparison.
    pub operator: Operator,
    /// The number.
    pub value: f32,
    /// The threshold to use while the transition's target is active, for hysteresis.
    pub exit_value: Option<f32>,
    /// `value` and `exit_value` as written, before they were rounded to floats.
    pub(super) written: [Number; 2],
}

/// How a condition counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionList {
    /// It must be true.
    All,
    /// One of the list must be true.
    Any,
    /// It must be false.
    None,
}

/// A comparison. Each is false of NaN, `NotEqual` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operator {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

/// A weighted signal that is added to a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// The signal's id.
    pub signal: u32,
    /// What the signal is multiplied by.
    pub weight: f32,
}

impl Condition {
    pub(super) fn threshold(&self, holds: bool) -> f32 {
        self.exit_value.filter(|_| holds).unwrap_or(self.value)
    }
}

impl ConditionList {
    /// Its key in a file.
    pub fn key(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Any => "any",
            Self::None => "none",
        }
    }
}

impl Operator {
    /// Every spelling. The first six are in the order of the variants.
    pub(super) const SPELLINGS: [(&str, Self); 8] = [
        ("<", Self::Less),
        ("<=", Self::LessOrEqual),
        (">", Self::Greater),
        (">=", Self::GreaterOrEqual),
        ("==", Self::Equal),
        ("!=", Self::NotEqual),
        ("=", Self::Equal),
        ("<>", Self::NotEqual),
    ];

    /// Its usual spelling.
    pub fn symbol(self) -> &'static str {
        Self::SPELLINGS[self as usize].0
    }

    #[inline]
    pub(super) fn compare(self, signal: f32, threshold: f32) -> bool {
        let (less, equal, greater) = (signal < threshold, signal == threshold, signal > threshold);
        match self {
            Self::Less => less,
            Self::LessOrEqual => less | equal,
            Self::Greater => greater,
            Self::GreaterOrEqual => greater | equal,
            Self::Equal => equal,
            Self::NotEqual => less | greater,
        }
    }
}
