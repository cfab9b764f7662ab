//! Views: read-only copies of a store between ticks, for threads that must not see a tick half done.

use std::sync::Arc;
use std::thread::ThreadId;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::parts::{Beings, Parts};
use super::shared::{Handle, Shared};
use super::{Locked, Store};
use crate::base::Result;
use crate::base::codec::{Snapshot, StateWriter};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::table::{Part, Table};

/// How long the first view waits for a tick that started before any view existed, and so took no snapshot.
const TIMEOUT: Duration = Duration::from_secs(1);

/// A world's store, to make views of from any thread.
#[derive(Clone)]
pub struct ViewSource(pub(super) Arc<Locked>);

/// A copy of a world's parts that can only be read, and changes only when it is updated.
pub struct StoreView {
    source: ViewSource,
    store: Store,
    snapshot: Snapshot,
    /// The name and the handle of each part that has been copied.
    originals: Vec<(String, Handle)>,
    /// What the copies' machines, terrains and countries came from.
    knowledge: Option<Arc<Knowledge>>,
    tick: u64,
}

#[derive(Default)]
pub(super) struct Publisher {
    state: Mutex<Published>,
    settled: Condvar,
}

#[derive(Default)]
struct Published {
    views: usize,
    /// The thread that began the tick or the load under way.
    unsettled_by: Option<ThreadId>,
    /// Whether `snapshot` was taken when that began.
    is_kept: bool,
    snapshot: Snapshot,
    tick: u64,
    is_closed: bool,
}

impl Publisher {
    pub fn unsettle(&self, store: &Locked) {
        let state = &mut *self.state.lock();
        if state.unsettled_by.is_none() {
            (state.unsettled_by, state.is_kept) = (Some(std::thread::current().id()), state.views > 0);
            if state.is_kept {
                store.read().write_state(&mut StateWriter::to_snapshot(&mut state.snapshot));
            }
        }
    }

    pub fn settle(&self, tick: u64) {
        let mut state = self.state.lock();
        (state.unsettled_by, state.tick) = (None, tick);
        self.settled.notify_all();
    }

    pub fn close(&self) {
        let mut state = self.state.lock();
        (state.is_closed, state.unsettled_by, state.snapshot) = (true, None, Snapshot::default());
        self.settled.notify_all();
    }
}

impl ViewSource {
    /// A view of the last finished tick. While any view exists, each tick begins with a snapshot.
    pub fn view(&self) -> Result<StoreView> {
        let store = Store::new(None);
        *store.0.parts.write() = Parts { beings: Beings::Unchecked, read_only: true, ..Parts::default() };
        self.0.publisher.state.lock().views += 1;
        let (source, snapshot) = (self.clone(), Snapshot::default());
        let mut view = StoreView { source, store, snapshot, originals: Vec::new(), knowledge: None, tick: 0 };
        view.update().map(|_| view)
    }
}

impl StoreView {
    /// Catches up to the last finished tick, copying only what changed, and returns its number. Between ticks it also
    /// picks up what the host has written since.
    pub fn update(&mut self) -> Result<u64> {
        let source = self.source.clone();
        let Publisher { state, settled } = &source.0.publisher;
        let mut state = state.lock();
        let is_hidden = |state: &mut Published| state.unsettled_by.is_some() && !state.is_kept;
        if is_hidden(&mut state) && state.unsettled_by != Some(std::thread::current().id()) {
            settled.wait_while_for(&mut state, is_hidden, TIMEOUT);
        }
        if state.is_closed {
            refuse!(WrongState, "the world of this view has been destroyed");
        } else if is_hidden(&mut state) {
            refuse!(Busy, "a world's first view cannot be made during a tick or a load");
        }
        let parts = source.0.read();
        match state.unsettled_by {
            Some(_) => self.snapshot.clone_from(&state.snapshot),
            None => parts.write_state(&mut StateWriter::to_snapshot(&mut self.snapshot)),
        }
        self.tick = state.tick;
        drop(state);
        let copies = self.copy_new_parts(&parts)?;
        self.knowledge = parts.knowledge().cloned();
        drop(parts);
        self.restore(copies).map(|()| self.tick)
    }

    /// The tick that it shows.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The store of the copies.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The copy of a part. It stays good for as long as the view shows that part.
    pub fn part<T: Part>(&self, name: &str) -> Result<Shared<T>> {
        self.store.part(name)
    }

    /// Copies the parts of the snapshot that the view lacks, or has with other columns, so that columns keep their ids.
    fn copy_new_parts(&self, source: &Parts) -> Result<Vec<NewPart>> {
        let (own, mut copies) = (self.store.read(), Vec::new());
        let is_reloaded = self.knowledge.as_ref().map(Arc::as_ptr) != source.knowledge().map(Arc::as_ptr);
        for field in self.snapshot.reader().fields() {
            let name = field?.name;
            let Some(entry) = source.find(name).map(|index| source.entry(index)) else { continue };
            let Some(handle) = &entry.handle else { continue };
            let is_copied = self.originals.iter().any(|(_, original)| original.identity() == handle.identity());
            let columns =
                |part: &dyn Part| (part.tables().iter().map(Table::column_count).sum::<usize>(), part.edition());
            if !is_copied || is_reloaded || own.get(name).map(columns) != Some(columns(&*entry.part)) {
                let original = (!is_copied).then(|| handle.clone());
                copies.push(NewPart { name: name.into(), part: entry.part.duplicate(), original });
            }
        }
        Ok(copies)
    }

    fn restore(&mut self, copies: Vec<NewPart>) -> Result<()> {
        let saved = self.snapshot.reader();
        let mut own = self.store.0.parts.write();
        let is_replaced = |name: &str| copies.iter().any(|copy| copy.original.is_some() && copy.name == name);
        for (name, _) in self.originals.extract_if(.., |(name, _)| is_replaced(name) || saved.field(name).is_err()) {
            own.find(&name).into_iter().for_each(|index| own.release(index));
        }
        // Skip the checks: the copies must hold whatever the world does, even ids from an old save that name no being.
        own.beings = Beings::Unchecked;
        for NewPart { name, part, original } in copies {
            match (own.find(&name), original) {
                (Some(index), _) => own.entry_mut(index).part = part,
                (None, original) => {
                    Handle::new(part).move_into_locked(&self.store.0, &mut own, &name)?;
                    self.originals.extend(original.map(|original| (name, original)));
                }
            }
        }
        own.beings = self.knowledge.clone().map_or(Beings::Unchecked, Beings::Known);
        for field in saved.fields() {
            let field = field?;
            if let Some(index) = own.find(field.name) {
                own.part_mut(index).read_state(field.group()?, &mut Default::default())?;
            }
        }
        Ok(())
    }
}

struct NewPart {
    name: String,
    part: Arc<dyn Part>,
    /// The world's handle of it, unless the view has an older copy.
    original: Option<Handle>,
}

impl Drop for StoreView {
    fn drop(&mut self) {
        let mut state = self.source.0.publisher.state.lock();
        state.views -= 1;
        if state.views == 0 {
            (state.is_kept, state.snapshot) = (false, Snapshot::default());
        }
    }
}
