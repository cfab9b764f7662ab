//! The types of the language. Every value is one 64-bit lane; text and collections are handles of the heap.

use std::sync::Arc;

use super::check::DataPath;
use crate::knowledge::ConceptId;
use crate::syntax::tree::Unit;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Of something with a fault, which fits everywhere so that it is reported once.
    Unknown,
    /// Of a statement.
    Nothing,
    /// Of `none`, and of the items of `[]`.
    None,
    Int,
    Fixed,
    Bool,
    Text,
    Date,
    /// A fixed amount of a unit.
    Duration(Unit),
    Row(usize),
    Being(Option<ConceptId>),
    List(Arc<Self>),
    Map(Arc<[Self; 2]>),
    /// An object of the data.
    Record(Arc<DataPath>),
    /// The state of a machine's agent.
    State(usize),
}

impl Type {
    pub fn list(item: Self) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Fixed)
    }

    #[inline]
    pub fn is_on_heap(&self) -> bool {
        matches!(self, Self::Text | Self::List(_) | Self::Map(_))
    }

    /// Whether zero is `none`, which no list holds.
    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Row(_) | Self::Being(_))
    }

    pub fn table(&self) -> Option<usize> {
        if let Self::Row(table) = self { Some(*table) } else { None }
    }

    /// The type of each lane of a collection's entry.
    pub fn lanes(&self) -> &[Self] {
        match self {
            Self::List(item) => std::slice::from_ref(item),
            Self::Map(entry) => &**entry,
            _ => &[],
        }
    }

    /// The table that each lane of a collection's entry, or else the value itself, links to.
    pub fn links(&self) -> [Option<usize>; 2] {
        let lanes = if self.is_on_heap() { self.lanes() } else { std::slice::from_ref(self) };
        [lanes.first().and_then(Self::table), lanes.get(1).and_then(Self::table)]
    }

    /// How many lists or maps lie inside each other.
    pub fn nesting(&self) -> usize {
        self.lanes().last().map_or(0, |item| 1 + item.nesting())
    }

    #[inline]
    pub fn is_nested(&self) -> bool {
        self.lanes().iter().any(Self::is_on_heap)
    }

    /// The type of the column that a waiting call keeps such an argument in.
    pub fn in_call(&self) -> Self {
        match self {
            Self::Fixed | Self::Bool => Self::Int,
            Self::Being(_) => Self::Being(None),
            other => other.clone(),
        }
    }

    pub fn has_fault(&self) -> bool {
        *self == Self::Unknown || self.lanes().iter().any(Self::has_fault)
    }
}
