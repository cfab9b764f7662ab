//! What a column is declared to hold, and that declaration in a state.

use std::fmt;

use super::column::ColumnType;
use crate::base::codec::{Field, FieldType, Shape, StateReader, StateWriter};
use crate::base::{Result, names};
use crate::{error, refuse};

/// What the ids of a link or a being must name.
#[derive(Clone, Debug, Default)]
pub enum Target {
    /// No ids, or any being.
    #[default]
    Any,
    /// Beings of this concept.
    Concept(String),
    /// Rows of a table.
    Table {
        /// The name that its part was adopted under, or nothing for the column's own part.
        part: String,
        /// Which of that part's tables.
        slot: u32,
    },
}

/// The type of a plain cell, or of a key or an item of a collection.
#[derive(Clone, Debug)]
pub struct ItemType {
    /// Never a collection, but `Text` for a column of text.
    pub scalar: ColumnType,
    /// What its ids name.
    pub target: Target,
}

/// A column's declaration.
#[derive(Clone, Debug)]
pub struct ColumnSpec {
    /// What a cell is.
    pub column_type: ColumnType,
    /// The type of a map's keys.
    pub key: Option<ItemType>,
    /// The type of the cell, a list's items or a map's values.
    pub item: ItemType,
    /// For a link: remove the row when its target is removed.
    pub cascade: bool,
    /// The default of a new cell, as lanes or text. Empty means zero.
    pub(super) first: Vec<u8>,
    pub(super) former_names: Vec<String>,
}

impl ItemType {
    /// Whether both accept the same ids. Concepts are not compared, since they are checked only on writes and may
    /// change.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.scalar == other.scalar
            && match (&self.target, &other.target) {
                (Target::Table { part, slot }, Target::Table { part: other_part, slot: other_slot }) => {
                    slot == other_slot && names::same(part, other_part)
                }
                _ => true,
            }
    }

    fn write(&self, out: &mut StateWriter<'_>) {
        out.value("type", self.scalar as u8);
        match &self.target {
            Target::Any => {}
            Target::Concept(concept) => out.names("concept", [&**concept].into_iter()),
            Target::Table { part, slot } => {
                out.names("part", [&**part].into_iter());
                out.value("table", *slot);
            }
        }
    }

    fn read(saved: StateReader<'_>) -> Result<Self> {
        let scalar = read_type(saved)?;
        let target = match scalar {
            ColumnType::Link => Target::Table { part: saved.text("part")?.into(), slot: saved.value("table")? },
            ColumnType::Being if saved.find("concept")?.is_some() => Target::Concept(saved.text("concept")?.into()),
            _ => Target::Any,
        };
        Ok(Self { scalar, target })
    }
}

impl ColumnSpec {
    /// A column of a simple type, with no target and a default of zero.
    pub fn plain(column_type: ColumnType) -> Self {
        let item = ItemType { scalar: column_type, target: Target::Any };
        Self { column_type, key: None, item, cascade: false, first: Vec::new(), former_names: Vec::new() }
    }

    /// The type of each lane of an entry: a map's key, and then the item.
    pub(super) fn lane_types(&self) -> impl Iterator<Item = &ItemType> + Clone {
        self.key.iter().chain([&self.item])
    }

    /// The lanes of one entry.
    pub(super) fn stride(&self) -> usize {
        1 + usize::from(self.key.is_some())
    }

    pub(super) fn holds(&self, scalar: ColumnType) -> bool {
        self.lane_types().any(|lane| lane.scalar == scalar)
    }

    pub(super) fn first_lane(&self) -> i64 {
        self.first.first_chunk().map_or(0, |&lane| i64::from_le_bytes(lane))
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.column_type == other.column_type && self.lane_types().zip(other.lane_types()).all(|(a, b)| a.is_like(b))
    }

    /// The form of its cells if they are collections, and of its first value in any case.
    pub(super) fn shape(&self) -> Shape {
        let item = self.item.scalar.field_type();
        match &self.key {
            _ if self.column_type == ColumnType::Text => Shape::Text,
            Some(key) => Shape::Map(key.scalar.field_type(), item),
            None => Shape::List(item),
        }
    }

    /// Refuses a declaration that contradicts itself.
    pub(super) fn check(&self) -> Result<()> {
        use ColumnType::*;
        let (column_type, item) = (self.column_type, self.item.scalar);
        if matches!(column_type, List | Map) && (item.is_collection() || item == Signal) {
            refuse!(InvalidArgument, "{column_type} hold numbers, bools, dates, beings or links, and not {item}");
        } else if !matches!(column_type, List | Map) && item != column_type {
            refuse!(InvalidArgument, "a column of {column_type} has no items");
        } else if self.key.is_some() != (column_type == Map) {
            refuse!(InvalidArgument, "a column of maps needs a type of key, and no other column has one");
        } else if self.key.as_ref().is_some_and(|key| !matches!(key.scalar, Int32 | Int64 | Being | Link)) {
            refuse!(InvalidArgument, "the keys of a map are integers, beings or links");
        } else if self.cascade && column_type != Link {
            refuse!(InvalidArgument, "only a column of links can cascade");
        } else if self.holds(Link) && !self.first.is_empty() {
            refuse!(InvalidArgument, "links have no first value, since its row could be removed");
        }
        self.lane_types().try_for_each(|lane| match (lane.scalar, &lane.target) {
            (Link, Target::Table { .. }) | (Being, Target::Concept(_)) => Ok(()),
            (Link, _) => refuse!(InvalidArgument, "a link needs the table that it points into"),
            (_, Target::Any) => Ok(()),
            (other, _) => {
                refuse!(InvalidArgument, "only links have a table and only beings a concept, and not {other}")
            }
        })
    }

    /// Whether a load can infer the declaration from the type of the saved cells.
    pub(super) fn is_plain(&self) -> bool {
        let has_details = !self.first.is_empty() || !matches!(self.item.target, Target::Any);
        !has_details && !matches!(self.column_type, ColumnType::List | ColumnType::Map)
    }

    /// The plain column whose cells are saved as `field`.
    pub(super) fn of_field(field: Field<'_>) -> Result<Self> {
        let fits = |column_type: &ColumnType| column_type.field_type() == field.field_type;
        match ColumnType::ALL.into_iter().find(fits) {
            Some(column_type) if field.field_type != FieldType::Group => Ok(Self::plain(column_type)),
            // A snapshot holds text as images of its arrays.
            None if field.images().is_some() => Ok(Self::plain(ColumnType::Text)),
            _ => refuse!(Corrupt, "the saved column `{}` has a type that no column has", field.name),
        }
    }

    pub(super) fn write(&self, out: &mut StateWriter<'_>) {
        out.value("type", self.column_type as u8);
        self.key.iter().for_each(|key| out.group("key", |out| key.write(out)));
        out.group("item", |out| self.item.write(out));
        out.value("cascade", u8::from(self.cascade));
        out.cells("first", self.shape(), [&*self.first].into_iter());
    }

    pub(super) fn read(saved: StateReader<'_>) -> Result<Self> {
        let mut spec = Self {
            key: saved.find("key")?.map(|key| ItemType::read(key.group()?)).transpose()?,
            item: ItemType::read(saved.group("item")?)?,
            cascade: saved.value::<u8>("cascade")? != 0,
            ..Self::plain(read_type(saved)?)
        };
        let damaged = |cause| error!(Corrupt, "a saved column is damaged: {cause}");
        spec.check().map_err(damaged)?;
        let mut first = Vec::new();
        saved.field("first")?.read_cells(spec.shape(), |cell| {
            first = spec.checked_cell(cell)?.into();
            Ok(())
        })?;
        spec.first = first;
        spec.check().map_err(damaged).map(|()| spec)
    }
}

fn read_type(saved: StateReader<'_>) -> Result<ColumnType> {
    let number: u8 = saved.value("type")?;
    let known = ColumnType::ALL.into_iter().find(|&known| known as u8 == number);
    known.ok_or_else(|| error!(Corrupt, "a saved column has the unknown type {number}"))
}

impl fmt::Display for ItemType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Table { part, .. } if !part.is_empty() => write!(out, "links into `{part}`"),
            _ => self.scalar.fmt(out),
        }
    }
}

impl fmt::Display for ColumnSpec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) => write!(out, "maps from {key} to {}", self.item),
            None if self.column_type == ColumnType::List => write!(out, "lists of {}", self.item),
            None => self.item.fmt(out),
        }
    }
}
