//! The parsed content of all files, with keys, text and positions renumbered into one space.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::batch::{Batch, Entry};
use super::faults::Faults;
use super::keys::KeyTable;
use super::order::{self, OrderedSource};
use super::{json, sheet};
use crate::base::{Diagnostics, Result, threads};
use crate::knowledge::flat::{BeingExtent, FileRecord, Flat, HOST, Node, SourceRecord, Span, role, tag};
use crate::knowledge::index::GROUP;
use crate::knowledge::inputs::Inputs;
use crate::knowledge::pipeline::stem;
use crate::knowledge::schema::DeclaredConcept;
use crate::knowledge::{Action, Form, Knowledge, Member, Type, limits};
use crate::refuse;

/// The arena of resolved parents. Arena 0 holds the schema, and each batch has one after that.
pub const FROZEN: u8 = 254;
/// Not an arena: the container is open in a [`Scratch`](super::merge::Scratch).
pub const OPEN: u8 = 255;
/// The limit for one load. A build has two loads, and all their arenas must be numbered below [`FROZEN`].
const MOST_BATCHES: usize = 120;
const SMALLEST_BATCH: usize = 1 << 18;

/// All of a file, or a part that one thread reads.
struct FileChunk {
    file: usize,
    bytes: Range<usize>,
}

pub struct Drafts<'a> {
    /// The knowledge under construction.
    pub knowledge: Knowledge,
    pub sources: Vec<OrderedSource<'a>>,
    pub arenas: Vec<Vec<Node>>,
    /// In order of position.
    pub entries: Vec<Entry>,
    /// For each arena, where its `$ref`s are.
    pub links: Vec<Vec<u32>>,
    pub declarations: Vec<Node>,
    /// The declared aspects, as the fields of a struct.
    pub root_type: Type,
    pub declared_concepts: Vec<DeclaredConcept>,
    /// For each concept, the aspects that it gives to its members.
    pub given_aspects: Vec<Vec<usize>>,
    pub table: KeyTable,
    /// Whether some object has two spellings of one name.
    pub has_variants: bool,
    /// The names that some declared map has two spellings of.
    pub case_sensitive: HashSet<u32>,
    /// For each name that looks like a path, the name of its first part.
    pub path_heads: HashMap<u32, u32>,
    /// Where `$renamedFrom` stands inside an aspect.
    pub inner_renames: Vec<u32>,
    operands: OnceLock<HashMap<u32, Node>>,
    pub input_bytes: usize,
    /// Whether some text failed to parse, in which case missing things are not reported as errors.
    pub is_incomplete: bool,
    last_arena: u8,
}

/// Turns the nodes at some indexes of each arena into references, where `find` gives an id for their text.
pub fn link_names(arenas: &mut [Vec<Node>], indexes: &[Vec<u32>], find: impl Fn(&[Span]) -> [u32; GROUP] + Sync) {
    let mut work: Vec<_> = arenas.iter_mut().zip(indexes).filter(|(_, indexes)| !indexes.is_empty()).collect();
    threads::for_each(&mut work, |_, (nodes, indexes)| {
        let mut names = Vec::new();
        for group in indexes.chunks(GROUP) {
            names.clear();
            names.extend(group.iter().map(|&index| nodes[index as usize].span()));
            for (&index, id) in group.iter().zip(find(&names)).filter(|&(_, id)| id != 0) {
                let node = &mut nodes[index as usize];
                (node.tag, node.data) = (tag::REF, id.into());
            }
        }
    });
}

impl<'a> Drafts<'a> {
    /// Orders the sources, and gives each file its range of positions.
    pub fn new(pipeline: &'a Inputs<'_>, diagnostics: &mut Diagnostics) -> Result<Self> {
        if pipeline.inputs.len() > limits::SOURCES {
            refuse!(LimitExceeded, "there are more sources than the limit of {}", limits::SOURCES);
        }
        let sources = order::order(&pipeline.inputs, diagnostics);
        let (mut flat, mut texts, mut table) = (Flat::default(), Vec::new(), KeyTable::default());
        table.intern(&mut flat.keys, &mut flat.text, "");
        let of_sources =
            (0..).zip(&sources).flat_map(|(index, it)| it.input.files.iter().map(move |file| (index, file)));
        let mut end = 1;
        for (source, file) in pipeline.schemas.iter().map(|file| (HOST, file)).chain(of_sources) {
            let Ok(text) = file.text.as_ref().inspect_err(|&fault| diagnostics.push(*fault.clone())) else { continue };
            let extent = end..end + text.text().len() + 1;
            end = extent.end;
            if end > limits::INPUT_BYTES {
                refuse!(LimitExceeded, "the files hold more text than the limit of {} bytes", limits::INPUT_BYTES);
            }
            let name = Span::append(&mut flat.text, text.name());
            flat.files.push(FileRecord { name, extent: Span::of(extent), source, role: file.role });
            texts.push(Arc::clone(text));
        }
        for source in &sources {
            let [name, version] = [&source.name, &source.version].map(|text| Span::append(&mut flat.text, text));
            flat.sources.push(SourceRecord { name, version });
        }
        Ok(Self {
            knowledge: Knowledge::new(flat, texts),
            sources,
            arenas: vec![Vec::new(); usize::from(OPEN)],
            entries: Vec::new(),
            links: vec![Vec::new(); usize::from(OPEN)],
            declarations: Vec::new(),
            root_type: Type::default(),
            declared_concepts: Vec::new(),
            given_aspects: Vec::new(),
            table,
            has_variants: false,
            case_sensitive: HashSet::default(),
            path_heads: HashMap::default(),
            inner_renames: Vec::new(),
            operands: OnceLock::new(),
            input_bytes: end,
            is_incomplete: diagnostics.error_count() > 0,
            last_arena: 0,
        })
    }

    /// Frees everything but the knowledge.
    pub fn into_knowledge(self) -> Knowledge {
        self.knowledge
    }

    #[inline]
    pub fn flat(&self) -> &Flat {
        &self.knowledge.flat
    }

    /// The children of a container that is not open.
    #[inline]
    pub fn children(&self, node: &Node) -> &[Node] {
        &self.arenas[usize::from(node.arena())][node.children()]
    }

    #[inline]
    pub fn directives(&self, entry: &Entry) -> &[Node] {
        self.children(&Node::new(tag::LIST, entry.directives, 0))
    }

    #[inline]
    pub fn source_of(&self, entry: &Entry) -> u32 {
        self.flat().files[entry.file as usize].source
    }

    /// The operand of the operator at a position, or the list there, since a policy may append it.
    pub fn operand_at(&self, at: u32) -> Option<Node> {
        let operands = self.operands.get_or_init(|| {
            let written = self.arenas[1..usize::from(FROZEN)].iter().flatten().filter(|node| node.key != 0);
            let operands = written.filter(|node| node.tag == tag::LIST || Action::of(node).is_operator());
            operands.map(|node| (node.at, *node)).collect()
        });
        operands.get(&at).copied()
    }

    /// Warns if two entries, each at a position, come from two files of one source.
    pub fn warn_of_clash(&self, name: &str, earlier: (&Entry, u32), later: (&Entry, u32), faults: &mut Faults) {
        if earlier.0.file != later.0.file && self.source_of(earlier.0) == self.source_of(later.0) {
            faults.clash(name, earlier.1, later.1);
        }
    }

    pub fn declared_aspects(&self) -> &[Member] {
        if let Form::Struct(aspects) = &self.root_type.form { aspects.as_slice() } else { &[] }
    }

    /// The position after the schemas that the host declared.
    pub fn host_end(&self) -> u32 {
        let last = self.flat().files.iter().take_while(|file| file.source == HOST).last();
        last.map_or(1, |file| file.extent.range().end as u32)
    }

    /// Reads the files that have one of some roles.
    pub fn load(&mut self, roles: &[u32], faults: &mut Faults, progress: &(dyn Fn(u32) + Sync)) {
        let batches = self.read_all(roles, true, progress).or_else(|| self.read_all(roles, false, progress));
        let batches = batches.expect("only a file that is cut can be cut wrongly");
        self.last_arena += batches.len() as u8;
        self.link(batches, faults);
    }

    /// With `cuts`, long JSON files are split among threads. Returns nothing if a guessed split proves wrong.
    fn read_all(&self, roles: &[u32], cuts: bool, progress: &(dyn Fn(u32) + Sync)) -> Option<Vec<Batch>> {
        let enough = (self.input_bytes / MOST_BATCHES).max(SMALLEST_BATCH);
        let mut groups: Vec<(Vec<FileChunk>, usize)> = Vec::new();
        for (file, record) in self.flat().files.iter().enumerate().filter(|(_, file)| roles.contains(&file.role)) {
            let text = self.knowledge.texts[file].text();
            let is_long = cuts && text.len() > 2 * enough && record.role == role::JSON && record.source != HOST;
            for bytes in json::guess_chunks(text, if is_long { enough } else { text.len() }) {
                if groups.last().is_none_or(|(_, size)| *size >= enough) {
                    groups.push(Default::default());
                }
                let last = groups.len() - 1;
                groups[last].1 += bytes.len();
                groups[last].0.push(FileChunk { file, bytes });
            }
        }
        let done = AtomicUsize::new(0);
        let batches = threads::map(groups.len(), |index| {
            let (chunks, size) = &groups[index];
            let mut batch = Batch::new(self.last_arena + 1 + index as u8, *size);
            let is_sound = chunks.iter().all(|chunk| self.read_chunk(chunk, &mut batch));
            batch.finish();
            progress(((done.fetch_add(1, Ordering::Relaxed) + 1) * 100 / groups.len()) as u32);
            is_sound.then_some(batch)
        });
        batches.into_iter().collect()
    }

    fn read_chunk(&self, &FileChunk { file, ref bytes }: &FileChunk, batch: &mut Batch) -> bool {
        let text = self.knowledge.texts[file].text();
        if bytes.len() < text.len() {
            return json::read_chunk(batch, text, self.flat().files[file].extent.start, file as u32, bytes.clone());
        }
        self.read(file, batch);
        true
    }

    fn read(&self, file: usize, batch: &mut Batch) {
        let (record, text) = (&self.flat().files[file], &self.knowledge.texts[file]);
        let (base, before) = (record.extent.start, batch.entries.len());
        if role::SHEETS.contains(&record.role) {
            sheet::read_file(self, batch, text, record, file as u32);
        } else if let Some(message) = json::misplaced_manifest(text.name()).filter(|_| record.source != HOST) {
            batch.faults.error("bad-manifest", base, message);
        } else {
            let stem = (record.role == role::LOADED).then(|| stem(text.name()));
            json::read_file(batch, text.text(), base, file as u32, stem);
        }
        if record.source == HOST {
            for entry in batch.entries.split_off(before) {
                let message = "the host's schema may hold only `$aspects` and `$concepts`".to_owned();
                batch.faults.error("bad-schema", entry.extent.start, message);
            }
        }
    }

    /// Renumbers each batch's keys and text into the shared space.
    fn link(&mut self, batches: Vec<Batch>, faults: &mut Faults) {
        let flat = &mut self.knowledge.flat;
        flat.text.reserve(batches.iter().map(|batch| batch.text.len()).sum());
        self.entries.reserve_exact(batches.iter().map(|batch| batch.entries.len()).sum());
        let renumber = |mut batch: Batch| {
            let spellings = (0..batch.keys.len() as u32).map(|key| batch.spelling(key));
            let keys: Vec<u32> = spellings.map(|it| self.table.intern(&mut flat.keys, &mut flat.text, it)).collect();
            let text_base = Span::append(&mut flat.text, &std::mem::take(&mut batch.text)).start;
            (batch, keys, text_base, Vec::new())
        };
        let mut batches: Vec<_> = batches.into_iter().map(renumber).collect();
        threads::for_each(&mut batches, |_, (batch, keys, text_base, links)| {
            let renumber = |node: &mut Node| {
                node.key = keys[node.key as usize];
                node.data = node.data.wrapping_add(if node.is_text() { u64::from(*text_base) } else { 0 });
            };
            for (index, node) in (0..).zip(&mut batch.nodes) {
                renumber(node);
                if node.tag == tag::LINK {
                    links.push(index);
                }
            }
            batch.declarations.iter_mut().for_each(renumber);
            batch.entries.iter_mut().for_each(|entry| entry.name.start += *text_base);
        });
        for (mut batch, _, _, links) in batches {
            self.links[usize::from(batch.arena)] = links;
            self.entries.append(&mut batch.entries);
            self.declarations.append(&mut batch.declarations);
            self.arenas[usize::from(batch.arena)] = batch.nodes;
            self.is_incomplete |= batch.is_incomplete;
            self.inner_renames.append(&mut batch.inner_renames);
            self.has_variants |= batch.has_variants;
            faults.absorb(batch.faults);
        }
        if !self.entries.is_sorted_by_key(|entry| entry.extent.start) {
            self.entries.sort_by_key(|entry| entry.extent.start);
        }
        let passage = |entry: &Entry| BeingExtent { extent: entry.extent, being: entry.name, line: entry.line };
        if flat.being_extents.len() != self.entries.len() {
            flat.being_extents = self.entries.iter().map(passage).collect();
        }
    }

    /// Gives every aspect, and every field directly in one, the spelling that it first had.
    pub fn respell(&mut self) {
        let flat = &self.knowledge.flat;
        if flat.keys.len() == self.table.names.len() {
            return;
        }
        let mut spellings = vec![0u32; self.table.names.len()];
        flat.keys.iter().for_each(|key| spellings[key.name as usize] += 1);
        let mut first = HashMap::default();
        let mut respell = |aspect: Option<u32>, node: &mut Node| {
            let name = flat.name_of(node.key);
            if spellings[name as usize] > 1 {
                node.key = *first.entry((aspect, name)).or_insert(node.key);
            }
            name
        };
        for body in self.entries.iter().map(|entry| entry.body).filter(Node::is_container) {
            let nodes = &mut self.arenas[usize::from(body.arena())];
            for index in body.children() {
                let name = respell(None, &mut nodes[index]);
                if matches!(nodes[index].tag, tag::OBJECT | tag::PATCH) && self.root_type.inner(name).is_none() {
                    nodes[index].children().for_each(|field| _ = respell(Some(name), &mut nodes[field]));
                }
            }
        }
    }

    /// Reports data that changes a type which the host declared, since the game's code relies on those.
    pub fn hold_to(&self, host: &Type, faults: &mut Faults) {
        let Form::Struct(declared) = &host.form else { return };
        for aspect in declared.as_slice() {
            let name = self.flat().name_of(aspect.key);
            if let Some(path) = self.retyped(&aspect.ty, self.root_type.inner(name)) {
                let mentions =
                    |it: &&Node| it.is_container() && self.flat().key(it.key).eq_ignore_ascii_case("$aspects");
                let all = self.declarations.iter().filter(mentions).flat_map(|it| self.children(it));
                let last = all.filter(|node| self.flat().name_of(node.key) == name).last().or(self.declarations.last());
                let message =
                    format!("the game declares `{}{path}`; data may not remove it or change its type", aspect.name);
                faults.error("retyped", last.map_or(0, Node::key_at), message);
            }
        }
    }

    /// The path to the first part of `before` that `after` lacks or has as another type.
    fn retyped(&self, before: &Type, after: Option<&Type>) -> Option<String> {
        let Some(after) = after.filter(|after| after.form.name() == before.form.name()) else {
            return (!matches!(before.form, Form::Any)).then(String::new);
        };
        match (&before.form, &after.form) {
            (Form::List(old), Form::List(new)) | (Form::Map(old), Form::Map(new)) => self.retyped(old, Some(new)),
            (Form::Struct(fields), _) => fields.as_slice().iter().find_map(|field| {
                let path = self.retyped(&field.ty, after.inner(self.flat().name_of(field.key)))?;
                Some(format!(".{}{path}", field.name))
            }),
            _ => None,
        }
    }
}
