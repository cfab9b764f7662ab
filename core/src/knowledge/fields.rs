//! Aspects and fields by id, and the read that takes constant time.

use bytemuck::{Pod, Zeroable};

use super::flat::{Node, Slot, by_id};
use super::{Knowledge, Value};
use crate::base::names::same;
use crate::base::{BeingId, Result};
use crate::error;

/// The number of a path of keys, such as `Health` or `Health.Max`, in one knowledge, from 1.
///
/// An aspect is a field whose parent is [`FieldId::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct FieldId(pub u32);

impl FieldId {
    /// No field.
    pub const NONE: Self = Self(0);

    #[inline]
    fn home(self) -> usize {
        (u64::from(self.0).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize
    }
}

/// Adds the table of one shape, given each field and its offset.
pub(super) fn push_shape(shapes: &mut Vec<Slot>, fields: &[Slot]) {
    let mask = (fields.len() * 2).next_power_of_two() - 1;
    shapes.push(Slot { id: 0, value: mask as u32 });
    let start = shapes.len();
    shapes.resize(start + mask + 1, Slot::default());
    for &field in fields {
        let mut at = FieldId(field.id).home();
        while shapes[start + (at & mask)].id != 0 {
            at = at.wrapping_add(1);
        }
        shapes[start + (at & mask)] = field;
    }
}

impl Knowledge {
    /// A being's value for a field, if it has one.
    #[inline]
    pub fn get(&self, being: BeingId, field: FieldId) -> Option<Value<'_>> {
        let flat = &self.flat;
        let body = by_id(&flat.bodies, being.0)?;
        let (head, slots) = flat.shapes.get(body.shape as usize..)?.split_first()?;
        let mask = head.value as usize;
        for probe in 0..mask {
            let slot = slots.get(field.home().wrapping_add(probe) & mask)?;
            if slot.id == 0 {
                break;
            } else if slot.id == field.0 {
                let node = flat.nodes.get(body.root.wrapping_add(slot.value) as usize)?;
                return Some(Value { knowledge: self, node });
            }
        }
        if self.has_variant_fields() { self.get_by_keys(being, field) } else { None }
    }

    /// Whether a map has made two fields of one name. A being that has only one spelling answers to both.
    #[inline]
    fn has_variant_fields(&self) -> bool {
        *self.has_variant_fields.get_or_init(|| {
            let mut names = foldhash::HashSet::default();
            !self.flat.fields.iter().all(|field| names.insert((field.parent, self.flat.name_of(field.key))))
        })
    }

    #[cold]
    fn get_by_keys(&self, being: BeingId, field: FieldId) -> Option<Value<'_>> {
        let record = by_id(&self.flat.fields, field.0)?;
        let holder = if record.parent == 0 { self.being(being) } else { self.get(being, FieldId(record.parent)) };
        holder?.get(self.flat.key(record.key))
    }

    /// A being's number, flag or reference, if the field's column has it.
    #[inline]
    pub(super) fn cell(&self, being: BeingId, field: FieldId) -> Option<Node> {
        let column = by_id(&self.flat.columns, field.0)?;
        let row = Some(being.0.wrapping_sub(column.first)).filter(|&row| row < column.cells.len)?;
        let index = column.cells.start.wrapping_add(row) as usize;
        let node = Node::new(*self.flat.cell_tags.get(index)?, *self.flat.cell_data.get(index)?, 0);
        node.is_cell().then_some(node)
    }

    /// How many fields there are, aspects included. Their ids run from 1 to this.
    pub fn field_count(&self) -> u32 {
        self.flat.fields.len() as u32
    }

    /// The field with a dotted path, such as `Health.Max`.
    pub fn find_field(&self, path: &str) -> Option<FieldId> {
        self.find_field_below(FieldId::NONE, path)
    }

    /// Like [`find_field_below`](Self::find_field_below), with a refusal that suggests a near path.
    pub fn require_field_below(&self, parent: FieldId, path: &str) -> Result<FieldId> {
        const MOST_SEARCHED: u32 = 2000;
        self.find_field_below(parent, path).ok_or_else(|| {
            let whole = self.field_path(parent).map_or(path.to_owned(), |above| format!("{above}.{path}"));
            let paths = || (1..=self.field_count().min(MOST_SEARCHED)).filter_map(|id| self.field_path(FieldId(id)));
            error!(NotFound, "there is no field `{whole}`").suggesting(&whole, self.hints.fields.get(paths))
        })
    }

    /// The field at a dotted path from `parent`. A name may hold dots, so the whole is tried first, then each split.
    pub fn find_field_below(&self, parent: FieldId, path: &str) -> Option<FieldId> {
        let dots = path.match_indices('.').map(|dot| dot.0).take_while(|&dot| dot <= super::limits::NAME_BYTES);
        let mut heads = dots.filter_map(|dot| Some((self.find_child_field(parent, &path[..dot])?, &path[dot + 1..])));
        let split = || heads.find_map(|(head, rest)| self.find_field_below(head, rest));
        self.find_child_field(parent, path).or_else(split)
    }

    /// The field with exactly this name inside `parent`.
    pub fn find_child_field(&self, parent: FieldId, name: &str) -> Option<FieldId> {
        let flat = &self.flat;
        let find = |is_name: fn(&str, &str) -> bool| {
            let is_it =
                |id| by_id(&flat.fields, id).is_some_and(|it| it.parent == parent.0 && is_name(flat.key(it.key), name));
            flat.field_index.find(parent.0, name, is_it).map(FieldId)
        };
        self.has_variant_fields().then(|| find(|a, b| a == b)).flatten().or_else(|| find(same))
    }

    /// The fields directly inside `parent`; the aspects, for [`FieldId::NONE`].
    pub fn child_fields(&self, parent: FieldId) -> &[FieldId] {
        let parent_of = |&field: &FieldId| self.field_parent(field).unwrap_or_default();
        let all = self.fields_by_parent.get_or_init(|| {
            let mut all: Vec<FieldId> = (1..=self.field_count()).map(FieldId).collect();
            all.sort_by_key(parent_of);
            all
        });
        &all[all.partition_point(|it| parent_of(it) < parent)..all.partition_point(|it| parent_of(it) <= parent)]
    }

    /// The field that holds this one; [`FieldId::NONE`] for an aspect.
    pub fn field_parent(&self, field: FieldId) -> Option<FieldId> {
        by_id(&self.flat.fields, field.0).map(|record| FieldId(record.parent))
    }

    /// The last name of a field's path.
    pub fn field_name(&self, field: FieldId) -> Option<&str> {
        by_id(&self.flat.fields, field.0).map(|record| self.flat.key(record.key))
    }

    /// A field's dotted path.
    pub fn field_path(&self, field: FieldId) -> Option<String> {
        let names: Vec<&str> = self.field_keys(field).into_iter().map(|key| self.flat.key(key)).collect();
        (!names.is_empty()).then(|| names.join("."))
    }

    /// The keys of a field's path, aspect first.
    pub(super) fn field_keys(&self, field: FieldId) -> Vec<u32> {
        let fields = &self.flat.fields;
        let chain = std::iter::successors(by_id(fields, field.0), |record| by_id(fields, record.parent));
        let mut keys: Vec<u32> = chain.map(|record| record.key).collect();
        keys.reverse();
        keys
    }
}
