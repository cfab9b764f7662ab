//! The baked file: a header, the content hash, and length-prefixed sections.
//!
//! The catalogue and each file's text come first, for provenance and for mods. The arrays of [`Flat`] follow. Opening
//! reads those and never builds, since a later release may build other values from the same texts.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Knowledge;
use super::flat::{Flat, HOST, role};
use super::pipeline::StoredFile;
use super::validate::{self, damaged, ensure};
use crate::base::codec::{StateReader, StateWriter};
use crate::base::hash::hash_bytes;
use crate::base::text::TextFile;
use crate::base::{Error, Result};
use crate::refuse;

/// The CR LF reveals a file that was transferred in text mode.
const MAGIC: [u8; 8] = *b"KEELKB\r\n";
/// Rises when the same sources may give other values, or a file has a new [`role`].
const VERSION: u64 = 2;
/// The version that Keel 0.1 wrote.
const OLD_VERSION: u64 = 1;
/// The layout of [`Flat`]'s arrays. A new layout needs a new [`VERSION`].
const LAYOUT: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// The checksum of everything after the header.
    checksum: u64,
}

/// Lists the arrays in file order, once for both reading and writing.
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
    field_index.0, renames, rename_index.0, history, removals, being_extents, conflicts, sources, files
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

/// What a knowledge was built from.
struct Stored {
    layout: u32,
    files: Vec<StoredFile>,
}

impl Stored {
    fn read(sections: &mut Sections<'_>) -> Result<Self> {
        let catalogue = StateReader::new(sections.bytes()?);
        let (sources, names) = (catalogue.texts("sources")?.count(), catalogue.texts("files")?);
        let column = |name| Ok::<_, Error>(catalogue.exactly::<u32>(name, names.clone().count())?.iter());
        let files = names.clone().zip(column("source")?).zip(column("role")?).map(|((name, source), role)| {
            ensure(role <= role::LAST && (source == HOST || (source as usize) < sources), "files")?;
            Ok(StoredFile { source, role, text: Arc::new(TextFile::new(name, sections.text()?)) })
        });
        Ok(Self { layout: catalogue.value("layout")?, files: files.collect::<Result<_>>()? })
    }
}

impl Knowledge {
    /// Whether bytes start as a baked file does.
    pub fn is_baked(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..6])
    }

    fn catalogue(&self) -> Vec<u8> {
        let (mut bytes, flat) = (Vec::new(), &self.flat);
        let out = &mut StateWriter::to_bytes(&mut bytes);
        out.value("layout", LAYOUT);
        out.texts("sources", flat.sources.iter().map(|source| flat.text(source.name)));
        out.texts("files", self.texts.iter().map(|file| file.name()));
        out.values_from("source", flat.files.iter().map(|file| file.source));
        out.values_from("role", flat.files.iter().map(|file| file.role));
        bytes
    }

    fn sections<'a>(&'a self, catalogue: &'a [u8]) -> Vec<&'a [u8]> {
        let mut sections = vec![catalogue];
        sections.extend(self.texts.iter().map(|file| file.text().as_bytes()));
        sections.push(self.flat.text.as_bytes());
        sections.extend(self.flat.arrays());
        sections
    }

    /// The length of what [`bake`](Self::bake) gives.
    pub fn baked_len(&self) -> usize {
        size_of::<Header>()
            + 8
            + self.sections(&self.catalogue()).iter().map(|section| 8 + section.len()).sum::<usize>()
    }

    /// The knowledge as one file. The same sources always give the same bytes.
    pub fn bake(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.baked_len());
        bytes.resize(size_of::<Header>(), 0);
        bytes.extend(self.content_hash().to_le_bytes());
        for section in self.sections(&self.catalogue()) {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend_from_slice(section);
        }
        let (header, body) = bytes.split_at_mut(size_of::<Header>());
        header.copy_from_slice(bytemuck::bytes_of(&Header {
            magic: MAGIC,
            version: if self.is_old { OLD_VERSION } else { VERSION },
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
        if !(OLD_VERSION..=VERSION).contains(&header.version) {
            let version = header.version;
            refuse!(
                UnsupportedVersion,
                "the baked file has format version {version}, and this Keel reads up to {VERSION}"
            );
        }
        ensure(header.checksum == hash_bytes(body), "its checksum does not match")?;
        let (content_hash, body) = body.split_first_chunk().ok_or_else(|| damaged("cut short"))?;
        let (content_hash, mut sections) = (u64::from_le_bytes(*content_hash), Sections(body));
        let stored = Stored::read(&mut sections).map_err(|_| damaged("its sources"))?;
        ensure(stored.layout == LAYOUT, "its layout")?;
        let mut flat = Flat { text: sections.text()?, ..Flat::default() };
        flat.read_arrays(&mut sections)?;
        ensure(flat.files.len() == stored.files.len(), "files")?;
        let texts = stored.files.into_iter().map(|file| file.text).collect();
        ensure(sections.0.is_empty(), "bytes after its end")?;
        validate::check(&flat)?;
        Ok(Self { content_hash: content_hash.into(), is_old: header.version == OLD_VERSION, ..Self::new(flat, texts) })
    }
}
