//! Where values came from.

use serde::Serialize;

use super::flat::{HOST, Node, by_id, role, tag};
use super::{FieldId, Knowledge, Value, ValueId, jsonc};
use crate::base::names::same;
use crate::base::{BeingId, Fixed, Place, Result};
use crate::sheet::workbook;
use crate::{error, refuse};

/// What one [`HistoryEntry`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[repr(u8)]
pub enum Action {
    /// Gave a value.
    Set,
    /// Took the schema's default.
    Default,
    /// `$mul`.
    Mul,
    /// `$add`.
    Add,
    /// `$remove`.
    Remove,
    /// `$append`, or a list under the `fieldPatch` policy.
    Append,
    /// `null`.
    Unset,
    /// `$$patch`.
    Patch,
}

impl Action {
    pub(super) fn of(node: &Node) -> Self {
        let all =
            [Self::Set, Self::Default, Self::Mul, Self::Add, Self::Remove, Self::Append, Self::Unset, Self::Patch];
        if node.tag == tag::NULL {
            Self::Unset
        } else {
            all.get(usize::from(node.action)).copied().unwrap_or(Self::Set)
        }
    }

    pub(super) fn is_operator(self) -> bool {
        !matches!(self, Self::Set | Self::Default | Self::Unset)
    }

    /// The word for it: `set`, `default`, `unset` or the operator.
    pub fn name(self) -> &'static str {
        ["set", "default", "$mul", "$add", "$remove", "$append", "unset", "$$patch"][self as usize]
    }
}

/// Who wrote something, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin<'a> {
    /// The source's name; empty for a schema that the host declared.
    pub source: &'a str,
    /// The being whose text holds it, which is an ancestor if the value is inherited. Empty in a schema.
    pub being: &'a str,
    /// The place.
    #[serde(flatten)]
    pub place: Place,
}

/// One thing that happened to a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HistoryEntry<'a> {
    /// What happened.
    pub action: Action,
    /// The value after it, as [`Value::describe`] puts it.
    pub result: String,
    /// Who did it.
    #[serde(flatten)]
    pub origin: Origin<'a>,
}

/// A value that one mod wrote and another threw away without depending on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict<'a> {
    /// The field's dotted path; empty if the loser removed the whole being.
    pub field: &'a str,
    /// The earlier mod.
    pub loser: Origin<'a>,
    /// The later one.
    pub winner: Origin<'a>,
}

impl Knowledge {
    /// The file, line and column of a position.
    pub(super) fn place(&self, at: u32) -> Place {
        let Some(index) = self.flat.file_at(at) else { return Place::default() };
        let (record, file) = (&self.flat.files[index], &self.texts[index]);
        if record.role == role::LOADED {
            // Use the line that the host's loader gave, since the user never sees the JSON that it made.
            return Place { line: self.flat.being_extent_at(at).map_or(0, |it| it.line), ..Place::file(file.name()) };
        }
        let start = (at - record.extent.start) as usize;
        if record.role == role::WORKSHEET {
            return workbook::place(file, start);
        }
        file.place(start..start + self.token_at(at).len().max(1))
    }

    /// The text of the token at a position, cut short if it is long.
    pub(super) fn token_at(&self, at: u32) -> &str {
        let Some(index) = self.flat.file_at(at) else { return "" };
        let record = &self.flat.files[index];
        let rest = self.texts[index].text().get((at - record.extent.start) as usize..).unwrap_or_default();
        let rest = &rest[..rest.floor_char_boundary(200)];
        &rest[..jsonc::token_len(rest)]
    }

    /// A number as fixed point. Where going through an `f64` would round twice, it is parsed from the file's digits.
    pub(super) fn exact_fixed(&self, node: &Node) -> Option<Fixed> {
        let float = f64::from_bits(node.data);
        let is_delicate = || float.abs() >= f64::from(1 << 19) || (float * 4_294_967_296.0).fract().abs() == 0.5;
        if node.tag == tag::FLOAT && is_delicate() {
            let literal = self.number_at(node.at);
            if literal.parse() == Ok(float) {
                return literal.parse().ok();
            }
        }
        node.as_fixed()
    }

    /// The digits at a position, with a sheet's decimal comma as a point.
    fn number_at(&self, at: u32) -> String {
        let whole = self.token_at(at).trim_matches('"');
        let is_sheet = matches!(self.flat.role_at(at), Some(role::SHEET | role::OLD_SHEET));
        if is_sheet && whole.parse::<i64>().is_ok() {
            return format!("{whole}.{}", self.token_at(at + whole.len() as u32 + 1));
        }
        whole.replace(',', ".")
    }

    pub(super) fn origin(&self, at: u32) -> Origin<'_> {
        let flat = &self.flat;
        let source = flat.file_at(at).map_or(HOST, |file| flat.files[file].source);
        Origin {
            source: flat.sources.get(source as usize).map_or("", |source| flat.text(source.name)),
            being: flat.being_extent_at(at).map_or("", |passage| flat.text(passage.being)),
            place: self.place(at),
        }
    }

    fn steps(&self, last: &Node) -> Vec<HistoryEntry<'_>> {
        let chain = std::iter::successors(Some(last), |node| by_id(&self.flat.history, node.earlier));
        let step =
            |node| HistoryEntry { action: Action::of(node), result: self.describe(node), origin: self.origin(node.at) };
        let mut steps: Vec<_> = chain.map(step).collect();
        steps.reverse();
        steps
    }

    /// The last step of each key that `null` took out of an object.
    fn removed_from(&self, object: ValueId) -> impl Iterator<Item = &Node> {
        let removals = &self.flat.removals;
        let from = removals.partition_point(|removal| removal.object + 1 < object.0);
        let own = removals[from..].iter().take_while(move |removal| removal.object + 1 == object.0);
        own.filter_map(|removal| by_id(&self.flat.history, removal.step))
    }

    /// The history of a being's field, oldest first. If the field was removed, the last entry says by whom.
    pub fn explain(&self, being: BeingId, field: FieldId) -> Result<Vec<HistoryEntry<'_>>> {
        let (Some(mut value), Some(name)) = (self.being(being), self.being_name(being)) else {
            refuse!(NotFound, "there is no being {}", being.0);
        };
        let path = self.field_path(field).ok_or_else(|| error!(NotFound, "there is no field {}", field.0))?;
        let mut steps = Vec::new();
        for key in self.field_keys(field).into_iter().map(|key| self.flat.key(key)) {
            // A default may stand in for a value that was removed, or for the object that held it.
            let inner = value.get(key);
            if let Some(removed) = self.removed_from(value.id()).find(|node| same(self.flat.key(node.key), key))
                && inner.is_none_or(|inner| Action::of(inner.node) == Action::Default)
            {
                steps = self.steps(removed);
            }
            match inner {
                Some(inner) => value = inner,
                None if steps.is_empty() => refuse!(NotFound, "`{name}` has no `{path}`"),
                None => return Ok(steps),
            }
        }
        steps.extend(value.steps());
        Ok(steps)
    }

    /// The values that one mod overwrote in another. Every source but the first counts as a mod.
    pub fn conflicts(&self) -> impl Iterator<Item = Conflict<'_>> {
        (0..).map_while(|index| self.conflict(index))
    }

    /// How many [`conflicts`](Self::conflicts) there are.
    pub fn conflict_count(&self) -> usize {
        self.flat.conflicts.len()
    }

    /// One of the [`conflicts`](Self::conflicts).
    pub fn conflict(&self, index: usize) -> Option<Conflict<'_>> {
        self.flat.conflicts.get(index).map(|record| Conflict {
            field: self.flat.text(record.field),
            loser: self.origin(record.loser),
            winner: self.origin(record.winner),
        })
    }
}

impl<'a> Value<'a> {
    /// The value's history, oldest first.
    pub fn steps(self) -> Vec<HistoryEntry<'a>> {
        self.knowledge.steps(self.node)
    }

    /// The keys that `null` took out of this object, each with its steps.
    pub fn removed_entries(self) -> impl Iterator<Item = (&'a str, Vec<HistoryEntry<'a>>)> {
        let knowledge = self.knowledge;
        knowledge.removed_from(self.id()).map(move |node| (knowledge.flat.key(node.key), knowledge.steps(node)))
    }
}
