//! Joins the outputs of the parallel jobs into the knowledge, and numbers the fields.

use foldhash::HashMap;

use super::columns::{self, Shape};
use super::drafts::Drafts;
use super::emit::Output;
use crate::knowledge::fields::push_shape;
use crate::knowledge::flat::{Body, FieldRecord, Flat, Node, Removal, Slot, Span, tag};
use crate::knowledge::index::NameIndex;
use crate::knowledge::{Form, Member};

#[derive(Default)]
pub struct Assembler {
    /// Field ids, by parent field and name.
    fields: HashMap<(u32, u32), u32>,
    /// Field ids by parent and exact key, for map keys that differ from an earlier one only in case.
    variants: HashMap<(u32, u32), u32>,
    has_variants: bool,
    /// Shape indexes. The key lists each node's key, its number of entries, and whether a column can hold it.
    by_outline: HashMap<Box<[u64]>, u32>,
    shapes: Vec<Shape>,
    /// Each being's index of `shapes`.
    shape_of: Vec<u32>,
    outline: Vec<u64>,
    spellings: HashMap<String, Span>,
}

impl Assembler {
    /// A declared field has an id even if no being has a value for it.
    pub fn new(drafts: &mut Drafts<'_>) -> Self {
        let mut assembler = Self { has_variants: !drafts.case_sensitive.is_empty(), ..Self::default() };
        let drafted: usize = drafts.arenas.iter().map(Vec::len).sum();
        let flat = &mut drafts.knowledge.flat;
        flat.nodes.reserve_exact(drafted + drafted / 8);
        flat.bodies.reserve_exact(flat.beings.len());
        if let Form::Struct(aspects) = &drafts.root_type.form {
            assembler.declare(flat, 0, aspects.as_slice());
        }
        assembler
    }

    fn declare(&mut self, flat: &mut Flat, parent: u32, members: &[Member]) {
        for member in members {
            let field = self.field(flat, parent, member.key);
            if let Form::Struct(inner) = &member.ty.form {
                self.declare(flat, field, inner.as_slice());
            }
        }
    }

    fn field(&mut self, flat: &mut Flat, parent: u32, key: u32) -> u32 {
        *self.fields.entry((parent, flat.name_of(key))).or_insert_with(|| {
            flat.fields.push(FieldRecord { parent, key });
            flat.fields.len() as u32
        })
    }

    /// The field that has exactly this spelling.
    fn exact_field(&mut self, flat: &mut Flat, parent: u32, key: u32) -> u32 {
        let first = self.field(flat, parent, key);
        if flat.fields[first as usize - 1].key == key {
            return first;
        }
        *self.variants.entry((parent, key)).or_insert_with(|| {
            flat.fields.push(FieldRecord { parent, key });
            flat.fields.len() as u32
        })
    }

    /// Moves a job's output to the end of the knowledge. History entries above `shared` belong to that job.
    pub fn append(&mut self, flat: &mut Flat, piece: &mut Output, history: &mut Vec<Node>, shared: u32) {
        let (base, shift) = (flat.nodes.len() as u32, flat.history.len() as u32 - shared);
        let moved =
            |node: &Node| Node { earlier: node.earlier + if node.earlier > shared { shift } else { 0 }, ..*node };
        for (index, spelling) in piece.respellings.drain(..) {
            let span = self.spellings.entry(spelling).or_insert_with_key(|it| Span::append(&mut flat.text, it));
            piece.nodes[index].data = span.to_bits();
        }
        for body in piece.bodies.drain(..) {
            let shape = self.shape(flat, &piece.nodes[body.range()], body.start as usize);
            flat.bodies.push(Body { root: base + body.start, shape: self.shapes[shape as usize].table });
            self.shape_of.push(shape);
        }
        if flat.nodes.capacity() - flat.nodes.len() < piece.nodes.len() {
            flat.nodes.reserve_exact(piece.nodes.len().max(flat.nodes.len() / 4));
        }
        let rebased = |node: &Node| if node.is_container() { node.data + u64::from(base) } else { node.data };
        flat.nodes.extend(piece.nodes.iter().map(|node| Node { data: rebased(node), ..moved(node) }));
        piece.nodes.clear();
        flat.history.extend(history.drain(..).map(|node| moved(&node)));
        piece.removals.sort_by_key(|removal| removal.0);
        for (object, null) in piece.removals.drain(..) {
            flat.history.push(moved(&null));
            flat.removals.push(Removal { object: base + object, step: flat.history.len() as u32 });
        }
    }

    /// The index of the shape of a being whose root has the index `root`.
    fn shape(&mut self, flat: &mut Flat, nodes: &[Node], root: usize) -> u32 {
        let entries = |node: &Node| if node.tag == tag::OBJECT { node.children() } else { root..root };
        self.outline.clear();
        self.outline.extend(
            nodes
                .iter()
                .map(|node| u64::from(node.key) << 32 | (entries(node).len() as u64) << 1 | u64::from(node.is_cell())),
        );
        if let Some(&shape) = self.by_outline.get(self.outline.as_slice()) {
            return shape;
        }
        let mut slots = vec![Slot::default(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let mut spellings = HashMap::<u32, u32>::default();
            for child in entries(node).filter(|_| self.has_variants) {
                *spellings.entry(flat.name_of(nodes[child - root].key)).or_default() += 1;
            }
            for offset in entries(node).map(|child| child - root) {
                let (parent, key) = (slots[index].id, nodes[offset].key);
                let id = match self.has_variants && spellings[&flat.name_of(key)] > 1 {
                    true => self.exact_field(flat, parent, key),
                    false => self.field(flat, parent, key),
                };
                slots[offset] = Slot { id, value: offset as u32 };
            }
        }
        let (shape, table) = (self.shapes.len() as u32, flat.shapes.len() as u32);
        push_shape(&mut flat.shapes, &slots[1..]);
        slots.retain(|slot| slot.id != 0 && nodes[slot.value as usize].is_cell());
        self.shapes.push(Shape { table, cells: slots });
        self.by_outline.insert(self.outline.as_slice().into(), shape);
        shape
    }

    pub fn finish(self, flat: &mut Flat) {
        flat.field_index = NameIndex::new(flat.fields.iter().map(|field| (field.parent, flat.key(field.key))));
        flat.nodes.shrink_to_fit();
        flat.history.shrink_to_fit();
        columns::fill(flat, &self.shapes, &self.shape_of);
    }
}
