//! The arrays that hold a knowledge, in memory and in a baked file alike. Files of every release hold
//! them, so a change here needs a new `baked::LAYOUT` and a reader for the old one.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::index::NameIndex;
use crate::base::BeingId;

/// A run of bytes in [`Flat::text`], or of items in another array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn of(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }

    /// Adds `text` to the end of `pool`.
    #[inline]
    pub fn append(pool: &mut String, text: &str) -> Self {
        pool.push_str(text);
        Self::of(pool.len() - text.len()..pool.len())
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start as usize).saturating_add(self.len as usize)
    }

    #[inline]
    pub fn to_bits(self) -> u64 {
        bytemuck::cast(self)
    }
}

/// What a [`Node`] holds. The numbers up to `OBJECT` are part of the content hash, which never changes.
pub(super) mod tag {
    /// Inside an object, it marks a removed key.
    pub const NULL: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const INT: u8 = 2;
    pub const FLOAT: u8 = 3;
    pub const FIXED: u8 = 4;
    /// A being's id.
    pub const REF: u8 = 5;
    pub const TEXT: u8 = 6;
    /// A reference by name: not yet linked, or dangling.
    pub const LINK: u8 = 7;
    pub const LIST: u8 = 8;
    pub const OBJECT: u8 = 9;
    /// During a build, an object that needs merging, since it holds an operator or a repeated key.
    pub const PATCH: u8 = 10;
    /// During a build, an object of operators in the order they apply.
    pub const OPERATORS: u8 = 11;
}

/// One value, with its key and where it came from.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// A scalar's bits, a text's [`Span`] or a container's [`children`](Self::children).
    pub data: u64,
    /// An index of [`Flat::keys`]. Key 0 is the empty name, which list items have.
    pub key: u32,
    /// A position: a byte offset into all the files laid end to end, from 1.
    pub at: u32,
    /// The value that this one replaced: an index of [`Flat::history`] plus one, or 0.
    pub earlier: u32,
    /// How many bytes before `at` the key stands.
    pub key_gap: u16,
    pub tag: u8,
    /// An [`Action`](super::Action).
    pub action: u8,
}

const CHILD_BITS: u32 = 28;
const CHILD_MASK: u64 = (1 << CHILD_BITS) - 1;

impl Node {
    #[inline]
    pub fn new(tag: u8, data: u64, at: u32) -> Self {
        Self { data, at, tag, ..Self::default() }
    }

    /// A container's `data`. Finished values are all in arena 0; a build has others.
    #[inline]
    pub fn pack(arena: u8, children: Range<usize>) -> u64 {
        u64::from(arena) << (2 * CHILD_BITS) | (children.len() as u64) << CHILD_BITS | children.start as u64
    }

    #[inline]
    pub fn arena(&self) -> u8 {
        (self.data >> (2 * CHILD_BITS)) as u8
    }

    #[inline]
    pub fn children(&self) -> Range<usize> {
        let start = (self.data & CHILD_MASK) as usize;
        start..start + (self.data >> CHILD_BITS & CHILD_MASK) as usize
    }

    #[inline]
    pub fn span(&self) -> Span {
        bytemuck::cast(self.data)
    }

    #[inline]
    pub fn is_container(&self) -> bool {
        self.tag >= tag::LIST
    }

    /// Whether a [`Column`] can hold it.
    #[inline]
    pub fn is_cell(&self) -> bool {
        matches!(self.tag, tag::BOOL..=tag::REF)
    }

    #[inline]
    pub fn is_text(&self) -> bool {
        matches!(self.tag, tag::TEXT | tag::LINK)
    }

    #[inline]
    pub fn key_at(&self) -> u32 {
        self.at.saturating_sub(self.key_gap.into())
    }
}

/// One spelling of a name that is used as a key.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Key {
    pub spelling: Span,
    /// Equal for all the spellings of one name.
    pub name: u32,
}

/// Where a being's nodes and its table of offsets are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Body {
    /// The object of its aspects. Its other nodes follow.
    pub root: u32,
    /// Where the table of its shape starts in [`Flat::shapes`].
    pub shape: u32,
}

/// A being and its concepts, or a concept and its beings.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Named {
    pub name: Span,
    pub related: Span,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FieldRecord {
    pub parent: u32,
    pub key: u32,
}

/// Where the cells of one field are: a run of `cells.len` beings from `first`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Column {
    pub first: u32,
    pub cells: Span,
}

/// An entry of an open-addressed table: an id and its value. Id 0 marks a free slot.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    pub id: u32,
    pub value: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rename {
    pub old_name: Span,
    pub being: BeingId,
}

/// The range of a file that describes one being.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BeingExtent {
    pub extent: Span,
    pub being: Span,
    /// The line that a host loader gave, or 0.
    pub line: u32,
}

/// A key that `null` took out of an object.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Removal {
    pub object: u32,
    /// The history entry of the `null`, numbered as [`Node::earlier`] is.
    pub step: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ConflictRecord {
    pub field: Span,
    pub loser: u32,
    pub winner: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SourceRecord {
    pub name: Span,
    pub version: Span,
}

/// How a file is read. The numbers are part of the baked format.
pub(super) mod role {
    pub const JSON: u32 = 0;
    pub const SHEET: u32 = 1;
    pub const MANIFEST: u32 = 2;
    /// JSON that a host loader made of another format.
    pub const LOADED: u32 = 3;
    /// One sheet of a workbook, as `sheet::workbook` writes it.
    pub const WORKSHEET: u32 = 4;
    /// A sheet that Keel 0.1 baked, which keeps the meaning that it had.
    pub const OLD_SHEET: u32 = 5;
    /// JSON that a migration generated, to keep the values that Keel 0.1 baked.
    pub const KEPT: u32 = 6;
    pub const RULES: u32 = 7;
    pub const LAST: u32 = RULES;

    pub const SHEETS: [u32; 3] = [SHEET, WORKSHEET, OLD_SHEET];
}

/// The `source` of a schema that the host declared.
pub(super) const HOST: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FileRecord {
    pub name: Span,
    /// Its positions.
    pub extent: Span,
    pub source: u32,
    pub role: u32,
}

#[derive(Debug, Default)]
pub(super) struct Flat {
    pub text: String,
    pub keys: Vec<Key>,
    /// Node 0 is the merged `$aspects` and `$concepts`; the beings follow, each in one run.
    pub nodes: Vec<Node>,
    pub bodies: Vec<Body>,
    /// For each arrangement of keys that beings have, a table from field id to offset from the root.
    /// A table's first slot holds its size less one.
    pub shapes: Vec<Slot>,
    /// A column for each field. A field that many neighbouring beings have gets a dense copy of its numbers, which
    /// stays in cache where the nodes would not.
    pub columns: Vec<Column>,
    pub cell_data: Vec<u64>,
    /// The tag of each cell. `NULL` means that the value must be read from the nodes.
    pub cell_tags: Vec<u8>,
    pub beings: Vec<Named>,
    pub being_index: NameIndex,
    /// The concept ids of each being, ascending.
    pub memberships: Vec<u32>,
    pub concepts: Vec<Named>,
    pub concept_index: NameIndex,
    pub members: Vec<BeingId>,
    pub fields: Vec<FieldRecord>,
    pub field_index: NameIndex,
    pub renames: Vec<Rename>,
    pub rename_index: NameIndex,
    /// Values that were overridden. A container here keeps only its length.
    pub history: Vec<Node>,
    pub removals: Vec<Removal>,
    /// In order of position.
    pub being_extents: Vec<BeingExtent>,
    pub conflicts: Vec<ConflictRecord>,
    pub sources: Vec<SourceRecord>,
    /// In order of position.
    pub files: Vec<FileRecord>,
}

impl Flat {
    #[inline]
    pub fn text(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    #[inline]
    pub fn key(&self, key: u32) -> &str {
        self.text(self.keys[key as usize].spelling)
    }

    #[inline]
    pub fn name_of(&self, key: u32) -> u32 {
        self.keys[key as usize].name
    }

    /// The index of the file that holds a position.
    pub fn file_at(&self, at: u32) -> Option<usize> {
        self.files.partition_point(|file| file.extent.start <= at).checked_sub(1)
    }

    /// The [`role`] of the file that holds a position.
    pub fn role_at(&self, at: u32) -> Option<u32> {
        self.file_at(at).map(|file| self.files[file].role)
    }

    pub fn being_extent_at(&self, at: u32) -> Option<&BeingExtent> {
        let index = self.being_extents.partition_point(|passage| passage.extent.start <= at).checked_sub(1)?;
        Some(&self.being_extents[index]).filter(|passage| passage.extent.range().contains(&(at as usize)))
    }
}

/// The item with an id that counts from 1.
#[inline]
pub(super) fn by_id<T>(items: &[T], id: u32) -> Option<&T> {
    items.get((id as usize).wrapping_sub(1))
}
