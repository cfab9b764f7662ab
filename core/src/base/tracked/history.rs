//! An array's images, kept as trees: a root is a whole copy, and every other node is a patch on its parent.
//!
//! A patch holds the bits that differ, so it leads both ways. When nobody holds a root any more, its child takes over
//! the copy, and so a ring of snapshots needs one copy however long it turns.

use std::sync::Arc;

use parking_lot::Mutex;

/// How many patches that nobody holds may pile up behind an old image before a new root leaves them behind.
const MOST_UNHELD: usize = 32;

/// An array as it once was. It never changes, and any thread may hold it.
#[derive(Debug)]
pub struct Image {
    forest: Arc<Mutex<Forest>>,
    node: usize,
    size: usize,
    /// The array's digest, if it was known, so that a restore need not work it out again.
    pub(super) digest: Option<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Forest {
    nodes: Vec<Node>,
    // Nodes and copies are used again, so that a steady ring allocates nothing.
    free: Vec<usize>,
    spare_copies: Vec<Vec<u64>>,
    /// The words that every copy has room for.
    room: usize,
    /// The nodes from an image up to its root, as `trace` left them.
    path: Vec<usize>,
    /// Where `rewritten` tries a patch, which most often comes to nothing.
    draft: Vec<(u32, u64)>,
}

#[derive(Debug, Default)]
struct Node {
    holders: usize,
    children: usize,
    parent: Option<usize>,
    /// One more than its parent's.
    depth: u64,
    /// A root's words. Those past its end are zero.
    copy: Vec<u64>,
    /// The index of each word that differs from the parent's, and the bits that do.
    patch: Vec<(u32, u64)>,
}

impl Image {
    /// The array's length in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// About how many bytes it takes to keep this image as well as another.
    pub fn size_beyond(&self, other: &Self) -> usize {
        let mut size = 0;
        if self.patch_to(other, |patch| size += size_of_val(patch)) { size } else { self.size }
    }

    /// Replaces `words` by the array, with zeros up to a whole word.
    pub fn copy_to(&self, words: &mut Vec<u64>) {
        let (mut forest, length) = (self.forest.lock(), self.size.div_ceil(super::WORD));
        let root = forest.trace(self.node);
        let copy = &forest.nodes[root].copy;
        words.clear();
        words.extend_from_slice(&copy[..length.min(copy.len())]);
        words.resize(length, 0);
        for &(place, bits) in forest.path.iter().flat_map(|&node| &forest.nodes[node].patch) {
            words.get_mut(place as usize).into_iter().for_each(|word| *word ^= bits);
        }
    }

    /// A new root, in the forest of `earlier` if there is one.
    pub(super) fn whole(earlier: Option<Self>, words: &[u64], size: usize) -> Self {
        // `earlier` is let go first, so that its copy can serve again.
        let shared = earlier.map(|earlier| Arc::clone(&earlier.forest)).unwrap_or_default();
        let mut forest = shared.lock();
        let node = forest.add(None);
        if words.iter().any(|&word| word != 0) {
            forest.nodes[node].copy = forest.empty_copy(words.len());
            forest.nodes[node].copy.extend_from_slice(words);
        }
        drop(forest);
        Self { forest: shared, node, size, digest: None }
    }

    /// The image of `words`, which `patch` has made of this one.
    pub(super) fn patched(self, patch: impl ExactSizeIterator<Item = (u32, u64)>, words: &[u64], size: usize) -> Self {
        let mut forest = self.forest.lock();
        forest.fold_roots(self.node);
        let path = forest.path.iter().map(|&node| &forest.nodes[node]);
        let weight = patch.len() + path.clone().map(|node| node.patch.len()).sum::<usize>();
        if weight > words.len() / 4 + 256 || path.filter(|node| node.holders == 0).count() > MOST_UNHELD {
            drop(forest);
            return Self::whole(Some(self), words, size);
        }
        let node = forest.add(Some(self.node));
        forest.nodes[node].patch.extend(patch);
        drop(forest);
        Self { forest: Arc::clone(&self.forest), node, size, digest: None }
    }

    /// The image of `words`, which were all written since this one. Most may well have kept their value.
    pub(super) fn rewritten(self, words: &[u64], size: usize) -> Self {
        let mut forest = self.forest.lock();
        let root = forest.trace(self.node);
        let Forest { nodes, draft, .. } = &mut *forest;
        if !differences(&nodes[root].copy, words, draft) {
            drop(forest);
            return Self::whole(Some(self), words, size);
        }
        let node = forest.add(Some(root));
        let Forest { nodes, draft, .. } = &mut *forest;
        nodes[node].patch.extend_from_slice(draft);
        drop(forest);
        Self { forest: Arc::clone(&self.forest), node, size, digest: None }
    }

    /// Gives `flip` what turns this image into `other`. False, with nothing given, if they have different roots.
    pub(super) fn patch_to(&self, other: &Self, mut flip: impl FnMut(&[(u32, u64)])) -> bool {
        let forest = self.forest.lock();
        let ends = [self.node, other.node];
        Arc::ptr_eq(&self.forest, &other.forest)
            && forest.climb(ends, |_| {})
            && forest.climb(ends, |node| flip(&node.patch))
    }
}

/// Fills `patch` with where two arrays differ, or gives up as soon as that seems to be much of them.
fn differences(old: &[u64], new: &[u64], patch: &mut Vec<(u32, u64)>) -> bool {
    const BLOCK: usize = 32;
    patch.clear();
    old.len() == new.len()
        && old.chunks(BLOCK).zip(new.chunks(BLOCK)).zip((0..).step_by(BLOCK)).all(|((old, new), start)| {
            let bits = old.iter().zip(new).map(|(old, new)| old ^ new);
            if bits.clone().fold(0, |any, bits| any | bits) != 0 {
                patch.extend((start..).zip(bits).filter(|&(_, bits)| bits != 0));
            }
            patch.len() <= start as usize / 16 + BLOCK
        })
}

impl Forest {
    /// A node that one image holds.
    fn add(&mut self, parent: Option<usize>) -> usize {
        let depth = parent.map_or(0, |parent| {
            self.nodes[parent].children += 1;
            self.nodes[parent].depth + 1
        });
        let index = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node { patch: Vec::with_capacity(16), ..Node::default() });
            self.free.reserve(self.nodes.len());
            self.nodes.len() - 1
        });
        let node = &mut self.nodes[index];
        (node.holders, node.parent, node.depth) = (1, parent, depth);
        index
    }

    /// Room for a copy. All copies grow together, so that only a new greatest length allocates.
    fn empty_copy(&mut self, length: usize) -> Vec<u64> {
        if length > self.room {
            self.room = length.max(self.room + self.room / 4);
            let held = self.nodes.iter_mut().map(|node| &mut node.copy).filter(|copy| copy.capacity() > 0);
            held.chain(&mut self.spare_copies)
                .for_each(|copy| copy.reserve_exact(self.room.saturating_sub(copy.len())));
        }
        self.spare_copies.pop().unwrap_or_else(|| Vec::with_capacity(self.room))
    }

    /// Frees a node that nothing needs, and then its ancestors likewise.
    fn collect(&mut self, mut index: usize) {
        while let node @ Node { holders: 0, children: 0, .. } = &mut self.nodes[index] {
            node.patch.clear();
            node.copy.clear();
            self.spare_copies.extend(Some(std::mem::take(&mut node.copy)).filter(|copy| copy.capacity() > 0));
            self.free.push(index);
            let Some(parent) = node.parent else { return };
            self.nodes[parent].children -= 1;
            index = parent;
        }
    }

    /// Fills `path`, and returns the root.
    fn trace(&mut self, node: usize) -> usize {
        self.path.clear();
        self.path.extend(std::iter::successors(Some(node), |&node| self.nodes[node].parent));
        self.path[self.path.len() - 1]
    }

    /// Traces a node, and hands the copy down its path for as long as only that path needs it.
    fn fold_roots(&mut self, node: usize) {
        self.trace(node);
        while let [.., child, root] = self.path[..]
            && let Node { holders: 0, children: 1, .. } = self.nodes[root]
        {
            let mut copy = std::mem::take(&mut self.nodes[root].copy);
            let patch = &mut self.nodes[child].patch;
            copy.resize(patch.iter().map(|&(place, _)| place as usize + 1).fold(copy.len(), usize::max), 0);
            let words = &mut copy[..];
            patch.drain(..).for_each(|(place, bits)| words[place as usize] ^= bits);
            (self.nodes[child].copy, self.nodes[child].parent, self.nodes[root].children) = (copy, None, 0);
            self.collect(root);
            self.path.pop();
        }
    }

    /// Visits the nodes between two and their common ancestor. False if they have none.
    fn climb(&self, mut ends: [usize; 2], mut visit: impl FnMut(&Node)) -> bool {
        while ends[0] != ends[1] {
            let deeper = usize::from(self.nodes[ends[1]].depth > self.nodes[ends[0]].depth);
            let node = &self.nodes[ends[deeper]];
            let Some(parent) = node.parent else { return false };
            visit(node);
            ends[deeper] = parent;
        }
        true
    }
}

impl Clone for Image {
    fn clone(&self) -> Self {
        self.forest.lock().nodes[self.node].holders += 1;
        Self { forest: Arc::clone(&self.forest), ..*self }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let mut forest = self.forest.lock();
        forest.nodes[self.node].holders -= 1;
        forest.collect(self.node);
    }
}

/// Whether they are one image, which two of equal arrays need not be.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.forest, &other.forest) && self.node == other.node
    }
}
