//! The store: the parts of one world behind one lock, so that ids can be checked and a load is atomic.

mod copies;
mod direct;
mod integrity;
mod loans;
mod parts;
mod reload;
mod renumber;
mod shared;
mod view;

use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard};

pub(crate) use copies::PartHandles;
pub use loans::Loan;
pub use parts::Parts;
pub use reload::Reload;
pub(crate) use reload::Reloading;
pub(super) use shared::{Handle, Writing};
pub use shared::{Membership, ReadGuard, Shared, WriteGuard};
pub use view::{StoreView, ViewSource};

use self::loans::Loans;
use self::parts::Beings;
use self::view::Publisher;
use super::{Part, Table};
use crate::base::Result;
use crate::base::codec::{Losses, StateReader, StateWriter};
use crate::error;
use crate::knowledge::Knowledge;

/// The most parts that one world adopts.
pub const MOST_PARTS: usize = 4096;

/// A world's parts. They end when it is dropped.
pub struct Store(Arc<Locked>);

/// A part that has left its world, and may come back.
pub(crate) struct SetAside {
    pub name: String,
    pub kind: &'static str,
    index: usize,
}

/// What a store shares with its parts' handles and its views.
#[derive(Default)]
struct Locked {
    parts: RwLock<Parts>,
    loans: Arc<Loans>,
    publisher: Publisher,
}

impl Locked {
    /// Yields to a waiting writer, but with a timeout, since the writer may be waiting for this very thread.
    #[inline]
    fn read(&self) -> RwLockReadGuard<'_, Parts> {
        let waited = self.parts.try_read_for(std::time::Duration::from_millis(20));
        waited.unwrap_or_else(|| self.parts.read_recursive())
    }
}

impl Store {
    /// An empty store, whose beings are those of `knowledge`. With none, it holds no beings.
    pub fn new(knowledge: Option<Arc<Knowledge>>) -> Self {
        let parts = Parts { beings: knowledge.map_or(Beings::Refused, Beings::Known), ..Parts::default() };
        Self(Arc::new(Locked { parts: RwLock::new(parts), ..Locked::default() }))
    }

    /// Locks the parts for reading.
    #[inline]
    pub fn read(&self) -> RwLockReadGuard<'_, Parts> {
        self.0.read()
    }

    /// Notes what a binding calls the world, so that it can find that from [one of its tables](super::TableRef).
    pub fn set_tag(&self, tag: u64) {
        self.0.parts.write().tag = tag;
    }

    /// Adopts a standalone part. It is refused if it holds a being that the knowledge lacks.
    pub fn adopt<T: Part>(&self, name: &str, part: &Shared<T>) -> Result<()> {
        part.handle().move_into(&self.0, name)
    }

    /// Destroys a part. Links into it become none, or cascade.
    pub fn release(&self, name: &str) {
        let mut parts = self.0.parts.write();
        if let Some(index) = parts.find(name) {
            parts.release(index);
            parts.mend_links(&mut Losses::default());
        }
    }

    /// Takes a part out of the world without ending it: it is not found, saved or hashed, and its handles stay good.
    /// The [`load`](Self::load) that must follow mends the links into it.
    pub(crate) fn set_aside(&self, name: &str) -> Option<SetAside> {
        let mut parts = self.0.parts.write();
        let index = parts.find(name)?;
        parts.by_name.retain(|&other| other != index);
        parts.writes += 1;
        Some(SetAside { name: name.into(), kind: parts.part_at(index).kind(), index })
    }

    /// Returns a part that was set aside. Its name must be free.
    pub(crate) fn put_back(&self, part: SetAside) {
        self.0.parts.write().list(part.index);
    }

    /// Ends a part that was set aside.
    pub(crate) fn end(&self, part: SetAside) {
        self.0.parts.write().release(part.index);
    }

    /// The part adopted under a name.
    pub fn part<T: Part>(&self, name: &str) -> Result<Shared<T>> {
        let parts = self.read();
        let Some(index) = parts.find(name) else {
            let names = parts.iter().map(|(name, _)| name).collect();
            return Err(error!(NotFound, "there is no part `{name}`").suggesting(name, names));
        };
        parts.shared(index).ok_or_else(|| error!(WrongType, "`{name}` is a {}", parts.part_at(index).kind()))
    }

    /// Call it before a tick. It ends the set-up of the parts adopted so far, and freezes what views see until
    /// [`settle`](Self::settle).
    pub fn begin_tick(&self) {
        if self.read().is_being_set_up() {
            self.0.parts.write().end_set_up();
        }
        self.unsettle();
    }

    /// Notes that a tick has adopted a part, so that nothing which is written to it counts as set-up.
    pub fn forgo_set_up(&self, name: &str) {
        let mut parts = self.0.parts.write();
        let Some(index) = parts.find(name) else { return };
        let (entry, empty) = (parts.entry_mut(index), Table::default());
        // A world that never had the table gets an empty one from a load, so the baseline must be empty too.
        let part: &dyn Part = if entry.part.kind() == empty.kind() { &empty } else { &*entry.part };
        entry.baseline.get_or_insert_with(|| Arc::new(StateWriter::lone_snapshot(|out| part.write_state(out))));
    }

    /// Freezes what views see until [`settle`](Self::settle). Call it before a load, which may yet be undone.
    pub fn unsettle(&self) {
        self.0.publisher.unsettle(&self.0);
    }

    /// Lets views see the store again, as the world is after `tick`.
    pub fn settle(&self, tick: u64) {
        self.0.publisher.settle(tick);
    }

    /// What views are made from. It can be used with no lock on the world.
    pub fn view_source(&self) -> ViewSource {
        ViewSource(Arc::clone(&self.0))
    }

    /// Tries [`load`](Self::load) on copies, and lists what the file has lost and what is new since.
    pub fn try_load<'a>(&self, saved: impl SavedParts<'a>, losses: &mut Losses) -> Result<()> {
        // Hold the lock throughout, or a writer would mistake the shared copies for loans.
        let parts = self.read();
        parts.copy().load(saved, losses)
    }

    /// Loads a snapshot that this store wrote, or a file that passed [`try_load`](Self::try_load). It is atomic for
    /// readers.
    ///
    /// A part that a snapshot lacks stays as it is. Whatever a file lacks is reset to its state at the end of set-up.
    pub fn load<'a>(&self, saved: impl SavedParts<'a>, is_snapshot: bool) -> Result<()> {
        let _turn = self.0.loans.wait(loans::LOAD_TIMEOUT);
        let mut parts = self.0.parts.write();
        if is_snapshot { parts.restore(saved) } else { parts.load(saved, &mut Losses::default()) }
    }
}

/// The name, kind and state of each part of a save or a snapshot.
pub trait SavedParts<'a>: Iterator<Item = Result<(&'a str, &'a str, StateReader<'a>)>> {}

impl<'a, I: Iterator<Item = Result<(&'a str, &'a str, StateReader<'a>)>>> SavedParts<'a> for I {}

impl Drop for Store {
    fn drop(&mut self) {
        self.0.publisher.close();
        self.0.parts.write().release_all();
    }
}
