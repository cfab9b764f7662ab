//! Caches the hash and the bytes of a group of fields that seldom changes, so that hashes and snapshots skip it.

use parking_lot::Mutex;

use super::{Field, FieldType, SavedArray, StateReader, StateWriter};
use crate::base::Result;
use crate::base::hash::Hasher;
use crate::base::tracked::Tracked;

/// The shape of a snapshot's image that holds the fields of a group.
pub(super) const GROUP_SHAPE: [u8; 2] = [FieldType::Group as u8, 0];
/// The most bytes of scratch space that a memo keeps between two writes.
const KEPT_SCRATCH: usize = 1 << 20;

/// The hash and the bytes of a group as it was last written. Its owner calls [`forget`](Self::forget) at each change.
#[derive(Debug, Default)]
pub struct Memo(Mutex<Written>);

#[derive(Debug, Default)]
struct Written {
    digest: Option<u64>,
    bytes: Tracked<u8>,
    has_bytes: bool,
    scratch: Vec<u8>,
}

/// A clone starts with an empty cache.
impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Memo {
    /// Notes that the group has changed.
    #[inline]
    pub fn forget(&mut self) {
        let written = self.0.get_mut();
        (written.digest, written.has_bytes) = (None, false);
    }

    /// The snapshot's copy of the group, or `None` if it is known to equal the current one.
    pub fn differing<'a>(&self, snapshot: StateReader<'a>, name: &str) -> Result<Option<SavedGroup<'a>>> {
        let (saved, written) = (snapshot.field(name)?.array_as(FieldType::U8)?, self.0.lock());
        Ok((!written.has_bytes || !saved.is_in(&written.bytes)).then_some(SavedGroup(saved)))
    }
}

/// A memo's group in a snapshot.
pub struct SavedGroup<'a>(SavedArray<'a, u8>);

impl SavedGroup<'_> {
    /// Calls `read` with the group's fields. `read` must not read another image meanwhile.
    pub fn read<R>(self, read: impl FnOnce(StateReader<'_>) -> R) -> R {
        self.0.with_values(|bytes| read(StateReader::new(bytes.bytes())))
    }
}

impl Field<'_> {
    pub(super) fn is_memo(self) -> bool {
        self.payload.ends_with(&GROUP_SHAPE)
    }
}

impl StateWriter<'_> {
    /// Like [`group`](Self::group), but a hash or a snapshot runs `content` only if `memo` is out of date.
    pub fn memo(&mut self, name: &str, memo: &Memo, content: impl FnOnce(&mut StateWriter<'_>)) {
        if self.is_snapshot() {
            let Written { bytes, has_bytes, scratch, .. } = &mut *memo.0.lock();
            if !std::mem::replace(has_bytes, true) {
                content(&mut StateWriter::to_bytes(scratch));
                bytes.copy_bytes(scratch);
                scratch.clear();
                scratch.shrink_to(KEPT_SCRATCH);
            }
            self.images(name, FieldType::U8, &[bytes], GROUP_SHAPE);
        } else if self.is_hash() && !self.is_version_1() {
            let digest = *memo.0.lock().digest.get_or_insert_with(|| {
                let mut hasher = Hasher::new();
                content(&mut StateWriter::to_hash(&mut hasher));
                hasher.digest()
            });
            self.value(name, digest);
        } else {
            self.group(name, content);
        }
    }
}
