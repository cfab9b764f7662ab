//! The baked file: a header, then each array of [`Flat`] and each file's text behind its length.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Knowledge;
use super::flat::{Flat, HOST, Named, Node, role, tag};
use super::limits::DEPTH;
use crate::base::hash::hash_bytes;
use crate::base::text::TextFile;
use crate::base::{Error, Result};
use crate::{error, refuse};

/// The line end shows up a transfer in text mode.
const MAGIC: [u8; 8] = *b"KEELKB\r\n";
const VERSION: u64 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// Of everything after the header.
    checksum: u64,
}

/// Lists the arrays once, in the order of the file, for both directions.
macro_rules! arrays {
    ($($name:ident $(.$inner:tt)?),*) => {
        impl Flat {
            fn arrays(&self) -> Vec<&[u8]> {
                vec![$(bytemuck::cast_slice(&self.$name $(.$inner)?)),*]
            }

            fn read_arrays(&mut self, sections: &mut Sections<'_>) -> Result<()> {
                $(self.$name $(.$inner)? = sections.array()?;)*
                Ok(())
            }
        }
    };
}

arrays! {
    keys, nodes, bodies, shapes, columns, cell_data, cell_tags, beings, being_index.0, memberships, concepts, concept_index.0, members, fields,
    field_index.0, renames, rename_index.0, history, removals, passages, conflicts, sources, files
}

fn damaged(part: &str) -> Error {
    error!(Corrupt, "the baked file is damaged ({part}); bake it again")
}

fn ensure(sound: bool, part: &str) -> Result<()> {
    if sound { Ok(()) } else { Err(damaged(part)) }
}

struct Sections<'a>(&'a [u8]);

impl<'a> Sections<'a> {
    fn bytes(&mut self) -> Result<&'a [u8]> {
        let split = self
            .0
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?));
        let (section, rest) = split.ok_or_else(|| damaged("a section's length"))?;
        self.0 = rest;
        Ok(section)
    }

    fn text(&mut self) -> Result<String> {
        str::from_utf8(self.bytes()?).map(str::to_owned).map_err(|_| damaged("text"))
    }

    fn array<T: Pod>(&mut self) -> Result<Vec<T>> {
        let items = self.bytes()?.chunks_exact(size_of::<T>());
        ensure(items.remainder().is_empty(), "an array's length")?;
        Ok(items.map(bytemuck::pod_read_unaligned).collect())
    }
}

impl Knowledge {
    /// Whether bytes start as a baked file does.
    pub fn is_baked(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..6])
    }

    fn sections(&self) -> Vec<&[u8]> {
        let mut sections = vec![self.flat.text.as_bytes()];
        sections.extend(self.flat.arrays());
        sections.extend(self.texts.iter().map(|file| file.text().as_bytes()));
        sections
    }

    /// The length of what [`bake`](Self::bake) gives.
    pub fn baked_len(&self) -> usize {
        size_of::<Header>() + 8 + self.sections().iter().map(|section| 8 + section.len()).sum::<usize>()
    }

    /// The knowledge as one file. The same sources always give the same bytes.
    pub fn bake(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.baked_len());
        bytes.resize(size_of::<Header>(), 0);
        bytes.extend(self.content_hash().to_le_bytes());
        for section in self.sections() {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend_from_slice(section);
        }
        let (header, body) = bytes.split_at_mut(size_of::<Header>());
        header.copy_from_slice(bytemuck::bytes_of(&Header {
            magic: MAGIC,
            version: VERSION,
            checksum: hash_bytes(body),
        }));
        bytes
    }

    /// Opens a baked file, without parsing. A damaged one is refused with `Corrupt`.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        if !Self::is_baked(bytes) {
            refuse!(Corrupt, "this is not a baked knowledge file");
        }
        let (header, body) = bytes.split_at_checked(size_of::<Header>()).ok_or_else(|| damaged("cut short"))?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        ensure(header.magic == MAGIC, "its line ends were converted")?;
        if header.version != VERSION {
            refuse!(UnsupportedVersion, "the baked file has format {}, and this Keel reads {VERSION}", header.version);
        }
        ensure(header.checksum == hash_bytes(body), "its checksum does not match")?;
        let (content_hash, body) = body.split_first_chunk().ok_or_else(|| damaged("cut short"))?;
        let mut sections = Sections(body);
        let mut flat = Flat { text: sections.text()?, ..Flat::default() };
        flat.read_arrays(&mut sections)?;
        let texts = flat.files.iter().map(|file| Ok(Arc::new(TextFile::new(flat.text(file.name), sections.text()?))));
        let texts = texts.collect::<Result<_>>()?;
        ensure(sections.0.is_empty(), "bytes after its end")?;
        check_tables(&flat)?;
        check_values(&flat)?;
        Ok(Self { content_hash: u64::from_le_bytes(*content_hash).into(), ..Self::new(flat, texts) })
    }
}

/// Anyone can compute a checksum, so this proves all that reads take for granted.
fn check_tables(flat: &Flat) -> Result<()> {
    let is_id = |id: u32, count: usize| (id as usize).wrapping_sub(1) < count;
    let tile = |records: &[Named], count: usize| {
        let next =
            |end: usize, record: &Named| Some(record.related.range()).filter(|it| it.start == end).map(|it| it.end);
        records.iter().try_fold(0, next) == Some(count)
    };
    let beings = flat.beings.len();
    ensure(flat.bodies.len() == beings && tile(&flat.beings, flat.memberships.len()), "beings")?;
    ensure(flat.memberships.iter().all(|&concept| is_id(concept, flat.concepts.len())), "beings")?;
    ensure(tile(&flat.concepts, flat.members.len()) && flat.members.iter().all(|it| is_id(it.0, beings)), "concepts")?;
    ensure(flat.renames.iter().all(|rename| is_id(rename.being.0, beings)), "former names")?;
    ensure(flat.removals.iter().all(|removal| (removal.object as usize) < flat.nodes.len()), "removals")?;
    let mut depths = vec![0];
    for field in &flat.fields {
        let depth = depths.get(field.parent as usize).map(|depth| depth + 1).filter(|&depth| depth <= 2 * DEPTH);
        depths.push(depth.filter(|_| (field.key as usize) < flat.keys.len()).ok_or_else(|| damaged("fields"))?);
    }
    let has_source = |source: u32| source == HOST || (source as usize) < flat.sources.len();
    ensure(flat.files.iter().all(|file| file.role <= role::LOADED && has_source(file.source)), "files")?;
    ensure(flat.files.is_sorted_by_key(|file| file.extent.start), "files")
}

/// The nodes must form trees of bounded depth, and each history must end.
fn check_values(flat: &Flat) -> Result<()> {
    let is_sound = |node: &Node, history: usize| {
        let is_finite = node.tag != tag::FLOAT || f64::from_bits(node.data).is_finite();
        let has_target = node.tag != tag::REF || node.data.wrapping_sub(1) < flat.beings.len() as u64;
        let in_range = (node.key as usize) < flat.keys.len() && node.earlier as usize <= history;
        in_range & is_finite & has_target & (node.tag <= tag::OBJECT)
    };
    ensure(flat.history.iter().enumerate().all(|(index, node)| is_sound(node, index)), "history")?;
    let mut depths = vec![0u8; flat.nodes.len()];
    for (index, node) in flat.nodes.iter().enumerate() {
        ensure(is_sound(node, flat.history.len()), "values")?;
        if node.is_container() {
            let depth = depths[index] + 1;
            let fits = node.children().start > index && usize::from(depth) <= 2 * DEPTH;
            for child in depths.get_mut(node.children()).filter(|_| fits).ok_or_else(|| damaged("nesting"))? {
                ensure(std::mem::replace(child, depth) == 0, "nesting")?;
            }
        }
    }
    let is_root = |root: u32| depths.get(root as usize) == Some(&0) && flat.nodes[root as usize].tag == tag::OBJECT;
    ensure(
        flat.bodies.iter().all(|body| is_root(body.root)) && flat.bodies.is_sorted_by(|a, b| a.root < b.root),
        "beings",
    )
}
